package template

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"superargs/child"
	"superargs/template/mask"
)

var percentEncoding = strings.NewReplacer("+", "%20", "~", "%7E")

// Fill puts values, which have passed Check, in their places.
func (t *Template) Fill(values Values) child.Command {
	cmd := child.Command{Env: t.withoutNpmLogs(values)}
	for _, s := range t.slots {
		for i := 0; s.helper && i < values.copies(s); i++ {
			cmd.Env = append(cmd.Env, helperVariable+values.expand(s, i)+"="+values.text(s, i))
		}
	}
	for _, variable := range slices.Concat(t.inherited, t.variables) {
		cmd.Env = append(cmd.Env, t.repeat(values, variable)...)
	}
	for _, word := range t.compiled.words {
		cmd.Args = append(cmd.Args, t.repeat(values, t.repeatInside(values, word))...)
	}
	return cmd
}

// withoutNpmLogs keeps npx from writing its arguments to a log file. With
// logs_max alone, npm would delete the user's older logs.
func (t *Template) withoutNpmLogs(values Values) []string {
	if !slices.ContainsFunc(t.Args, func(a *Arg) bool { return values[a.Name] != nil && a.ShowsInProcessList() }) {
		return nil
	}
	settings := strings.ToLower(t.source + " " + strings.Join(os.Environ(), " "))
	if strings.Contains(settings, "npm_config_logs_max=") || strings.Contains(settings, "npm_config_logs_dir=") {
		return nil
	}
	return []string{"npm_config_logs_max=0", "npm_config_logs_dir=" + filepath.Join(os.TempDir(), "superargs-no-npm-logs")}
}

// repeatInside fills the repeated parts of a script, innermost first. A script
// gets only helper names and harmless values, so neither can pass for a marker.
func (t *Template) repeatInside(values Values, script string) string {
	var out []byte
	var starts []int
	for _, r := range script {
		switch r {
		case repeatStart:
			starts = append(starts, len(out))
		case repeatEnd:
			start := starts[len(starts)-1]
			starts = starts[:len(starts)-1]
			out = append(out[:start], strings.Join(t.repeat(values, string(out[start:])), " ")...)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

// repeat fills word once for each item of its list, and drops it if it vanishes.
func (t *Template) repeat(values Values, word string) []string {
	copies := 1
	for _, s := range t.slotsIn(word) {
		if s.repeats() {
			copies = values.copies(s)
		}
	}
	words := make([]string, copies)
	for i := range words {
		words[i] = t.replaceMarkers(word, func(s *slot) string { return values.expand(s, i) })
	}
	return words
}

// copies returns how often the word of s appears.
func (v Values) copies(s *slot) int {
	items, set := v.Items(s.arg)
	switch {
	case !set || !s.repeats():
		return 1
	case IsEmpty(items):
		return 0
	}
	return len(items)
}

// expand returns what a marker becomes in the nth copy of its word.
func (v Values) expand(s *slot, n int) string {
	if n = min(n, v.copies(s)-1); s.helper {
		return fmt.Sprintf("%d_%d", s.index, n)
	}
	return v.text(s, n)
}

// text returns what reaches the child for the nth item of s.
func (v Values) text(s *slot, n int) string {
	if items, set := v.Items(s.arg); set {
		return s.encode(items[n])
	}
	return "{{" + s.arg.Name + "}}" + mask.Padding
}

// encode applies the home directory and the filter.
func (s *slot) encode(item string) string {
	switch item = s.withHome(item); s.filter {
	case "url":
		return percentEncoding.Replace(url.QueryEscape(item))
	case "json":
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(item) // a string always encodes
		return strings.TrimSuffix(quoted.String()[1:], "\"\n")
	}
	return item
}

func (s *slot) withHome(item string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(item, "~/") && s.leads() {
		return strings.TrimSuffix(home, "/") + item[1:]
	}
	return item
}

// Paths returns arg's present items, with a leading ~/ expanded as the command gets it.
func (t *Template) Paths(values Values, arg *Arg) (paths []string) {
	items, _ := values.Items(arg)
	for _, item := range items {
		paths = append(paths, arg.slots[max(slices.IndexFunc(arg.slots, (*slot).leads), 0)].withHome(item))
	}
	return paths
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
	text := strings.ToLower(t.unmark(t.source + strings.Join(t.inherited, " ")))
	authenticates := strings.Contains(text, "--header") || strings.Contains(text, "authorization") || strings.Contains(text, "bearer")
	holdsURL := map[string]bool{} // by word
	for _, s := range t.slots {
		items, _ := values.Items(s.arg)
		holdsURL[s.word] = holdsURL[s.word] || strings.Contains(s.word+strings.Join(items, " "), "://")
	}
	return slices.ContainsFunc(t.slots, func(s *slot) bool {
		_, set := values.Items(s.arg)
		return !set && (authenticates || holdsURL[s.word])
	})
}

// ProgramIsUnset reports whether the program's own name waits for a value.
func (t *Template) ProgramIsUnset(values Values) bool {
	words := t.Fill(values).Args
	return len(words) > 0 && strings.Contains(words[0], mask.Padding)
}
