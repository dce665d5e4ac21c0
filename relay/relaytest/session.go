//go:build unix

package relaytest

import (
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A Session is a running superargs. Its Peer is the client.
type Session struct {
	Peer
	*Listener
	Cmd *exec.Cmd

	log    logBuffer
	exited chan struct{}
}

// Start runs superargs with these arguments.
func Start(t testing.TB, args ...string) *Session {
	return StartCommand(t, exec.Command(Binary(), args...))
}

// StartCommand runs cmd, which is or becomes superargs.
func StartCommand(t testing.TB, cmd *exec.Cmd) *Session {
	s, stdin, stdout := NewSession(t)
	s.Cmd = cmd
	cmd.Env = append(cmd.Environ(), SocketVariable+"="+s.Path())
	cmd.Stdin, cmd.Stdout = stdin, stdout
	if cmd.Stderr == nil {
		cmd.Stderr = &s.log
	}
	require.NoError(t, cmd.Start())
	_, _ = stdin.Close(), stdout.Close()
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(s.exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGKILL)
		<-s.exited
		for _, trouble := range []string{"DATA RACE", "panic:", "fatal error:"} {
			assert.False(t, strings.Contains(s.Log(), trouble), trouble)
		}
		if log := s.Log(); t.Failed() {
			t.Logf("stderr:\n%s", log[max(0, len(log)-8000):])
		}
	})
	return s
}

// NewSession returns a Session with no process, and the other ends of its client's pipes.
func NewSession(t testing.TB) (s *Session, stdin, stdout *os.File) {
	stdin, out, err := os.Pipe()
	require.NoError(t, err)
	in, stdout, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = in.Close(), out.Close() })
	s = &Session{Peer: newPeer(t, in, out), Listener: Listen(t), exited: make(chan struct{})}
	s.log.grown = make(chan struct{}, 1)
	return s, stdin, stdout
}

// Open does a legacy client's handshake, and returns the server that answered.
func (s *Session) Open() *Server { return s.OpenAs("test", "{}") }

// OpenAs is Open for a client of this name and these capabilities.
func (s *Session) OpenAs(name, capabilities string) *Server {
	s.Peer.t.Helper()
	s.Send(Initialize(0, name, capabilities))
	server := s.Server()
	server.Answer("initialize", Welcome)
	s.ExpectReply("0")
	s.Pass(server, Notification("notifications/initialized", "{}"))
	return server
}

// Pass sends lines, and expects them at the server unchanged.
func (s *Session) Pass(server *Server, lines ...Line) {
	s.Peer.t.Helper()
	s.Send(lines...)
	server.Expect(lines...)
}

// PassBack is Pass from the server to the client.
func (s *Session) PassBack(server *Server, lines ...Line) {
	s.Peer.t.Helper()
	server.Send(lines...)
	s.Expect(lines...)
}

// RoundTrip shows that a call reaches server, and that nothing else is on its way to either side.
func (s *Session) RoundTrip(server *Server) {
	s.Peer.t.Helper()
	s.Pass(server, Call(999, "work", "{}"))
	s.PassBack(server, Result(999, `{"content":[]}`))
}

// Updated plays the new server of a legacy client's update, and reads the report of success.
func (s *Session) Updated(id string) *Server {
	s.Peer.t.Helper()
	server := s.Server()
	server.Handshake()
	s.ExpectChanges()
	require.Regexp(s.Peer.t, `^Updated successfully\.`, s.ExpectReply(id).Text())
	return server
}

// EndInput closes superargs's stdin.
func (s *Session) EndInput() { require.NoError(s.Peer.t, s.Out.Close()) }

// ExitCode waits for superargs to end.
func (s *Session) ExitCode() int {
	s.Peer.t.Helper()
	Await(s.Peer.t, s.exited, "superargs to exit")
	return s.Cmd.ProcessState.ExitCode()
}

// Finish ends the input, lets the servers leave, and returns the exit code. No output may be left.
func (s *Session) Finish(servers ...*Server) int {
	s.Peer.t.Helper()
	_ = s.Out.Close() // it may be closed already
	for _, server := range servers {
		server.Leave()
	}
	s.ExpectEnd()
	return s.ExitCode()
}

// Log returns the stderr so far.
func (s *Session) Log() string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return s.log.text.String()
}

// AwaitLog waits until stderr holds text.
func (s *Session) AwaitLog(text string) {
	s.Peer.t.Helper()
	for !strings.Contains(s.Log(), text) {
		Await(s.Peer.t, s.log.grown, "the log to say "+text)
	}
}

// Await waits for an event.
func Await(t testing.TB, event <-chan struct{}, what string) {
	t.Helper()
	select {
	case <-event:
	case <-time.After(Patience):
		require.FailNow(t, "timed out waiting for "+what)
	}
}

type logBuffer struct {
	mu    sync.Mutex
	text  strings.Builder
	grown chan struct{}
}

func (l *logBuffer) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.grown) == 0 {
		l.grown <- struct{}{}
	}
	return l.text.Write(p)
}
