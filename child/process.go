// Package child starts a program with pipes, and stops it together with
// everything that it started.
package child

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"sync/atomic"
	"time"
)

// The steps of a stop, in the order that MCP's stdio transport gives them.
const (
	exitGrace = 2 * time.Second        // after the end of input
	termGrace = 5 * time.Second        // after SIGTERM
	killGrace = 300 * time.Millisecond // after SIGKILL; only a zombie outlasts it
)

// A Command is a program to start.
type Command struct {
	Args    []string // the program and its arguments
	Env     []string // NAME=value, on top of the inherited environment
	Without []string // names of variables that are not inherited
}

// An Exit is how a program ended.
type Exit struct {
	Status    string // as os.ProcessState prints it
	Code      int    // -1 after a signal
	Killed    bool   // it, or something that it started, outlasted the waits
	NeverRead bool   // it read none of its stdin; false on Windows, which can't tell
}

// A Process is a started program and the tree below it. Reading it reads its stdout.
type Process struct {
	Stdin *Input

	tree    *tree
	stdout  Stream
	reading atomic.Bool
	stderr  *stderrPump
	exited  chan struct{}
	state   *os.ProcessState
}

// Start runs cmd, with guard watching over it. Its stderr is copied to stderr,
// which is closed when that ends.
func Start(cmd Command, guard *Guard, stderr io.WriteCloser) (*Process, error) {
	path, err := Find(cmd)
	if err != nil {
		return nil, err
	}
	readers, writers, err := newPipes()
	if err != nil {
		return nil, err
	}
	defer closeAll(writers[1])
	process, tree, err := spawn(path, cmd, guard, []*os.File{readers[0], writers[1], writers[2]})
	if err != nil {
		closeAll(readers[0], writers[0], readers[1], readers[2], writers[2])
		return nil, err
	}
	p := &Process{
		Stdin:  newInput(readers[0], writers[0]),
		tree:   tree,
		stdout: Stream{File: readers[1]},
		stderr: startStderrPump(readers[2], writers[2], stderr),
		exited: make(chan struct{}),
	}
	go func() {
		p.state, _ = process.Wait() // a nil state reads as "<nil>", code -1
		close(p.exited)
	}()
	return p, nil
}

// newPipes makes stdin, stdout and stderr. Those of os/exec are closed by its Wait, with output unread.
func newPipes() (readers, writers [3]*os.File, err error) {
	for i := range readers {
		if readers[i], writers[i], err = newPipe(); err != nil {
			closeAll(append(readers[:i:i], writers[:i]...)...)
			return readers, writers, fmt.Errorf("can't make a pipe: %w", err)
		}
	}
	return readers, writers, nil
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

func (p *Process) Read(b []byte) (int, error) {
	p.reading.Store(true)
	defer p.reading.Store(false)
	return p.stdout.Read(b)
}

// Exited is closed when the program itself has exited.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Stop ends the whole tree. A timeout other than 0 sets the waits before and after
// SIGTERM, and abort ends the first. Both last until the whole tree is gone, since
// a launcher may exit while its server still saves.
func (p *Process) Stop(timeout time.Duration, abort <-chan struct{}) Exit {
	p.Stdin.close()
	gone := p.awaitEmpty(cmp.Or(timeout, exitGrace), abort)
	if !gone && p.tree.terminate() {
		gone = p.awaitEmpty(cmp.Or(timeout, termGrace), nil)
	}
	if !gone {
		p.tree.kill()
		p.awaitEmpty(killGrace, nil)
	}
	p.tree.release()
	var state *os.ProcessState
	select {
	case <-p.exited:
		state = p.state
	default: // stuck in the kernel, or no longer ours to signal
	}
	return Exit{Status: state.String(), Code: state.ExitCode(), Killed: !gone, NeverRead: p.Stdin.release()}
}

// awaitEmpty polls, since no portable event says that a tree is empty.
func (p *Process) awaitEmpty(limit time.Duration, abort <-chan struct{}) bool {
	deadline := time.After(limit)
	select {
	case <-p.exited:
	case <-abort:
		return false
	case <-deadline:
		return false
	}
	for pause := time.Millisecond; p.tree.alive(); pause = min(2*pause, 25*time.Millisecond) {
		select {
		case <-time.After(pause):
		case <-abort:
			return false
		case <-deadline:
			return false
		}
	}
	return true
}

// Drain follows Stop. It waits until the reader of stdout is done, and closes
// the pipes. A process that left the tree may hold stdout open for ever, so
// Drain also gives up, counting only the time that the reader waits for data.
func (p *Process) Drain(readerDone, abort <-chan struct{}) {
	defer closeAll(p.stdout.File)
	defer p.stderr.close()
	ticker := time.NewTicker(25 * time.Millisecond)
	defer ticker.Stop()
	for idle := 0; idle < 10; {
		select {
		case <-readerDone:
			return
		case <-abort:
			return
		case <-ticker.C:
			if p.reading.Load() {
				idle++
			}
		}
	}
}

// SyncStderr returns once all that the program has written to stderr is passed on.
func (p *Process) SyncStderr() { p.stderr.sync() }
