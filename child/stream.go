package child

import "os"

const (
	usualPipeSize = 64 << 10
	widenAfter    = 1 << 20
)

// A Stream is one direction of stdio, whose pipe is widened once large messages
// use it. Not sooner, since all the pipes of a user share one allowance.
type Stream struct {
	File *os.File
	bulk int // how much has passed in pieces that fill a pipe
}

func (s *Stream) Read(p []byte) (int, error) {
	n, err := s.File.Read(p)
	s.count(n)
	return n, err
}

func (s *Stream) Write(p []byte) (int, error) {
	s.count(len(p))
	return s.File.Write(p)
}

func (s *Stream) count(size int) {
	if size >= usualPipeSize && s.bulk < widenAfter {
		if s.bulk += size; s.bulk >= widenAfter {
			widen(s.File)
		}
	}
}
