package template

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

const (
	cmdText    = "text that cmd.exe parses" // these two limits accept less than the others
	arithmetic = "shell arithmetic"
	positional = "@"   // the variable for $1, $2 and the rest
	folder     = "PWD" // the one that cd sets
)

var variableName = lazyRegexp(`([$%!]\{?)?(\w+|[@*])`)

// A variable is what the command does with one name. Values aren't followed from
// one to the next: if any that may hold a value is run, every value is limited.
type variable struct {
	isSet, mayHoldValue, isExpanded bool
	limit                           string // where it may be run
}

func (t *Template) variable(name string) *variable {
	if name != "" && strings.Trim(name, "0123456789*") == "" {
		name = positional
	} else if onWindows {
		name = strings.ToUpper(name)
	}
	if t.byVariable[name] == nil {
		t.byVariable[name] = &variable{mayHoldValue: name == "_" || name == "OLDPWD"} // the shell fills these
	}
	return t.byVariable[name]
}

// mayRun limits the values in text, and notes the variables that it expands.
func (t *Template) mayRun(text, limit string) {
	for _, s := range t.slotsIn(text) {
		s.runs = cmp.Or(s.runs, limit)
	}
	for _, match := range variableName().FindAllStringSubmatch(text, -1) {
		if match[1] != "" || limit == arithmetic { // where a name needs no $
			t.variable(match[2]).limit = cmp.Or(t.variable(match[2]).limit, limit)
		}
	}
}

// settleLimits gives each slot what the whole command shows, and holds the defaults to it.
func (t *Template) settleLimits() error {
	t.mayRun("$BASH_ENV $PS4 $OPTIND $RANDOM $SRANDOM $HISTCMD $NODE_OPTIONS", "a variable that is run as code")
	for _, name := range slices.Sorted(maps.Keys(t.byVariable)) {
		if v := t.byVariable[name]; name != "" && v.mayHoldValue && v.limit != "" {
			t.limit = cmp.Or(t.limit, "a command that has $"+name+" as "+v.limit)
		}
	}
	for _, s := range t.slots {
		into := t.variable(s.into)
		s.arg.shows = s.arg.shows || !s.assigned && s.into != folder || s.limit != "" || into.isExpanded
		s.code = s.code || s.runs != "" || into.limit != ""
		s.limit = cmp.Or(s.limit, into.limit, s.runs, t.limit)
		s.arg.limit = cmp.Or(s.arg.limit, s.limit)
		if err := s.checkLimit(s.arg.Default); err != nil && s.arg.Default != "" {
			return fmt.Errorf("the default of %s %w", s.arg.Name, err)
		}
	}
	return nil
}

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
