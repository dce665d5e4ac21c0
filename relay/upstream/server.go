package upstream

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"superargs/relay/client"
	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/report"
	"superargs/relay/wire"
)

const (
	maxCrashes  = 5
	crashWindow = 10 * time.Second
)

// A Server is a succession of processes that looks like one server to the client.
// There is at most one at a time, and conn is nil exactly when there is none.
type Server struct {
	config    Config
	plan      Plan
	state     State
	since     time.Time     // when it entered that state
	deadline  *event.Timer  // of that state
	spent     time.Duration // of the start timeout, which a probe and the initialize after it share
	conn      *Conn
	out       atomic.Pointer[wire.Outbox] // conn's, for use outside the lock
	handshake handshake
	exit      exit        // of the last process
	crashes   []time.Time // the restarts that they have caused lately
	askers    int         // how many processes have given an input_required result
	restart   *Restart    // under way
	closing   bool
}

// A Restart replaces the process: drain, stop, start, and then Done.
type Restart struct {
	Plan      Plan
	ListTools bool
	Done      func() // the server is now Running, Overdue, Waiting or Failed

	// What Done may read.
	Tools    *mcp.Catalog // nil unless they were listed
	Killed   bool         // the old process did not stop in time
	TasksCut int

	begun bool // the old process is gone
}

// New returns an Idle server.
func New(config Config) *Server {
	s := &Server{config: config}
	s.handshake.config = &s.config
	return s
}

// SetPlan is for a server that was never started. The client has already waited for that long.
func (s *Server) SetPlan(plan Plan, waited time.Duration) { s.plan, s.spent = plan, waited }

// State returns the state.
func (s *Server) State() State { return s.state }

// Conn returns the conversation with a server that is Running or Draining, and otherwise nil.
func (s *Server) Conn() *Conn {
	if s.state != Running && s.state != Draining {
		return nil
	}
	return s.conn
}

// Outbox returns that of the latest process, or nil. It may be called outside the lock.
func (s *Server) Outbox() *wire.Outbox { return s.out.Load() }

// Status says how the server is doing.
func (s *Server) Status() Status {
	switch {
	case s.state == Running:
		return Status{State: s.state, Stderr: s.conn.process.stderr.Warnings()}
	case s.conn != nil:
		return Status{State: s.state, Stderr: s.conn.process.stderr.String()}
	}
	return Status{s.state, s.exit.cause, s.exit.stderr, s.exit.permanent}
}

// Admits reports whether r can have its turn now.
func (s *Server) Admits(r *client.Request) bool {
	switch {
	case s.restart != nil || s.closing:
		return false
	case s.state == Starting: // a legacy server may never answer a probe
		return r.IsHandshake() && s.fallsBack(r)
	}
	return s.state != Stopping
}

// fallsBack reports whether a client that probed goes on, with r, in the legacy era.
func (s *Server) fallsBack(r *client.Request) bool {
	return s.handshake.era == mcp.Modern && r.Era == mcp.Legacy && (r.IsHandshake() || s.config.Client.Era() == mcp.Legacy)
}

// Prepare starts the server if r needs that. A handshake that it takes is the
// server's first request, or is answered for it. Any other r may have to wait.
func (s *Server) Prepare(r *client.Request, msg wire.Message) (taken bool) {
	down := s.state == Waiting || s.state == Failed
	// Some servers die of a probe. One that never read it would only die again.
	opens := s.state == Idle || s.state == Probed || s.fallsBack(r) && (!down || !s.exit.neverRead)
	// A server takes one initialize, and has had ours if the client sent another request first.
	reopens := s.state == Running && r.Method == mcp.Initialize && r.IsHandshake() && s.config.Client.Initialize == ""
	if taken = (opens || reopens) && r.IsHandshake(); taken {
		s.handshake.add(r, msg)
	}
	if opens {
		s.start()
	} else if reopens {
		s.Restart(&Restart{Plan: s.plan, Done: func() {}})
	}
	return taken
}

// ForwardInitialized passes on the client's notifications/initialized, to the one
// process that has answered the client. We send each of the others its own.
func (s *Server) ForwardInitialized(notification wire.Message) {
	if s.state == Running && !s.handshake.initialized {
		s.conn.Put(notification)
	}
}

