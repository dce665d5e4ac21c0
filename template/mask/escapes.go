package mask

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// What may follow a backslash, and what the two stand for.
	shortEscapes, shortEscaped = `"'/abfnrtv`, "\"'/\a\b\f\n\r\t\v"
	// A backslash in JSON in JSON in a string.
	maxBackslashes = 8
)

func isEscapeStart(c byte) bool { return c == '\\' || c == '%' || c == '+' }

// readEscape calls read for each meaning that the escape at the start of text
// may have: size bytes stand for char[:length].
func readEscape(text string, read func(char [utf8.UTFMax]byte, length, size int)) {
	count := backslashes(text)
	var char [utf8.UTFMax]byte
	switch unit, size := utf16Escape(text); {
	case text[0] == '+':
		read([utf8.UTFMax]byte{' '}, 1, 1)
	case size > 0:
		if low, lowSize := utf16Escape(text[size:]); utf16.IsSurrogate(unit) {
			unit, size = utf16.DecodeRune(unit, low), size+lowSize
		}
		length := utf8.EncodeRune(char[:], unit)
		read(char, length, size)
		if unit == '+' { // .NET escapes a query's space again
			read([utf8.UTFMax]byte{' '}, 1, size)
		}
	case decodeHex(char[:1], text, "%") || decodeHex(char[:1], text[count:], "x"):
		read(char, 1, count+len("%00"))
	case count < len(text) && strings.IndexByte(shortEscapes, text[count]) >= 0:
		read([utf8.UTFMax]byte{shortEscaped[strings.IndexByte(shortEscapes, text[count])]}, 1, count+1)
	}
	for size := 2; size <= count; size *= 2 {
		read([utf8.UTFMax]byte{'\\'}, 1, size)
	}
}

func backslashes(text string) (count int) {
	for count < min(len(text), maxBackslashes) && text[count] == '\\' {
		count++
	}
	return count
}

// utf16Escape reads \uXXXX, however often its backslash was escaped again.
func utf16Escape(text string) (unit rune, size int) {
	var value [2]byte
	if count := backslashes(text); count > 0 && decodeHex(value[:], text[count:], "u") {
		return rune(value[0])<<8 | rune(value[1]), count + len("u0000")
	}
	return 0, 0
}

// decodeHex fills to from the digits that follow lead.
func decodeHex(to []byte, text, lead string) bool {
	digits, ok := strings.CutPrefix(text, lead)
	if !ok || len(digits) < 2*len(to) {
		return false
	}
	_, err := hex.Decode(to, []byte(digits[:2*len(to)]))
	return err == nil
}

// mayBeCutEscape reports whether more text could give rest another reading.
func mayBeCutEscape(rest string) bool {
	const longest = 2 * (maxBackslashes + len("u0000"))
	return len(rest) < longest && strings.Trim(rest, `\%ux0123456789abcdefABCDEF`) == ""
}

// spellings lists how encoders write char inside a JSON string. None of them
// escapes a letter or digit of ASCII. The reverse is readEscape.
func spellings(char rune) []string {
	all := []string{string(char)}
	if isAlphanumeric(char) {
		return all
	}
	if char == ' ' {
		all = append(all, spellings('+')...)
	}
	for _, digits := range []string{"x", "X"} {
		all = append(all, "%"+strings.ReplaceAll(fmt.Sprintf("% "+digits, string(char)), " ", "%"))
		for count := 1; count <= maxBackslashes; count++ {
			lead, escaped := strings.Repeat(`\`, count), ""
			for _, unit := range utf16.AppendRune(nil, char) {
				escaped += fmt.Sprintf("%su%04"+digits, lead, unit)
			}
			// Each encoding doubles the backslashes, and adds one to a quote.
			if count&(count-1) == 0 || char == '"' {
				all = append(all, escaped)
			}
			if i := strings.IndexRune(shortEscaped, char); i >= 0 {
				all = append(all, lead+shortEscapes[i:i+1])
			} else if char == '\\' {
				all = append(all, lead)
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}
