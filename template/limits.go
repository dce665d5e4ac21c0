package template

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	cmdText    = "text that cmd.exe parses" // these two limits accept less than the others
	arithmetic = "shell arithmetic"
)

func (s *slot) checkLimit(item string) error {
	text, letters, punctuation := s.encode(item), "A-Z, a-z, ", safePunctuation
	harmless := text != ""
	switch s.limit {
	case cmdText:
		punctuation = strings.ReplaceAll(punctuation, "%", "")
	case arithmetic: // a name is a variable there, whose content bash evaluates in turn
		letters, punctuation = "", strings.ReplaceAll(punctuation, "_", "")
		harmless = harmless && !strings.ContainsFunc(text, unicode.IsLetter)
	}
	if s.limit == "" || harmless && onlyOf(text, punctuation) {
		return nil
	}
	return fmt.Errorf("stands in %s, where a value can't be kept from running as code; only %s0-9 and %s are accepted there",
		s.limit, letters, punctuation)
}
