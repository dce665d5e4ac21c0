// Package template turns a command with {{placeholders}}, and values for them,
// into an argument list and an environment in which every value is data.
//
// Parsing swaps each placeholder for a marker rune, so that splitters and
// parsers see one ordinary letter. All analysis happens then, once; filling in
// only replaces markers.
package template

import (
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// onWindows is a variable so that the Windows rules are tested everywhere.
var onWindows = runtime.GOOS == "windows"

var errNoProgram = errors.New("the command names no program")

// A Template is a parsed command.
type Template struct {
	placeholders
	source    string   // the command as shell text, with markers
	typed     []string // its variables and words, with markers; nil if it needs a shell
	variables []string // NAME=value, with markers
	inherited []string // the same, from the environment
	command   []string // the words to run, with markers
	compiled  compiler
}

// An Arg is one named argument, however often it appears.
type Arg struct {
	Name        string
	Description string
	List        bool
	HasDefault  bool
	Default     string
	Pattern     string // from --allow
	Secret      bool   // by its name, the name of what it fills, or --secret

	allow        []*regexp.Regexp
	slots        []*slot
	fills, limit string
	shows        bool
}

func newTemplate() *Template { return &Template{placeholders: placeholders{byName: map[string]*Arg{}}} }

// Parse reads a command given as shell text.
func Parse(text string) (*Template, error) {
	if trimmed := strings.Trim(text, " \t\r\n"); !strings.HasSuffix(strings.ReplaceAll(trimmed, `\\`, ""), `\`) || onWindows { // keep an escaped space
		text = trimmed
	}
	t := newTemplate()
	var err error
	if t.source, err = t.mark(text); err != nil {
		return nil, err
	}
	variables, words, err := splitPlain(t.source)
	switch {
	case err == nil:
		t.typed = slices.Concat(variables, words)
		return t, t.compile(variables, words)
	case strings.IndexAny(text, "-+") == 0: // sh would take it for options
		return nil, errNoProgram
	case errors.Is(err, errNeedsShell) && !onWindows:
		return t, t.compile(nil, []string{"/bin/sh", "-c", t.source})
	}
	return nil, err
}

// ParseWords reads a command given as words. Leading NAME=… words set variables.
func ParseWords(words []string) (*Template, error) {
	t := newTemplate()
	var shown []string
	program := 0
	for i, word := range words {
		marked, err := t.mark(word)
		if err != nil {
			return nil, err
		}
		assignment := ""
		if name := assignedName(marked); name != "" && i == program {
			assignment = name + "="
			program++
		}
		t.typed = append(t.typed, marked)
		shown = append(shown, assignment+quoteIfNeeded(marked[len(assignment):]))
	}
	t.source = strings.Join(shown, " ")
	return t, t.compile(t.typed[:program], t.typed[program:])
}

func (t *Template) compile(variables, words []string) error {
	if len(words) == 0 || words[0] == "" {
		return errNoProgram
	}
	if onWindows {
		words = withoutIdleCmd(words)
	}
	t.variables, t.command, t.compiled = variables, words, compiler{placeholders: &t.placeholders, whole: t.source}
	return t.compiled.compile(slices.Concat(t.inherited, variables), words)
}

// HasPipe reports whether the command holds a shell pipeline, at any depth.
func (t *Template) HasPipe() bool { return t.compiled.hasPipe }

// Warnings lists what works but is probably not what the user meant.
func (t *Template) Warnings() (warnings []string) {
	for _, arg := range t.Args {
		if len(arg.Name) > 64 || !onlyOf(arg.Name, "_.-") {
			warnings = append(warnings, fmt.Sprintf(
				"some model APIs reject the name %q; they take up to 64 of A-Z, a-z, 0-9, _, . and -", arg.Name))
		}
	}
	return warnings
}
