//go:build unix

package template

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superargs/child"
)

// A sandbox runs commands in an empty folder, with one chosen shell as sh.
// Its `server` prints $V, if that is set, and its arguments.
type sandbox struct {
	shell    []string
	bin, dir string
	path     string
}

// eachShell runs test for sh and for the other shells on PATH. macOS's sh is bash in POSIX mode.
func eachShell(t *testing.T, test func(*testing.T, *sandbox)) {
	pretend(t, false)
	for _, shell := range []string{"sh", "dash", "bash", "bash --posix"} {
		if _, err := exec.LookPath(strings.Fields(shell)[0]); err == nil || shell == "sh" {
			t.Run(shell, func(t *testing.T) { test(t, newSandbox(t, shell)) })
		}
	}
}

func newSandbox(t testing.TB, shell string) *sandbox {
	b := &sandbox{shell: strings.Fields(shell), bin: t.TempDir(), dir: t.TempDir()}
	b.path = b.bin + ":" + os.Getenv("PATH")
	var err error
	b.shell[0], err = exec.LookPath(b.shell[0])
	require.NoError(t, err)
	b.install(t, "server", `for word in ${V+"V=$V"} "$@"; do printf '%s\0' "$word"; done`)
	b.install(t, "sh", "exec "+strings.Join(b.shell, " ")+` "$@"`)
	return b
}

func (b *sandbox) install(t require.TestingT, name, script string) {
	require.NoError(t, os.WriteFile(filepath.Join(b.bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700))
}

func (b *sandbox) command(filled child.Command) *exec.Cmd {
	args := slices.Clone(filled.Args)
	if args[0] == "/bin/sh" {
		args = slices.Concat(b.shell, args[1:])
	} else if !strings.Contains(args[0], "/") {
		args[0] = filepath.Join(b.bin, args[0])
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = b.dir, append(words("PATH="+b.path, "HOME="+home, "W=w", "TWO=1 2"), filled.Env...)
	return cmd
}

// run returns the words that were printed.
func (b *sandbox) run(t require.TestingT, filled child.Command) []string {
	var stderr bytes.Buffer
	cmd := b.command(filled)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	require.NoError(t, err, "%.2000q: %s", filled.Args, &stderr)
	require.Empty(t, stderr.String(), "%.2000q", filled.Args)
	if len(out) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
}

func underSh(text string) child.Command { return child.Command{Args: words("/bin/sh", "-c", text)} }
