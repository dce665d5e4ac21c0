//go:build unix

package relaytest

import (
	"fmt"
	"io"
	"net"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"superargs/child"
	"superargs/relay"
	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/upstream"
	"superargs/template"
)

// Config returns what the command line gives for these words and no flag.
func Config(t testing.TB, words ...string) relay.Config {
	command, err := template.ParseWords(words)
	require.NoError(t, err)
	config := relay.Config{Template: command, ToolName: mcp.DefaultToolName, CallTool: client.CallToolAuto}
	config.Start.Duration, config.Drain.Duration = 20*time.Second, 30*time.Second
	return config
}

// A Sim is a relay whose servers are no processes, in a synctest bubble, so that its
// timeouts are tested exactly and with no waiting. Its Peer is the client.
type Sim struct {
	Peer
	launched chan *SimServer
	result   chan error
}

// Simulate runs test on a Sim.
func Simulate(t *testing.T, config relay.Config, test func(t *testing.T, s *Sim)) {
	synctest.Test(t, func(t *testing.T) {
		in, stdout := net.Pipe()
		stdin, out := net.Pipe()
		s := &Sim{Peer: newPeer(t, in, out), launched: make(chan *SimServer, 100), result: make(chan error, 1)}
		config.Launch = func(cmd child.Command, stderr io.WriteCloser) (upstream.Process, error) {
			server := newSimServer(t, cmd, stderr)
			s.launched <- server
			return server.process, nil
		}
		r := relay.New(config, stdout, io.Discard)
		go func() {
			s.result <- r.Serve(stdin)
			close(s.result)
		}()
		defer func() {
			_, _ = in.Close(), out.Close()
			r.Abort()
			<-s.result
			time.Sleep(time.Hour) // for the last timers
		}()
		test(t, s)
	})
}

// Server waits for the next start.
func (s *Sim) Server() *SimServer { return <-s.launched }

// Starts returns how many servers have been started that Server has not returned.
func (s *Sim) Starts() int {
	synctest.Wait()
	return len(s.launched)
}

// Open does a legacy client's handshake, and returns the server that answered.
func (s *Sim) Open() *SimServer {
	s.Send(Initialize(0, "test", "{}"), Notification("notifications/initialized", "{}"))
	server := s.Server()
	server.Handshake()
	s.ExpectReply("0")
	return server
}

// EndInput closes the relay's stdin.
func (s *Sim) EndInput() { require.NoError(s.t, s.out.Close()) }

// Err waits for what Serve returns.
func (s *Sim) Err() error { return <-s.result }

// A SimServer is a server's end of a simulated process, which exits as soon as it is stopped.
type SimServer struct {
	Peer
	Args    []string
	process *simProcess
}

type simProcess struct {
	io.Reader
	io.Writer
	pipes  []io.Closer
	once   sync.Once
	exit   child.Exit
	exited chan struct{}
}

func newSimServer(t testing.TB, cmd child.Command, stderr io.Closer) *SimServer {
	in, stdin := net.Pipe()
	stdout, out := net.Pipe()
	process := &simProcess{Reader: stdout, Writer: stdin, pipes: []io.Closer{stdin, out, stderr}, exited: make(chan struct{})}
	return &SimServer{Peer: newPeer(t, in, out), Args: cmd.Args[1:], process: process}
}

// Exit ends the process, unless it has ended.
func (s *SimServer) Exit(exit child.Exit) { s.process.end(exit) }

// Gone is closed when the process has ended.
func (s *SimServer) Gone() <-chan struct{} { return s.process.exited }

func (p *simProcess) end(exit child.Exit) {
	p.once.Do(func() {
		p.exit, p.exit.Status = exit, fmt.Sprint("exit status ", exit.Code)
		for _, pipe := range p.pipes {
			_ = pipe.Close()
		}
		close(p.exited)
	})
}

func (p *simProcess) Exited() <-chan struct{}             { return p.exited }
func (p *simProcess) Drain(readerDone, _ <-chan struct{}) { <-readerDone }
func (p *simProcess) SyncStderr()                         {}

func (p *simProcess) Stop(time.Duration, <-chan struct{}) child.Exit {
	p.end(child.Exit{})
	return p.exit
}
