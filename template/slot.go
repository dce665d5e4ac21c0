package template

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"superargs/template/mask"
)

// A slot is one appearance of a placeholder, and what is known of its place.
type slot struct {
	arg    *Arg
	index  int
	text   string // as typed
	filter string // "", "url" or "json"

	role
	word, before, after string // without quotes: its word, "" until it is placed, and the two sides
	previous            *slot  // in its word
	optional            bool   // its word means nothing without it
	helper              bool   // its value travels in a helper variable
	runs                string // a limit that doesn't come from its role
}

// The names that the text before a value gives it: a header's, and the last as in ?password= and "key":".
var keys = lazyRegexp(`(?s)^(?:(?:[\w-]+=)?([\w-]+):)?(?:.*?([\w.-]+["']?[=: ]+)["'{]?$)?`)

func (s *slot) marker() string { return string(firstMarker + rune(s.index)) }

// splitOption splits --name=value, and -n with a placeholder right behind it.
func splitOption(word string) (option, value string) {
	if name, value, found := strings.Cut(word, "="); found && isOption(name) && onlyOf(name, "_.-") {
		return name, value
	} else if isOption(word) && word[1] != '-' && isWhollyUnknown(word[2:]) {
		return word[:2], word[2:]
	}
	return "", word
}

// swallows reports whether the word may vanish from behind an option that needs it. Unless the
// two have one name, that is unlikely at the end of a command, and for the likes of {{flags...:-}}.
func (s *slot) swallows() bool {
	name, option := strings.ToLower(strings.ReplaceAll(s.arg.Name, "_", "")), strings.ReplaceAll(s.option, "-", "")
	isOwn := strings.HasPrefix(strings.ReplaceAll(name, "-", ""), option) || strings.HasSuffix(option, name)
	isFlags := strings.HasSuffix(name, "flags") || strings.HasSuffix(name, "args") || strings.HasSuffix(name, "options")
	return s.option != "" && s.word == s.marker() && !s.single && s.arg.HasDefault && s.arg.Default == "" && (isOwn || !s.last && !isFlags)
}

// name works out what the slot fills, and whether that is a secret.
func (s *slot) name(option string, isWhole bool) {
	part, _ := s.urlPart()
	fills, into := "", s.into
	if into == folder || !s.assigned && strings.ContainsAny(s.before, "; &") && strings.HasSuffix(s.before, "=") {
		into = "" // the word is cd's, or a row of settings
	}
	names := []string{s.arg.Name, into, option}
	if s.before != "" {
		names = append(names, keys().FindStringSubmatch(s.before)[1:]...)
	}
	s.arg.Secret = s.arg.Secret || part == "password" || slices.ContainsFunc(names, mask.IsSecretName)
	switch {
	case part != "":
		fills, isWhole = "the "+part+" of a URL", true
	case s.assigned || assignedName(into+"=") != "" && into == strings.ToUpper(into):
		fills = "the variable " + s.into
	case len(option) == len("-n") || strings.HasPrefix(option, "--"): // not -pSECRET
		fills = "the option " + option
	}
	if fills != "" && !isWhole {
		fills = "part of " + fills
	}
	s.arg.fills = cmp.Or(s.arg.fills, fills)
}

// leads reports whether a value's leading ~/ means the home directory here.
// Limited text often runs on another machine, whose home we don't know.
func (s *slot) leads() bool {
	return s.limit == "" && (s.before == "" || strings.HasSuffix(s.before, "="))
}

// startsWord reports whether the value could be the start of an argument.
func (s *slot) startsWord() bool {
	last, size := utf8.DecodeLastRuneInString(strings.TrimRightFunc(s.before, isHole)) // an expansion may be empty
	if isMarker(last) {
		return s.previous.arg.mayBeEmpty() && s.previous.startsWord()
	}
	return size == 0 && !s.assigned || s.code && !onlyOf(string(last), safePunctuation)
}

// repeats reports whether the value decides how often its word appears: once for
// each item of a list, and not at all for an empty default, alone or as --option={{x:-}}.
func (s *slot) repeats() bool {
	return s.arg.List || s.arg.HasDefault && s.optional && !s.single
}
