package template

import (
	"fmt"
	"slices"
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
	word   string  // the word that holds it, without quotes
	before string  // the part of that word before it
	after  []*slot // the slots in before
	helper bool    // its value travels in a helper variable
}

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

// place records the role of the slots in word, which has no quotes left.
func (t *Template) place(word string, r role) error {
	var list *Arg
	slots := t.slotsIn(word)
	for i, s := range slots {
		s.role, s.word, s.after = r, word, slots[:i]
		s.before, _, _ = strings.Cut(word, string(firstMarker+rune(s.index)))
		switch {
		case !s.arg.List:
		case r.single:
			return fmt.Errorf("the list %s stands where only one value fits, such as a variable", s.text)
		case r.code && strings.ContainsAny(word, " \t\n"):
			return fmt.Errorf("the list %s stands inside %s, where its word can't be repeated; make it a word of its own", s.text, r.limit)
		case list != nil && list != s.arg:
			return fmt.Errorf("{{%s...}} and %s are two lists in one word", list.Name, s.text)
		default:
			list = s.arg
		}
	}
	return nil
}

// limitEvaluated limits the values that reach code through a variable, as in
// `X={{x}}; eval $X`, and holds the defaults to the same limits.
func (t *Template) limitEvaluated() error {
	for _, s := range t.slots {
		if s.limit == "" && slices.Contains(t.evaluated, s.variable) {
			s.limit = "a variable that is run as code"
		}
		if s.arg.Default == "" {
			continue
		}
		if err := s.checkLimit(s.arg.Default); err != nil {
			return fmt.Errorf("the default of %s %w", s.arg.Name, err)
		}
	}
	return nil
}

// leads reports whether a value's leading ~/ means the home directory here.
// Limited text often runs on another machine, whose home we don't know.
func (s *slot) leads() bool {
	return s.limit == "" && (s.before == "" || strings.HasSuffix(s.before, "="))
}

// startsWord reports whether the value could be the start of an argument.
func (s *slot) startsWord() bool {
	before := s.before
	for i := len(s.after) - 1; before != ""; {
		last, size := utf8.DecodeLastRuneInString(before)
		switch {
		case isMarker(last) && !s.after[i].arg.mayBeEmpty():
			return false
		case isMarker(last):
			i--
		case !isHole(last): // an expansion may be empty too
			return s.code && !onlyOf(string(last), safePunctuation)
		}
		before = before[:len(before)-size]
	}
	return true
}

// vanishes reports whether the slot's word is dropped while the value is empty.
func (s *slot) vanishes() bool {
	return s.arg.HasDefault && !s.single && utf8.RuneCountInString(s.word) == 1
}
