package child

import (
	"bytes"
	"os"
)

const (
	usualPipeSize = 64 << 10
	widenAfter    = 1 << 20
)

// A Stream is one direction of stdio, whose pipe is widened once long lines
// use it. Not sooner, since all the pipes of a user share one allowance.
// It waits even if another holder of the descriptor has made that non-blocking.
type Stream struct {
	File *os.File
	bulk int // how much has passed in pieces of a line that fill a pipe
}

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.File.Read(p)
	for err != nil && awaitReady(s.File, err, false) {
		n, err = s.File.Read(p)
	}
	s.count(p[:n])
	return n, err
}

func (s *Stream) Write(p []byte) (int, error) {
	s.count(p)
	written, err := s.File.Write(p)
	for err != nil && awaitReady(s.File, err, true) {
		var n int
		n, err = s.File.Write(p[written:])
		written += n
	}
	return written, err
}

func (s *Stream) count(piece []byte) {
	if len(piece) >= usualPipeSize && s.bulk < widenAfter && bytes.IndexByte(piece, '\n') < 0 {
		if s.bulk += len(piece); s.bulk >= widenAfter {
			widen(s.File)
		}
	}
}