// Restart begins a restart, in any state.
func (s *Server) Restart(r *Restart) {
	s.restart = r
	s.config.Client.Subscriptions.KeepListens()
	s.retire()
}

// CancelRestart takes a restart back, and reports false if the old process is past saving.
func (s *Server) CancelRestart() bool {
	if s.state != Draining || s.closing {
		return false
	}
	s.restart = nil
	s.enter(Running)
	return true
}

// IsSettled reports whether no restart, stop or handshake of the client's is under way.
func (s *Server) IsSettled() bool {
	return s.restart == nil && s.state != Stopping && !s.handshake.isAwaited()
}

// Close ends the server for good, and says whether it was down with no argument to
// blame. Its stdin stays open through the drain: many servers drop replies when it closes.
func (s *Server) Close(drain bool) (err error) {
	if s.state == Failed || !s.plan.Incomplete && (s.state == Overdue || s.conn == nil && s.exit.cause != "") {
		err = errors.New("the server was not running at the end")
	}
	s.closing = true
	if drain || s.conn == nil {
		s.retire()
	} else {
		s.stop()
	}
	return err
}

// Advance does what the last event has made possible.
func (s *Server) Advance() {
	switch {
	case s.conn == nil || s.state == Stopping:
	case s.state == Draining && s.conn.calls.awaited == 0 && len(s.conn.tasks.open) == 0:
		s.conn.process.drained = true
		s.stop()
	// A script's own wrapper may hide a pipeline, and no later request of that script will move it.
	case s.conn.nudging == nil && (s.plan.HasPipe || s.handshake.accepted && s.config.Client.InputEnded()):
		s.conn.nudge(nudgeAfter)
	}
}

func (s *Server) enter(next State) {
	if s.state == Starting {
		s.spent += time.Since(s.since)
	}
	s.deadline.Stop()
	s.state, s.since = next, time.Now()
}

func (s *Server) waives(t Timeout) bool {
	return !t.Chosen && s.config.Client.InputEnded() && !s.plan.Incomplete
}

// start sends a handshake, to a new process if there is none.
func (s *Server) start() {
	if s.conn == nil {
		if s.state == Idle && s.exit.cause != "" {
			s.crashes = append(s.crashes, time.Now())
		}
		if s.exit = (exit{}); s.plan.Withheld {
			s.goDown(Waiting)
			return
		}
		s.spawn()
	}
	s.handshake.send(s.conn, s.decided)
	if s.state == Overdue {
		s.handshake.standIn()
		return
	}
	s.enter(Starting)
	s.deadline = s.config.Lock.After(s.config.Start.Duration-s.spent, func() {
		if !s.waives(s.config.Start) {
			s.config.Log.Printf("the server has not answered within %s; standing in until it does", s.config.Start)
			s.goDown(Overdue)
		}
	})
}

func (s *Server) spawn() {
	var conn *Conn
	p := startProcess(&s.config, s.plan, processEvents{
		message: func(msg wire.Message) {
			if conn.heard = true; s.conn == conn { // a replaced process must not touch its successor
				s.config.Handler.FromServer(conn, msg)
			}
		},
		failed: func() {
			if s.conn == conn {
				s.stop()
			}
		},
		ended: s.ended,
	})
	stamp := ""
	if s.askers > 0 {
		stamp = fmt.Sprintf("superargs-%d-%d", os.Getpid(), s.askers)
	}
	conn = newConn(&s.config, p, stamp)
	s.conn = conn
	s.out.Store(p.out)
	s.handshake.newProcess()
}

// decided follows the answer to the latest handshake.
func (s *Server) decided(v verdict) {
	wasOverdue := s.state == Overdue
	switch {
	case v == refused:
		s.stop()
	case v == declined && s.handshake.accepted:
		s.enter(Running)
	case v == declined && s.restart != nil: // a restart can't wait for the client's next try
		s.start()
	case v == declined:
		s.enter(Probed)
	default:
		s.enter(Running)
		s.spent = 0
		s.config.Log.Printf("the server is running")
		s.conn.replay(s.handshake.era)
		if s.restart != nil {
			s.confirm(s.restart)
		} else if wasOverdue {
			s.config.Client.Announce()
		}
	}
}

