// Package mask finds values in what a server prints or replies, however they
// are escaped, and puts the names of their placeholders in their place.
package mask

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Lengths in characters.
const (
	shortestPlain = 4  // a shorter value is left alone, unless it is secret
	runLength     = 8  // so much of a secret never shows in a log
	longSecret    = 12 // a shorter secret may be an ordinary word in a result
	// A longer plain value is kept as overlapping pieces. That bounds the work
	// for each byte and the text held back.
	pieceSize = 256
)

// Sizes in bytes.
const (
	// What is remembered from before the last two updates. Secrets have room of
	// their own, so that a long list of paths can't push one out.
	secretHistory = 16 << 10
	plainHistory  = 32 << 10
	entryOverhead = 32
)

const paddingUnit = "_unset"

// Padding makes an unset placeholder too long to be any file's or host's name.
// An empty or missing word would select the server's default instead.
var Padding = strings.Repeat(paddingUnit, 43)

// A Value is one spelling of an argument, as the command gets it.
type Value struct {
	Name, Text string
	Secret     bool
}

// A Set owns what is to be hidden. It is safe for concurrent use: each change
// publishes a snapshot, and searches take no lock.
type Set struct {
	current atomic.Pointer[snapshot]

	mu             sync.Mutex // guards the rest
	secrets, plain history
	variables      []string
}

// A snapshot never changes. Each of its indexes is built when first searched.
type snapshot struct {
	hasSecrets            bool
	logs, results, errors func() *index
}

// NewSet returns a set that hides only Padding and the passwords in URLs.
func NewSet() *Set {
	s := new(Set)
	s.publish()
	return s
}

// Use hides the values of one update, and the passwords inside them.
func (s *Set) Use(values []Value) {
	var secrets, plain []needle
	for _, v := range values {
		label := "{{" + v.Name + "}}"
		secrets = appendNeedles(secrets, label, passwords(v.Text)...)
		if v.Secret {
			secrets = appendNeedles(secrets, label, v.Text, strings.TrimSpace(v.Text))
		} else {
			plain = appendNeedles(plain, label, v.Text)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.secrets.add(secrets, secretHistory)
	s.plain.add(plain, plainHistory)
	s.publish()
}

// HideVariables hides the secrets among NAME=value entries from Text and Writer, for good.
func (s *Set) HideVariables(environ []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.variables = slices.Concat(s.variables, environ)
	s.publish()
}

// HasSecrets reports whether Find has more than Padding to look for.
func (s *Set) HasSecrets() bool { return s.current.Load().hasSecrets }

func (s *Set) publish() {
	secrets, plain, variables := s.secrets.needles, s.plain.needles, s.variables
	s.current.Store(&snapshot{
		hasSecrets: len(secrets) > 0,
		results:    sync.OnceValue(func() *index { return newResultIndex(secrets) }),
		errors:     sync.OnceValue(func() *index { return newIndex(slices.Concat(paddings(), secrets), true) }),
		logs: sync.OnceValue(func() *index {
			return newIndex(slices.Concat(paddings(), runs(secrets), pieces(plain), runs(variableSecrets(variables))), false)
		}),
	})
}

// A history is the texts of recent updates, newest first and each once.
type history struct {
	needles []needle
	latest  int // how many of them the last update gave
}

// add keeps the last update whole, since its server may still be running.
func (h *history) add(given []needle, room int) {
	var kept []needle
	seen := make(map[string]bool, len(given)+len(h.needles))
	for i, n := range slices.Concat(given, h.needles) {
		if seen[n.text] {
			continue
		}
		if i >= len(given)+h.latest {
			if room <= 0 {
				break
			}
			room -= len(n.text) + entryOverhead
		}
		seen[n.text], kept = true, append(kept, n)
	}
	h.needles, h.latest = kept, min(len(given), len(kept))
}

// appendNeedles copies each text, which may be a small part of a large message.
func appendNeedles(to []needle, label string, texts ...string) []needle {
	for _, text := range slices.Compact(texts) {
		if strings.TrimSpace(text) != "" {
			to = append(to, needle{strings.Clone(text), label})
		}
	}
	return to
}

func variableSecrets(environ []string) (found []needle) {
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		texts := passwords(value)
		if IsSecretName(name) && !isPath(value) {
			texts = append(texts, strings.TrimSpace(value))
		}
		found = appendNeedles(found, "$"+name, slices.DeleteFunc(texts, func(text string) bool {
			return len(text) <= 2 || isSwitch(text) || strings.Contains(text, Padding)
		})...)
	}
	return found
}

// isPath tells where a secret is kept, as in GOOGLE_APPLICATION_CREDENTIALS,
// from a secret. Hiding its runs would garble every path in the same folder.
func isPath(value string) bool { return filepath.IsAbs(value) && filepath.Ext(value) != "" }

// paddings is Padding, whole and cut short.
func paddings() (all []needle) {
	for size := 2 * len(paddingUnit); size <= len(Padding); size++ {
		all = append(all, needle{text: Padding[:size]})
	}
	return all
}

// runs is every run of runLength characters, and each shorter secret whole.
func runs(secrets []needle) (all []needle) {
	for _, secret := range secrets {
		all = appendWindows(all, secret, runLength, 1)
	}
	return all
}

// pieces is each value, with and without the space around it, and its longer lines.
func pieces(values []needle) (all []needle) {
	for _, value := range values {
		parts := []string{value.text, strings.TrimSpace(value.text)}
		for line := range strings.Lines(value.text) {
			if line = strings.TrimSpace(line); len(line) >= runLength {
				parts = append(parts, line)
			}
		}
		for _, part := range slices.Compact(parts) {
			if utf8.RuneCountInString(part) >= shortestPlain {
				all = appendWindows(all, needle{part, value.label}, pieceSize, pieceSize-1)
			}
		}
	}
	return all
}

// appendWindows covers n with parts of length characters, step apart.
func appendWindows(to []needle, n needle, length, step int) []needle {
	if len(n.text) <= length {
		return append(to, n)
	}
	var starts []int
	for at := range n.text {
		starts = append(starts, at)
	}
	for i := 0; i+length < len(starts); i += step {
		to = append(to, needle{n.text[starts[i]:starts[i+length]], n.label})
	}
	return append(to, needle{n.text[starts[max(0, len(starts)-length)]:], n.label})
}
