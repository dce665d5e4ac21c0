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
	l.add(fmt.Appendf(nil, "superargs: "+format+"\n", args...))
}

// Write adds the child's text. A full log waits once for its reader, who may
// only be slower than the child.
func (l *Log) Write(text []byte) (int, error) {
	if l.out.Size() > maxLogBacklog {
		l.Flush()
	}
	l.add(text)
	return len(text), nil
}

func (l *Log) add(text []byte) {
	if l.out.Size() > maxLogBacklog {
		l.dropped.Add(int64(len(text)))
		return
	}
	if dropped := l.dropped.Swap(0); dropped > 0 {
		l.out.Put(fmt.Sprintf("\nsuperargs: dropped %d bytes of stderr that nobody read", dropped))
	}
	if len(text) > 0 {
		l.out.putText(text)
		l.out.FlushSoon()
	}
}

// Flush waits a moment for the reader, unless it has already been given up on.
func (l *Log) Flush() {
	if l.dropped.Load() == 0 || l.out.Size() <= maxLogBacklog {
		l.out.EmptiesWithin(logPatience)
	}
}
