package mask

import (
	"strings"
	"unicode/utf8"
	"unsafe"
)

// appendWrapped finds the matches that a line break splits, by joining each
// line to the next without the margins that Python's rich puts between them.
// Each half is a match of its own, so the lines stay as they are.
func (x *index) appendWrapped(to []Match, text string) (_ []Match, open int) {
	open = len(text)
	joints := []string{"", " "}
	if !x.hasSpace {
		joints = joints[:1]
	}
	var buffer []byte
	var found []Match
	lineStart := 0
	for line := range strings.Lines(text) {
		before := withoutRightMargin(line)
		end, next := lineStart+len(before), lineStart+len(line)
		after := strings.TrimLeftFunc(text[next:min(len(text), next+seamSize)], isMargin)
		start := min(len(text), next+seamSize) - len(after)
		before, after, lineStart = before[max(0, len(before)-seamSize):], text[start:min(len(text), start+seamSize)], next
		if before == "" || after == "" || after[0] == '\n' {
			continue
		}
		for _, joint := range joints {
			buffer = append(append(append(buffer[:0], before...), joint...), after...)
			joined, seam := unsafe.String(&buffer[0], len(buffer)), len(before)
			var undecided int
			found, undecided = x.appendMatches(found[:0], joined, earliestStart(before), seam, false)
			if undecided < seam && start+len(after) == len(text) {
				open = min(open, end-seam+undecided)
			}
			if start > next && joint == "" { // only an indented line is likely to go on with a URL
				found = appendURLPasswords(found, joined)
			}
			for _, m := range found {
				if rest := m.End - seam - len(joint); m.Start < seam && rest > 0 {
					to = append(to, Match{end - seam + m.Start, end, m.Label}, Match{start, start + rest, m.Label})
				}
			}
		}
	}
	return to, open
}

func isMargin(r rune) bool { return r == ' ' || r == '│' }

// withoutRightMargin also drops the "server.py:12" that ends a log record's first line.
func withoutRightMargin(line string) string {
	line = strings.TrimRightFunc(strings.TrimRight(line, "\r\n"), isMargin)
	if rest := strings.TrimRightFunc(line, isDigit); strings.HasSuffix(rest, ".py:") {
		return strings.TrimRight(rest[:strings.LastIndexByte(rest, ' ')+1], " ")
	}
	return line
}

// earliestStart is where a run that goes on after line can start at the earliest.
func earliestStart(line string) int {
	at := len(line)
	for plain := 0; at > 0 && plain < runLength+len("u0000"); plain++ {
		if at--; isEscapeStart(line[at]) || line[at] >= utf8.RuneSelf {
			plain = 0
		}
	}
	return at
}
