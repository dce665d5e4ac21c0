package mask

import (
	"encoding/binary"
	"math/bits"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
)

const (
	headSize = 4 // the bytes by which a needle's start is recognised
	// effort bounds the escapes read for each byte of progress. Only many
	// backslashes in a row have so many readings.
	effort = 64
)

// A needle is a text to hide, and what is shown instead.
type needle struct{ text, label string }

// A Match is a range of bytes to replace with Label.
type Match struct {
	Start, End int
	Label      string
}

// An index finds needles in which any character may be escaped. It never
// changes once built. The needles are sorted, so those that share a start are
// neighbours, and a search narrows a range as it would descend a trie.
type index struct {
	needles  []needle
	inJSON   bool      // a backslash never stands for itself
	hasSpace bool      // some needle could be wrapped at a space
	starts   [257]int  // needles[starts[b]:starts[b+1]] start with b
	unsure   [256]bool // the bytes near which heads says nothing
	heads    []bool    // by hash of a needle's first bytes
	samples  *samples  // replaces heads where all needles are long
}

// newIndex prefers the first label of a text that is given twice.
func newIndex(needles []needle, inJSON bool) *index {
	slices.SortStableFunc(needles, func(a, b needle) int { return strings.Compare(a.text, b.text) })
	needles = slices.CompactFunc(needles, func(a, b needle) bool { return a.text == b.text })
	x := &index{needles: needles, inJSON: inJSON, heads: make([]bool, 16<<bits.Len(uint(len(needles)|1023)))}
	for b := range x.unsure {
		x.unsure[b] = isEscapeStart(byte(b))
		x.starts[b+1] = sort.Search(len(needles), func(i int) bool { return int(needles[i].text[0]) > b })
	}
	for _, n := range needles {
		x.hasSpace = x.hasSpace || strings.Contains(n.text, " ")
		if len(n.text) < headSize {
			x.unsure[n.text[0]] = true
		} else {
			x.heads[hashHead(n.text)&(len(x.heads)-1)] = true
		}
	}
	return x
}

func hashHead(text string) int {
	return int(uint64(binary.LittleEndian.Uint32([]byte(text[:headSize]))) * goldenRatio >> 40)
}

// next skips the offsets in text[at:end] at which no match can start.
func (x *index) next(text string, at, end int) int {
	if x.samples != nil {
		return x.samples.next(text, at)
	}
	for ; at < end; at++ {
		if at+headSize <= len(text) && !x.unsure[text[at]] && !x.unsure[text[at+1]] && !x.unsure[text[at+2]] {
			at += x.skipPlain(text[at:min(end+headSize-1, len(text))])
		}
		if at == end || x.starts[text[at]] < x.starts[int(text[at])+1] || isEscapeStart(text[at]) {
			break
		}
	}
	return at
}

// skipPlain is the loop that most of a log goes through.
func (x *index) skipPlain(text string) (at int) {
	heads := x.heads
	for ; len(text) >= headSize; text, at = text[1:], at+1 {
		if heads[hashHead(text)&(len(heads)-1)] || x.unsure[text[headSize-1]] {
			break
		}
	}
	return at
}

// A search is what was found at one offset.
type search struct {
	whole   Match // the longest needle; empty if there is none
	part    Match // the longest start of a needle
	open    bool  // more text could change the result
	escapes int   // how many were read
}

// A cursor is one way to read the text so far: up to at, it spells the first
// depth bytes of needles[lo:hi].
type cursor struct{ at, depth, lo, hi int }

func (x *index) match(text string, at int) search {
	found := search{whole: Match{Start: at, End: at}, part: Match{Start: at, End: at}}
	x.follow(cursor{at: at, hi: len(x.needles)}, text, &found)
	return found
}

// follow tries every reading of an escape, since only the needle can say
// whether %41 is one character or three.
func (x *index) follow(c cursor, text string, found *search) {
	for ; c.lo < c.hi; c.at++ {
		first, last := &x.needles[c.lo], x.needles[c.hi-1].text
		for c.at < len(text) && c.depth < len(first.text) && first.text[c.depth] == text[c.at] &&
			last[c.depth] == text[c.at] && !x.unsure[text[c.at]] {
			c.at, c.depth = c.at+1, c.depth+1
		}
		if c.at > found.part.End {
			found.part.End, found.part.Label = c.at, first.label
		}
		if c.depth == len(first.text) && c.at > found.whole.End {
			found.whole.End, found.whole.Label = c.at, first.label
		}
		if c.depth == len(last) || found.escapes > effort*(found.part.End-found.part.Start+1) {
			return
		}
		if c.at == len(text) {
			found.open = true
			return
		}
		if isEscapeStart(text[c.at]) {
			found.escapes++
			found.open = found.open || mayBeCutEscape(text[c.at:])
			readEscape(text[c.at:], func(char [utf8.UTFMax]byte, length, size int) {
				next := cursor{c.at + size, c.depth, c.lo, c.hi}
				for _, b := range char[:length] {
					x.narrow(&next, b)
				}
				x.follow(next, text, found)
			})
		}
		if x.inJSON && text[c.at] == '\\' {
			return
		}
		x.narrow(&c, text[c.at])
	}
}

// narrow keeps the needles that go on with b.
func (x *index) narrow(c *cursor, b byte) {
	if c.depth++; c.depth == 1 {
		c.lo, c.hi = x.starts[b], x.starts[int(b)+1]
		return
	}
	needles, at := x.needles[c.lo:c.hi], c.depth-1
	from := sort.Search(len(needles), func(i int) bool { return at < len(needles[i].text) && needles[i].text[at] >= b })
	count := sort.Search(len(needles)-from, func(i int) bool { return needles[from+i].text[at] > b })
	c.lo, c.hi = c.lo+from, c.lo+from+count
}
