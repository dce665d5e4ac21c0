package template

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// unsetPadding makes an unset placeholder too long to be any file's or host's
// name. An empty or missing word would select the server's default instead.
var unsetPadding = strings.Repeat("_unset", 43)

// A Command is ready to run.
type Command struct {
	Args []string // the program and its arguments
	Env  []string // NAME=value, on top of the inherited environment
}

// A filling is one use of a template.
type filling struct {
	*Template
	values           Values
	imports, exports strings.Builder
}

// Fill puts values, which have passed Check, in their places.
func (t *Template) Fill(values Values) Command {
	f := &filling{Template: t, values: values}
	cmd := Command{Env: append(f.helpers(), f.withoutNpmLogs()...)}
	for _, variable := range t.variables {
		cmd.Env = append(cmd.Env, f.fill(variable, 0))
	}
	for _, word := range t.words {
		// Innermost first. A script holds only helper names and harmless
		// values, so no value is ever searched for markers.
		for strings.Contains(word, repeatStart) {
			start := strings.LastIndex(word, repeatStart)
			inner, rest, _ := strings.Cut(word[start+len(repeatStart):], repeatEnd)
			word = word[:start] + strings.Join(f.repeat(inner), " ") + rest
		}
		cmd.Args = append(cmd.Args, f.repeat(word)...)
	}
	return cmd
}

// helpers returns the variables that carry values to a shell, which keeps a
// private copy of each and unsets it, so that the server doesn't inherit it.
func (f *filling) helpers() (env []string) {
	for _, s := range f.slots {
		if !s.helper {
			continue
		}
		for i, text := range f.texts(s) {
			suffix := helperSuffix(s, i)
			env = append(env, "SUPERARGS_"+suffix+"="+text)
			fmt.Fprintf(&f.imports, "%[1]s%[2]s=$SUPERARGS_%[2]s; unset SUPERARGS_%[2]s; ", helperName, suffix)
			fmt.Fprintf(&f.exports, `SUPERARGS_%[2]s="$%[1]s%[2]s" `, helperName, suffix)
		}
	}
	return env
}

func helperSuffix(s *slot, item int) string { return fmt.Sprintf("%d_%d", s.index, item) }

// withoutNpmLogs keeps npx from writing its arguments to a log file. With
// logs_max alone, npm would delete the user's older logs.
func (f *filling) withoutNpmLogs() []string {
	inArgument := slices.ContainsFunc(f.Args, func(a *Arg) bool { return f.values[a.Name] != nil && a.ShowsInProcessList() })
	settings := strings.ToLower(f.source + " " + strings.Join(os.Environ(), " "))
	if !inArgument || strings.Contains(settings, "npm_config_logs_max=") || strings.Contains(settings, "npm_config_logs_dir=") {
		return nil
	}
	return []string{"npm_config_logs_max=0", "npm_config_logs_dir=" + filepath.Join(os.TempDir(), "superargs-no-npm-logs")}
}

// repeat fills word once for each item of its list, and drops it if it vanishes.
func (f *filling) repeat(word string) []string {
	copies := 1
	for _, s := range f.slotsIn(word) {
		if items, set := f.values.items(s.arg); set && s.arg.List {
			copies = len(items)
		} else if set && s.vanishes() && isEmpty(items) {
			copies = 0
		}
	}
	words := make([]string, copies)
	for i := range words {
		words[i] = f.fill(word, i)
	}
	return words
}

func (f *filling) fill(word string, item int) string {
	var out strings.Builder
	for _, r := range word {
		switch {
		case isMarker(r):
			out.WriteString(f.expand(f.slots[r-firstMarker], item))
		case string(r) == importHelpers:
			out.WriteString(f.imports.String())
		case string(r) == exportHelpers:
			out.WriteString(f.exports.String())
		default:
			out.WriteRune(r)
		}
	}
	return out.String()
}

// expand returns what a marker becomes in the given copy of its word.
func (f *filling) expand(s *slot, item int) string {
	items, set := f.values.items(s.arg)
	if !set || !s.arg.List {
		item = 0
	}
	switch {
	case s.helper:
		return helperSuffix(s, item)
	case !set:
		return s.unsetText()
	}
	return s.encode(items[item])
}

// texts returns what reaches the child for each item of s.
func (f *filling) texts(s *slot) []string {
	items, set := f.values.items(s.arg)
	if !set {
		return []string{s.unsetText()}
	}
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = s.encode(item)
	}
	return texts
}

func (s *slot) unsetText() string { return "{{" + s.arg.Name + "}}" + unsetPadding }

// encode applies the home directory and the filter.
func (s *slot) encode(item string) string {
	if strings.HasPrefix(item, "~/") && s.leads() {
		if home, err := os.UserHomeDir(); err == nil {
			item = strings.TrimSuffix(home, "/") + item[1:]
		}
	}
	switch s.filter {
	case "url":
		return strings.NewReplacer("+", "%20", "~", "%7E").Replace(url.QueryEscape(item))
	case "json":
		quoted, _ := jsontext.AppendQuote(nil, item) // fails only by replacing bytes that JSON can't hold
		return string(quoted[1 : len(quoted)-1])
	}
	return item
}

// Spellings lists items as given and as the command receives them.
func (a *Arg) Spellings(items []string) []string {
	spellings := slices.Clone(items)
	for _, s := range a.slots {
		for _, item := range items {
			if text := s.encode(item); text != item {
				spellings = append(spellings, text)
			}
		}
	}
	return spellings
}

// WouldFailLogin reports whether a start with these values would send an unset
// placeholder to some service, as an address or a credential.
func (t *Template) WouldFailLogin(values Values) bool {
	text := strings.ToLower(t.unmark(t.source))
	authenticates := strings.Contains(text, "--header") || strings.Contains(text, "authorization") || strings.Contains(text, "bearer")
	holdsURL := func(text string) bool { return strings.Contains(text, "://") }
	return slices.ContainsFunc(t.slots, func(s *slot) bool {
		_, set := values.items(s.arg)
		return !set && (authenticates || holdsURL(s.word) || slices.ContainsFunc(s.after, func(earlier *slot) bool {
			items, _ := values.items(earlier.arg)
			return slices.ContainsFunc(items, holdsURL)
		}))
	})
}

// ProgramIsUnset reports whether the program's own name waits for a value.
func (c Command) ProgramIsUnset() bool {
	return len(c.Args) > 0 && strings.Contains(c.Args[0], unsetPadding)
}
