package template

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// helperName is the shell variable of a slot, less the suffix that its marker becomes.
const helperName = "_superargs_"

type quoting int

const (
	unquoted quoting = iota
	singleQuoted
	doubleQuoted
)

// word rewrites the markers of one shell word. prefix is the NAME= before it, if any.
func (s *script) word(word *syntax.Word, prefix string, r role) {
	text := prefix + unquote(word.Parts, false, new([]syntax.Node))
	s.fail(s.place(text, r))
	repeats := slices.ContainsFunc(s.slotsIn(text), func(s *slot) bool { return s.arg.List || s.vanishes() })
	if repeats {
		s.insert(word.Pos(), repeatStart)
	}
	s.parts(word.Parts, unquoted, prefix, r)
	if repeats {
		s.insert(word.End(), repeatEnd)
	}
}

func (s *script) parts(parts []syntax.WordPart, q quoting, prefix string, r role) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			s.quoteMarkers(p, q)
		case *syntax.DblQuoted:
			s.parts(p.Parts, doubleQuoted, prefix, r)
		case *syntax.SglQuoted:
			if p.Dollar {
				s.writeIn(p.Value, "a $'…' string")
			} else {
				s.quoteMarkers(p, singleQuoted)
			}
		case *syntax.ParamExp:
			if fallback := plainFallback(p); fallback != nil && !strings.ContainsAny(s.source(fallback), `'\`) {
				r.single = true
				s.word(fallback, prefix, r)
			}
		default:
			s.walk(part, r.limit)
		}
	}
}

// plainFallback returns the word of ${NAME:-word}.
func plainFallback(p *syntax.ParamExp) *syntax.Word {
	if p.Exp == nil || p.Exp.Op != syntax.DefaultUnset && p.Exp.Op != syntax.DefaultUnsetOrNull {
		return nil
	}
	return p.Exp.Word
}

// quoteMarkers gives each marker in node double quotes of its own.
func (s *script) quoteMarkers(node syntax.Node, q quoting) {
	for offset, r := range s.source(node) {
		if !isMarker(r) {
			continue
		}
		slot, marker := s.slots[r-firstMarker], string(r)
		start := int(node.Pos().Offset()) + offset
		end := start + len(marker)
		if slot.helper = slot.limit == ""; slot.helper {
			marker = "${" + helperName + marker + "}"
		}
		// A backslash or dollar sign was plain text before the marker, and would not be before a quote.
		before, stray := s.text[:start], ""
		if q != singleQuoted && endsInEscape(before) {
			start--
			if q == doubleQuoted {
				stray = `'\'`
			}
		} else if q != singleQuoted && endsInLoneDollar(before) {
			start--
			stray = `'$'`
		}
		outer := [...]string{unquoted: "", singleQuoted: `'`, doubleQuoted: `"`}[q]
		text := outer + stray + `"` + marker + `"` + outer
		if q == doubleQuoted && stray == "" && slot.helper {
			text = marker
		}
		s.edits = append(s.edits, edit{start, end, text})
	}
}

func endsInEscape(text string) bool {
	return (len(text)-len(strings.TrimRight(text, `\`)))%2 == 1
}

// endsInLoneDollar tells a last $ from \$ and $$.
func endsInLoneDollar(text string) bool {
	rest := strings.TrimRight(text, "$")
	dollars := len(text) - len(rest)
	if dollars > 0 && endsInEscape(rest) {
		dollars--
	}
	return dollars%2 == 1
}

func (s *script) unquoteAll(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = unquote(word.Parts, false, new([]syntax.Node))
	}
	return texts
}

// unquote removes the quotes of a word. Each expansion, whose text only the
// shell will know, is added to holes and becomes that hole's rune.
func unquote(parts []syntax.WordPart, inDoubleQuotes bool, holes *[]syntax.Node) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (!inDoubleQuotes || strings.IndexByte("$`\"\\", p.Value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(p.Value[i])
			}
			continue
		case *syntax.DblQuoted:
			text.WriteString(unquote(p.Parts, true, holes))
			continue
		case *syntax.SglQuoted:
			if !p.Dollar {
				text.WriteString(p.Value)
				continue
			}
		}
		text.WriteRune(firstHole + rune(len(*holes)))
		*holes = append(*holes, part)
	}
	return text.String()
}
