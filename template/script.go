package template

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A slot's variables are these names plus what its marker becomes. The private
// one is short since it may be repeated for each item of a list, and Linux
// takes no script over 128 KiB.
const (
	helperVariable  = "SUPERARGS_"
	privateVariable = "_sa"
)

// importHelpers starts a script. It keeps a private copy of each helper variable
// and unsets it, so that the server doesn't inherit it. eval sees only names.
const importHelpers = `for _sa in %s; do eval _sa"$_sa"'=$SUPERARGS_'"$_sa; unset SUPERARGS_$_sa"; done; `

// A value written in after one of these would join a variable's name or an escape.
var joinsExpansion = regexp.MustCompile(`(?:\$\w*|\\[xuU]?[[:xdigit:]]*)[\x{F0000}-\x{FFFFF}]`)

// A script is shell text being rewritten, so that each marker expands to its
// value as data, whatever quotes it stands in.
type script struct {
	*Template
	text      string
	limit     string // if set, helper variables can't reach the shell, and values are written in
	wordStart int    // the offset of the last word that was entered
	edits     []edit
	err       error
}

type edit struct {
	start, end int
	text       string
}

func (t *Template) compileScript(typed, limit string) (string, error) {
	text, slots := strings.ReplaceAll(typed, "\r", carriageReturn), t.slotsIn(typed)
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	switch {
	case err != nil && slots == nil && typed != t.source: // its own shell may know better
		return typed, nil
	case err != nil:
		if parse, ok := errors.AsType[syntax.ParseError](err); ok {
			err = errors.New(parse.Text) // its column counts markers
		}
		return "", fmt.Errorf("the command is not valid shell text: %s", t.unmark(strings.ReplaceAll(err.Error(), carriageReturn, `\r`)))
	}
	s := &script{Template: t, text: text, limit: limit}
	s.trace(file)
	s.walk(file)
	for _, piece := range append(joinsExpansion.FindAllString(text, -1), markersIn(text)...) {
		if t.slotsIn(piece)[0].first == nil {
			s.writeIn(piece, "shell syntax that can't hold a quoted value")
		}
	}
	for _, slot := range slots {
		slot.shows = !slot.helper
	}

	var out strings.Builder
	if suffixes := s.forEachHelper(text, "#"); suffixes != "" {
		fmt.Fprintf(&out, importHelpers, suffixes)
	}
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for _, e := range s.edits {
		out.WriteString(text[done:e.start] + e.text)
		done = e.end
	}
	return strings.ReplaceAll(out.String()+text[done:], carriageReturn, "\r"), s.err
}

// forEachHelper repeats word for each helper variable that text uses, with its suffix for #.
func (s *script) forEachHelper(text, word string) string {
	var words strings.Builder
	for _, slot := range s.slotsIn(text) {
		if slot.helper {
			words.WriteString(string(repeatStart) + strings.ReplaceAll(word, "#", slot.marker()) + string(repeatEnd) + " ")
		}
	}
	return words.String()
}

func (s *script) source(node syntax.Node) string {
	return s.text[node.Pos().Offset():node.End().Offset()]
}

func (s *script) insert(at syntax.Pos, text string) {
	s.edits = append(s.edits, edit{int(at.Offset()), int(at.Offset()), text})
}

func (s *script) fail(err error) { s.err = cmp.Or(s.err, err) }

// walk visits the places where a quoted variable is known to stay data. A
// marker anywhere else is left for writeIn.
func (s *script) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			s.call(n)
		case *syntax.Assign:
			s.assignment(n)
		case *syntax.Redirect:
			s.redirect(n)
		case *syntax.WordIter:
			for _, item := range n.Items {
				s.word(item, role{})
			}
		case *syntax.Word:
			s.word(n, role{single: true})
		case *syntax.CmdSubst: // backquotes give backslashes a second meaning
			return !n.Backquotes || !strings.Contains(s.source(n), `\`)
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop,
			*syntax.TestClause, *syntax.ProcSubst, *syntax.ParamExp,
			*syntax.TimeClause: // to dash, time is a program that stands before the command
		default:
			return true
		}
		return false
	})
}

func (s *script) call(call *syntax.CallExpr) {
	for _, assign := range call.Assigns {
		s.assignment(assign)
	}
	for i, r := range roles(unquoteAll(call.Args)) {
		if r.script {
			s.nestedScript(call.Args[i], cmp.Or(r.limit, s.limit))
			s.insert(call.Pos(), s.forEachHelper(s.source(call.Args[i]), helperVariable+`#="$`+privateVariable+`#"`))
		} else {
			s.word(call.Args[i], r)
		}
	}
}

// nestedScript rewrites the script of a shell that this script starts.
func (s *script) nestedScript(word *syntax.Word, limit string) {
	var holes []string // pairs of a hole and the expansion that it stands for
	text := unquoteWith(word.Parts, "", func(part syntax.WordPart, quotes string) string {
		s.holes++
		hole := string(firstHole + rune(s.holes%(firstControl-firstHole)))
		holes = append(holes, hole, "'"+quotes+s.source(part)+quotes+"'")
		s.flows.addWord("", role{limit: "text that a nested shell runs", code: true}, sourcesIn(part, false), true)
		return hole
	})
	inner, err := s.compileScript(text, limit)
	s.fail(err)
	if s.slotsIn(text) != nil {
		s.edits = append(s.edits, edit{int(word.Pos().Offset()), int(word.End().Offset()), strings.NewReplacer(holes...).Replace(quote(inner))})
	}
}

// assignment also takes the words of export and its kin, where a bare value would choose the variable.
func (s *script) assignment(assign *syntax.Assign) {
	if assign.Value != nil && (assign.Name != nil || assignedName(unquote(assign.Value.Parts)) != "") {
		s.word(assign.Value, role{assigned: true, single: true})
	}
}

func (s *script) redirect(r *syntax.Redirect) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc == nil || s.slotsIn(s.source(r.Hdoc)) == nil {
			return
		}
		s.writeIn(s.source(r.Hdoc), hereDocument)
		// No harmless value can spell the delimiter now, and end the text early.
		s.insert(r.Word.End(), "~")
		s.insert(r.Hdoc.End(), "~")
	case syntax.WordHdoc:
		s.word(r.Word, role{limit: hereDocument, code: true, single: true})
	case syntax.DplIn, syntax.DplOut: // bash expands the word of >& twice
	default:
		s.word(r.Word, role{single: true})
	}
}

// writeIn limits the markers in text to values that are harmless as they stand.
func (s *script) writeIn(text, limit string) {
	if joined := joinsExpansion.FindString(text); joined != "" {
		s.fail(fmt.Errorf("in %s, the value of %s would join what stands before it", limit, s.unmark(joined)))
	}
	s.fail(s.place(text, role{limit: limit, code: true, single: true}))
}
