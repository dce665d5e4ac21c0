package relay

import (
	"cmp"
	"fmt"
	"io"
	"time"

	"superargs/child"
	"superargs/relay/wire"
)

// A run is the life of one child.
type run struct {
	toChild *wire.Outbox
	stop    chan struct{}
	drained bool           // it owes no reply; set before stop is closed
	process *child.Process // set before its output is read
	stderr  io.Writer      // takes masked text, for the log and the tail
	tail    child.Tail

	// Guarded by Session.mu.
	sent          table
	greeting      *request // the latest
	capabilities  wire.Value
	inputRequired map[subject]bool
	fault         string // why we gave up on it
	wasProbed     bool
	wasReady      bool
	initialized   bool // we sent it notifications/initialized
	renamesIDs    bool
}

// An ending is how a child ended. Its texts are masked.
type ending struct {
	cause    string
	stderr   string
	hopeless bool // no value would help
}

func (s *Session) spawn() {
	r := &run{stop: make(chan struct{}), inputRequired: map[subject]bool{}, renamesIDs: s.childHasAsked}
	r.stderr = io.MultiWriter(&r.tail, s.log)
	r.toChild = wire.NewOutbox(func() { // it closed its stdin
		s.do(func() {
			if s.run == r {
				s.stopChild()
			}
		})
	})
	s.run = r
	go s.supervise(r, s.Template.Fill(s.values), s.Template.ProgramIsUnset(s.values))
}

// supervise does the waiting of one run, away from the lock.
func (s *Session) supervise(r *run, cmd child.Command, programIsUnset bool) {
	process, err := child.Start(cmd, &s.guard, s.secrets.NewWriter(r.stderr))
	if err != nil {
		s.do(func() { s.childEnded(ending{cause: s.secrets.Text(err.Error()), hopeless: !programIsUnset}) })
		return
	}
	r.process = process
	r.toChild.Attach(process.Stdin)
	readerDone := make(chan struct{})
	go s.readChild(r, readerDone)

	select {
	case <-r.stop:
		if r.drained {
			s.finishWriting(r)
		}
	case <-process.Exited():
	case <-readerDone:
	}
	s.do(s.stopChild)
	status := process.Stop(s.hurry)
	process.Drain(readerDone, s.hurry)

	exit := fmt.Sprintf("it ended (%s)", status)
	if status.ExitCode() == 127 { // a shell's "not found"
		exit += s.secrets.Text(", and its PATH was " + cmd.SearchPath())
	}
	s.do(func() { s.childEnded(ending{cause: cmp.Or(r.fault, exit), stderr: r.tail.String()}) })
}

// finishWriting lets the last notifications reach a child, for as long as it takes some in.
func (s *Session) finishWriting(r *run) {
	for left := r.toChild.Size(); left > 0; left = r.toChild.Size() {
		select {
		case <-r.toChild.Emptied():
		case <-s.hurry:
			return
		case <-time.After(time.Second):
			if r.toChild.Size() >= left {
				s.log.Printf("dropped %d bytes that the server did not read", left)
				return
			}
		}
	}
}

// ask sends the child a request of our own, on behalf of parent if that is not nil.
func (s *Session) ask(method, params string, parent *request, onReply func(wire.Message)) *request {
	r := &request{id: s.newID(), parent: parent, onReply: onReply}
	s.run.sent.add(r)
	s.run.toChild.Put(wire.Request(r.id, method, params))
	return r
}
