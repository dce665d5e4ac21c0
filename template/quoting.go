package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// word rewrites the markers of one shell word.
func (s *script) word(word *syntax.Word, r role) {
	r.limit = cmp.Or(r.limit, s.limit)
	text := unquote(word.Parts)
	s.fail(s.place(s.source(word), text, r))
	s.parts(word.Parts, "", r)
	if slices.ContainsFunc(s.slotsIn(text), (*slot).repeats) {
		s.wrap(string(repeatStart), word, string(repeatEnd))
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
			if s.expect(!p.Dollar) {
				s.quoteMarkers(p, "'")
			}
		case *syntax.ParamExp:
			s.expect(p.Index == nil && p.Slice == nil && !p.Excl && !strings.ContainsAny(s.source(p), "=(`"))
		default:
			s.walk(part)
		}
		if quotes == "" && !r.single && strings.IndexAny(s.source(part), "$`") == 0 { // it is split, and any piece may be a program
			s.mayRun(s.source(part), "an expansion without quotes")
		}
	}
}

// quoteMarkers gives each marker in node double quotes of its own.
func (s *script) quoteMarkers(node syntax.Node, quotes string) {
	for offset, r := range s.source(node) {
		if !isMarker(r) {
			continue
		}
		slot, at := s.slots[r-firstMarker], int(node.Pos().Offset())+offset
		if before := strings.TrimSuffix(s.text[:at], "\\\n"); quotes != "'" && strings.TrimRight(before, `\$`) != before {
			s.fail(fmt.Errorf(`%s follows a \ or $ that may join it; put that character in single quotes`, slot.text))
		}
		if slot.helper = s.limit == ""; slot.helper {
			s.out[at] = "${" + privateVariable + string(r) + "}"
		}
		if quotes != `"` || !slot.helper {
			s.out[at] = quotes + `"` + s.out[at] + `"` + quotes
		}
	}
}

func wordsOf(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		words = append(words, unquote(word.Parts))
	}
	return words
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
