// Package mask replaces given values, in the spellings that programs print
// them in, with the names of their placeholders.
package mask

import (
	"bytes"
	"encoding/binary"
	"io"
	"sync"
)

// headSize is the length of the shortest secret, by which all are indexed.
const headSize = 4

// cutSize is how much of a secret must end a text to count as a secret cut short.
const cutSize = 8

// A Set is the secrets seen so far. It is safe for concurrent use.
type Set struct {
	mu       sync.RWMutex
	known    map[string]bool
	byHead   map[uint32][]secret
	openings map[string]bool // what a text shorter than a head may go on from
	mayStart [1 << 16]bool   // by hash of head: spares most map lookups
}

type secret struct {
	text  []byte
	label string
}

// NewSet returns a set that hides only the padding of unset placeholders.
func NewSet() *Set {
	s := &Set{known: map[string]bool{}, byHead: map[uint32][]secret{}, openings: map[string]bool{}}
	s.add("_unset_unset", "")
	return s
}

// Add hides value from now on.
func (s *Set) Add(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, text := range spellings(value) {
		s.add(text, "{{"+name+"}}")
	}
}

func (s *Set) add(text, label string) {
	if s.known[text] {
		return
	}
	s.known[text] = true
	head := binary.LittleEndian.Uint32([]byte(text[:headSize]))
	s.byHead[head] = append(s.byHead[head], secret{[]byte(text), label})
	s.mayStart[hash(head)] = true
	for size := 1; size < headSize; size++ {
		s.openings[text[:size]] = true
	}
}

func hash(head uint32) uint16 { return uint16(head * 2654435761 >> 16) }

// Text masks one whole text.
func (s *Set) Text(text string) string {
	w := Writer{set: s, held: []byte(text)}
	return string(w.scan(true))
}

// A Writer masks a stream. It holds back only what may be the start of a secret.
type Writer struct {
	set     *Set
	to      io.Writer
	held    []byte
	covered int    // how much of held a label already stands for
	label   string // that label
	out     []byte
}

// NewWriter returns a Writer that passes masked text to w.
func (s *Set) NewWriter(w io.Writer) *Writer { return &Writer{set: s, to: w} }

func (w *Writer) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	_, err := w.to.Write(w.scan(false))
	return len(p), err
}

// Close passes on what was held back.
func (w *Writer) Close() error {
	_, err := w.to.Write(w.scan(true))
	return err
}

// scan masks as much of held as is certain. It also looks inside each match,
// since a secret that overlaps another would otherwise show in part.
func (w *Writer) scan(final bool) []byte {
	w.set.mu.RLock()
	defer w.set.mu.RUnlock()
	text, out := w.held, w.out[:0]
	at := w.set.nextCandidate(text, 0)
	for ; at < len(text); at = w.set.nextCandidate(text, at+1) {
		size, label, undecided := w.set.match(text[at:], final)
		if undecided {
			break
		}
		if size == 0 || at+size <= w.covered {
			continue
		}
		if at >= w.covered {
			out = append(append(out, text[w.covered:at]...), label...)
		} else if label != w.label {
			out = append(out, label...)
		}
		w.covered, w.label = at+size, label
	}
	w.out = append(out, text[min(w.covered, at):at]...)
	w.covered = max(w.covered-at, 0)
	w.held = append(text[:0], text[at:]...)
	return w.out
}

// nextCandidate skips the offsets at which no secret starts.
func (s *Set) nextCandidate(text []byte, at int) int {
	for ; at+headSize <= len(text); at++ {
		if s.mayStart[hash(binary.LittleEndian.Uint32(text[at:]))] {
			break
		}
	}
	return at
}

// match finds the longest secret that text starts with. It is undecided while
// more text could complete a longer one.
func (s *Set) match(text []byte, final bool) (size int, label string, undecided bool) {
	if len(text) < headSize {
		return 0, "", !final && s.openings[string(text)]
	}
	for _, c := range s.byHead[binary.LittleEndian.Uint32(text)] {
		common := min(len(text), len(c.text))
		switch whole := common == len(c.text); {
		case !bytes.Equal(text[:common], c.text[:common]):
		case !whole && !final:
			return 0, "", true
		case common > size && (whole || common >= cutSize):
			size, label = common, c.label
		}
	}
	return size, label, false
}
