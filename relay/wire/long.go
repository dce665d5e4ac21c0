package wire

import (
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"
)

// Where growing copies the line, the steps should be few. So they are large while address space is cheap.
const firstCapacity = 8 << 20

// A longBuffer holds a line that doesn't fit a Reader's own buffer. Whoever uses its data must hold it too.
type longBuffer struct {
	data    []byte
	uses    atomic.Int32 // by Outboxes that have yet to write a piece of it
	mapping *mapping     //nolint:unused,nolintlint // only Linux has one
	spill   bool         // it was made while the last one was in use, so more may pile up, and it stays small
}

// longBuffers gives a Reader the same memory for one long line after another:
// touching new memory costs more than all else that is done to such a line.
type longBuffers struct {
	present *longBuffer
	spare   atomic.Pointer[longBuffer]
	idle    *time.Timer
}

// grow returns text with room after it.
func (l *longBuffers) grow(text []byte) []byte {
	if l.present == nil {
		spare := l.spare.Swap(nil)
		if spare != nil && spare.uses.Load() == 0 {
			l.present = spare
			return append(spare.data, text...)
		}
		l.present = &longBuffer{spill: spare != nil}
	}
	capacity := min(2*len(text), maxFramed)
	if l.present.spill {
		return l.present.copyToHeap(text, capacity)
	}
	if len(text) <= firstCapacity {
		capacity = max(8*len(text), firstCapacity)
	}
	return l.present.enlarge(text, capacity)
}

// copyToHeap uses a Builder, which unlike make doesn't clear, and so touch, its memory.
func (b *longBuffer) copyToHeap(text []byte, capacity int) []byte {
	var memory strings.Builder
	memory.Grow(capacity)
	memory.Write(text)
	b.data = unsafe.Slice(unsafe.StringData(memory.String()), capacity)[:0]
	return b.data[:len(text)]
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
