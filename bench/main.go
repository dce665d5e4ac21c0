//go:build unix

// Command bench times superargs against a pair of cats around the same server,
// and prints a Markdown table. docs/speed.md has the method.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"

	"superargs/bench/load"
)

// npmRounds is all that the npm package gets: it is slow, and its figures are not close.
const npmRounds = 3

var (
	rounds  = flag.Int("rounds", 21, "how many times each subject is started for each case")
	cases   = flag.String("cases", "", "run only the cases whose names match this `regexp`")
	targets = flag.Bool("targets", false, "run only the cases that have a target")
	best    = flag.Bool("best", false, "report the best time and not the typical one, which helps on a busy machine")
	withNpm = flag.Bool("npm", false, "add the npm package, after: npm install --prefix bench/npm")
	other   = flag.String("other", "", "add another build of superargs, at this `path`")
)

// scratch holds the binaries and the profiles, and is the folder that the real server serves.
var scratch string

// A subject is a way to reach the server.
type subject struct {
	name  string
	argv  func(s *scenario, server []string) []string
	wraps bool // has update_args
	isNpm bool
}

// The first subjects, which every run has.
const (
	alone = iota
	floor
	ours
)

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(4)  // a blocked read must not hold up a write
	debug.SetGCPercent(-1) // it collects between trials, off the clock
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run() error {
	selected, err := regexp.Compile(*cases)
	if err != nil || *rounds < 1 || flag.NArg() > 0 {
		return cmp.Or(err, errors.New("-rounds must be above 0, and cases are selected with -cases"))
	}
	dir, err := os.MkdirTemp("", "superargs-bench")
	if err != nil {
		return err
	}
	scratch = dir
	defer func() { _ = os.RemoveAll(dir) }()
	build := exec.Command("go", "build", "-o", dir, "superargs", "superargs/bench/server")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	// A copy, as users have. Linux maps more of a file that the linker has just written.
	installed := filepath.Join(dir, "installed")
	if err := exec.Command("cp", filepath.Join(dir, "superargs"), installed).Run(); err != nil {
		return err
	}
	subjects, err := chooseSubjects(installed)
	if err != nil {
		return err
	}
	printHeader(subjects)
	_, missing := os.Stat("interop/node_modules")
	for _, s := range scenarios {
		switch {
		case !selected.MatchString(s.name) || s.target == 0 && *targets || s.unit == megabytes && runtime.GOOS != "linux":
		case s.real && missing != nil:
			fmt.Fprintf(os.Stderr, "bench: %q needs the packages that interop/run installs\n", s.name)
		default:
			figures, err := s.run(subjects)
			if err != nil {
				return err
			}
			s.printRow(subjects, figures)
		}
	}
	return nil
}

func chooseSubjects(binary string) ([]subject, error) {
	subjects := []subject{
		{name: "Server alone", argv: func(_ *scenario, server []string) []string { return server }},
		{name: "Floor", argv: betweenCats},
		wrapper("superargs", binary),
	}
	if *other != "" {
		subjects = append(subjects, wrapper("Other build", *other))
	}
	if *withNpm {
		const script = "bench/npm/node_modules/superargs/dist/index.js"
		if err := exec.Command("node", script, "--help").Run(); err != nil {
			return nil, fmt.Errorf("-npm needs node and, from the repository's root, npm install --prefix bench/npm: %w", err)
		}
		npm := wrapper("npm superargs", "node", script)
		npm.isNpm = true
		subjects = append(subjects, npm)
	}
	return subjects, nil
}

func betweenCats(s *scenario, server []string) []string {
	script := `cat | "$@" | cat`
	if s.kind == load.Log { // stderr gets a cat of its own
		script = `{ { cat | "$@" 2>&3 | cat >&4; } 3>&1 | cat >&2; } 4>&1`
	}
	return append([]string{"sh", "-c", script, "sh"}, server...)
}

func wrapper(name string, program ...string) subject {
	return subject{name: name, wraps: true, argv: func(s *scenario, server []string) []string {
		command := `"` + strings.Join(server, `" "`) + `"`
		for i := range s.values {
			command += fmt.Sprintf(" --v%[1]d={{v%[1]d}}", i)
		}
		for i := range s.secrets {
			command += fmt.Sprintf(" --token={{s%d}}", i)
		}
		if s.real || s.profiles > 0 {
			command += " {{folder}}"
		}
		if s.shell {
			command = `cd "$PWD" && ` + command
		}
		argv := slices.Concat(program, []string{"--stdio", command})
		if s.profiles > 0 {
			argv = append(argv, "--profiles", filepath.Join(scratch, "profiles.toml"), "--profile", "p0")
		}
		if s.callTool {
			argv = append(argv, "--call-tool=always")
		}
		return argv
	}}
}

// run returns each subject's figures. The subjects take turns, in a new order each round.
func (s *scenario) run(subjects []subject) ([][]float64, error) {
	prepared := load.New(s.kind, s.size)
	figures := make([][]float64, len(subjects))
	if err := s.writeProfiles(); err != nil {
		return nil, err
	}
	for round := range *rounds {
		for _, i := range rand.Perm(len(subjects)) {
			subject := subjects[i]
			if subject.isNpm && (!s.suitsNpm() || round >= npmRounds) {
				continue
			}
			runtime.GC()
			words := []string{filepath.Join(scratch, "server"), string(cmp.Or(s.kind, load.Small)), strconv.Itoa(s.size)}
			if s.real {
				if words = []string{"npx", "--offline", "-y", "@modelcontextprotocol/server-filesystem"}; !subject.wraps {
					words = append(words, scratch)
				}
			}
			argv := subject.argv(s, words)
			t := &trial{scenario: s, subject: subject, load: prepared, peer: start(argv, s)}
			figure := s.measure(t)
			if err := t.stop(); err == nil {
				figures[i] = append(figures[i], figure)
			} else if !subject.isNpm {
				return nil, fmt.Errorf("%s: %s: %w", s.name, subject.name, err)
			}
		}
	}
	return figures, nil
}

func (s *scenario) writeProfiles() error {
	var text strings.Builder
	for i := range s.profiles {
		fmt.Fprintf(&text, "[p%d]\ndescription = 'Customer %[1]d'\nfolder = '%s'\n\n", i, scratch)
	}
	return os.WriteFile(filepath.Join(scratch, "profiles.toml"), []byte(text.String()), 0o600)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
