// Package wire frames, inspects and splices JSON-RPC lines without decoding them.
package wire

import (
	"bufio"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"
)

// MaxLine is the size limit of a message.
const MaxLine = 256 << 20

const maxFramed = MaxLine + len("\uFEFF\r\n")

// bufferSize divides short lines, which are copied around, from long ones, which are not.
const bufferSize = 128 << 10

// ErrTooLong comes with the two ends of a line that was skipped.
var ErrTooLong = errors.New("the line is longer than the limit of 256 MiB")

// A Reader splits a stream into lines.
type Reader struct {
	// StopAtLimit ends the stream at a line past the limit, which is otherwise skipped.
	StopAtLimit bool

	lines *bufio.Reader
	inUse func() bool
	ended bool

	spare   atomic.Pointer[[]byte] // the last long line's buffer
	release *time.Timer
}

// NewReader reads from in. It calls flush when it has run out of whole lines,
// so that a burst is passed on in one write. It reuses the memory of a long
// line only while inUse is false.
func NewReader(in io.Reader, flush func(), inUse func() bool) *Reader {
	return &Reader{lines: bufio.NewReaderSize(flushingReader{in, flush}, bufferSize), inUse: inUse}
}

type flushingReader struct {
	in    io.Reader
	flush func()
}

func (r flushingReader) Read(p []byte) (int, error) {
	r.flush()
	return r.in.Read(p)
}

// Next returns the next line that is not blank, without BOM and line ending.
// The line shares the Reader's memory: clone whatever outlives the next call.
func (r *Reader) Next() (string, error) {
	for {
		raw, err := r.lines.ReadSlice('\n')
		if errors.Is(err, bufio.ErrBufferFull) {
			raw, err = r.readLong(raw)
		}
		r.ended = err != nil
		line := strings.TrimPrefix(strings.TrimRight(strings.TrimSuffix(stringOf(raw), "\n"), "\r"), "\uFEFF")
		if errors.Is(err, ErrTooLong) || len(line) > MaxLine {
			return line, ErrTooLong
		}
		if strings.TrimSpace(line) != "" {
			return line, nil
		}
		if err != nil {
			return "", err
		}
	}
}

// Ended reports whether the stream ended within the last line.
func (r *Reader) Ended() bool { return r.ended }

// readLong collects a line that starts with piece. Touching new memory costs far
// more than reserving it, so the buffer grows in a few large steps.
func (r *Reader) readLong(piece []byte) ([]byte, error) {
	defer r.releaseLater()
	var line []byte
	growth := 8
	if spare := r.spare.Swap(nil); r.inUse() {
		growth = 2 // lines are piling up, each with its reserve
	} else if spare != nil {
		line = (*spare)[:0]
	}
	size, err := 0, bufio.ErrBufferFull
	for {
		if size += len(piece); size > maxFramed { // the id and the tool's name are near one end
			line = append(line[:bufferSize], line[len(line)-bufferSize:]...)
		} else if size > cap(line) {
			line = reserve(line, min(size*growth, maxFramed))
		}
		line = append(line, piece...)
		if !errors.Is(err, bufio.ErrBufferFull) || size > maxFramed && r.StopAtLimit {
			break
		}
		piece, err = r.lines.ReadSlice('\n')
	}
	if size > maxFramed {
		return line, ErrTooLong
	}
	r.spare.Store(&line)
	return line, err
}

// reserve copies text to a buffer of that capacity. Unlike make, a Builder doesn't clear, and so touch, the rest.
func reserve(text []byte, capacity int) []byte {
	var b strings.Builder
	b.Grow(capacity)
	b.Write(text)
	b.WriteByte(0) // an empty string has no address
	return unsafe.Slice(unsafe.StringData(b.String()), capacity)[:len(text)]
}

// releaseLater gives the memory of long lines back to the system once they stop
// coming. An idle Go program would keep it for minutes.
func (r *Reader) releaseLater() {
	const quiet = 2 * time.Second
	if r.release != nil {
		r.release.Reset(quiet)
		return
	}
	r.release = time.AfterFunc(quiet, func() {
		r.spare.Store(nil)
		debug.FreeOSMemory()
	})
}
