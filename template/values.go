package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const maxValueSize = 100 << 10

// Values holds the items of each argument that is given. A single value is one item.
type Values map[string][]string

// items returns what fills arg's places; ok is false while it is unset.
func (v Values) items(arg *Arg) (items []string, ok bool) {
	items, ok = v[arg.Name]
	switch {
	case arg.HasDefault && isEmpty(items):
		items = []string{arg.Default}
	case !ok:
		return nil, false
	}
	if arg.List && isEmpty(items) {
		return nil, true
	}
	return items, true
}

// Changes reports whether giving items would change what fills arg's places.
func (v Values) Changes(arg *Arg, items []string) bool {
	old, wasSet := v.items(arg)
	next, _ := Values{arg.Name: items}.items(arg)
	return !wasSet || !slices.Equal(old, next)
}

func isEmpty(items []string) bool { return len(items) == 0 || len(items) == 1 && items[0] == "" }

// Unset lists the arguments that have neither a value nor a default.
func (t *Template) Unset(values Values) []string {
	var names []string
	for _, arg := range t.Args {
		if _, ok := values.items(arg); !ok {
			names = append(names, arg.Name)
		}
	}
	return names
}

// Allow restricts the argument to values that match pattern as a whole.
func (a *Arg) Allow(pattern string) error {
	_, bare := regexp.Compile(pattern) // a)|(b is valid only once it is wrapped
	allow, wrapped := regexp.Compile(`^(?:` + pattern + `)$`)
	if err := cmp.Or(bare, wrapped); err != nil {
		return err
	}
	if a.allow != nil {
		pattern = a.Pattern + "|" + pattern
	}
	a.Pattern, a.allow = pattern, append(a.allow, allow)
	return nil
}

func (a *Arg) allows(item string) bool {
	return slices.ContainsFunc(a.allow, func(allow *regexp.Regexp) bool { return allow.MatchString(item) })
}

// HasFixedChoices reports whether --allow spells out every value, as staging|prod does.
func (a *Arg) HasFixedChoices() bool {
	tree, err := syntax.Parse(a.Pattern, syntax.Perl)
	// The parser turns a|b into [ab], so a class that the user wrote shows only in the text.
	return a.allow != nil && err == nil && !strings.Contains(a.Pattern, "[") && isFixed(tree) &&
		!slices.ContainsFunc([]string{`\d`, `\D`, `\w`, `\W`, `\s`, `\S`, `\p`, `\P`}, func(class string) bool {
			return strings.Contains(a.Pattern, class)
		})
}

func isFixed(tree *syntax.Regexp) bool {
	open := []syntax.Op{syntax.OpAnyChar, syntax.OpAnyCharNotNL, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat}
	return !slices.Contains(open, tree.Op) && !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !isFixed(sub) })
}

func (a *Arg) mayBeEmpty() bool { return a.HasDefault && a.Default == "" || a.allows("") }

// Check says why items can't be the argument's value. It never quotes them.
func (a *Arg) Check(items []string) error {
	if err := a.check(items); err != nil {
		return fmt.Errorf("%s %w", a.Name, err)
	}
	return nil
}

func (a *Arg) check(items []string) error {
	size := 0
	for _, item := range items {
		size += len(item)
	}
	switch {
	case size > maxValueSize:
		return errors.New("is over the limit of 100 KiB")
	case a.List && slices.Contains(items, ""):
		return errors.New("has an empty item")
	case size == 0 && a.HasDefault:
		return nil
	case size == 0 && !a.mayBeEmpty():
		return errors.New("is empty and has no default")
	}
	for _, item := range items {
		if strings.Contains(item, "\x00") {
			return errors.New("holds a NUL character")
		}
		if a.allow != nil && !a.allows(item) {
			return fmt.Errorf("does not match its --allow pattern, %s", a.Pattern)
		}
		for _, s := range a.slots {
			if err := s.checkLimit(item); err != nil {
				return err
			}
			if a.allow == nil && strings.HasPrefix(item, "-") && !isNegativeNumber(item) && s.startsWord() {
				return fmt.Errorf(`starts with "-", so the server would read it as an option; `+
					"if that is meant, the command needs --allow %[1]s=REGEX or the form --flag={{%[1]s}}", a.Name)
			}
		}
	}
	return nil
}

func (s *slot) checkLimit(item string) error {
	if s.limit == "" {
		return nil
	}
	text, letters, punctuation := s.encode(item), "A-Z, a-z, ", safePunctuation
	harmless := text != ""
	switch s.limit {
	case cmdText:
		punctuation = strings.ReplaceAll(punctuation, "%", "")
	case arithmetic: // a name is a variable there, whose content bash evaluates in turn
		letters, punctuation = "", strings.ReplaceAll(punctuation, "_", "")
		harmless = harmless && !strings.ContainsFunc(text, unicode.IsLetter)
	}
	if harmless && onlyOf(text, punctuation) {
		return nil
	}
	return fmt.Errorf("stands in %s, where a value can't be kept from running as code; only %s0-9 and %s are accepted there",
		s.limit, letters, punctuation)
}

func isNegativeNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, "0123456789.eE+-") == ""
}
