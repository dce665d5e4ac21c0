// Package mask replaces given values, in the spellings that programs print
// them in, with the names of their placeholders.
package mask

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"io"
	"slices"
	"strings"
	"sync"
)

const (
	headSize = 4 // the length of the shortest secret
	cutSize  = 8 // how much of a secret must end a text to count as a secret cut short
	// A longer secret is kept as overlapping pieces. That bounds the work for
	// each byte and the text held back, and hides a secret that is printed in part.
	pieceSize = 256
)

const paddingUnit = "_unset"

// Padding makes an unset placeholder too long to be any file's or host's name.
// An empty or missing word would select the server's default instead.
var Padding = strings.Repeat(paddingUnit, 43)

// A Set is the secrets seen so far. It is safe for concurrent use.
type Set struct {
	mu       sync.Mutex
	secrets  []secret
	sorted   bool
	mayStart [1 << 16]bool // by hash of head: spares most searches
}

type secret struct {
	text  []byte
	label string // "" for padding
}

// NewSet returns a set that hides only Padding, whole or cut short.
func NewSet() *Set {
	s, padding := new(Set), []byte(Padding)
	for size := 2 * len(paddingUnit); size <= len(padding); size++ {
		s.add(padding[:size], "")
	}
	return s
}

// Add hides value from now on.
func (s *Set) Add(name, value string) {
	all, label := spellings(value), "{{"+name+"}}"
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, spelling := range all {
		text := []byte(spelling)
		for at := 0; at+pieceSize < len(text); at += pieceSize - 1 {
			s.add(text[at:at+pieceSize], label)
		}
		s.add(text[max(len(text)-pieceSize, 0):], label)
	}
}

func (s *Set) add(text []byte, label string) {
	s.secrets, s.sorted = append(s.secrets, secret{text, label}), false
	s.mayStart[hashHead(text)] = true
}

func hashHead(text []byte) uint16 { return uint16(binary.LittleEndian.Uint32(text) * 2654435761 >> 16) }

// sort waits for the first search, since values come by the list.
func (s *Set) sort() {
	if s.sorted {
		return
	}
	slices.SortFunc(s.secrets, func(a, b secret) int { return cmp.Or(bytes.Compare(a.text, b.text), cmp.Compare(a.label, b.label)) })
	s.secrets = slices.CompactFunc(s.secrets, func(a, b secret) bool { return bytes.Equal(a.text, b.text) })
	s.sorted = true
}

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
	w.set.mu.Lock()
	defer w.set.mu.Unlock()
	w.set.sort()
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
		start, overlaps := at, at < w.covered
		switch {
		case overlaps && label != w.label:
			out = append(out, label...)
		case overlaps:
		case label == "":
			out = append(out, withoutCutPadding(text[w.covered:at])...)
			at += size - 1 // padding would match again, and take the _ of a {{name}}_db
		default:
			out = append(append(out, text[w.covered:at]...), label...)
		}
		w.covered, w.label = start+size, label
	}
	w.out = append(out, text[min(w.covered, at):at]...)
	w.covered = max(w.covered-at, 0)
	w.held = append(text[:0], text[at:]...)
	return w.out
}

// withoutCutPadding drops the letters that a wrapped line of padding starts with.
func withoutCutPadding(text []byte) []byte {
	for i := range paddingUnit {
		if before, found := bytes.CutSuffix(text, []byte(paddingUnit[i:])); found {
			return before
		}
	}
	return text
}

// nextCandidate skips the offsets at which no secret starts.
func (s *Set) nextCandidate(text []byte, at int) int {
	for at+headSize <= len(text) && !s.mayStart[hashHead(text[at:])] {
		at++
	}
	return at
}

// match finds the longest secret that text starts with. It is undecided while
// more text could complete a longer one.
func (s *Set) match(text []byte, final bool) (size int, label string, undecided bool) {
	after := s.firstAfter(text)
	if after < len(s.secrets) && bytes.HasPrefix(s.secrets[after].text, text) && (!final || len(text) >= cutSize) {
		return len(text), s.secrets[after].label, !final
	}
	// What text starts with sorts before it, and starts every secret in between.
	for after > 0 {
		nearest, common := s.secrets[after-1], 0
		if bytes.HasPrefix(text, nearest.text) {
			return len(nearest.text), nearest.label, false
		}
		for common < len(text) && text[common] == nearest.text[common] {
			common++
		}
		if common < headSize {
			break
		}
		after = s.firstAfter(text[:common])
	}
	return 0, "", false
}

func (s *Set) firstAfter(text []byte) int {
	at, found := slices.BinarySearchFunc(s.secrets, text, func(c secret, text []byte) int { return bytes.Compare(c.text, text) })
	if found {
		at++
	}
	return at
}
