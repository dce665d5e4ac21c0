package template

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/mattn/go-shellwords"
)

// safePunctuation means nothing to a shell, and neither do letters and digits.
const safePunctuation = "_@%+=:,./-"

var errNeedsShell = errors.New("needs a POSIX shell, which Windows lacks; put plain text in single quotes, or name a shell yourself, as in `-- cmd /c …`")

// shellOnly are the keywords and builtins that have no program of their own.
const shellOnly = `. : alias builtin case cd command declare do done elif else esac eval exec exit export
	fi for hash if let local pushd read readonly set shift shopt source then time trap type typeset ulimit umask unset
	until wait while`

// splitPlain splits a command that means the same with and without a shell.
// Any other gives errNeedsShell.
func splitPlain(text string) (variables, words []string, err error) {
	if err := checkPlain(text); err != nil {
		return nil, nil, err
	}
	// go-shellwords eats backslashes, and those that get here are all literal.
	variables, words, err = shellwords.ParseWithEnvs(strings.ReplaceAll(text, `\`, backslash))
	if err != nil {
		return nil, nil, fmt.Errorf("the command can't be split into words: %w", err)
	}
	if len(words) > 0 && listed(shellOnly, words[0]) {
		return nil, nil, fmt.Errorf("the command's %q %w", words[0], errNeedsShell)
	}
	for _, part := range [][]string{variables, words} {
		for i := range part {
			part[i] = strings.ReplaceAll(part[i], backslash, `\`)
		}
	}
	return variables, words, nil
}

// checkPlain is an allow-list: go-shellwords passes over syntax that it doesn't know.
func checkPlain(text string) error {
	unquoted, specialInQuotes := safePunctuation+" \t", "$`\\"
	if onWindows {
		unquoted, specialInQuotes = unquoted+`\{}`, "$`"
	}
	quote, previous := rune(0), ' '
	for i, r := range text {
		switch {
		case r == '"' && previous == '\\' && quote != '\'' && i+1 < len(text) && text[i+1] != ' ': // not "C:\dir\"
			return fmt.Errorf(`the command's \" %w`, errNeedsShell)
		case r == quote:
			quote = 0
		case quote == 0 && (r == '"' || r == '\''):
			quote = r
		case quote == 0 && r == '~' && !strings.ContainsRune(" \t=:", previous): // as in PROGRA~1
		case quote == 0 && r < utf8.RuneSelf && !onlyOf(string(r), unquoted),
			quote == '"' && strings.ContainsRune(specialInQuotes, r):
			return fmt.Errorf("the command's %q %w", r, errNeedsShell)
		}
		previous = r
	}
	if quote != 0 {
		return fmt.Errorf("the command has an unbalanced quote (%c)", quote)
	}
	return nil
}

// onlyOf reports whether text holds only ASCII letters, digits and the given punctuation.
func onlyOf(text, punctuation string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool {
		alphanumeric := 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
		return !alphanumeric && !strings.ContainsRune(punctuation, r)
	})
}

// assignedName returns NAME if word is NAME=….
func assignedName(word string) string {
	name, _, found := strings.Cut(word, "=")
	if !found || name == "" || name[0] <= '9' || !onlyOf(name, "_") {
		return ""
	}
	return name
}

// quote makes text one shell word. It uses no backslash, which backquotes would eat.
func quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

func quoteIfNeeded(word string) string {
	needed := strings.ContainsFunc(word, func(r rune) bool {
		return r < utf8.RuneSelf && !onlyOf(string(r), safePunctuation)
	})
	if needed || word == "" {
		return quote(word)
	}
	return word
}
