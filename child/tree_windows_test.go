package child_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

// The tree is cmd.exe, a server that ignores the end of its input, and that server's worker.
func TestNoOrphanIsLeft(t *testing.T) {
	for name, end := range map[string]func(*testing.T, *session){
		"update": func(t *testing.T, s *session) { s.update(t, "second") },
		"end of input": func(t *testing.T, s *session) {
			require.NoError(t, s.input.Close())
			require.NoError(t, s.Wait())
		},
		"nobody reads": func(t *testing.T, s *session) { require.NoError(t, s.output.Close()) },
		"killed":       func(t *testing.T, s *session) { require.NoError(t, s.Process.Kill()) },
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "--stdio", "STUBBORN=1 npx {{x:-first}}")
			pids := s.report(t).Pids
			require.Len(t, pids, 2)
			server, worker := watch(t, pids[0]), watch(t, pids[1])
			end(t, s)
			assert.True(t, endsWithin(t, server, 30_000), "the server is left")
			assert.True(t, endsWithin(t, worker, 30_000), "its worker is left")
		})
	}
}

// watch opens a running process, which also keeps its id from being reused.
func watch(t *testing.T, pid int) windows.Handle {
	process, err := windows.OpenProcess(windows.SYNCHRONIZE|windows.PROCESS_TERMINATE, false, uint32(pid))
	require.NoError(t, err)
	t.Cleanup(func() {
		_ = windows.TerminateProcess(process, 1) // an orphan, if the test failed
		_ = windows.CloseHandle(process)
	})
	require.False(t, endsWithin(t, process, 0))
	return process
}

func endsWithin(t *testing.T, process windows.Handle, milliseconds uint32) bool {
	event, err := windows.WaitForSingleObject(process, milliseconds)
	require.NoError(t, err)
	return event == windows.WAIT_OBJECT_0
}
