package wire

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth = 10000

	// Members this long and this near the top are remembered, since the relay looks into them.
	longMember    = 1 << 10
	memberedDepth = 4
)

// A scanner checks JSON and finds its members in the same pass. No library does
// both at the speed of a pipe. Each method takes the offset at which something
// starts, and returns that of its end; after a fault, the end of the text.
type scanner struct {
	text  string
	base  int // offset of text in its line
	ends  ends
	fault error
	again bool // the line has been scanned before, and ends is only read

	params Notes // nil if nobody asks
}

// ends has the end of each long member of a line by its start, so that it is scanned once.
type ends map[int]int

// A visitor gets an object's member, or an array's item with no key. It returns false to stop.
type visitor func(key string, value Value) bool

// CheckJSON says why text is not one JSON value. It quotes none of it: that may be a secret.
func CheckJSON(text string) error {
	if err := checkEncoding(text); err != nil {
		return err
	}
	s := scanner{text: text}
	return s.all(nil)
}

func checkEncoding(text string) error {
	if !utf8.ValidString(text) || strings.HasPrefix(text, "{\x00") || strings.HasPrefix(text, "\x00") {
		return errors.New("the text is not UTF-8; UTF-16 and Windows code pages must be converted")
	}
	return nil
}

// all scans the whole text, and shows what its outermost value holds to visit, if that is not nil.
func (s *scanner) all(visit visitor) error {
	start, _ := s.next(0)
	end := s.value(start, 0, visit)
	if next, _ := s.next(end); next < len(s.text) && s.text[end] == '\r' {
		s.fail(end, "more text after a bare CR (a line ends in LF or CRLF)")
	} else if next < len(s.text) {
		s.fail(next, "more text after the end of the value")
	}
	return s.fault
}

func (s *scanner) value(at, depth int, visit visitor) int {
	switch s.peek(at) {
	case '"':
		end, _ := s.string(at)
		return end
	case '{':
		return s.container(at, '}', depth+1, visit)
	case '[':
		return s.container(at, ']', depth+1, visit)
	case 't':
		return s.word(at, "true")
	case 'f':
		return s.word(at, "false")
	case 'n':
		return s.word(at, "null")
	}
	return s.number(at)
}

func (s *scanner) container(at int, closing byte, depth int, visit visitor) int {
	if depth > maxDepth {
		return s.fail(at, "nesting deeper than the limit of 10000")
	}
	at, c := s.next(at + 1)
	if c == closing {
		return at + 1
	}
	for {
		var key string
		if closing == '}' {
			if c != '"' {
				return s.unexpected(at)
			}
			end, plain := s.string(at)
			if plain {
				key = s.text[at+1 : end-1]
			} else if visit != nil {
				key = unquote(s.text[at:end])
			}
			if at, c = s.next(end); c != ':' {
				return s.unexpected(at)
			}
			at, c = s.next(at + 1)
		}
		start := at
		var end int
		switch {
		case s.again && s.ends != nil && s.ends[s.base+start] != 0:
			end = s.ends[s.base+start] - s.base
		case depth == 1 && s.params != nil && key == "params":
			end = s.noteParams(start)
		case c == '"': // the usual case, a call sooner
			end, _ = s.string(start)
		default:
			end = s.value(start, depth, nil)
		}
		if depth <= memberedDepth && end-start >= longMember && closing == '}' && !s.again {
			s.remember(start, end)
		}
		if at, c = s.next(end); c != ',' && c != closing {
			return s.unexpected(at)
		}
		if visit != nil && !visit(key, Value{s.text[start:end], s.base + start, s.ends}) || c == closing {
			return at + 1
		}
		if at, c = s.next(at + 1); c == closing {
			return s.fail(at, "a trailing comma")
		}
	}
}

func (s *scanner) noteParams(at int) int {
	s.params.Clear()
	return s.value(at, 1, func(key string, value Value) bool {
		s.params.Note(key, value)
		return true
	})
}

func (s *scanner) remember(start, end int) {
	if s.ends == nil {
		s.ends = ends{}
	}
	s.ends[start] = end
}

func (s *scanner) word(at int, word string) int {
	for i := range len(word) {
		if s.peek(at+i) != word[i] {
			return s.unexpected(at + i)
		}
	}
	return at + len(word)
}

func (s *scanner) number(at int) int {
	if s.peek(at) == '-' {
		at++
	}
	if s.peek(at) == '0' {
		at++
	} else {
		at = s.digits(at)
	}
	if s.peek(at) == '.' {
		at = s.digits(at + 1)
	}
	if c := s.peek(at); c == 'e' || c == 'E' {
		if at++; s.peek(at) == '+' || s.peek(at) == '-' {
			at++
		}
		at = s.digits(at)
	}
	return at
}

func (s *scanner) digits(start int) int {
	at := start
	for s.peek(at)-'0' <= 9 {
		at++
	}
	if at == start {
		return s.unexpected(at)
	}
	return at
}

// next skips white space, and returns the byte after it as peek does.
func (s *scanner) next(at int) (int, byte) {
	const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'
	for text := s.text; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c > ' ' || spaces>>c&1 == 0 {
			return at, c
		}
	}
	return at, 0
}

// peek returns NUL at the end of the text, which is valid nowhere.
func (s *scanner) peek(at int) byte {
	if uint(at) < uint(len(s.text)) {
		return s.text[at]
	}
	return 0
}

func (s *scanner) unexpected(at int) int { return s.fail(at, "an unexpected character") }

func (s *scanner) fail(at int, cause string) int {
	if s.fault == nil {
		if at == len(s.text) {
			cause = "the text is cut short (a message must be on one line, not pretty-printed)"
		}
		s.fault = fmt.Errorf("invalid JSON at byte %d: %s", at, cause)
	}
	return len(s.text)
}