// confirm ends a restart once the tools are known and stderr is read: servers often only warn of a bad value.
func (s *Server) confirm(r *Restart) {
	conn := s.conn
	finish := func(tools *mcp.Catalog, _ error) {
		go func() {
			conn.process.running.SyncStderr()
			s.config.Lock.Do(func() {
				if s.restart == r && s.state == Running {
					r.Tools = tools
					s.finishRestart()
				}
			})
		}()
	}
	if r.ListTools {
		conn.Tools.Fetch(false, finish)
	} else {
		finish(nil, nil)
	}
}

func (s *Server) finishRestart() {
	if r := s.restart; r != nil {
		s.restart = nil
		r.Done()
	}
}

// retire gets rid of the process, for a restart or for good.
func (s *Server) retire() {
	switch {
	case s.conn == nil && s.closing:
		s.enter(Closed)
	case s.conn == nil:
		s.enter(Idle)
		s.plan, s.restart.begun = s.restart.Plan, true
		s.crashes, s.exit, s.spent = nil, exit{}, 0
		s.start()
	case s.state == Running:
		s.enter(Draining)
		s.limitDrain(s.config.Drain.Duration)
	default:
		s.stop()
	}
}

// limitDrain doesn't count the time for which a slow client keeps replies from being read.
func (s *Server) limitDrain(left time.Duration) {
	before := s.config.Client.Out.Waited()
	s.deadline = s.config.Lock.After(left, func() {
		switch waited := s.config.Client.Out.Waited() - before; {
		case waited > min(left/2, time.Millisecond):
			s.limitDrain(max(waited, 10*time.Millisecond))
		case s.waives(s.config.Drain) && s.conn.calls.awaited > 0: // nobody will ask a task for its result
			s.limitDrain(s.config.Drain.Duration)
		default:
			s.stop()
			s.failAll(fmt.Sprintf("The server was stopped before it answered; it was given %s (--drain-timeout).", s.config.Drain))
		}
	})
}

func (s *Server) failAll(why string) {
	if cut := s.conn.failAll(why); cut > 0 {
		s.config.Log.Printf("the server was stopped with tasks unfinished: %d", cut)
		s.config.Client.Replies.NoteFailure(errors.New("a task was cut short"))
		if s.restart != nil {
			s.restart.TasksCut += cut
		}
	}
}

func (s *Server) stop() {
	if s.conn != nil && s.state != Stopping {
		s.enter(Stopping)
		s.conn.process.stopping = true
		close(s.conn.process.stop)
	}
}

// ended follows the end of the process's whole tree, and of its output.
func (s *Server) ended(e exit) {
	s.stop()
	h, expected := &s.handshake, s.closing || s.restart != nil && !s.restart.begun
	e.cause, e.permanent = cmp.Or(h.refusal, e.cause), e.permanent && !h.accepted || h.mismatch
	if expected && s.conn.calls.awaited == 0 {
		s.config.Log.Printf("the server has stopped")
	} else {
		s.config.Log.Printf("the server is down: %s", e.cause)
	}
	if e.killed {
		s.config.Log.Printf("%s", report.Killed)
		if s.restart != nil {
			s.restart.Killed = true
		}
	}
	s.failAll(report.Outcome{Summary: "The server did not answer: " + e.cause + ". The request was not sent again.", Stderr: e.stderr}.Text())
	s.config.Client.Requests.ServerEnded()
	if s.conn.asked {
		s.askers++
	}
	s.conn, s.exit = nil, e
	s.crashes = slices.DeleteFunc(s.crashes, func(at time.Time) bool { return time.Since(at) > crashWindow })

	switch crashed := h.accepted && s.restart == nil; {
	case expected:
		s.retire()
	case h.probed && h.era == mcp.Legacy && !h.accepted && !e.neverRead: // some die of a probe, and some refuse initialize after one
		s.start()
	case crashed && len(s.crashes) < maxCrashes:
		s.enter(Idle)
	case crashed:
		s.exit.cause += fmt.Sprintf(", after %d restarts within %s", maxCrashes, crashWindow)
		s.goDown(Failed)
	case s.plan.Incomplete && !e.permanent:
		s.goDown(Waiting)
	default:
		s.goDown(Failed)
	}
}

// goDown enters a state in which we stand in for the server.
func (s *Server) goDown(state State) {
	s.enter(state)
	if state == Waiting {
		s.config.Log.Printf("the server is waiting for its arguments")
	}
	s.handshake.standIn()
	s.finishRestart()
}
