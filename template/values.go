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
)

// Ask stands for a value that the user will type on a page.
const Ask = "<ask>"

const maxValueSize, maxChoices = 100 << 10, 100

// Values holds the items of each argument that is given. A single value is one item.
type Values map[string][]string

// Items returns what fills arg's places; ok is false while it is unset.
func (v Values) Items(arg *Arg) (items []string, ok bool) {
	items, ok = v[arg.Name]
	switch {
	case arg.HasDefault && IsEmpty(items):
		items = []string{arg.Default}
	case !ok:
		return nil, false
	}
	if arg.List && IsEmpty(items) {
		return nil, true
	}
	return items, true
}

// Changes reports whether giving items would change what fills arg's places.
func (v Values) Changes(arg *Arg, items []string) bool {
	old, wasSet := v.Items(arg)
	next, _ := Values{arg.Name: items}.Items(arg)
	return !wasSet || !slices.Equal(old, next)
}

// IsEmpty reports whether items are no value: none, or one empty string.
func IsEmpty(items []string) bool { return len(items) == 0 || len(items) == 1 && items[0] == "" }

// Unset lists the arguments that have neither a value nor a default.
func (t *Template) Unset(values Values) (names []string) {
	for _, arg := range t.Args {
		if _, ok := values.Items(arg); !ok {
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

// Allows reports whether there is an --allow, and every item matches it.
func (a *Arg) Allows(items []string) bool {
	return a.allow != nil && !slices.ContainsFunc(items, func(item string) bool { return !a.allows(item) })
}

// Choices returns the values but the empty one, in order, if --allow spells out every one.
func (a *Arg) Choices() (choices []string) {
	// The empty groups keep the parser from merging b|a into [ab].
	tree, err := syntax.Parse(strings.ReplaceAll(a.Pattern, "|", "|()"), syntax.Perl)
	if err != nil {
		return nil
	}
	program, _ := syntax.Compile(tree.Simplify()) // it never fails
	ends := 0
	var spell func(at uint32, text string, steps int) bool
	spell = func(at uint32, text string, steps int) bool {
		switch step := program.Inst[at]; {
		case steps > len(program.Inst) || ends > 2*maxChoices: // a loop, or too many even with repeats
			return false
		case step.Op == syntax.InstMatch:
			if ends++; text != "" && !slices.Contains(choices, text) {
				choices = append(choices, text)
			}
			return true
		case step.Op == syntax.InstAlt:
			return spell(step.Out, text, steps+1) && spell(step.Arg, text, steps+1)
		default:
			isOpen := step.Op == syntax.InstFail || step.Rune != nil && step.Op != syntax.InstRune1
			return !isOpen && spell(step.Out, text+string(step.Rune), steps+1)
		}
	}
	if !spell(uint32(program.Start), "", 0) || len(choices) > maxChoices || !a.Allows(choices) {
		return nil
	}
	return choices
}

func (a *Arg) mayBeEmpty() bool { return a.HasDefault && a.Default == "" || a.allows("") }

// Check says why items can't be the argument's value. It never quotes them.
func (a *Arg) Check(items []string) error {
	if a.allow != nil && !IsEmpty(items) && !a.Allows(items) {
		return fmt.Errorf("%s does not match its --allow pattern, %s", a.Name, a.Pattern)
	}
	return a.CheckTrusted(items)
}

// CheckTrusted is Check for the user's own values, which need not match --allow.
func (a *Arg) CheckTrusted(items []string) error {
	if err := a.check(items); err != nil {
		return fmt.Errorf("%s %w", a.Name, err)
	}
	return nil
}

func (a *Arg) check(items []string) error {
	all := strings.Join(items, "")
	switch {
	case len(all) > maxValueSize:
		return errors.New("is over the limit of 100 KiB")
	case strings.Contains(all, "\x00"):
		return errors.New("holds a NUL character")
	case a.List && slices.Contains(items, ""):
		return errors.New("has an empty item")
	case all == "" && a.HasDefault:
		return nil
	case all == "" && !a.mayBeEmpty():
		return errors.New("is empty and has no default")
	}
	for _, s := range a.slots {
		// npx quotes its arguments and gives sh one line, of which Linux takes 128 KiB.
		if line := s.encode(all); s.npm > 0 && len(line)+3*strings.Count(line, "'")+len(items)*len(s.word) > 120<<10/s.npm {
			return fmt.Errorf("is over its limit of %d KiB, as npx joins all its arguments into one", 120/s.npm)
		}
		for _, item := range items {
			if err := cmp.Or(s.checkLimit(item), s.checkFormat(item), s.checkNpm(item)); err != nil {
				return err
			}
			if strings.HasPrefix(item, "-") && !a.allows(item) && !isNegativeNumber(item) && s.startsWord() {
				return fmt.Errorf(`starts with "-", so the server would read it as an option; `+
					"if that is meant, the command needs --allow %[1]s=REGEX or the form --flag={{%[1]s}}", a.Name)
			}
		}
	}
	return nil
}

func isNegativeNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, "0123456789.eE+-") == ""
}
