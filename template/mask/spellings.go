package mask

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// longLine is the length from which one line of a value is a secret of its own.
const longLine = 8

// What JavaScript's encodeURIComponent leaves alone, and Go does not.
var likeJavaScript = strings.NewReplacer("%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*")

// spellings lists the ways in which value, or a secret part of it, may be printed.
func spellings(value string) []string {
	parts := append([]string{value, strings.TrimSpace(value)}, passwords(value)...)
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= longLine && line != parts[1] {
			parts = append(parts, line)
		}
	}
	var all []string
	for _, part := range slices.Compact(parts) {
		if utf8.RuneCountInString(part) < headSize {
			continue
		}
		form := url.QueryEscape(part)
		percent := strings.ReplaceAll(form, "+", "%20")
		minimal, _ := jsontext.AppendQuote(nil, part)
		htmlSafe, _ := json.Marshal(part)
		all = append(all, part,
			form, percent, likeJavaScript.Replace(percent), lowerHex(percent), url.PathEscape(part),
			strings.ReplaceAll(percent, "%2F", "/"), url.User(part).String(),
			inside(string(minimal)), inside(string(htmlSafe)), asciiOnly(inside(string(minimal))), inside(strconv.Quote(part)),
			strings.ReplaceAll(inside(string(minimal)), `\"`, `"`)) // as Node and Python show a string
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// passwords finds the password of a URL, as written and decoded. It doesn't use
// url.Parse: the URLs that end up in error messages are the malformed ones.
func passwords(value string) []string {
	_, rest, isURL := strings.Cut(value, "://")
	var found []string
	for _, end := range []int{strings.Index(rest, "@"), strings.LastIndex(rest, "@")} {
		if _, password, ok := strings.Cut(rest[:max(end, 0)], ":"); ok && isURL {
			decoded, _ := url.PathUnescape(password)
			found = append(found, password, decoded)
		}
	}
	return found
}

func inside(quoted string) string { return quoted[1 : len(quoted)-1] }

func lowerHex(encoded string) string {
	pieces := strings.Split(encoded, "%")
	for i, piece := range pieces[1:] {
		pieces[i+1] = strings.ToLower(piece[:2]) + piece[2:]
	}
	return strings.Join(pieces, "%")
}

// asciiOnly escapes as Python's json module does.
func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
