package relay

import (
	"fmt"
	"slices"
	"time"
)

// The child's states, and what moves it on.
type state int

const (
	idle     state = iota // no child; a request starts one
	starting              // greeted; its answer makes it running or probed, the start timeout overdue
	probed                // it refused the client's discover; the next request greets it again
	overdue               // like starting, but we stand in for it
	running               // an update or the end of input makes it draining
	draining              // stopping when nothing is in flight, or at the drain timeout
	stopping              // also entered when it dies; childEnded picks what follows
	waiting               // no child until an update: a value is unset
	failed                // no child until an update: it doesn't start
	closed
)

const (
	maxRestarts   = 5
	restartWindow = 10 * time.Second
)

type lifecycle struct {
	state    state
	deadline *time.Timer // of the present state
	run      *run        // nil while there is no child
	ending   ending      // how the last child ended
	restarts []time.Time // after crashes, lately

	greetedIn era
	openers   []*request // the client's initialize or discover, awaiting the child's answer
}

func (s *Session) enter(next state) {
	s.state = next
	if s.deadline != nil {
		s.deadline.Stop()
		s.deadline = nil
	}
}

// setDeadline limits the time in the present state. A script that has sent all
// its input and set every value can only want to wait, unless it chose a limit.
func (s *Session) setDeadline(limit Timeout, expire func()) {
	var timer *time.Timer
	timer = s.after(limit.Duration, func() {
		if s.deadline == timer && (limit.Chosen || !s.inputEnded || len(s.unset()) > 0) {
			expire()
		}
	})
	s.deadline = timer
}

// admits reports whether r can be dispatched in the present state.
func (s *Session) admits(r *request) bool {
	switch {
	case s.update != nil || s.closing:
		return false
	case s.state == starting: // a legacy child may never answer a discover
		return r.method == methodInitialize && s.isProbing()
	}
	return s.state != stopping
}

// advance does whatever the last event has made possible.
func (s *Session) advance() {
	s.dispatchHeld()
	if s.inputEnded && !s.closing && s.isSettled() {
		s.close()
	}
	if s.state == draining && s.run.sent.awaited == 0 {
		s.run.drained = true
		s.stopChild()
	}
}

func (s *Session) isSettled() bool {
	return len(s.held) == 0 && s.update == nil && s.state != stopping &&
		!slices.ContainsFunc(s.openers, func(r *request) bool { return !r.closed })
}

// start greets the child, spawning one if there is none.
func (s *Session) start() {
	s.greetedIn = s.greetingEra()
	if s.run == nil {
		crashed := s.state == idle && s.ending.cause != ""
		s.ending = ending{}
		if len(s.unset()) > 0 && (s.Wait || s.Template.WouldFailLogin(s.values)) {
			s.goDown(waiting)
			return
		}
		if crashed {
			s.restarts = append(s.restarts, time.Now())
		}
		s.spawn()
	}
	s.enter(starting)
	s.setDeadline(s.StartTimeout, s.startTimedOut)
	s.greet()
}

func (s *Session) startTimedOut() {
	s.enter(overdue)
	s.log.Printf("the server has not answered within %s; standing in until it does", s.StartTimeout)
	s.answerOpeners()
	s.finishUpdate(s.status())
}

// childReady follows the child's answer to its greeting.
func (s *Session) childReady() {
	wasOverdue := s.state == overdue
	s.enter(running)
	s.run.wasReady = true
	s.log.Printf("the server is running")
	s.replay()
	if s.update != nil {
		s.confirmUpdate()
	} else if wasOverdue {
		s.announceChanges()
	}
}

// retire gets rid of the child, for an update or for good.
func (s *Session) retire() {
	switch {
	case s.run == nil:
		s.retired()
	case s.state == running:
		s.enter(draining)
		s.setDeadline(s.DrainTimeout, func() {
			s.failInFlight(fmt.Sprintf("The server was stopped before it answered; it was given %s (--drain-timeout).", s.DrainTimeout))
			s.stopChild()
		})
	default:
		s.stopChild()
	}
}

func (s *Session) retired() {
	if s.closing {
		s.finish()
		return
	}
	s.values, s.update.applied = s.update.values, true
	s.restarts, s.ending = nil, ending{}
	s.start()
}

func (s *Session) stopChild() {
	if s.run != nil && s.state != stopping {
		s.enter(stopping)
		close(s.run.stop)
	}
}

// childEnded follows the end of the child's whole tree, and of its output.
func (s *Session) childEnded(end ending) {
	run, expected := s.run, s.closing || s.update != nil && !s.update.applied
	if expected && run.sent.awaited == 0 {
		s.log.Printf("the server has stopped")
	} else {
		s.log.Printf("the server is down: %s", end.cause)
	}
	s.failInFlight(outcome{summary: "The server did not answer: " + end.cause + ". The request was not sent again.", stderr: end.stderr}.text())
	s.withdrawQuestions()
	s.run, s.ending = nil, end
	s.restarts = slices.DeleteFunc(s.restarts, func(at time.Time) bool { return time.Since(at) > restartWindow })

	switch {
	case expected:
		s.retired()
	case run.wasProbed && !run.wasReady && !s.isProbing():
		s.start() // some servers die of a discover, and some refuse initialize after one
	case run.wasReady && s.update == nil && len(s.restarts) < maxRestarts:
		s.enter(idle)
	case run.wasReady && s.update == nil:
		s.ending.cause += fmt.Sprintf(", after %d restarts within %s", maxRestarts, restartWindow)
		s.goDown(failed)
	case len(s.unset()) > 0 && !end.hopeless:
		s.goDown(waiting)
	default:
		s.goDown(failed)
	}
}

func (s *Session) goDown(down state) {
	s.enter(down)
	if down == waiting {
		s.log.Printf("waiting for %s to set %s", s.ToolName, list(s.unset()))
	}
	s.answerOpeners()
	s.finishUpdate(s.status())
}

// failInFlight gives each request that the child owes a reply one error.
func (s *Session) failInFlight(why string) {
	for _, r := range s.run.sent.takeAll() {
		if !r.holdsDrain() {
			continue
		}
		if r.parent != nil {
			r = r.parent
		}
		s.failHard(r, why)
		s.troubled = s.troubled || !s.aborted
	}
}

func (s *Session) endInput() {
	s.inputEnded = true
	s.failQuestions()
}

// close follows the end of input, once nothing is held. The child's stdin stays
// open through the drain: many servers drop replies in flight when it closes.
func (s *Session) close() {
	down := s.run == nil && s.ending.cause != "" || s.state == overdue
	if s.unfinished != nil || s.state == failed || down && len(s.unset()) == 0 {
		s.troubled = true
	}
	s.closing = true
	s.closeEntry("The client's input ended before the values were typed in.")
	s.retire()
}

func (s *Session) closeNow() {
	s.closing, s.aborted = true, true
	s.closeEntry("superargs was told to stop.")
	if s.run != nil {
		s.stopChild()
	} else if s.state != closed {
		s.finish()
	}
}

func (s *Session) finish() {
	s.enter(closed)
	s.closeListens()
	for _, r := range s.ours.takeAll() {
		s.failHard(r, "superargs was told to stop.")
	}
	close(s.done)
}
