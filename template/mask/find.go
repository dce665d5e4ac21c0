package mask

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// overlap is how far from a match's end the next is looked for. Trying every
// offset could take the square of its length.
const overlap = 64

// Find returns what to replace in json, one valid JSON value: ranges inside its
// strings, in order and apart, that leave it valid. They are the long secrets,
// and with short set also the other secrets and Padding. It keeps no reference to json.
func (s *Set) Find(json string, short bool) (matches []Match) {
	current := s.current.Load()
	x := current.results()
	if short {
		x = current.errors()
	}
	var str jsonString
	missed, covered := 0, 0 // where the last long near match and the last match ended
	for at := x.next(json, 0, len(json)); at < len(json); at = x.next(json, at+1, len(json)) {
		found := x.match(json, at)
		if found.whole.End == at && found.part.End-at <= pieceSize || !str.seek(json, at) {
			continue
		}
		if short && str.isProtocol {
			found = current.results().match(json[:str.end], at)
		} else if found.part.End > str.end {
			found = x.match(json[:str.end], at)
		}
		m := found.whole
		if m.End == at && found.part.End-at > pieceSize {
			// Near matches overlap only if the secret repeats itself. Trying each
			// would take the square of its length, so that much of it is hidden.
			if at < missed {
				m = found.part
				for !utf8.RuneStart(json[m.End]) {
					m.End--
				}
			}
			missed = found.part.End
		}
		if m.End <= max(at, covered) {
			continue
		}
		if at < covered && matches[len(matches)-1].Label == m.Label {
			matches[len(matches)-1].End = m.End
		} else {
			matches = append(matches, Match{max(at, covered), m.End, m.Label})
		}
		if covered = m.End; m.Label == "" {
			at = covered - 1 // padding would match again, and take the _ of {{name}}_db
		}
		at = max(at, covered-overlap)
	}
	return matches
}

// A jsonString is a place in a JSON text. It moves only forward, and only when
// there is a match to check, so most messages are never parsed here.
type jsonString struct {
	at         int    // the start of a character in the string
	end        int    // the string's closing quote; 0 before the first
	key        string // the nearest member name up to here
	isProtocol bool   // the client needs the string as it is
}

// seek reports whether a character of a string starts at offset.
func (s *jsonString) seek(json string, offset int) bool {
	for s.end <= offset {
		s.at = until(json, s.end+min(s.end, 1), `"`) + 1
		for s.end = s.at; s.end < len(json) && json[s.end] != '"'; {
			s.end = nextChar(json, s.end, until(json, s.end, `"`))
		}
		if s.end >= len(json) { // no string is left
			s.at, s.end = len(json), len(json)
			return false
		}
		text := json[s.at:s.end]
		isKey := strings.HasPrefix(strings.TrimLeft(json[s.end+1:], " \t\r\n"), ":")
		if isKey {
			s.key = text
		}
		s.isProtocol = s.end > offset && (isKey || isProtocolValue(s.key, text))
	}
	s.at = nextChar(json, s.at, offset)
	return s.at == offset
}

// nextChar goes from at to the first offset from limit on that is not inside an escape.
func nextChar(json string, at, limit int) int {
	for at < limit {
		plain := strings.IndexByte(json[at:limit], '\\')
		if plain < 0 {
			return limit
		}
		if at += plain + len(`\n`); at < len(json) && json[at-1] == 'u' {
			at += len("0000")
		}
	}
	return at
}

// isProtocolValue reports whether clients check the member's value, and would
// reject the whole message if a short secret happened to be part of it.
func isProtocolValue(key, text string) bool {
	switch key {
	case "type", "level", "audience", "resultType":
		return slices.Contains([]string{
			"text", "image", "audio", "resource", "resource_link", "user", "assistant", "complete", "input_required",
			"debug", "info", "notice", "warning", "error", "critical", "alert", "emergency",
		}, text)
	case "data", "blob":
		const shortestFile = 64
		return len(text) >= shortestFile && !strings.ContainsFunc(text, func(r rune) bool {
			return !isAlphanumeric(r) && !strings.ContainsRune(`+/=\`, r)
		})
	}
	return key == "mimeType" || key == "lastModified"
}
