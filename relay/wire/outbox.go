package wire

import (
	"io"
	"sync"
	"time"
)

// An Outbox is an ordered queue of bytes for one stream. Put does no I/O, so it
// can happen under a lock. The same goroutine then writes, with no handover: by
// Flush if it may wait for the stream's reader, and by Offer if not. After a failed
// write an Outbox discards everything.
type Outbox struct {
	onError func()
	writing sync.Mutex // held by whoever writes

	mu         sync.Mutex // guards the rest
	to         io.Writer
	chunks     []chunk
	spares     [][]byte
	size       int       // of what chunks have not sent
	writeBegan time.Time // zero between writes; a writer also takes what is added meanwhile
	waited     time.Duration
	stalled    bool // nothing has been written since Pace began to wait
	background bool
	err        error
	emptied    chan struct{} // made by whoever waits for it
}

// A chunk is a long piece of a line, or a buffer of bufferSize that short ones are copied to.
type chunk struct {
	data []byte
	sent int
	lent *longBuffer // that data lies in, if a Reader wants it back
}

// maxSpares is how many written buffers are kept, so that a burst allocates no more.
const maxSpares = 6

// NewOutbox returns an Outbox that only collects until Attach.
func NewOutbox(onError func()) *Outbox { return &Outbox{onError: onError} }

// Attach sets where the bytes go.
func (o *Outbox) Attach(w io.Writer) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.to = w
}

// Put adds a line, with edits that don't overlap.
func (o *Outbox) Put(msg Message, edits ...Edit) {
	src := msg.source()
	o.mu.Lock()
	defer o.mu.Unlock()
	if last := len(o.chunks) - 1; edits == nil && last >= 0 && len(o.chunks[last].data)+len(src.text) < bufferSize { // most of a burst
		o.chunks[last].data = append(append(o.chunks[last].data, src.text...), '\n')
		o.size += len(src.text) + 1
	} else {
		o.putPieces(src, edits)
	}
}

// putPieces copies what is short, and borrows what is long.
func (o *Outbox) putPieces(src *source, edits []Edit) {
	for piece := range spliced(src.text, 0, edits) {
		if len(piece) <= bufferSize || o.err != nil {
			o.copyIn(piece)
			continue
		}
		long := chunk{data: bytesOf(piece)}
		if src.reader != nil && src.reader.long.present != nil {
			long.lent = src.reader.long.present
			long.lent.uses.Add(1)
		}
		o.chunks, o.size = append(o.chunks, long), o.size+len(piece)
	}
	o.copyIn("\n")
}

func (o *Outbox) putText(text string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.copyIn(text)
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

// Waited is how long writes have taken in all, the present one included.
func (o *Outbox) Waited() time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writeBegan.IsZero() {
		return o.waited
	}
	return o.waited + time.Since(o.writeBegan)
}

// Flush writes everything, waiting for the stream's reader if it must.
func (o *Outbox) Flush() {
	o.writing.Lock()
	defer o.writing.Unlock()
	o.write(io.Writer.Write)
}

// An eagerWriter can write what fits without waiting.
type eagerWriter interface{ TryWrite([]byte) (int, error) }

// Offer writes what the stream takes at once, and leaves the rest to the background.
func (o *Outbox) Offer() {
	o.mu.Lock()
	eager, isEager := o.to.(eagerWriter)
	if isEager && o.size > 0 && o.writing.TryLock() {
		o.mu.Unlock()
		o.write(func(_ io.Writer, p []byte) (int, error) { return eager.TryWrite(p) })
		o.writing.Unlock()
		o.mu.Lock()
	}
	defer o.mu.Unlock()
	if o.size > 0 && o.to != nil && o.writeBegan.IsZero() && !o.background {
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
		o.writeBegan = time.Now()
		o.mu.Unlock()
		n, err := write(to, unsent)
		o.mu.Lock()
		o.waited, o.writeBegan = o.waited+time.Since(o.writeBegan), time.Time{}
		o.size, o.stalled = o.size-n, o.stalled && n == 0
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
	if first := o.chunks[0]; first.lent != nil {
		first.lent.uses.Add(-1)
	} else if cap(first.data) == bufferSize && len(o.spares) < maxSpares {
		o.spares = append(o.spares, first.data[:0])
	}
	o.chunks[0] = chunk{}
	if len(o.chunks) == 1 {
		o.chunks = o.chunks[:0] // keeps the slice, so that a round trip allocates nothing
	} else {
		o.chunks = o.chunks[1:]
	}
}

// Emptied offers what there is, and returns a channel that is closed once all of it has been written.
func (o *Outbox) Emptied() <-chan struct{} {
	o.Offer()
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.size == 0 {
		empty := make(chan struct{})
		close(empty)
		return empty
	}
	if o.emptied == nil {
		o.emptied = make(chan struct{})
	}
	return o.emptied
}

// Pace keeps a source in step with the stream's reader: past the backlog, it waits
// for the Outbox to empty. A reader that has stopped is waited for only once.
func (o *Outbox) Pace(backlog int, patience time.Duration) {
	o.mu.Lock()
	waits := o.size > backlog && !o.stalled
	o.stalled = o.stalled || waits
	o.mu.Unlock()
	if waits {
		select {
		case <-o.Emptied():
		case <-time.After(patience):
		}
	}
}
