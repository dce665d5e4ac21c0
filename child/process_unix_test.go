//go:build unix

package child

import (
	"bufio"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestStop(t *testing.T) {
	for name, row := range map[string]struct {
		args   []string
		abort  chan struct{}
		status string
	}{
		"saves at the end of input":    {script(savesAtEOF), nil, "exit status 0"},
		"launcher exits before that":   {script(`exec 3<&0; "$@" <&3 & exit 4`, script(savesAtEOF)...), nil, "exit status 4"},
		"saves at SIGTERM":             {script(savesAtTERM), closed(), ""},
		"launcher dies of the SIGTERM": {script(`"$@"; exit`, script(savesAtTERM)...), closed(), "signal: terminated"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, Command{Args: row.args})
			exit := s.Stop(never, row.abort)
			assert.False(t, exit.Killed)
			assert.False(t, s.tree.alive())
			assert.Contains(t, exit.Status, row.status)
			assert.Equal(t, "saved\n", rest(t, s.output))
		})
	}
}

func TestStopKillsWhatOutlastsBothWaits(t *testing.T) {
	s := startServer(t, Command{Args: script(stubborn)})
	assert.Equal(t, Exit{Status: "signal: killed", Code: -1, Killed: true, NeverRead: true}, s.Stop(brief, nil))

	s = startServer(t, Command{Args: script(`"$@" & exit 3`, script(stubborn)...)})
	<-s.Exited()
	assert.Equal(t, Exit{Status: "exit status 3", Code: 3, Killed: true, NeverRead: true}, s.Stop(brief, nil))
	assert.Empty(t, rest(t, s.output))
}

func TestGuardStopsTheServerOfAKilledParent(t *testing.T) {
	for name, row := range map[string]struct{ server, output string }{
		"saves at the end of input": {savesAtEOF, "saved\n"},
		"saves at SIGTERM":          {"exec 2>/dev/null; " + savesAtTERM, "saved\n"},
		"stubborn":                  {stubborn, ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			assert.Equal(t, row.output, killParent(t, `"$@"; exit`, row.server))
		})
	}
}

func TestGuardSurvivesSIGTERM(t *testing.T) {
	t.Parallel()
	guard := &Guard{StopTimeout: brief}
	p, err := Start(Command{Args: script(stubborn)}, guard, discard{})
	require.NoError(t, err)
	output := bufio.NewReader(p)
	readLine(t, output)
	// More than a pipe holds, so the guard is past its first line when this returns.
	guard.tell(strings.Repeat("filler\n", 20_000))
	require.NoError(t, guard.process.Signal(syscall.SIGTERM))
	p.tree.terminate()
	guard.Close() // as our death would
	assert.Empty(t, rest(t, output))
}

func TestNeverRead(t *testing.T) {
	for name, row := range map[string]struct {
		script    string
		exits     bool // before the first write
		neverRead bool
	}{
		"gone before the write":    {`echo ready`, true, true},
		"behind a launcher":        {`sh -c 'echo ready; exec sleep 1000'; exit`, false, true},
		"reads a part":             {`echo ready; read line`, false, false},
		"reads all":                {`echo ready; cat >/dev/null`, false, false},
		"reads only as it's ended": {`trap 'read line; exit' TERM; echo ready; while :; do sleep 0.05; done`, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, Command{Args: script(row.script)})
			if row.exits {
				<-s.Exited()
			}
			_, err := s.Stdin.Write([]byte("one\ntwo\n"))
			require.NoError(t, err)
			assert.Equal(t, row.neverRead, s.Stop(0, nil).NeverRead)
		})
	}
}

func TestWriteFailsOnceAReaderHasClosedItsInput(t *testing.T) {
	s := startServer(t, Command{Args: script(`echo ready; read line; exec <&-; echo closed; exec sleep 1000`)})
	_, err := s.Stdin.Write([]byte("one\n"))
	require.NoError(t, err)
	readLine(t, s.output)
	_, err = s.Stdin.Write(make([]byte, 1<<20))
	assert.True(t, IsHangup(err), err)
	assert.False(t, s.Stop(never, closed()).NeverRead)
}

func TestTryWriteDoesNotWait(t *testing.T) {
	s := startServer(t, Command{Args: script(`echo ready; exec sleep 1000`)})
	n, err := s.Stdin.TryWrite(make([]byte, 4<<20))
	require.NoError(t, err)
	assert.Less(t, n, 4<<20)
	assert.True(t, s.Stop(never, closed()).NeverRead)
}

func TestWithoutDropsOnlyInheritedVariables(t *testing.T) {
	for _, name := range []string{"DROPPED", "SET", "kept"} {
		t.Setenv(name, "ours")
	}
	s := startServer(t, Command{
		Args:    script(`echo ready; echo "${DROPPED-unset} $SET $kept"`),
		Env:     []string{"SET=own"},
		Without: []string{"DROPPED", "SET", "KEPT"},
	})
	s.Stop(never, nil)
	assert.Equal(t, "unset own ours\n", rest(t, s.output))
}

func TestStreamWaitsOnANonBlockingDescriptor(t *testing.T) {
	// A shell between two pipes is slow enough for the one to fill and the other to run dry.
	readers, writers, err := newPipes()
	require.NoError(t, err)
	defer closeAll(readers[1], readers[2], writers[2])
	cmd := exec.Command("sh", "-c", "sleep 0.1; cat")
	cmd.Stdin, cmd.Stdout = readers[0], writers[1]
	require.NoError(t, cmd.Start())
	closeAll(readers[0], writers[1])
	for _, f := range []*os.File{writers[0], readers[1]} {
		require.NoError(t, syscall.SetNonblock(int(f.Fd()), true))
	}
	text := strings.Repeat("0123456789\n", 100_000)
	go func() {
		defer closeAll(writers[0])
		n, err := (&Stream{File: writers[0]}).Write([]byte(text))
		assert.NoError(t, err)
		assert.Equal(t, len(text), n)
	}()
	assert.True(t, text == rest(t, &Stream{File: readers[1]}))
	require.NoError(t, cmd.Wait())
}
