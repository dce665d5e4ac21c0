package wire

import (
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"
)

const (
	hugePage      = 2 << 20
	firstCapacity = 8 << 20
)

// A longBuffer holds a line that doesn't fit a Reader's own buffer.
type longBuffer struct {
	data []byte
	uses atomic.Int32 // by Outboxes that have yet to write a piece of it
}

// longBuffers gives a Reader the same memory for one long line after another:
// touching new memory costs more than all else that is done to such a line.
type longBuffers struct {
	present *longBuffer
	spare   atomic.Pointer[longBuffer]
	backlog bool // the last one was still in use when the present one was needed
	idle    *time.Timer
}

// grow returns text with room after it.
func (l *longBuffers) grow(text []byte) []byte {
	if l.present == nil {
		l.present = l.spare.Swap(nil)
		if l.backlog = l.present != nil && l.present.uses.Load() > 0; l.present != nil && !l.backlog {
			return append(l.present.data[:0], text...)
		}
	}
	// Each step copies the line, so they are few and large while address space is cheap.
	capacity := min(2*len(text), maxFramed)
	if l.backlog {
		l.present = &longBuffer{data: reserve(capacity)}
	} else {
		if len(text) <= firstCapacity {
			capacity = max(8*len(text), firstCapacity)
		}
		l.present = &longBuffer{data: inHugePages(reserve(capacity + hugePage))[:0:capacity]}
	}
	return append(l.present.data, text...)
}

// reserve returns an empty buffer. Unlike make, a Builder doesn't clear, and so touch, its memory.
func reserve(capacity int) []byte {
	var b strings.Builder
	b.Grow(capacity)
	b.WriteByte(0) // an empty string has no address
	return unsafe.Slice(unsafe.StringData(b.String()), capacity)[:0]
}

// release keeps the present buffer for a while, and then gives it back to the
// system. An idle Go program would keep it for minutes.
func (l *longBuffers) release() {
	const quiet = 2 * time.Second
	if l.present == nil {
		return
	}
	l.spare.Store(l.present)
	l.present = nil
	if l.idle != nil {
		l.idle.Stop()
	}
	l.idle = time.AfterFunc(quiet, func() {
		l.spare.Store(nil)
		debug.FreeOSMemory()
	})
}
