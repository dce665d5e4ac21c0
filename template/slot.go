package template

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// A slot is one appearance of a placeholder, and what is known of its place.
type slot struct {
	arg    *Arg
	index  int
	text   string // as typed
	filter string // "", "url" or "json"

	role
	first    *slot  // of its word; nil until it is placed
	previous *slot  // in its word
	gap      string // the word's text between previous and it, without quotes
	alone    bool   // it is the whole word
	inURL    bool   // its word holds ://
	helper   bool   // its value travels in a helper variable
	shows    bool   // its value gets into some process's arguments
}

func (s *slot) marker() string { return string(firstMarker + rune(s.index)) }

// slotsIn lists the slots whose markers are in text.
func (t *Template) slotsIn(text string) []*slot {
	var slots []*slot
	for _, r := range text {
		if isMarker(r) {
			slots = append(slots, t.slots[r-firstMarker])
		}
	}
	return slots
}

func (t *Template) replaceMarkers(text string, with func(*slot) string) string {
	var out strings.Builder
	for _, r := range text {
		if isMarker(r) {
			out.WriteString(with(t.slots[r-firstMarker]))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// place records the role of the slots in word, which has no quotes left.
func (t *Template) place(word string, r role) error {
	var list *Arg
	var previous *slot
	slots, rest := t.slotsIn(word), r.prefix+word
	inURL, spaced := strings.Contains(rest, "://"), strings.ContainsAny(word, " \t\n")
	for _, s := range slots {
		s.role, s.first, s.previous, s.alone, s.inURL = r, slots[0], previous, word == s.marker(), inURL
		s.gap, rest, _ = strings.Cut(rest, s.marker())
		previous = s
		switch {
		case !s.arg.List:
		case r.single:
			return fmt.Errorf("the list %s stands where only one value fits, such as a variable", s.text)
		case r.code && spaced:
			return fmt.Errorf("the list %s stands inside %s, where its word can't be repeated; make it a word of its own", s.text, r.limit)
		case list != nil && list != s.arg:
			return fmt.Errorf("{{%s...}} and %s are two lists in one word", list.Name, s.text)
		default:
			list = s.arg
		}
	}
	return nil
}

// leads reports whether a value's leading ~/ means the home directory here.
// Limited text often runs on another machine, whose home we don't know.
func (s *slot) leads() bool {
	return s.limit == "" && (s.previous == nil && s.gap == "" || strings.HasSuffix(s.gap, "="))
}

// startsWord reports whether the value could be the start of an argument.
func (s *slot) startsWord() bool {
	for ; ; s = s.previous {
		last, size := utf8.DecodeLastRuneInString(strings.TrimRightFunc(s.gap, isUnknown)) // an expansion may be empty
		switch {
		case size > 0:
			return s.code && !onlyOf(string(last), safePunctuation)
		case s.previous == nil:
			return s.code || !s.assigned
		case !s.previous.arg.mayBeEmpty():
			return false
		}
	}
}

// repeats reports whether the value decides how often its word appears: once
// for each item of a list, and not at all for an empty default that stands alone.
func (s *slot) repeats() bool {
	return s.arg.List || s.arg.HasDefault && s.alone && !s.single
}
