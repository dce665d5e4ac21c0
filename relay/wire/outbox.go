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
	onError   func()
	writing   sync.Mutex // held by whoever writes
	written   atomic.Int64
	stalledAt atomic.Int64 // what written was when Pace last gave up

	mu         sync.Mutex // guards the rest
	to         io.Writer
	chunks     []chunk
	spares     [][]byte
	size       int  // of what chunks have not sent
	inWrite    bool // its goroutine will also take what is added meanwhile
	background bool
	err        error         // of the write that failed
	emptied    chan struct{} // made by whoever waits for it
}

// A chunk is a long piece of a line, or a buffer of bufferSize that short ones are copied to.
type chunk struct {
	data []byte
	sent int
}

// maxSpares is how many written buffers are kept, so that a burst allocates no more.
const maxSpares = 6

// NewOutbox returns an Outbox that only collects until Attach.
func NewOutbox(onError func()) *Outbox {
	o := &Outbox{onError: onError}
	o.stalledAt.Store(-1)
	return o
}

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
		if len(piece) > bufferSize && o.err == nil {
			o.chunks = append(o.chunks, chunk{data: bytesOf(piece)})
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
	if o.err != nil || text == "" {
		return
	}
	last := len(o.chunks) - 1
	if last < 0 || len(o.chunks[last].data)+len(text) > bufferSize {
		o.chunks = append(o.chunks, chunk{data: o.emptyBuffer()})
		last++
	}
	o.chunks[last].data = append(o.chunks[last].data, text...)
	o.size += len(text)
}

func (o *Outbox) emptyBuffer() (buffer []byte) {
	last := len(o.spares) - 1
	if last < 0 {
		return make([]byte, 0, bufferSize)
	}
	buffer, o.spares = o.spares[last], o.spares[:last]
	return buffer
}

// Size is the number of bytes not yet written.
func (o *Outbox) Size() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.size
}

// Err says why a write has failed, if one has.
func (o *Outbox) Err() error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.err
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
	if o.size > 0 && o.to != nil && !o.inWrite && !o.background {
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
		unsent, to := o.chunks[0].data[o.chunks[0].sent:], o.to
		o.inWrite = true
		o.mu.Unlock()
		n, err := write(to, unsent)
		o.written.Add(int64(n))
		o.mu.Lock()
		o.inWrite = false
		o.size -= n
		switch o.chunks[0].sent += n; {
		case err != nil:
			o.chunks, o.size, o.err = nil, 0, err
			go o.onError()
		case n < len(unsent):
			return
		case o.chunks[0].sent == len(o.chunks[0].data): // else more was added meanwhile
			o.dropFirst()
		}
	}
	if o.size == 0 && o.emptied != nil {
		close(o.emptied)
		o.emptied = nil
	}
}

func (o *Outbox) dropFirst() {
	if data := o.chunks[0].data; cap(data) == bufferSize && len(o.spares) < maxSpares {
		o.spares = append(o.spares, data[:0])
	}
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

// Pace keeps a source in step with the stream's reader: past the backlog, it waits
// for the Outbox to empty. A reader that has stopped is waited for only once.
func (o *Outbox) Pace(backlog int, patience time.Duration) {
	if written := o.written.Load(); o.Size() > backlog && written != o.stalledAt.Load() && !o.EmptiesWithin(patience) {
		o.stalledAt.Store(written)
	}
}
