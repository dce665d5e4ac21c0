// Package upstream owns the server: its states, its handshake, the requests in
// flight to it, and its restarts. It knows nothing of values, pages or our tools.
//
// Everything here runs under the relay's lock, except a process's own goroutines,
// which do all the waiting.
package upstream

import (
	"io"
	"time"

	"superargs/child"
	"superargs/relay/client"
	"superargs/relay/event"
	"superargs/relay/wire"
	"superargs/template/mask"
)

// Config is what a Server works with.
type Config struct {
	Timeouts
	Version string // of superargs
	Launch  Launcher
	Handler Handler
	Client  *client.Client
	Lock    *event.Lock
	Log     *wire.Log
	Secrets *mask.Set
	Abort   <-chan struct{} // closed when superargs is told to stop
}

// Timeouts bound the waits for a server.
type Timeouts struct {
	Start, Drain Timeout
	Stop         time.Duration // 0 for the default
}

// A Timeout that the user didn't choose is waived for a script that has sent all its
// input and set every value, since that can only want to wait.
type Timeout struct {
	time.Duration
	Chosen bool
}

// A Handler takes what a Server can't decide alone.
type Handler interface {
	// FromServer gets each message of the present server.
	FromServer(conn *Conn, msg wire.Message)
	// Reply gets the server's reply to a request of the client's.
	Reply(conn *Conn, r *client.Request, reply wire.Message)
	// StandIn answers a handshake of the client's that no server will answer in time.
	StandIn(r *client.Request, msg wire.Message)
}

// A Plan says how to start a server.
type Plan struct {
	Command    child.Command
	Incomplete bool     // an argument is unset, so a start is only a trial
	Withheld   bool     // no start is to be tried
	HasPipe    bool     // the command is a pipeline
	Paths      []string // those that turn out to be folders come first in the client's roots
}

// A Launcher starts a server, and closes stderr when that ends.
type Launcher func(cmd child.Command, stderr io.WriteCloser) (Process, error)

// A Process is a started server: see child.Process. Writing to it writes to its stdin.
type Process interface {
	io.ReadWriter
	Exited() <-chan struct{}
	Stop(timeout time.Duration, abort <-chan struct{}) child.Exit
	Drain(readerDone, abort <-chan struct{})
	SyncStderr()
}

// LaunchUnder returns the Launcher of real processes.
func LaunchUnder(guard *child.Guard) Launcher {
	return func(cmd child.Command, stderr io.WriteCloser) (Process, error) {
		process, err := child.Start(cmd, guard, stderr)
		if err != nil {
			return nil, err
		}
		return struct {
			*child.Process
			*child.Input
		}{process, process.Stdin}, nil
	}
}
