package wire

import (
	"errors"
	"fmt"
	"math/bits"
	"strings"
	"unicode/utf8"
)

const (
	maxDepth    = 10000
	shortString = 128
)

// A scanner checks JSON and finds its members in the same pass. No library does
// both at the speed of a pipe. Each method takes the offset at which something
// starts, and returns that of its end; after a fault, the end of the text.
type scanner struct {
	text   string
	spaces uint64 // a bit for each byte that counts as white space
	fault  error

	notes      *source // is told of the members of the outermost objects, if not nil
	notedDepth int
}

const (
	lineSpaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r'
	anySpaces         = lineSpaces | 1<<'\n'
)

// A span is a range of a line. The zero span is nothing.
type span struct{ start, end int32 }

func spanOf(start, end int) span { return span{int32(start), int32(end)} }

// CheckJSON says why text is not one JSON value. It quotes none of it: that may be a secret.
func CheckJSON(text string) error {
	if err := checkEncoding(text); err != nil {
		return err
	}
	s := scanner{text: text, spaces: anySpaces}
	return s.finish(s.value(0, 0))
}

func checkEncoding(text string) error {
	if !utf8.ValidString(text) || strings.HasPrefix(text, "{\x00") || strings.HasPrefix(text, "\x00") {
		return errors.New("the text is not UTF-8; UTF-16 and Windows code pages must be converted")
	}
	return nil
}

// finish returns the first fault, given where the outermost value ended.
func (s *scanner) finish(end int) error {
	if after, _ := next(s.text, end); after < len(s.text) && s.text[end] == '\r' {
		s.fail(end, "more text after a bare CR (a line ends in LF or CRLF)")
	} else if after < len(s.text) {
		s.fail(after, "more text after the end of the value")
	}
	return s.fault
}

// value checks a value that lies within depth containers. It is one loop, since
// a call for each small value would double the time.
func (s *scanner) value(at, depth int) int {
	text, spaces := s.text, s.spaces
	var objects uint64 // a bit for each open container, the innermost lowest
	var keys [maxNotedDepth + 1]span
	open, isKey := 0, false
	for {
		var c byte
		switch at, c = skip(text, at, spaces); {
		case c == '"':
			start := at
			for at++; ; at += 8 {
				if at+8 > len(text) || at-start > shortString {
					at = s.restOfString(at)
					break
				}
				if found := specials(bytesOf(text)[at : at+8]); found != 0 {
					if at += bits.TrailingZeros64(found)/8 + 1; text[at-1] != '"' {
						at = s.restOfString(at - 1)
					}
					break
				}
			}
			if isKey {
				if open <= maxNotedDepth {
					keys[open] = spanOf(start, at)
				}
				if at, c = skip(text, at, spaces); c != ':' {
					return s.unexpected(at)
				}
				at, isKey = at+1, false
				continue
			}
		case isKey:
			return s.unexpected(at)
		case c|0x20 != '{': // nor '['
			at = s.scalar(at, c)
		case depth+open == maxDepth:
			return s.fail(at, "nesting deeper than the limit of 10000")
		case open == bits.UintSize:
			at = s.value(at, depth+open)
		default:
			var first byte
			if at, first = skip(text, at+1, spaces); first != c+2 { // not its closing bracket
				objects, open, isKey = objects<<1|uint64(c>>5&1), open+1, c == '{'
				continue
			}
			at++
		}
		for ; ; at, objects, open = at+1, objects>>1, open-1 {
			if open == 0 {
				return at
			}
			if depth+open <= s.notedDepth && objects == 1<<open-1 && s.fault == nil { // no array lies around it
				s.notes.noteMember(depth+open, keys[open], at)
			}
			if at, c = skip(text, at, spaces); c == ',' {
				at, isKey = at+1, objects&1 == 1
				break
			}
			if c != ']'|byte(objects&1)<<5 {
				return s.unexpected(at)
			}
		}
	}
}

// container goes through an object or array. For each member, visit gets the key
// and where the member and its value start, and returns where the value ends.
func (s *scanner) container(at int, visit func(key string, member, value int) int) int {
	text, closing := s.text, s.text[at]+2
	at, c := next(text, at+1)
	if c == closing {
		return at + 1
	}
	for {
		member, key := at, ""
		if closing == '}' {
			if c != '"' {
				return s.unexpected(at)
			}
			end := s.value(at, 0)
			key = unquote(text[at:end])
			if at, c = next(text, end); c != ':' {
				return s.unexpected(at)
			}
			at, _ = next(text, at+1)
		}
		switch at, c = next(text, visit(key, member, at)); c {
		case ',':
			at, c = next(text, at+1)
		case closing:
			return at + 1
		default:
			return s.unexpected(at)
		}
	}
}

func (s *scanner) scalar(at int, first byte) int {
	switch rest := s.text[at:]; {
	case first == 't' && strings.HasPrefix(rest, "true"), first == 'n' && strings.HasPrefix(rest, "null"):
		return at + 4
	case first == 'f' && strings.HasPrefix(rest, "false"):
		return at + 5
	case first == '-':
		at++
	}
	if peek(s.text, at) == '0' {
		at++
	} else {
		at = s.digits(at)
	}
	if peek(s.text, at) == '.' {
		at = s.digits(at + 1)
	}
	if peek(s.text, at)|0x20 == 'e' {
		if at++; peek(s.text, at) == '+' || peek(s.text, at) == '-' {
			at++
		}
		at = s.digits(at)
	}
	return at
}

func (s *scanner) digits(start int) int {
	text, at := s.text, start
	for peek(text, at)-'0' <= 9 {
		at++
	}
	if at == start {
		return s.unexpected(at)
	}
	return at
}

func next(text string, at int) (int, byte) { return skip(text, at, anySpaces) }

// skip passes white space, and returns the byte after it as peek does.
func skip(text string, at int, spaces uint64) (int, byte) {
	for ; uint(at) < uint(len(text)); at++ {
		if c := text[at]; c > ' ' || spaces>>c&1 == 0 {
			return at, c
		}
	}
	return at, 0
}

// peek returns NUL at the end of the text, which is valid nowhere.
func peek(text string, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func (s *scanner) unexpected(at int) int {
	if peek(s.text, at)|0x20 == '}' && strings.HasSuffix(strings.TrimSpace(s.text[:at]), ",") {
		return s.fail(at, "a trailing comma")
	}
	return s.fail(at, "an unexpected character")
}

func (s *scanner) fail(at int, cause string) int {
	if s.fault == nil {
		if at == len(s.text) {
			cause = "the text is cut short (a message must be on one line, not pretty-printed)"
		}
		s.fault = fmt.Errorf("invalid JSON at byte %d: %s", at, cause)
	}
	return len(s.text)
}
