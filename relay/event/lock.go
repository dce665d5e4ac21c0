// Package event has the one lock under which a relay's state changes, and the
// timers that run under it.
package event

import (
	"sync"
	"time"
)

// A Lock runs one event at a time. No event waits for a pipe: it puts its lines in
// an outbox, and they are written once the lock is free.
type Lock struct {
	Advance func() // follows each event, under the lock, and does what that has made possible
	Offer   func() // follows each Do, with the lock free, and passes on what the outboxes hold

	mu sync.Mutex
}

// Run runs an event. The caller sees to the outboxes.
func (l *Lock) Run(event func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	event()
	l.Advance()
}

// Do runs an event, and has its lines written.
func (l *Lock) Do(event func()) {
	l.Run(event)
	l.Offer()
}

// A Timer is an event that is still to come.
type Timer struct {
	timer   *time.Timer
	stopped bool
}

// After runs an event later.
func (l *Lock) After(delay time.Duration, event func()) *Timer {
	t := new(Timer)
	t.timer = time.AfterFunc(delay, func() {
		l.Do(func() {
			if !t.stopped {
				event()
			}
		})
	})
	return t
}

// Stop is called under the lock, and the event then never runs. A nil Timer is stopped already.
func (t *Timer) Stop() {
	if t != nil {
		t.stopped = true
		t.timer.Stop()
	}
}
