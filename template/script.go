package template

import (
	"cmp"
	"errors"
	"fmt"
	"path"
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

var joinsValue = lazyRegexp(`(?:\$\w*|\\[xuU]?[[:xdigit:]]*)$`)

// A script is shell text being rewritten, so that each marker expands to its
// value as data, whatever quotes it stands in.
type script struct {
	*compiler
	text  string
	out   []string // what each byte of text becomes
	limit string   // if set, helper variables can't reach the shell, and values are written in
	err   error
}

func compileScript(c *compiler, typed, limit string) (string, error) {
	text, slots := strings.ReplaceAll(typed, "\r", carriageReturn), c.slotsIn(typed)
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	switch {
	case err != nil && slots == nil && typed != c.whole: // its own shell may know better
		c.limit = cmp.Or(c.limit, "a command with a script that isn't understood")
		return typed, nil
	case err != nil:
		if parse, ok := errors.AsType[syntax.ParseError](err); ok {
			err = errors.New(parse.Text) // its column counts markers
		}
		return "", fmt.Errorf("the command is not valid shell text: %s", c.unmark(strings.ReplaceAll(err.Error(), carriageReturn, `\r`)))
	}
	s := &script{compiler: c, text: text, out: make([]string, len(text)), limit: limit}
	for at, r := range text {
		s.out[at] = string(r)
	}
	for node := range syntax.Preorder(file) {
		s.inspect(node)
	}
	s.walk(file)
	for _, slot := range slots {
		if slot.word == "" {
			s.writeIn(slot)
		}
	}
	compiled := strings.ReplaceAll(strings.Join(s.out, ""), carriageReturn, "\r")
	if suffixes := s.forEachHelper(text, "#"); suffixes != "" {
		compiled = fmt.Sprintf(importHelpers, suffixes) + compiled
	}
	return compiled, s.err
}

// writeIn places a slot that walk didn't reach. Its value must be harmless as it stands.
func (s *script) writeIn(slot *slot) {
	if before, _, _ := strings.Cut(s.text, slot.marker()); joinsValue().MatchString(before) {
		s.fail(fmt.Errorf("the value of %s would join the variable or escape before it", slot.text))
	}
	limit := cmp.Or(slot.runs, "shell syntax that can't hold a quoted value")
	s.fail(s.place(slot.marker(), slot.marker(), role{limit: limit, code: true, single: true}))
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

// wrap adds text around a node whose inside has been rewritten.
func (s *script) wrap(before string, node syntax.Node, after string) {
	s.out[node.Pos().Offset()] = before + s.out[node.Pos().Offset()]
	s.out[node.End().Offset()-1] += after
}

func (s *script) fail(err error) { s.err = cmp.Or(s.err, err) }

// inspect notes the ways in which one part of a script hands text to another.
func (s *script) inspect(node syntax.Node) {
	switch n := node.(type) {
	case *syntax.ParamExp:
		s.variable(strings.Trim(variableName().FindString(s.source(n)), "${")).isExpanded = true
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
		s.mayRun(s.source(n), arithmetic)
	case *syntax.BinaryCmd:
		isPipe := n.Op == syntax.Pipe || n.Op == syntax.PipeAll
		if s.hasPipe = s.hasPipe || isPipe; isPipe && mayRunInput(n.Y) {
			s.mayRun(s.text[:n.OpPos.Offset()], "text piped into a program that may run it")
		}
	case *syntax.Stmt:
		if n.Cmd != nil && slices.ContainsFunc(n.Redirs, mayWriteScript) {
			s.mayRun(s.source(n.Cmd), "text written to a file that may be run")
		}
	}
}

func mayWriteScript(r *syntax.Redirect) bool {
	file := unquote(r.Word.Parts)
	return listed("> >> >| &> &>>", r.Op.String()) && (r.N == nil || r.N.Value != "2") &&
		file != "/dev/null" && !listed(".json .yaml .yml .toml .pem .txt .log", path.Ext(file))
}

// walk visits the syntax in which a quoted variable is known to stay data. Any other limits every value.
func (s *script) walk(root syntax.Node) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil, *syntax.File, *syntax.Stmt, *syntax.BinaryCmd, *syntax.Subshell, *syntax.Block, *syntax.IfClause, *syntax.CaseClause, *syntax.CaseItem:
			return true
		case *syntax.CallExpr:
			s.call(n)
		case *syntax.Assign:
			s.assignment(n)
		case *syntax.Word:
			s.word(n, role{single: true})
		case *syntax.Redirect: // bash expands the word of >& twice
			if n.Hdoc != nil && s.slotsIn(s.source(n.Hdoc)) != nil { // no harmless value can spell this delimiter
				s.wrap("", n.Word, "~")
				s.wrap("", n.Hdoc, "~")
			}
			return s.expect(n.Hdoc == nil && n.Op != syntax.WordHdoc && (n.Op != syntax.DplOut || onlyOf(s.source(n.Word), "-")))
		case *syntax.CmdSubst: // backquotes give backslashes a second meaning
			return s.expect(!n.Backquotes || !strings.Contains(s.source(n), `\`))
		case *syntax.DeclClause, *syntax.ForClause, *syntax.WordIter, *syntax.WhileClause, *syntax.FuncDecl:
			s.expect(strings.HasPrefix(s.source(n), "export "))
			return true
		case *syntax.Lit: // the name of a function, a loop's variable or a descriptor
		default:
			s.expect(false)
		}
		return false
	})
}

// expect limits every value unless the syntax at hand is common.
func (s *script) expect(isCommon bool) bool {
	if !isCommon {
		s.compiler.limit = "a command with rare shell syntax, such as a loop, a function or a here-document"
	}
	return isCommon
}

// mayRunInput reports whether a command in root is still open to code after its last word.
func mayRunInput(root syntax.Node) bool {
	for node := range syntax.Preorder(root) {
		if call, ok := node.(*syntax.CallExpr); ok {
			found := roles(append(wordsOf(call), "-"))
			if found[len(call.Args)].code || slices.ContainsFunc(found, func(r role) bool { return r.script }) {
				return true
			}
		}
	}
	return false
}

func (s *script) call(call *syntax.CallExpr) {
	for _, assign := range call.Assigns {
		s.assignment(assign)
	}
	words := wordsOf(call)
	for i, r := range roles(words) {
		if s.program == "" && !listed("cd export", words[0]) && words[i] != "exec" {
			s.program = words[i]
		}
		if r.script {
			s.nestedScript(call.Args[i], cmp.Or(r.limit, s.limit))
			s.wrap(s.forEachHelper(s.source(call.Args[i]), helperVariable+`#="$`+privateVariable+`#"`), call, "")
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
		s.mayRun(s.source(part), "text that a nested shell runs")
		return hole
	})
	inner, err := compileScript(s.compiler, text, limit)
	s.fail(err)
	if s.slotsIn(text) != nil {
		clear(s.out[word.Pos().Offset():word.End().Offset()])
		s.wrap(strings.NewReplacer(holes...).Replace(quote(inner)), word, "")
	}
}

// assignment also takes the words of export and its kin, where a bare value would choose the variable.
func (s *script) assignment(assign *syntax.Assign) {
	if name := assignedName(strings.NewReplacer(`"`, "", "+", "").Replace(s.source(assign))); name != "" && assign.Value != nil {
		s.word(assign.Value, role{assigned: true, single: true, into: name})
	} else {
		s.expect(onlyOf(s.source(assign), "_="))
	}
}
