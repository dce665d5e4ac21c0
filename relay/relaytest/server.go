//go:build unix

package relaytest

import (
	"encoding/json"
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// SocketVariable tells the program "server" where its test listens.
const SocketVariable = "RELAYTEST_SOCKET"

// Welcome is a server's answer to initialize.
const Welcome = `{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"logging":{},"resources":{"subscribe":true}},"serverInfo":{"name":"played","version":"1"}}`

// ModernWelcome is a server's answer to server/discover.
const ModernWelcome = `{"resultType":"complete","supportedVersions":["2026-07-28"],"capabilities":{"tools":{}},"ttlMs":60000,"cacheScope":"public"}`

type launch struct {
	Args, Env []string
	Pid       int
}

// lendStdio is the program "server". It hands its three descriptors to the test,
// and lives until the test sends an exit code or hangs up.
func lendStdio() int {
	control := must(net.DialUnix("unix", nil, &net.UnixAddr{Name: os.Getenv(SocketVariable)}))
	_, _, err := control.WriteMsgUnix([]byte{' '}, syscall.UnixRights(0, 1, 2), nil)
	check(errors.Join(err, syscall.Close(0), syscall.Close(1)))
	check(json.NewEncoder(control).Encode(launch{os.Args[1:], os.Environ(), os.Getpid()}))
	code := []byte{1}
	_, _ = control.Read(code)
	return int(code[0])
}

// A Server is a real process whose part the test plays.
type Server struct {
	Peer
	launch
	// KeepsPipes leaves them open after the process has gone, as a stray grandchild would.
	KeepsPipes atomic.Bool

	stderr  *os.File
	control *net.UnixConn
	gone    chan struct{}
}

// A Listener meets the processes of the program "server".
type Listener struct {
	t      testing.TB
	socket *net.UnixListener
}

// Listen returns a Listener that is closed when the test ends.
func Listen(t testing.TB) *Listener {
	dir := must(os.MkdirTemp(binDir, "")) //nolint:usetesting // t.TempDir is too long for a socket's name
	l := &Listener{t, must(net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "s")}))}
	t.Cleanup(func() { _ = l.socket.Close() })
	return l
}

// Path is the value for SocketVariable.
func (l *Listener) Path() string { return l.socket.Addr().String() }

// Server waits for the next process.
func (l *Listener) Server() *Server {
	l.t.Helper()
	_ = l.socket.SetDeadline(time.Now().Add(Patience))
	s, err := l.accept()
	require.NoError(l.t, err, "waiting for a server to be started")
	l.t.Cleanup(s.release)
	return s
}

// Each plays every process from now on, each on a goroutine of its own.
func (l *Listener) Each(play func(*Server)) {
	_ = l.socket.SetDeadline(time.Time{})
	go func() {
		for {
			if s, err := l.accept(); errors.Is(err, net.ErrClosed) {
				return
			} else if err == nil { // else it was stopped before it had said hello
				go func() {
					defer s.release()
					play(s)
				}()
			}
		}
	}()
}

func (l *Listener) accept() (*Server, error) {
	control, err := l.socket.AcceptUnix()
	if err != nil {
		return nil, err
	}
	rights := make([]byte, syscall.CmsgSpace(3*4))
	_, size, _, _, err := control.ReadMsgUnix(make([]byte, 1), rights)
	if err != nil || size == 0 {
		return nil, errors.Join(io.ErrUnexpectedEOF, control.Close())
	}
	fds := must(syscall.ParseUnixRights(&must(syscall.ParseSocketControlMessage(rights[:size]))[0]))
	check(errors.Join(syscall.SetNonblock(fds[0], true), syscall.SetNonblock(fds[1], true))) // for deadlines
	file := func(i int) *os.File { return os.NewFile(uintptr(fds[i]), "server") }
	s := &Server{Peer: newPeer(l.t, file(0), file(1)), stderr: file(2), control: control, gone: make(chan struct{})}
	if err := json.NewDecoder(control).Decode(&s.launch); err != nil {
		s.release()
		return nil, err
	}
	go func() {
		_, _ = io.Copy(io.Discard, control)
		if !s.KeepsPipes.Load() {
			s.release()
		}
		close(s.gone)
	}()
	return s, nil
}

func (s *Server) release() {
	for _, c := range []io.Closer{s.In, s.Out, s.stderr, s.control} {
		_ = c.Close()
	}
}

// Log writes to the server's stderr.
func (s *Server) Log(text string) { _, _ = io.WriteString(s.stderr, text) }

// Exit ends the process, and waits for that.
func (s *Server) Exit(code byte) {
	_, _ = s.control.Write([]byte{code})
	<-s.gone
}

// Gone is closed when the process has ended, for whatever reason.
func (s *Server) Gone() <-chan struct{} { return s.gone }

// Refuse answers the greeting with an error, and leaves when it is stopped for that.
func (s *Server) Refuse(code int, message string) {
	s.t.Helper()
	s.Send(Failure(s.Next().ID(), code, message))
	s.Leave()
}

// Leave expects the end of input, with nothing before it, and exits as servers do.
func (s *Server) Leave() {
	s.t.Helper()
	line, err := s.TryNext()
	require.Empty(s.t, line)
	// On a busy machine the process may have been stopped already.
	require.True(s.t, errors.Is(err, io.EOF) || errors.Is(err, os.ErrClosed), "waiting for the end of input: %v", err)
	s.Exit(0)
}

// Echo plays a server of both eras. A tool's result is the server's arguments,
// except that "hang" has none, "crash" ends the process, and "spell" puts a dot between their letters.
func (s *Server) Echo() {
	for {
		line, err := s.TryNext()
		result := `{"content":[{"type":"text","text":` + JSON(JSON(s.Args)) + `}]}`
		switch tool := line.Get("params.name").Str; {
		case err != nil:
			s.Exit(0)
			return
		case tool == "crash":
			s.Exit(3)
			return
		case tool == "hang" || line.ID() == "" || line.Method() == "subscriptions/listen":
			continue
		case tool == "spell":
			result = `{"content":[{"type":"text","text":` + JSON(strings.Join(strings.Split(JSON(s.Args), ""), "·")) + `}]}`
		case line.Method() == "initialize":
			result = Welcome
		case line.Method() == "server/discover":
			result = ModernWelcome
		case line.Method() == "tools/list":
			result = `{"tools":[{"name":"echo","inputSchema":{"type":"object"}}]}`
		}
		_ = s.TrySend(Result(line.ID(), result)) // a failure shows as a missing reply
	}
}
