// Package wire frames, inspects and splices JSON-RPC lines without decoding them.
package wire

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"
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

// readLong collects a line that starts with piece. What doesn't fit the spare
// buffer is joined once at the end: doubling would hold three times the line.
func (r *Reader) readLong(piece []byte) ([]byte, error) {
	defer r.releaseLater()
	pieces := [][]byte{nil}
	if spare := r.spare.Swap(nil); spare != nil && !r.inUse() {
		pieces[0] = (*spare)[:0]
	}
	size, err := 0, bufio.ErrBufferFull
	for {
		switch size += len(piece); {
		case size > maxFramed: // the id and the tool's name are near one end
			pieces = [][]byte{pieces[0][:min(len(pieces[0]), bufferSize)], lastOf(pieces), bytes.Clone(piece)}
		case len(pieces) == 1 && size <= cap(pieces[0]):
			pieces[0] = append(pieces[0], piece...)
		case len(pieces[0]) == 0:
			pieces[0] = bytes.Clone(piece)
		default:
			pieces = append(pieces, bytes.Clone(piece))
		}
		if !errors.Is(err, bufio.ErrBufferFull) || size > maxFramed && r.StopAtLimit {
			break
		}
		piece, err = r.lines.ReadSlice('\n')
	}
	if size > maxFramed {
		return bytes.Join(pieces, nil), ErrTooLong
	}
	line := pieces[0]
	if len(pieces) > 1 {
		line = make([]byte, 0, size+size/8) // the next one may be a little longer
		for _, piece := range pieces {
			line = append(line, piece...)
		}
	}
	r.spare.Store(&line)
	return line, err
}

func lastOf(pieces [][]byte) []byte {
	last := pieces[len(pieces)-1]
	return last[max(0, len(last)-bufferSize):]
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
