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

	short    []byte
	long     longBuffers
	pending  []byte // read but not handed out; in short or in a long buffer
	searched int    // how much of pending is known to hold no line break
	flush    bool   // pending ends in a whole line that has no line break
	ended    bool
	tooLong  bool // the first line of pending has lost its middle

	src    source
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
		if r.flush = r.mender != nil && isWholeMessage(r.pending); r.flush {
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
		r.searched = len(r.pending)
		n, err := r.in.Read(r.pending[r.searched:min(r.searched+bufferSize, cap(r.pending))])
		r.pending, r.ended = r.pending[:r.searched+n], err != nil
		if r.flush = r.ended; r.ended || bytes.IndexByte(r.pending[r.searched:], '\n') >= 0 {
			return err
		}
	}
}

func isWholeMessage(text []byte) bool {
	return len(text) < bufferSize && bytes.HasSuffix(bytes.TrimSpace(text), []byte("}")) && Parse(stringOf(text)).Fault() == nil
}

// Messages yields what Fill has read. Each message is good until the next.
func (r *Reader) Messages() iter.Seq[Message] {
	return func(yield func(Message) bool) {
		for line, ok := r.nextLine(); ok; line, ok = r.nextLine() {
			r.src.serial++
			msg := r.src.parse(line)
			if r.tooLong || len(line) > MaxLine {
				r.src.salvage(jsonrpc2.CodeInvalidRequest, ErrTooLong)
				r.tooLong = false
			} else if r.mender == nil {
				r.src.checkClient()
			}
			if r.mender != nil && r.src.fault != nil {
				for _, mended := range r.mender.mend(line, r.ended) {
					if !yield(mended) {
						return
					}
				}
				continue
			}
			if r.mender != nil && r.mender.depth > 0 {
				r.mender.giveUp()
			}
			if !yield(msg) {
				return
			}
		}
	}
}

// nextLine returns the next line that is not blank, without BOM and line ending.
func (r *Reader) nextLine() (line string, ok bool) {
	for len(r.pending) > 0 {
		end := r.searched + bytes.IndexByte(r.pending[r.searched:], '\n')
		if end < r.searched {
			if !r.flush {
				break
			}
			end = len(r.pending)
		}
		line, r.pending, r.searched = stringOf(r.pending[:end]), r.pending[min(end+1, len(r.pending)):], 0
		line = strings.TrimPrefix(strings.TrimRight(line, "\r"), "\uFEFF")
		if peek(line, 0) == '{' || strings.TrimSpace(line) != "" {
			return line, true
		}
	}
	return "", false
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
