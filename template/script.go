package template

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// A script is shell text being rewritten, so that each marker expands to its
// value as data, whatever quotes it stands in.
type script struct {
	*Template
	text  string
	edits []edit
	err   error
}

type edit struct {
	start, end int
	text       string
}

// compileScript rewrites text. With a limit, helper variables can't reach the
// shell, and values are written in.
func (t *Template) compileScript(text, limit string) (string, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	// A script without placeholders is its shell's business, unless the shell is our choice.
	if len(t.slotsIn(text)) == 0 && t.typed != nil {
		return text, nil
	}
	if err != nil {
		return "", fmt.Errorf("the command is not valid shell text: %s", t.unmark(err.Error()))
	}
	s := &script{Template: t, text: text}
	s.walk(file, limit)
	for _, slot := range t.slotsIn(text) {
		if slot.word == "" {
			s.writeIn(string(firstMarker+rune(slot.index)), "shell syntax that can't hold a quoted value")
		}
	}

	var out strings.Builder
	if slices.ContainsFunc(t.slotsIn(text), func(s *slot) bool { return s.helper }) {
		out.WriteString(importHelpers)
	}
	slices.SortStableFunc(s.edits, func(a, b edit) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for _, e := range s.edits {
		out.WriteString(text[done:e.start] + e.text)
		done = e.end
	}
	return out.String() + text[done:], s.err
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
func (s *script) walk(root syntax.Node, limit string) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CallExpr:
			s.call(n, limit)
		case *syntax.DeclClause:
			s.declaration(n, limit)
		case *syntax.Redirect:
			s.redirect(n, limit)
		case *syntax.WordIter:
			for _, item := range n.Items {
				s.word(item, "", role{limit: limit, variable: n.Name.Value})
			}
		case *syntax.Word:
			s.word(n, "", role{limit: limit, single: true})
		case *syntax.BinaryCmd:
			if n.Op != syntax.Pipe && n.Op != syntax.PipeAll || !s.mayRunInput(n.Y) {
				return true
			}
			s.noteEvaluated(n.X, false)
			s.walk(n.X, "text piped into a shell")
			s.walk(n.Y, limit)
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			s.noteEvaluated(n, true)
			s.writeIn(s.source(n), "shell arithmetic")
		case *syntax.CmdSubst: // backquotes give backslashes a second meaning
			return !n.Backquotes || !strings.Contains(s.source(n), `\`)
		case *syntax.TestClause, *syntax.ProcSubst, *syntax.ParamExp:
		default:
			return true
		}
		return false
	})
}

func (s *script) call(call *syntax.CallExpr, limit string) {
	for _, assign := range call.Assigns {
		s.assignment(assign, limit)
	}
	for i, r := range roles(s.unquoteAll(call.Args)) {
		if r.script || r.code {
			s.noteEvaluated(call.Args[i], false)
		}
		r.limit = cmp.Or(r.limit, limit)
		if !r.script {
			s.word(call.Args[i], "", r)
		} else if s.nestedScript(call.Args[i], r.limit) {
			s.insert(call.Pos(), exportHelpers)
		}
	}
}

// nestedScript rewrites the script of a shell that this script starts, and
// reports whether that shell needs the helper variables.
func (s *script) nestedScript(word *syntax.Word, limit string) bool {
	if len(s.slotsIn(s.source(word))) == 0 {
		return false
	}
	var holes []syntax.Node
	inner, err := s.compileScript(unquote(word.Parts, false, &holes), limit)
	s.fail(err)
	quoted := quote(inner)
	for i, hole := range holes {
		s.writeIn(s.source(hole), "text that a nested shell runs")
		quoted = strings.Replace(quoted, string(firstHole+rune(i)), `'"`+s.source(hole)+`"'`, 1)
	}
	s.edits = append(s.edits, edit{int(word.Pos().Offset()), int(word.End().Offset()), quoted})
	return strings.HasPrefix(inner, importHelpers)
}

func (s *script) assignment(assign *syntax.Assign, limit string) {
	if assign.Value != nil && assign.Index == nil {
		name := assign.Name.Value
		s.word(assign.Value, name+"=", role{limit: limit, variable: name, single: true})
	}
}

// declaration handles export and its kin. Their options can make a value arithmetic.
func (s *script) declaration(clause *syntax.DeclClause, limit string) {
	for _, assign := range clause.Args {
		if assign.Name != nil {
			s.assignment(assign, limit)
			continue
		}
		name := assignedName(unquote(assign.Value.Parts, false, new([]syntax.Node)))
		if name == "" {
			return
		}
		s.word(assign.Value, "", role{limit: limit, variable: name, single: true})
	}
}

func (s *script) redirect(r *syntax.Redirect, limit string) {
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc != nil {
			s.writeIn(s.source(r.Hdoc), "a here-document")
		}
	case syntax.WordHdoc:
		s.writeIn(s.source(r.Word), "a here-document")
	case syntax.DplIn, syntax.DplOut: // bash expands the word of >& twice
	default:
		s.word(r.Word, "", role{limit: limit, single: true})
	}
}

// writeIn limits the markers in text to values that are harmless as they stand.
func (s *script) writeIn(text, limit string) {
	s.fail(s.place(text, role{limit: limit, code: true, single: true}))
}

func (s *script) mayRunInput(node syntax.Node) (may bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok && runsItsInput(s.unquoteAll(call.Args)) {
			may = true
		}
		return !may
	})
	return may
}

// noteEvaluated records the variables that are expanded into code. Arithmetic
// expands bare names too.
func (s *script) noteEvaluated(node syntax.Node, arithmetic bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		name := ""
		if expansion, ok := node.(*syntax.ParamExp); ok && expansion.Param != nil {
			if name = expansion.Param.Value; name != "" && strings.Trim(name, "0123456789*") == "" {
				name = positional
			}
		} else if literal, ok := node.(*syntax.Lit); ok && arithmetic {
			name = literal.Value
		}
		if name != "" {
			s.evaluated = append(s.evaluated, name)
		}
		return true
	})
}
