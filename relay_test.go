//go:build unix

package main

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/relay/relaytest"
)

var record = flag.Bool("record", false, "record the transcripts again, from real clients and servers")

func TestMain(m *testing.M) { relaytest.Main(m) }

func TestTranscripts(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if *record {
				relaytest.ReadTranscript(t, path).Record(t)
			}
			relaytest.ReadTranscript(t, path).Replay(t)
		})
	}
}

func superargs(t *testing.T, stdin []byte, args ...string) (stdout, stderr string, code int) {
	var out, log strings.Builder
	cmd := exec.CommandContext(t.Context(), relaytest.Binary(), args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(stdin), &out, &log
	require.NoError(t, cmd.Start())
	_ = cmd.Wait() // the status is in ProcessState
	return out.String(), log.String(), cmd.ProcessState.ExitCode()
}

func TestTheExampleScripts(t *testing.T) {
	assert.Regexp(t, `^1 .*Unset: folder.*\n2 Updated.*\n3 release\.md: .*\n4 Updated.*\n5 garden\.md: .*$`, runExample(t, "requests.jsonl"))
	assert.Regexp(t, `^1 Updated.*Profile: work.*\n2 release\.md: .*\n3 Updated.*\n4 garden\.md: .*\n5 .*Profile: home.*$`,
		runExample(t, "profiles.jsonl", "--profiles", "example/profiles.toml"))
}

// runExample returns each reply's id and text, in the order of the ids.
func runExample(t *testing.T, file string, flags ...string) string {
	script, err := os.ReadFile(filepath.Join("example", file))
	require.NoError(t, err)
	// The first go run may have to compile the server.
	stdout, stderr, code := superargs(t, script, append(flags, "--start-timeout=5m", "--stdio", "go run ./example {{folder}}")...)
	assert.Equal(t, 0, code, stderr)
	var replies []string
	for line := range strings.Lines(stdout) {
		if line := relaytest.Line(line); line.ID() != "" {
			replies = append(replies, line.ID()+" "+strings.ReplaceAll(line.Text(), "\n", " "))
		}
	}
	slices.Sort(replies)
	return strings.Join(replies, "\n")
}

func TestAUsageErrorIsOneLineAndAHint(t *testing.T) {
	for cause, args := range map[string][]string{
		"command once":              {},
		"unknown flag":              {"--stdoi", "x"},
		"belong to no flag":         {"--stdio", "npx", "server"},
		"as --stdio":                {"--stdio", "a", "--", "b"},
		"names no program":          {"--stdio", " "},
		"unbalanced quote":          {"--stdio", "server 'a"},
		"{{pw|ulr}}":                {"--", "server", "{{pw|ulr}}"},
		"placeholders are [token]":  {"--describe", "tokn=x", "--", "server", "{{token}}"},
		"has no =":                  {"--allow", "token", "--", "server", "{{token}}"},
		"missing closing":           {"--allow", "token=(", "--", "server", "{{token}}"},
		"--update-args-tool-name t": {"--update-args-tool-name", "a b", "--", "server"},
		"auto, always or never":     {"--call-tool", "yes", "--", "server"},
		"auto or modern":            {"--era", "legacy", "--", "server"},
		"--stop-timeout must":       {"--stop-timeout", "0", "--", "server"},
		"--secret names":            {"--secret", "tokn", "--", "server", "{{token}}"},
		"--org={{org:-}}":           {"--", "server", "--org", "{{org:-}}", "--read-only"},
		"needs --profiles":          {"--profile", "work", "--", "server"},
		"are work, home":            {"--profiles", "example/profiles.toml", "--profile", "wrok", "--", "server", "{{folder}}"},
		"rename {{profile}}":        {"--profiles", "example/profiles.toml", "--", "server", "{{folder}}", "{{profile}}"},
		"profiles.toml:6":           {"--profiles", "example/profiles.toml", "--", "server", "{{dir}}"},
		"a duration like":           {"--start-timeout", "20", "--", "server"},
	} {
		stdout, stderr, code := superargs(t, nil, args...)
		assert.Equal(t, 2, code, cause)
		assert.Empty(t, stdout)
		assert.Contains(t, stderr, cause)
		assert.Regexp(t, `^superargs: .+\n.*--help.*\n$`, stderr)
	}
}

func TestHelpAndVersion(t *testing.T) {
	stdout, _, code := superargs(t, nil, "--version")
	assert.Equal(t, "superargs (devel)\n", stdout)
	assert.Equal(t, 0, code)
	stdout, _, code = superargs(t, nil, "--help")
	assert.Contains(t, stdout, "Examples:")
	assert.Equal(t, 0, code)
}
