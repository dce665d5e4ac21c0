package wire

import (
	"io"
	"sync"
	"sync/atomic"
	"time"
)

// An Outbox is an ordered queue of bytes for one stream. Adding does no I/O, so
// it can happen under a lock; the same goroutine then writes, with no handover.
// After a failed write it discards everything.
type Outbox struct {
	onError func()
	writing sync.Mutex // held by whoever writes
	written atomic.Int64

	mu         sync.Mutex // guards the rest
	to         io.Writer
	chunks     []chunk
	spare      []byte
	size       int // of chunks, and of the one being written
	background bool
	failed     bool
	emptied    chan struct{} // made by whoever waits for it
}

type chunk struct {
	data     []byte
	borrowed bool
}

// NewOutbox returns an Outbox that only collects until Attach.
func NewOutbox(onError func()) *Outbox { return &Outbox{onError: onError} }

// Attach sets where the bytes go.
func (o *Outbox) Attach(w io.Writer) {
	o.mu.Lock()
	o.to = w
	o.mu.Unlock()
}

// Put adds a line, with the edits that Splice would make. A long piece of it is
// not copied, and must stay unchanged until it is written.
func (o *Outbox) Put(line string, edits ...Edit) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range spliced(line, edits) {
		if len(piece) > bufferSize && !o.failed {
			o.chunks = append(o.chunks, chunk{bytesOf(piece), true})
			o.size += len(piece)
		} else {
			o.copyIn(piece)
		}
	}
	o.copyIn("\n")
}

func (o *Outbox) putText(text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.copyIn(stringOf(text))
}

func (o *Outbox) copyIn(text string) {
	if o.failed || text == "" {
		return
	}
	last := len(o.chunks) - 1
	if last < 0 || o.chunks[last].borrowed || len(o.chunks[last].data) > bufferSize {
		o.chunks, o.spare = append(o.chunks, chunk{data: o.spare}), nil
		last++
	}
	o.chunks[last].data = append(o.chunks[last].data, text...)
	o.size += len(text)
}

// Size is the number of bytes not yet written.
func (o *Outbox) Size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.size
}

// Flush writes everything, waiting for the stream's reader if it must.
func (o *Outbox) Flush() {
	o.writing.Lock()
	defer o.writing.Unlock()
	o.write(io.Writer.Write)
}

// Offer writes what the stream takes at once, and leaves the rest to the background.
func (o *Outbox) Offer() {
	if o.writing.TryLock() {
		o.write(tryWrite)
		o.writing.Unlock()
	}
	o.FlushSoon()
}

func tryWrite(w io.Writer, p []byte) (int, error) {
	if eager, ok := w.(interface{ TryWrite([]byte) (int, error) }); ok {
		return eager.TryWrite(p)
	}
	return 0, nil
}

// FlushSoon flushes in the background.
func (o *Outbox) FlushSoon() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size > 0 && o.to != nil && !o.background {
		o.background = true
		go o.flushInBackground()
	}
}

func (o *Outbox) flushInBackground() {
	for more := true; more; {
		o.Flush()
		o.mu.Lock()
		more = o.size > 0
		o.background = more
		o.mu.Unlock()
	}
}

// write passes on chunks until none is left or one is taken only in part.
func (o *Outbox) write(write func(io.Writer, []byte) (int, error)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for len(o.chunks) > 0 && o.to != nil {
		// The chunk keeps its place, marked so that nothing is appended to it.
		next, to := o.chunks[0], o.to
		o.chunks[0].borrowed = true
		o.mu.Unlock()
		n, err := write(to, next.data)
		o.written.Add(int64(n))
		o.mu.Lock()
		o.size -= n
		switch {
		case err != nil:
			o.chunks, o.size, o.failed = nil, 0, true
			go o.onError()
		case n < len(next.data):
			o.chunks[0].data = next.data[n:]
			return
		default:
			if !next.borrowed {
				o.spare = next.data[:0]
			}
			o.dropFirst()
		}
	}
	if o.size == 0 && o.emptied != nil {
		close(o.emptied)
		o.emptied = nil
	}
}

func (o *Outbox) dropFirst() {
	o.chunks[0] = chunk{}
	if len(o.chunks) == 1 {
		o.chunks = o.chunks[:0] // keeps the slice, so that a round trip allocates nothing
	} else {
		o.chunks = o.chunks[1:]
	}
}

// Emptied returns a channel that is closed once everything has been written.
func (o *Outbox) Emptied() <-chan struct{} {
	defer o.FlushSoon()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size == 0 {
		return alreadyEmpty
	}
	if o.emptied == nil {
		o.emptied = make(chan struct{})
	}
	return o.emptied
}

var alreadyEmpty = func() chan struct{} {
	closed := make(chan struct{})
	close(closed)
	return closed
}()

// EmptiesWithin waits for Emptied, up to a limit.
func (o *Outbox) EmptiesWithin(limit time.Duration) bool {
	select {
	case <-o.Emptied():
		return true
	case <-time.After(limit):
		return false
	}
}
