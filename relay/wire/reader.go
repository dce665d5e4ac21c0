package wire

import (
	"bytes"
	"errors"
	"io"
	"iter"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// MaxLine is the size limit of a message.
const MaxLine = 256 << 20

const maxFramed = MaxLine + len("\uFEFF\r\n")

// bufferSize divides short lines, which are copied around, from long ones, which are not.
const bufferSize = 128 << 10

// ErrTooLong is the fault of a client's line past the limit, and ends a server's stream.
var ErrTooLong = errors.New("the line is longer than the limit of 256 MiB")

// A Reader splits a stream into messages. Fill waits for some, and Messages hands
// them out without waiting, so a caller can take a burst under one lock and pass
// it on in one write.
type Reader struct {
	in     io.Reader
	mender *mender // only a server's Reader has one

	short   []byte
	long    longBuffers
	pending []byte // read but not handed out; in short or in a long buffer
	whole   int    // how much of pending is whole lines
	ended   bool
	tooLong bool // the first line of pending has lost its middle

	src    source
	frame  frame
	recent [16]string // by length: methods and tool names repeat, and need no new copy
}

// NewClientReader hands out every line that is not blank, if need be with a Fault.
func NewClientReader(in io.Reader) *Reader {
	r := &Reader{in: in, short: make([]byte, 0, bufferSize)}
	r.src.reader = r
	return r
}

// NewServerReader hands out only sound messages, and keeps other text for Noise.
func NewServerReader(in io.Reader) *Reader {
	r := NewClientReader(in)
	r.mender = new(mender)
	return r
}

// Fill reads until there is a whole line. After an error, Messages may still have the last one.
func (r *Reader) Fill() error {
	r.src = source{serial: r.src.serial + 1, reader: r} // lets go of a long line
	r.pending = append(r.short, r.pending...)
	r.long.release()
	for {
		// Some servers wait for the next request before they end a reply's line.
		if r.mender != nil && r.mender.wouldClose(r.pending) {
			r.whole = len(r.pending)
			return nil
		}
		if len(r.pending) >= maxFramed {
			if r.mender != nil {
				r.pending = nil
				return ErrTooLong
			}
			// The id and the tool's name are near one end.
			r.pending, r.tooLong = append(r.pending[:bufferSize], r.pending[len(r.pending)-bufferSize:]...), true
		}
		if len(r.pending) == cap(r.pending) {
			r.pending = r.long.grow(r.pending)
		}
		old := len(r.pending)
		n, err := r.in.Read(r.pending[old:min(old+bufferSize, cap(r.pending))])
		if r.pending = r.pending[:old+n]; err != nil {
			r.whole, r.ended = len(r.pending), true
			return err
		}
		if fresh := r.pending[old:]; bytes.IndexByte(fresh, '\n') >= 0 { // far quicker than LastIndexByte
			r.whole = old + bytes.LastIndexByte(fresh, '\n') + 1
			return nil
		}
	}
}

// Messages yields what Fill has read. Each message is good until the next.
func (r *Reader) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for r.whole > 0 {
			switch msg, ok := r.next(); {
			case !ok:
			case r.mender == nil:
				if r.src.checkClient(); !yield(msg) {
					return
				}
			case r.src.fault == nil && !r.src.namesMethodInReply():
				if r.mender.depth > 0 {
					r.mender.giveUp()
				}
				if !yield(msg) {
					return
				}
			case !r.mender.mend(r.src.text, r.ended, yield):
				return
			}
		}
	}
}

// next parses the first pending line, without BOM and line ending. It reports false for a blank one.
func (r *Reader) next() (msg Message, ok bool) {
	r.src.serial++
	text := stringOf(r.pending[:r.whole])
	end := r.frame.fit(&r.src, text)
	if ok = end > 0 && !r.tooLong; !ok {
		raw, _, broken := strings.Cut(text, "\n")
		line := strings.TrimPrefix(strings.TrimRight(raw, "\r"), "\uFEFF")
		end, ok = min(len(raw)+1, len(text)), strings.TrimSpace(line) != ""
		if r.src.parse(line); r.tooLong || len(line) > MaxLine {
			r.src.salvage(jsonrpc2.CodeInvalidRequest, ErrTooLong)
		} else if broken && len(raw)-len(line) <= len("\r") {
			r.frame.learn(&r.src, text[len(line):end])
		}
	}
	r.pending, r.whole, r.tooLong = r.pending[end:], r.whole-end, false
	return Message{&r.src, r.src.serial}, ok
}

// Noise returns the text of a server's that was no message, since the last call.
func (r *Reader) Noise() string {
	if r.ended {
		r.mender.giveUp()
	}
	noise := r.mender.noise
	r.mender.noise = nil
	if len(bytes.TrimSpace(noise)) == 0 {
		return ""
	}
	return strings.TrimSuffix(stringOf(noise), "\n") + "\n"
}

// copyOf returns text in memory that is never reused.
func (r *Reader) copyOf(text string) string {
	const longestName = 128
	if r == nil || len(text) > longestName {
		return strings.Clone(text)
	}
	recent := &r.recent[len(text)%len(r.recent)]
	if *recent != text {
		*recent = strings.Clone(text)
	}
	return *recent
}
