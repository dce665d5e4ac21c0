package wire

import (
	"encoding/binary"
	"encoding/json"
	"math/bits"
	"strings"
	"unsafe"
)

// Most of a large message is strings. Plain text is passed eight bytes at a time.
// Where escapes are, a table takes each byte without a branch to mispredict.

// The states within a string. Each is also a bit offset into an entry of transitions.
const (
	inText uint64 = stateBits * iota
	inEscape
	needs4Digits
	needs3Digits
	needs2Digits
	needs1Digit
	closed
	badEscape
	badCharacter

	stateBits = 6
	stateMask = 1<<stateBits - 1
)

// transitions has, for each byte, the state that follows it from every state.
var transitions = func() (table [256]uint64) {
	for c := range table {
		for state := inText; state <= badCharacter; state += stateBits {
			table[c] |= transition(state, byte(c)) << state
		}
	}
	return table
}()

func transition(state uint64, c byte) uint64 {
	switch {
	case state >= closed:
		return state
	case state == inText && c == '"':
		return closed
	case state == inText && c == '\\':
		return inEscape
	case state == inText && c < ' ':
		return badCharacter
	case state == inText, state == inEscape && strings.IndexByte(`"\/bfnrt`, c) >= 0:
		return inText
	case state == inEscape && c == 'u':
		return needs4Digits
	case state == inEscape || strings.IndexByte("0123456789abcdefABCDEF", c) < 0:
		return badEscape
	case state == needs1Digit:
		return inText
	}
	return state + stateBits
}

// plainEnd passes text that needs no closer look. It may stop early.
func plainEnd(text string, at int) int {
	for stop := min(at+shortString, len(text)-8); at <= stop; at += 8 {
		if found := specials(text, at); found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	return at
}

// restOfString takes the offset of some text within a string.
func (s *scanner) restOfString(at int) int {
	text := s.text
	for {
		for ; at+32 <= len(text); at += 32 {
			if specials(text, at)|specials(text, at+8)|specials(text, at+16)|specials(text, at+24) != 0 {
				break
			}
		}
		if at = plainEnd(s.text, at); peek(s.text, at) == '"' {
			return at + 1
		}
		var state uint64
		switch at, state = followEscapes(bytesOf(text), at); {
		case state == closed:
			return at + 1
		case state == badEscape:
			return s.fail(at, `a bad escape (a backslash is written \\)`)
		case state == badCharacter || at == len(text):
			return s.unexpected(at)
		}
	}
}

// specials looks at eight bytes, and sets the top bit of the first quote, backslash or control character.
// The caller sees to it that text has them: a check here would cost a fifth of the scan.
func specials(text string, at int) uint64 {
	const ones = 0x0101010101010101
	word := binary.LittleEndian.Uint64((*[8]byte)(unsafe.Add(unsafe.Pointer(unsafe.StringData(text)), at))[:])
	// A byte that is too small borrows. With bit 1 flipped, a quote comes right after the control characters.
	return (((word ^ (2 * ones)) - 0x21*ones) | ((word ^ ('\\' * ones)) - ones)) &^ word & (0x80 * ones)
}

// followEscapes goes on for a stretch, as more are likely, and stops early at the string's end or a fault.
func followEscapes(text []byte, at int) (end int, state uint64) {
	const stretch = 512
	for stop := min(at+stretch, len(text)-8); at < stop; at += 8 {
		c := text[at : at+8]
		next := step(step(step(step(step(step(step(step(state, c[0]), c[1]), c[2]), c[3]), c[4]), c[5]), c[6]), c[7]) & stateMask
		if next >= closed {
			break
		}
		state = next
	}
	for ; at < len(text); at++ {
		if state = step(state, text[at]) & stateMask; state >= closed {
			break
		} else if state == inText {
			return at + 1, state
		}
	}
	return at, state
}

// step leaves other states in the upper bits, which the next step's shift ignores for free.
func step(state uint64, c byte) uint64 { return transitions[c] >> (state & stateMask) }

// unquote returns the content of a string, in the same memory unless it has escapes.
func unquote(quoted string) string {
	if len(quoted) < 2 {
		return ""
	}
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	var text string
	_ = json.Unmarshal(bytesOf(quoted), &text) // a broken string reads as ""
	return text
}

// bytesOf and stringOf don't copy. Nothing may write to the bytes while the string is in use.
func bytesOf(text string) []byte  { return unsafe.Slice(unsafe.StringData(text), len(text)) }
func stringOf(text []byte) string { return unsafe.String(unsafe.SliceData(text), len(text)) }
