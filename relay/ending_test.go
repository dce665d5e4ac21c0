//go:build unix

package relay_test

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

// startStubborn runs a server that outlives its input, behind a shell. Beside the
// first one runs a process that ignores SIGTERM, and holds the returned FIFO like a lock.
func startStubborn(t *testing.T) (*Session, *Server, *os.File) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "held")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	s := Start(t, "--stop-timeout", "500ms", "--stdio", `test {{db:-first}} = first && (trap '' TERM; exec sleep 600 >'`+path+`') & server; sleep 600`)
	server := s.Open()
	fifo, err := os.Open(path) // returns once the holder has it
	require.NoError(t, err)
	t.Cleanup(func() { _ = fifo.Close() })
	return s, server, fifo
}

func TestNothingOutlivesUs(t *testing.T) {
	signal := func(number syscall.Signal) func(*Session) error {
		return func(s *Session) error { return s.Cmd.Process.Signal(number) }
	}
	for name, end := range map[string]func(*Session) error{
		"stdin closed":  func(s *Session) error { return s.Out.Close() },
		"stdout closed": func(s *Session) error { return s.In.Close() },
		"SIGINT":        signal(syscall.SIGINT),
		"SIGTERM":       signal(syscall.SIGTERM),
		"SIGHUP":        signal(syscall.SIGHUP),
		"SIGKILL":       signal(syscall.SIGKILL),
	} {
		t.Run(name, func(t *testing.T) {
			s, server, fifo := startStubborn(t)
			require.NoError(t, end(s))
			Await(t, server.Gone(), "the server to end")
			released := make(chan struct{})
			go func() {
				_, _ = io.ReadAll(fifo)
				close(released)
			}()
			Await(t, released, "the grandchild to end")
			if name != "SIGKILL" {
				assert.Equal(t, 0, s.ExitCode())
			}
		})
	}
}

func TestAStdoutSocketCountsAsClosedOnlyWhenItIs(t *testing.T) {
	// Not parallel: a process started meanwhile would inherit the socket.
	ends, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	require.NoError(t, err)
	ours, theirs := os.NewFile(uintptr(ends[0]), "ours"), os.NewFile(uintptr(ends[1]), "theirs")
	syscall.CloseOnExec(ends[0])
	require.NoError(t, syscall.Shutdown(ends[0], syscall.SHUT_WR)) // some clients only read it
	cmd := exec.Command("sh", "-c", "exec superargs -- server >&3 3>&-")
	cmd.ExtraFiles = []*os.File{theirs}
	s := StartCommand(t, cmd)
	s.Send(Call(1, "work", "{}"))
	server := s.Server()
	server.Handshake()
	server.Answer("tools/call", "{}")
	line, err := bufio.NewReader(ours).ReadString('\n')
	require.NoError(t, err)
	assert.Equal(t, Result(1, "{}")+"\n", Line(line))

	require.NoError(t, errors.Join(ours.Close(), theirs.Close()))
	if runtime.GOOS != "linux" { // elsewhere, only a write tells
		_ = server.TrySend(Notification("notifications/message", "{}"))
	}
	Await(t, server.Gone(), "the server to end")
}

func TestTheOldTreeIsGoneBeforeTheNextStarts(t *testing.T) {
	s, _, fifo := startStubborn(t)
	s.Send(Update(1, `{"db":"second"}`))
	s.Server()
	fd := int(fifo.Fd())
	require.NoError(t, syscall.SetNonblock(fd, true))
	_, err := syscall.Read(fd, make([]byte, 1))
	assert.NoError(t, err, "EAGAIN means that the FIFO is still held")
}

func TestASignalFailsWhatIsInFlight(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	s.Send(Update(2, "{}"), Call(3, "work", "{}"))
	settle(s)
	require.NoError(t, s.Cmd.Process.Signal(syscall.SIGTERM))
	for _, id := range []string{"1", "2", "3"} {
		assert.NotZero(t, s.ExpectReply(id).Code())
	}
	assert.Equal(t, 1, s.Finish())
}

func TestAStrayHolderOfStdoutDoesNotBlockAnUpdate(t *testing.T) {
	s := start(t)
	old := s.Open()
	old.KeepsPipes.Store(true)
	s.Send(Update(1, "{}"))
	old.Leave()
	server := s.Updated("1")
	_ = old.TrySend(Notification("notifications/message", "{}")) // it must go nowhere
	s.RoundTrip(server)
}

func TestTheLastNotificationsReachTheServer(t *testing.T) {
	s := start(t)
	server := s.Open()
	last := Notification("notifications/message", `{"data":"`+strings.Repeat("x", 4<<20)+`"}`)
	s.Send(last)
	s.EndInput()
	server.Expect(last)
	assert.Equal(t, 0, s.Finish(server))
}

func TestOutputThatCannotBeWrittenIsAFailure(t *testing.T) {
	t.Parallel()
	s := StartCommand(t, exec.Command("sh", "-c", "exec superargs -- server 1</dev/null")) // fails like a full disk
	s.Send(Request(1, "ping", "{}"))
	assert.Equal(t, 1, s.ExitCode())
	assert.Contains(t, s.Log(), "replies were lost")
}

func TestNoInputStartsNothing(t *testing.T) {
	t.Parallel()
	out, err := exec.Command(Binary(), "--", "no-such-server").CombinedOutput()
	require.NoError(t, err)
	assert.Empty(t, out)
}

func TestAServerThatHadToBeKilledIsNamed(t *testing.T) {
	s, _, _ := startStubborn(t)
	s.Send(Update(1, `{"db":"second"}`))
	s.Server().Handshake()
	s.ExpectChanges()
	assert.Contains(t, s.ExpectReply("1").Text(), "was killed")
	s.AwaitLog("was killed")
}

func TestAnIgnoredSignalStaysIgnored(t *testing.T) {
	t.Parallel()
	s := StartCommand(t, exec.Command("sh", "-c", "trap '' HUP INT; exec superargs -- server"))
	server := s.Open()
	for _, signal := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		require.NoError(t, s.Cmd.Process.Signal(signal))
		s.RoundTrip(server)
	}
	s.Send(Update(1, "{}"))
	server.Leave()
	s.RoundTrip(s.Updated("1"))
}

func TestACrashBehindAPipeEndsTheCall(t *testing.T) {
	for name, args := range map[string][]string{
		"in the command": {"--stdio", "tee /dev/null | server"},
		"in a wrapper":   {"--", "sh", "testdata/wrapper.sh"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := Start(t, args...)
			s.Each((*Server).Echo)
			s.Send(Call(1, "crash", "{}"))
			s.EndInput()
			assert.Contains(t, s.ExpectReply("1").Text(), "did not answer")
			assert.Equal(t, 1, s.Finish())
		})
	}
}

func TestTheServersOwnErrorsCountOnlyWithFail(t *testing.T) {
	for flag, code := range map[string]int{"--fail": 1, "--fail=false": 0} {
		for _, reply := range []Line{Failure(1, -32000, "no"), Result(1, `{"content":[],"isError":true}`)} {
			t.Run(flag, func(t *testing.T) {
				s := start(t, flag)
				server := probe(s)
				s.PassBack(server, Failure(discover.ID(), -32601, "what?"))
				s.Send(Call(1, "work", "{}"))
				server.Handshake()
				server.ExpectMethod("tools/call")
				s.PassBack(server, reply)
				assert.Equal(t, code, s.Finish(server))
			})
		}
	}
}
