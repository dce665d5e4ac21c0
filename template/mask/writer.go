package mask

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"unsafe"
)

const (
	lookBehind = 512     // how much text is searched again, for what a later write completes
	seamSize   = 128     // how much of two lines is joined, in case one was wrapped
	longestURL = 4 << 10 // the most of an unfinished URL that is held back
)

// Text masks one whole text, as a Writer does.
func (s *Set) Text(text string) string {
	w := Writer{set: s}
	w.mask(text, true)
	return string(w.out)
}

// A Writer masks a stream. It holds back only the end of an unfinished line,
// and only if a match may start there. Should a line that it has passed on turn
// out to end in the first few characters of a secret, the rest is hidden.
type Writer struct {
	set   *Set
	to    io.Writer
	text  []byte // the end of the stream
	done  int    // how much of text has been passed on, as it is or as a label
	label string // the label that stands for the text just before done
	out   []byte
}

// NewWriter returns a Writer that passes masked text to w.
func (s *Set) NewWriter(w io.Writer) *Writer { return &Writer{set: s, to: w} }

func (w *Writer) Write(p []byte) (int, error) {
	w.text = append(w.text, p...)
	return len(p), w.flush(false)
}

// Close passes on what was held back.
func (w *Writer) Close() error { return w.flush(true) }

func (w *Writer) flush(final bool) error {
	open := w.mask(unsafe.String(unsafe.SliceData(w.text), len(w.text)), final) // mask keeps no part of it
	drop := max(0, min(open, len(w.text)-lookBehind))
	w.text, w.done = slices.Delete(w.text, 0, drop), w.done-drop
	_, err := w.to.Write(w.out)
	return err
}

// mask puts as much of text as is certain in out. It returns the first offset
// at which more text could make a match.
func (w *Writer) mask(text string, final bool) (open int) {
	x := w.set.current.Load().logs()
	matches, open := x.appendMatches(nil, text, 0, len(text), final)
	matches, openSeam := x.appendWrapped(matches, text)
	matches = appendURLPasswords(matches, text)
	slices.SortStableFunc(matches, func(a, b Match) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })

	open = min(open, openSeam, unfinishedURL(text))
	stop := len(text)
	if !final {
		stop = open + strings.LastIndexByte(text[open:], '\n') + 1
	}
	w.out = w.out[:0]
	for _, m := range matches {
		if m.Start >= stop || m.End <= w.done {
			continue
		}
		if m.Start >= w.done || m.Label != w.label {
			w.out = append(append(w.out, text[w.done:max(w.done, m.Start)]...), m.Label...)
		}
		w.done, w.label = m.End, m.Label
	}
	if w.done < stop {
		w.out = append(w.out, text[w.done:stop]...)
		w.done, w.label = stop, ""
	}
	return open
}

// appendMatches finds the needles that start in text[at:end]. They may overlap.
// If the text is final, one that its end cuts short counts too.
func (x *index) appendMatches(to []Match, text string, at, end int, final bool) (_ []Match, open int) {
	open = len(text)
	for at = x.next(text, at, end); at < end; at = x.next(text, at+1, end) {
		found := x.match(text, at)
		if found.open {
			open = min(open, at)
		}
		if final && found.part.End == len(text) && len(text)-at >= runLength && found.whole.End < len(text) {
			found.whole = found.part
		}
		switch m, last := found.whole, len(to)-1; {
		case m.End == at:
		case m.Label == "": // padding would match again, and take the _ of {{name}}_db
			to, at = append(to, m), m.End-1
		case last >= 0 && at < to[last].End && m.Label == to[last].Label:
			to[last].End = max(m.End, to[last].End)
		default:
			to = append(to, m)
		}
	}
	return to, open
}

func unfinishedURL(text string) int {
	from := max(0, len(text)-longestURL)
	from += strings.LastIndexAny(text[from:], " \t\n") + 1
	if afterScheme(text[from:]) < 0 {
		return len(text)
	}
	return from
}
