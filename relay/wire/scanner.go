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

// value checks a value that lies within depth containers. It is one function with labels,
// and looks for white space last, since either a call or a test more for each token shows in the time.
func (s *scanner) value(at, depth int) int {
	text := s.text
	objects := uint64(1) // below this 1, a bit for each open container: whether it is an object
	var c byte
value:
	switch c = peek(text, at); {
	case c == '"':
		if at = plainEnd(text, at+1); peek(text, at) == '"' {
			at++
		} else {
			at = s.restOfString(at)
		}
	case c|0x20 != '{': // nor '['
		if s.isSpace(c) {
			at++
			goto value
		}
		at = s.scalar(at, c)
	case depth+bits.Len64(objects) > maxDepth:
		return s.fail(at, "nesting deeper than the limit of 10000")
	case objects >= 1<<63:
		at = s.value(at, depth+63)
	default:
		for at++; s.isSpace(peek(text, at)); {
			at++
		}
		if peek(text, at) != c+2 { // not its closing bracket
			if objects = objects<<1 | uint64(c>>5&1); c == '{' {
				goto key
			}
			goto value
		}
		at++
	}
	for ; objects > 1; at++ {
		switch c = peek(text, at); {
		case c == ',' && objects&1 == 1:
			at++
			goto key
		case c == ',':
			at++
			goto value
		case c == ']'|byte(objects&1)<<5:
			objects >>= 1
		case !s.isSpace(c):
			return s.unexpected(at)
		}
	}
	return at
key:
	for ; peek(text, at) != '"'; at++ {
		if !s.isSpace(peek(text, at)) {
			return s.unexpected(at)
		}
	}
	if at = plainEnd(text, at+1); peek(text, at) == '"' {
		at++
	} else {
		at = s.restOfString(at)
	}
	for ; peek(text, at) != ':'; at++ {
		if !s.isSpace(peek(text, at)) {
			return s.unexpected(at)
		}
	}
	at++
	goto value
}

func (s *scanner) isSpace(c byte) bool { return c <= ' ' && s.spaces>>c&1 == 1 }

// member passes the opening bracket or the comma at at, and any key. It returns the key, where the member
// starts, and where its value does. If the container closes there instead, value is its end and start is 0.
func (s *scanner) member(at int, closing byte, first bool) (key span, start, value int) {
	start, c := skip(s.text, at, s.spaces)
	follows := c == ','
	if first || follows {
		start, c = skip(s.text, start+1, s.spaces)
	}
	switch {
	case c == closing && !follows:
		return span{}, 0, start + 1
	case !first && !follows, closing == '}' && c != '"':
		return span{}, 0, s.unexpected(start)
	case closing == ']':
		return span{}, start, start
	}
	end := plainEnd(s.text, start+1) + 1
	if peek(s.text, end-1) != '"' {
		end = s.restOfString(end - 1)
	}
	colon, c := skip(s.text, end, s.spaces)
	if c != ':' {
		return span{}, 0, s.unexpected(colon)
	}
	value, _ = skip(s.text, colon+1, s.spaces)
	return spanOf(start, end), start, value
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
