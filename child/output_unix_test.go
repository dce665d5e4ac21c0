//go:build unix

package child

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func script(text string, args ...string) []string {
	return append([]string{"sh", "-c", text, "sh"}, args...)
}

// newFIFO returns a named pipe. Reading it waits for a writer, and then for the last one to end.
func newFIFO(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "fifo")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	return path
}

func TestOutput(t *testing.T) {
	t.Setenv("INHERITED", "ours")
	for name, row := range map[string]struct {
		args                []string
		stdout, stderr, err string
	}{
		"no shell":     {args: []string{"echo", "$HOME;*"}, stdout: "$HOME;*\n"},
		"every byte":   {args: script(`printf 'a\0b\r\n'; printf note >&2`), stdout: "a\x00b\r\n", stderr: "note"},
		"no input":     {args: []string{"cat"}},
		"environment":  {args: script(`printf $INHERITED`), stdout: "ours"},
		"failure":      {args: script(`echo half; echo locked >&2; exit 3`), stderr: "locked\n", err: "exit status 3"},
		"missing":      {args: []string{"no-such-program"}, err: "was not found in PATH"},
		"at the limit": {args: []string{"printf", "0123456789"}, stdout: "0123456789"},
		"past it":      {args: []string{"printf", "0123456789a"}, err: "more than 10 bytes"},
		"endless":      {args: []string{"yes"}, err: "more than 10 bytes"},
		"much stderr":  {args: script(`printf %0200000d 0 >&2; printf ok`), stdout: "ok", stderr: strings.Repeat("0", stderrLimit+1)},
	} {
		t.Run(name, func(t *testing.T) {
			stdout, stderr, err := Output(t.Context(), row.args, 10)
			if row.err == "" {
				require.NoError(t, err)
			} else {
				require.ErrorContains(t, err, row.err)
			}
			assert.Equal(t, row.stdout, stdout)
			assert.Equal(t, row.stderr, stderr)
		})
	}
}

func TestOutputLeavesADaemonRunning(t *testing.T) {
	proceed, report := newFIFO(t), newFIFO(t)
	ctx, cancel := context.WithCancel(t.Context())
	stdout, _, err := Output(ctx, script(`{ read _ <"$1"; echo log; echo log >&2; echo alive >"$2"; } & printf secret`, proceed, report), 10)
	cancel()
	require.NoError(t, err)
	assert.Equal(t, "secret", stdout)
	require.NoError(t, os.WriteFile(proceed, []byte("\n"), 0))
	text, err := os.ReadFile(report)
	require.NoError(t, err)
	assert.Equal(t, "alive\n", string(text))
}

func TestOutputEndsWithItsContext(t *testing.T) {
	held := newFIFO(t)
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, _, err := Output(ctx, script(`trap '' TERM; exec sleep 1000 >"$1"`, held), 10)
		result <- err
	}()
	holder, err := os.Open(held)
	require.NoError(t, err)
	defer closeAll(holder)
	cancel()
	require.ErrorIs(t, <-result, context.Canceled)
	_, err = holder.Read(make([]byte, 1))
	assert.EqualError(t, err, "EOF")
}
