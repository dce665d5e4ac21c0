package template

import (
	"slices"
	"strconv"
	"strings"
)

// A Segment is a piece of the command as shown to a person.
type Segment struct {
	Text   string
	Name   string // the argument that stands here; "" for the command's own text
	Filled bool   // Text is the argument's value, not its placeholder
}

// Show returns the command as typed, with the given values filled in. One that
// could pass for more than a word, or hide text, is quoted and escaped.
func (t *Template) Show(values Values) (segments []Segment) {
	rest := ""
	for _, variable := range t.inherited {
		name, value, _ := strings.Cut(variable, "=")
		rest += name + "=" + quoteIfNeeded(value) + " "
	}
	rest += t.source
	for _, s := range t.slotsIn(rest) {
		var own string
		own, rest, _ = strings.Cut(rest, s.marker())
		segment := Segment{Text: s.text, Name: s.arg.Name}
		if _, given := values[s.arg.Name]; given {
			items, _ := values.Items(s.arg)
			shown := slices.Clone(items)
			for i, item := range items {
				if item == "" || !onlyOf(item, safePunctuation) {
					shown[i] = strconv.Quote(item)
				}
			}
			segment.Text, segment.Filled = strings.Join(shown, " "), true
		}
		segments = append(segments, Segment{Text: own}, segment)
	}
	return append(segments, Segment{Text: rest})
}

// Words returns the variables and the words of a command that runs without a
// shell of ours. For any other, both are nil.
func (t *Template) Words() (variables, words []string) {
	return t.unmarkAll(t.variables), t.unmarkAll(t.typed[len(t.variables):])
}

// ShellProgram returns the program that a shell command runs first, if its name
// is plain and nothing before it can have changed how it is found.
func (t *Template) ShellProgram() string {
	c := &t.compiled
	if t.typed != nil || c.variable("PATH").isSet || c.limit != "" || !onlyOf(c.program, "_.-") || isOption(c.program) || listed(shellOnly, c.program) {
		return ""
	}
	return c.program
}

// ShowsInProcessList reports whether the value may be part of some process's arguments.
func (a *Arg) ShowsInProcessList() bool { return a.shows }

// Fills says what the argument fills, as in "the option --db", or nothing for a
// positional argument. It quotes only the names of variables and options.
func (a *Arg) Fills() string { return a.fills }

// Limit says where the argument stands, if only harmless characters are accepted there.
func (a *Arg) Limit() string { return a.limit }

// Settings returns the command's own variables and options as NAME=value, since the user may have written a secret into one.
func (t *Template) Settings() []string {
	cmd := t.Fill(nil)
	settings, words := cmd.Env, strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(t.source))
	for i, word := range words {
		switch name := strings.TrimLeft(word, "-"); {
		case strings.Contains(name, "="):
			settings = append(settings, name)
		case name != word && i+1 < len(words) && !strings.HasPrefix(words[i+1], "-"):
			settings = append(settings, name+"="+words[i+1])
		}
	}
	return slices.DeleteFunc(settings, func(setting string) bool { return t.slotsIn(setting) != nil })
}
