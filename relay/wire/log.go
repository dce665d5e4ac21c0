package wire

import (
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	maxLogBacklog = 1 << 20
	logPatience   = 400 * time.Millisecond
)

// A Log is a stderr that can't stall the relay: what nobody reads is dropped, past 1 MiB.
type Log struct {
	out     *Outbox
	dropped atomic.Int64
}

// NewLog writes to w.
func NewLog(w io.Writer) *Log {
	l := &Log{out: NewOutbox(func() {})}
	l.out.Attach(w)
	return l
}

// Printf adds a line of ours. It never waits.
func (l *Log) Printf(format string, args ...any) {
	l.add(fmt.Sprintf("superargs: "+format+"\n", args...))
}

// Write adds the server's text. It waits for a reader who is only slower than
// the server, and does so early, to leave room for our own lines.
func (l *Log) Write(text []byte) (int, error) {
	l.out.Pace(maxLogBacklog/2, logPatience)
	l.add(stringOf(text))
	return len(text), nil
}

// Flush waits a moment for the reader, unless it has stopped.
func (l *Log) Flush() {
	l.add("") // tells of what was dropped, even if nothing follows
	l.out.Pace(0, logPatience)
}

func (l *Log) add(text string) {
	if l.out.Size() > maxLogBacklog {
		l.dropped.Add(int64(len(text)))
		return
	}
	if dropped := l.dropped.Swap(0); dropped > 0 {
		l.out.putText(fmt.Sprintf("\nsuperargs: dropped %d bytes of stderr that nobody read\n", dropped))
	}
	l.out.putText(text)
	l.out.Offer()
}
