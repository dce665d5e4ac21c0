package template

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// flows says what gets into what, so that a value is followed through
// variables, as in `A={{x}}; B=$A; eval $B`. A source is a marker or the name
// of a variable. A target is such a name, processList, or a limit: only those
// hold a space.
type flows map[string][]string

const (
	processList  = "#arguments"
	positional   = "@" // $1, $2 and the rest
	arithmetic   = "shell arithmetic"
	hereDocument = "a here-document"
	indirect     = "a variable that the shell evaluates"
)

// quietBuiltins start no process.
const quietBuiltins = "cd [ test echo printf : set"

var (
	// Bash expands these, or takes them for arithmetic, on its own.
	evaluatedByBash = strings.Fields("BASH_ENV PS4 OPTIND RANDOM SRANDOM HISTCMD")
	arithmeticTests = []syntax.BinTestOperator{syntax.TsEql, syntax.TsNeq, syntax.TsLeq, syntax.TsGeq, syntax.TsLss, syntax.TsGtr}
	cmdVariable     = regexp.MustCompile(`[%!](\w+)`)
)

func (f flows) add(target string, sources []string) {
	if target != "" {
		f[variableKey(target)] = append(f[variableKey(target)], sources...)
	}
}

// variableKey folds letter case where the environment does.
func variableKey(name string) string {
	if onWindows && onlyOf(name, "_") {
		return strings.ToUpper(name)
	}
	return name
}

// addWord records where one word of a command takes its sources.
func (f flows) addWord(word string, r role, sources []string, startsProcess bool) {
	f.add(assignedName(word), sources) // as after env, or docker's -e
	if startsProcess {
		f.add(processList, sources)
	}
	if r.positional {
		f.add(positional, sources)
	}
	if r.code {
		f.add(r.limit, sources)
	}
	if r.limit == cmdText { // cmd.exe parses what %NAME% gives
		for _, match := range cmdVariable.FindAllStringSubmatch(word, -1) {
			f.add(cmdText, match[1:])
		}
	}
}

// reaching returns the markers that get into target.
func (f flows) reaching(target string) string {
	var markers strings.Builder
	seen := map[string]bool{}
	for queue := []string{target}; len(queue) > 0; queue = queue[1:] {
		if source := variableKey(queue[0]); !seen[source] {
			seen[source] = true
			markers.WriteString(source)
			queue = append(queue, f[source]...)
		}
	}
	return markers.String()
}

// followFlows limits the values that reach code, and holds the defaults to the same limits.
func (t *Template) followFlows() error {
	t.flows.add(indirect, evaluatedByBash)
	for _, s := range t.slotsIn(t.flows.reaching(processList)) {
		s.shows = true
	}
	for _, target := range slices.Sorted(maps.Keys(t.flows)) {
		if !strings.Contains(target, " ") {
			continue
		}
		for _, s := range t.slotsIn(t.flows.reaching(target)) {
			if s.code = true; s.limit == "" || target == arithmetic || target == cmdText { // these two accept less
				s.limit = target
			}
		}
	}
	for _, s := range t.slots {
		if err := s.checkLimit(s.arg.Default); err != nil && s.arg.Default != "" {
			return fmt.Errorf("the default of %s %w", s.arg.Name, err)
		}
	}
	return nil
}

// trace records the flows of a script.
func (s *script) trace(file *syntax.File) {
	functions := map[string]bool{"set": true} // each fills the positional parameters
	for node := range syntax.Preorder(file) {
		switch n := node.(type) {
		case *syntax.FuncDecl:
			if n.Name != nil {
				functions[n.Name.Value] = true
			}
		case *syntax.CallExpr:
			words := unquoteAll(n.Args)
			for i, r := range roles(words) {
				if r.positional = r.positional || functions[words[0]]; !r.script {
					s.flows.addWord(words[i], r, sourcesIn(n.Args[i], false), !listed(quietBuiltins, words[0]))
				}
			}
		case *syntax.Assign:
			if n.Name != nil {
				s.flows.add(n.Name.Value, sourcesIn(n, false))
			} else if n.Value != nil {
				s.flows.add(assignedName(unquote(n.Value.Parts)), sourcesIn(n, false))
			}
			s.traceArithmetic(n.Index)
		case *syntax.DeclClause: // an option can make a variable a number or an array
			if len(n.Args) > 0 && n.Args[0].Name == nil && isOption(s.source(n.Args[0])) {
				s.flows.add(indirect, sourcesIn(n, true))
			}
		case *syntax.WordIter:
			s.flows.add(n.Name.Value, sourcesIn(n, false))
		case *syntax.ParamExp:
			s.traceExpansion(n)
		case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop:
			s.traceArithmetic(n)
		case *syntax.BinaryTest:
			if slices.Contains(arithmeticTests, n.Op) {
				s.traceArithmetic(n)
			}
		case *syntax.BinaryCmd:
			if (n.Op == syntax.Pipe || n.Op == syntax.PipeAll) && mayRunInput(n.Y) {
				s.flows.add("text piped into a shell", sourcesIn(n.X, false))
			}
		case *syntax.Stmt:
			for _, r := range n.Redirs {
				if (r.Hdoc != nil || r.Op == syntax.WordHdoc) && mayRunInput(n) {
					s.flows.add(hereDocument, sourcesIn(r, false))
				}
			}
		}
	}
}

func (s *script) traceExpansion(p *syntax.ParamExp) {
	s.traceArithmetic(p.Index)
	if p.Slice != nil {
		s.traceArithmetic(p.Slice.Offset)
		s.traceArithmetic(p.Slice.Length)
	}
	if p.Excl { // ${!name}
		s.flows.add(indirect, sourcesIn(p, false))
	}
	if p.Param != nil && p.Exp != nil && (p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull) {
		s.flows.add(p.Param.Value, sourcesIn(p, false))
	}
}

func (s *script) traceArithmetic(node syntax.Node) {
	if node != nil {
		s.flows.add(arithmetic, sourcesIn(node, true))
	}
}

// sourcesIn lists the markers and variables in node. With bareNames, a name needs no $.
func sourcesIn(root syntax.Node, bareNames bool) (sources []string) {
	for node := range syntax.Preorder(root) {
		switch n := node.(type) {
		case *syntax.ParamExp:
			if n.Param != nil && strings.Trim(n.Param.Value, "0123456789*") == "" {
				sources = append(sources, positional)
			} else if n.Param != nil {
				sources = append(sources, n.Param.Value)
			}
		case *syntax.SglQuoted:
			sources = append(sources, markersIn(n.Value)...)
		case *syntax.Lit:
			if sources = append(sources, markersIn(n.Value)...); bareNames {
				sources = append(sources, n.Value)
			}
		}
	}
	return sources
}

func markersIn(text string) (markers []string) {
	for _, r := range text {
		if isMarker(r) {
			markers = append(markers, string(r))
		}
	}
	return markers
}

func mayRunInput(root syntax.Node) bool {
	for node := range syntax.Preorder(root) {
		if call, ok := node.(*syntax.CallExpr); ok && runsItsInput(unquoteAll(call.Args)) {
			return true
		}
	}
	return false
}
