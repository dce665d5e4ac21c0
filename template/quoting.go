package template

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word rewrites the markers of one shell word.
func (s *script) word(word *syntax.Word, r role) {
	r.limit = cmp.Or(r.limit, s.limit)
	text := unquote(word.Parts)
	s.fail(s.place(text, r))
	repeats := slices.ContainsFunc(s.slotsIn(text), (*slot).repeats)
	if repeats {
		s.insert(word.Pos(), string(repeatStart))
	}
	s.wordStart = int(word.Pos().Offset())
	s.parts(word.Parts, "", r)
	if repeats {
		s.insert(word.End(), string(repeatEnd))
	}
}

// parts rewrites the parts of a word, which stand in the given quotes.
func (s *script) parts(parts []syntax.WordPart, quotes string, r role) {
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			s.quoteMarkers(p, quotes)
		case *syntax.DblQuoted:
			s.parts(p.Parts, `"`, r)
		case *syntax.SglQuoted:
			if p.Dollar {
				s.writeIn(p.Value, "a $'…' string")
			} else {
				s.quoteMarkers(p, "'")
			}
		case *syntax.ParamExp:
			if fallback := plainFallback(p); fallback != nil && !strings.ContainsAny(s.source(fallback), `'\`) {
				r.single = true
				s.word(fallback, r)
			}
		default:
			s.walk(part)
		}
		r.prefix = unquote([]syntax.WordPart{part})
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
func (s *script) quoteMarkers(node syntax.Node, quotes string) {
	for offset, r := range s.source(node) {
		if !isMarker(r) {
			continue
		}
		slot, text := s.slots[r-firstMarker], string(r)
		start := int(node.Pos().Offset()) + offset
		end := start + len(text)
		if slot.helper = s.limit == ""; slot.helper {
			text = "${" + privateVariable + text + "}"
		}
		// A backslash or dollar sign was plain text before the marker, and would not be before a quote.
		stray := ""
		switch before := withoutContinuations(s.text[s.wordStart:start]); {
		case quotes == "'":
		case endsInEscape(before):
			if start--; quotes != "" {
				stray = `'\'`
			}
		case endsInLoneDollar(before):
			start, stray = s.wordStart+len(before)-1, `'$'`
		}
		if quotes != `"` || stray != "" || !slot.helper {
			text = quotes + stray + `"` + text + `"` + quotes
		}
		s.edits = append(s.edits, edit{start, end, text})
	}
}

// withoutContinuations drops the escaped line breaks that text ends in.
func withoutContinuations(text string) string {
	for strings.HasSuffix(text, "\n") && endsInEscape(text[:len(text)-1]) {
		text = text[:len(text)-2]
	}
	return text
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

func unquoteAll(words []*syntax.Word) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = unquote(word.Parts)
	}
	return texts
}

// unquote removes the quotes of a word. Each expansion becomes a hole.
func unquote(parts []syntax.WordPart) string {
	return unquoteWith(parts, "", func(syntax.WordPart, string) string { return string(rune(firstHole)) })
}

func unquoteWith(parts []syntax.WordPart, quotes string, hole func(part syntax.WordPart, quotes string) string) string {
	var text strings.Builder
	for _, part := range parts {
		switch p := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(p.Value); i++ {
				if p.Value[i] == '\\' && i+1 < len(p.Value) && (quotes == "" || strings.IndexByte("$`\"\\", p.Value[i+1]) >= 0) {
					i++
				}
				text.WriteByte(p.Value[i])
			}
			continue
		case *syntax.DblQuoted:
			text.WriteString(unquoteWith(p.Parts, `"`, hole))
			continue
		case *syntax.SglQuoted:
			if !p.Dollar {
				text.WriteString(p.Value)
				continue
			}
		}
		text.WriteString(hole(part, quotes))
	}
	return text.String()
}
