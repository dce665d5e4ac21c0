package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// Private-use runes that stand for things while a command is analysed.
const (
	firstMarker  = 0xF0000  // plus the index of a slot
	firstHole    = 0x100000 // and up: a shell expansion, whose text only the shell will know
	firstControl = 0x10FF00

	repeatStart    = '\U0010FF00' // the text up to repeatEnd appears once for each item
	repeatEnd      = '\U0010FF01'
	backslash      = "\U0010FF02" // a backslash that escapes nothing
	carriageReturn = "\U0010FF03" // a letter to sh, but a space to the parser
)

func isMarker(r rune) bool { return r >= firstMarker && r < firstHole }
func isHole(r rune) bool   { return r >= firstHole }

// isUnknown reports whether r stands for text that is not known yet.
func isUnknown(r rune) bool { return r >= firstMarker }

const (
	filterSyntax  = `(?:\|\s*(url|json)\s*)?`
	defaultSyntax = `(?:(:-)((?:[^{}]|\{[^{}]*\})*?)\s*)?`
)

var (
	// What follows the name. A filter may stand on either side of the default.
	placeholderTail = lazyRegexp(`^(\.\.\.)?\s*` + filterSyntax + defaultSyntax + filterSyntax + `\}\}`)
	// What follows the first word of a Go template action, as in {{json .}}.
	goTemplateTail = lazyRegexp(`^\s+(?:[^{}|:]*\s)?(?:(?:[$"(]|\.[^.{}])[^{}]*|\.)\}\}`)
	// The actions that are one word.
	goTemplateWord = lazyRegexp(`^\{\{\s*(?:end|else)\s*-?\}\}`)
)

// lazyRegexp keeps compiling out of start-up.
func lazyRegexp(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// placeholders owns a command's arguments and their slots, and so knows what each marker stands for.
type placeholders struct {
	Args []*Arg // in order of first appearance

	byName map[string]*Arg
	slots  []*slot
}

// Arg returns the argument of that name, or nil.
func (p *placeholders) Arg(name string) *Arg { return p.byName[name] }

// Names lists the arguments.
func (p *placeholders) Names() []string {
	names := make([]string, len(p.Args))
	for i, arg := range p.Args {
		names[i] = arg.Name
	}
	return names
}

// mark replaces each placeholder in text with the marker of a new slot.
func (p *placeholders) mark(text string) (string, error) {
	if !utf8.ValidString(text) || strings.ContainsFunc(text, isUnknown) {
		return "", errors.New("the command holds bytes that are not UTF-8, or a private-use character past U+EFFFF")
	}
	var marked strings.Builder
	for {
		start := strings.Index(text, "{{")
		if start < 0 {
			return marked.String() + text, nil
		}
		marked.WriteString(text[:start])
		text = text[start:]
		length, err := p.readPlaceholder(text)
		if err != nil {
			return "", err
		}
		if length > 0 {
			marked.WriteRune(firstMarker + rune(len(p.slots)-1))
		} else {
			length = 1
			marked.WriteByte('{')
		}
		text = text[length:]
	}
}

// readPlaceholder adds a slot for the placeholder that text starts with, and
// returns its length. That is 0 where the braces are plain text.
func (p *placeholders) readPlaceholder(text string) (int, error) {
	name, tail := cutName(strings.TrimLeftFunc(text[2:], unicode.IsSpace))
	if name == "" || goTemplateWord().MatchString(text) || goTemplateTail().MatchString(tail) {
		return 0, nil
	}
	match := placeholderTail().FindStringSubmatch(tail)
	if match == nil || match[2] != "" && match[5] != "" {
		// The rest of the command may hold a secret, so show little of it.
		shown, _, _ := strings.Cut(tail, " ")
		if end := strings.Index(tail, "}}"); end >= 0 && end < 20 {
			shown = tail[:end+2]
		}
		return 0, fmt.Errorf("malformed placeholder %q; the forms are {{name}}, {{name:-default}}, {{name...}}, {{name|url}} and {{name|json}}",
			text[:len(text)-len(tail)]+shown)
	}
	list, hasDefault, fallback := match[1] != "", match[3] != "", match[4]
	arg := p.Arg(name)
	if arg == nil {
		arg = &Arg{Name: name, List: list}
		p.Args, p.byName[name] = append(p.Args, arg), arg
	}
	switch {
	case len(p.slots) == 1000: // each is checked against all of its word
		return 0, fmt.Errorf("the command has more than %d placeholders", len(p.slots))
	case arg.List != list:
		return 0, fmt.Errorf("{{%s}} is a list in one place and a single value in another", name)
	case hasDefault && arg.HasDefault && arg.Default != fallback:
		return 0, fmt.Errorf("{{%s}} has two different defaults", name)
	case hasDefault:
		arg.HasDefault, arg.Default = true, fallback
	}
	length := len(text) - len(tail) + len(match[0])
	s := &slot{arg: arg, index: len(p.slots), text: text[:length], filter: cmp.Or(match[2], match[5])}
	p.slots = append(p.slots, s)
	arg.slots = append(arg.slots, s)
	return length, nil
}

// cutName splits text after the name that it starts with, if any.
func cutName(text string) (name, tail string) {
	tail = strings.TrimLeftFunc(text, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("_.-", r)
	})
	if first, _ := utf8.DecodeRuneInString(text); unicode.IsLetter(first) || first == '_' {
		name = strings.TrimRight(text[:len(text)-len(tail)], ".")
	}
	return name, text[len(name):]
}

// slotsIn lists the slots whose markers are in text.
func (p *placeholders) slotsIn(text string) (slots []*slot) {
	for _, r := range text {
		if isMarker(r) {
			slots = append(slots, p.slots[r-firstMarker])
		}
	}
	return slots
}

func (p *placeholders) replaceMarkers(text string, with func(*slot) string) string {
	var out strings.Builder
	for _, r := range text {
		if isMarker(r) {
			out.WriteString(with(p.slots[r-firstMarker]))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

// unmark puts the placeholders back as they were typed.
func (p *placeholders) unmark(text string) string {
	return p.replaceMarkers(text, func(s *slot) string { return s.text })
}

func (p *placeholders) unmarkAll(texts []string) (all []string) {
	for _, text := range texts {
		all = append(all, p.unmark(text))
	}
	return all
}
