package template

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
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

// A compiler makes one pass over a command. It gives each slot its place, and
// owns what only the command as a whole can show.
type compiler struct {
	*placeholders
	whole string // the command as shell text

	words      []string // to run, with their scripts compiled
	byVariable map[string]*variable
	limit      string // why every value must be harmless; "" if each place decides
	program    string // the first that a script runs
	hasPipe    bool
	holes      int // how many hole runes are in use
}

// compile decides how each placeholder's value travels.
func (c *compiler) compile(variables, words []string) error {
	c.words, c.byVariable = slices.Clone(words), map[string]*variable{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if err := c.place(value, value, role{assigned: true, single: true, into: name}); err != nil {
			return err
		}
	}
	for i, role := range roles(words) {
		var err error
		if role.script {
			c.words[i], err = compileScript(c, words[i], role.limit)
		} else {
			err = c.place(words[i], words[i], role)
			c.hasPipe = c.hasPipe || role.limit == cmdText && strings.Contains(strings.ReplaceAll(words[i], "||", ""), "|")
		}
		if err != nil {
			return err
		}
	}
	return c.settleLimits()
}

// place records the role of a word, given as it was typed and without its quotes.
func (c *compiler) place(typed, word string, r role) error {
	option, value := splitOption(word)
	if name := assignedName(value); name != "" && !r.assigned { // as after env, or docker's -e
		r.into, value = name, value[len(name)+1:]
	}
	isKnown, into := !strings.ContainsFunc(word, isUnknown), c.variable(r.into)
	into.isSet, into.mayHoldValue = true, into.mayHoldValue || !isKnown
	if r.code || !isKnown && !looksLikeData(word) {
		c.mayRun(typed, cmp.Or(r.limit, "a word that may be code"))
	} else if r.npm > 0 && !isKnown { // we can't check what a variable will hold
		c.mayRun(standIn(typed, " "), "text that npx gives its shell")
	}
	var list, previous *slot
	rest := word
	for _, s := range c.slotsIn(word) {
		_, rest, _ = strings.Cut(rest, s.marker())
		s.role, s.word, s.before, s.after = r, word, word[:len(word)-len(rest)-len(s.marker())], rest
		s.previous, previous, s.optional = previous, s, word == s.marker() || value == s.marker() && r.into == ""
		s.name(cmp.Or(option, r.option), value == s.marker())
		switch {
		case s.swallows():
			return fmt.Errorf("while %[2]s is empty, %[1]s has no value and takes the next word; write %[1]s%[3]s%[2]s, which is then left out, "+
				"or if %[1]s takes no value, put %[2]s before it", r.option, s.text, map[bool]string{true: "="}[len(r.option) > len("-n")])
		case !s.arg.List:
		case r.single:
			return fmt.Errorf("the list %s stands where only one value fits, such as a variable", s.text)
		case r.code && strings.ContainsAny(word, " \t\n"):
			return fmt.Errorf("the list %s stands inside %s, where its word can't be repeated; make it a word of its own", s.text, r.limit)
		case list != nil && list.arg != s.arg:
			return fmt.Errorf("%s and %s are two lists in one word", list.text, s.text)
		default:
			list = s
		}
	}
	return nil
}

func (c *compiler) variable(name string) *variable {
	if name != "" && strings.Trim(name, "0123456789*") == "" {
		name = positional
	} else if onWindows {
		name = strings.ToUpper(name)
	}
	if c.byVariable[name] == nil {
		c.byVariable[name] = &variable{mayHoldValue: name == "_" || name == "OLDPWD"} // the shell fills these
	}
	return c.byVariable[name]
}

// mayRun limits the values in text, and notes the variables that it expands.
func (c *compiler) mayRun(text, limit string) {
	for _, s := range c.slotsIn(text) {
		s.runs = cmp.Or(s.runs, limit)
	}
	for _, match := range variableName().FindAllStringSubmatch(text, -1) {
		if match[1] != "" || limit == arithmetic { // where a name needs no $
			c.variable(match[2]).limit = cmp.Or(c.variable(match[2]).limit, limit)
		}
	}
}

// settleLimits gives each slot what the whole command shows, and holds the defaults to it.
func (c *compiler) settleLimits() error {
	c.mayRun("$BASH_ENV $PS4 $OPTIND $RANDOM $SRANDOM $HISTCMD $NODE_OPTIONS", "a variable that is run as code")
	for _, name := range slices.Sorted(maps.Keys(c.byVariable)) {
		if v := c.byVariable[name]; name != "" && v.mayHoldValue && v.limit != "" {
			c.limit = cmp.Or(c.limit, "a command that has $"+name+" as "+v.limit)
		}
	}
	for _, s := range c.slots {
		into := c.variable(s.into)
		s.arg.shows = s.arg.shows || !s.assigned && s.into != folder || s.limit != "" || into.isExpanded
		s.code = s.code || s.runs != "" || into.limit != ""
		s.limit = cmp.Or(s.limit, into.limit, s.runs, c.limit)
		s.arg.limit = cmp.Or(s.arg.limit, s.limit)
		if err := s.checkLimit(s.arg.Default); err != nil && s.arg.Default != "" {
			return fmt.Errorf("the default of %s %w", s.arg.Name, err)
		}
	}
	return nil
}
