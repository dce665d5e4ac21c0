package template

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A Segment is a piece of the command as shown to a person.
type Segment struct {
	Text   string
	Name   string // the argument that stands here; "" for the command's own text
	Filled bool   // Text is the argument's value, not its placeholder
}

// Show returns the command as typed, with the given values filled in. One that
// could pass for more than a word, or hide text, is quoted and escaped.
func (t *Template) Show(values Values) []Segment {
	var segments []Segment
	rest := t.source
	for _, s := range t.slots {
		var own string
		own, rest, _ = strings.Cut(rest, s.marker())
		segment := Segment{Text: s.text, Name: s.arg.Name}
		if _, given := values[s.arg.Name]; given {
			items, _ := values.items(s.arg)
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

// unmark puts the placeholders back as they were typed.
func (t *Template) unmark(text string) string {
	return t.replaceMarkers(text, func(s *slot) string { return s.text })
}

// Words returns the variables and the words of a command that runs without a
// shell of ours. For any other, both are nil.
func (t *Template) Words() (variables, words []string) {
	for i, word := range t.typed {
		if i < len(t.variables) {
			variables = append(variables, t.unmark(word))
		} else {
			words = append(words, t.unmark(word))
		}
	}
	return variables, words
}

// ShellProgram returns the program that a shell command runs first, if its name
// is plain and nothing before it can have changed how it is found.
func (t *Template) ShellProgram() string {
	if t.typed != nil || strings.Contains(t.source, "PATH=") {
		return ""
	}
	file, _ := syntax.NewParser().Parse(strings.NewReader(t.source), "") // it has been parsed before
	for node := range syntax.Preorder(file) {
		call, ok := node.(*syntax.CallExpr)
		if !ok || len(call.Args) == 0 {
			continue
		}
		name := call.Args[0].Lit()
		if name == "exec" && len(call.Args) > 1 {
			name = call.Args[1].Lit()
		}
		switch {
		case name == "cd" || name == "export":
		case name != "" && !isOption(name) && onlyOf(name, "_.-") && !listed(shellOnly, name) && !strings.Contains(t.source, "()"):
			return name
		default:
			return ""
		}
	}
	return ""
}

// ShowsInProcessList reports whether the value is part of some process's arguments.
func (a *Arg) ShowsInProcessList() bool {
	return slices.ContainsFunc(a.slots, func(s *slot) bool { return s.shows })
}

// Limit says where the argument stands, if only harmless characters are accepted there.
func (a *Arg) Limit() string {
	for _, s := range a.slots {
		if s.limit != "" {
			return s.limit
		}
	}
	return ""
}
