package template

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A role is what a command does with one of its words.
type role struct {
	limit      string // why only harmless characters are accepted here; "" for any value
	code       bool   // the word is code in a language that we don't parse
	script     bool   // the word is the script of a POSIX shell
	single     bool   // the word can't be repeated or dropped
	assigned   bool   // the word is the value of a variable
	positional bool   // a script gets the word as $1 or the like
	prefix     string // the text before a word that is part of another, as in a${X:-b}
}

const cmdText = "text that cmd.exe parses"

const (
	shells = "sh bash rbash dash ash ksh mksh yash zsh"
	// These join all their arguments and run them as code.
	evaluators        = "ssh autossh plink wsl watch cmd pwsh powershell"
	builtinEvaluators = "eval trap alias let read unset"
)

// An interpreter runs the word after one of its options as code.
type interpreter struct {
	names   string
	letters string // short options that introduce code, also in a cluster such as -lc
	words   string // long ones
	valued  string // options whose next word doesn't end the options
	late    bool   // options may also follow operands
	rest    bool   // every later word is code
}

var interpreters = []interpreter{
	{names: "node nodejs bun deno tsx ts-node", letters: "ep", words: "--eval --print eval", valued: "-r -C --require --import --loader"},
	{names: "python pythonw py pypy", letters: "c", valued: "-W -X"},
	{names: "ruby perl lua osascript rscript julia", letters: "eE", valued: "-I -r -l"},
	{names: "php", letters: "r", valued: "-d -c"},
	{names: "fish csh tcsh nu", letters: "c", words: "--command --commands"},
	{names: "npx npm", letters: "c", words: "--call", valued: "-p -w --package --registry --prefix --workspace"},
	{names: "su runuser script flock nix-shell", letters: "c", words: "--command --run", late: true},
	{names: "env", letters: "S", words: "--split-string", valued: "-u -C", rest: true},
	{names: "sudo", letters: "is", words: "--login --shell", valued: "-u -g", rest: true},
}

// roles finds the words of one command that something will run as code.
func roles(words []string) []role {
	found := make([]role, len(words))
	lead := slices.IndexFunc(words, func(word string) bool { return !listed("exec command builtin", word) })
	// A builtin may also follow options, and words that come to nothing.
	builtin := slices.IndexFunc(words, func(word string) bool {
		return !listed("command builtin", word) && !isOption(word) && !isWhollyUnknown(word)
	})
	for i, word := range words {
		program, late := strings.CutPrefix(word, "--entrypoint=")
		late = late || i > 0 && words[i-1] == "--entrypoint" // docker's image comes before the arguments
		name, later, theirs := programName(program), words[i+1:], found[i+1:]
		switch {
		case found[i].code || found[i].script:
		case listed(shells, name):
			markScript(theirs, later, i == lead, late)
		case i == lead && strings.ContainsFunc(name, isUnknown), name == string(rune(firstHole)): // as in $SHELL -c
			unknown := interpreter{letters: "c", valued: "-o"}
			if i == lead {
				unknown.letters += "e"
			}
			unknown.markCode(theirs, later, "the -c or -e text of a program that may be an interpreter")
		case i == builtin && (listed(builtinEvaluators, word) || listed("printf test [", word) && slices.Contains(later, "-v")),
			evaluatesArguments(words, i, lead):
			markAll(theirs, cmp.Or(map[string]string{"cmd": cmdText}[name], "text that "+name+" runs"))
		default:
			in := interpreterNamed(name)
			in.late = in.late || late
			in.markCode(theirs, later, "code that "+name+" runs")
		}
	}
	return found
}

func markAll(found []role, limit string) {
	for i := range found {
		found[i] = role{limit: limit, code: true}
	}
}

// markScript gives their roles to the arguments of a POSIX shell.
func markScript(found []role, args []string, isCommandWord, late bool) {
	limit, hasScript, at := "", false, 0
options:
	for ; at < len(args); at++ {
		switch arg := args[at]; {
		case arg == "--" || arg == "-":
			at++
			break options
		case arg == "--rcfile" || arg == "--init-file":
			at++
		case strings.HasPrefix(arg, "--"):
		case isOption(arg) || strings.HasPrefix(arg, "+"):
			hasScript = hasScript || strings.Contains(arg, "c")
			if at += strings.Count(strings.ToLower(arg), "o"); strings.Contains(arg, "a") || slices.Index(args[min(at, len(args)):], "allexport") == 0 {
				limit = "the script of a shell that exports every variable"
			}
		case hasScript || !late && !isWhollyUnknown(arg):
			break options
		default:
			limit = "the script of a shell whose options aren't known"
		}
	}
	if !hasScript || at >= len(args) {
		return
	}
	if !isCommandWord {
		limit = "the script of a shell behind another program"
	}
	// A lone word may be no script after all, as in `server --shell bash -c FILE`, so it gets no quotes.
	isScript := limit == "" || strings.ContainsAny(args[at], " \t\n")
	found[at] = role{limit: limit, script: isScript, code: !isScript, single: true}
	for i := at + 1; i < len(found); i++ {
		found[i].positional = true
	}
}

// markCode gives their roles to the arguments of an interpreter.
func (in interpreter) markCode(found []role, args []string, limit string) {
	isCode, isValue := false, false // what the word before says of this one
	for i := 0; i < len(args) && in.letters != ""; i++ {
		name, _, attached := strings.Cut(args[i], "=")
		isLong := strings.HasPrefix(name, "--")
		switch {
		case !isCode && !in.late && (name == "--" || strings.HasPrefix(name, "-m")):
			return
		case !isCode && listed(in.valued, args[i]):
			i++
		case listed(in.words, name), isOption(name) && !isLong && strings.ContainsAny(name, in.letters):
			if in.rest {
				markAll(found[i:], limit)
				return
			}
			found[i], isCode = role{limit: limit, code: true, single: true}, !isLong || !attached
		case isCode:
			found[i], isCode = role{limit: limit, code: true, single: true}, isOption(name)
		case isOption(name), in.late, isWhollyUnknown(name), listed("exec x", name):
		case !isValue || listed(".js .mjs .cjs .ts .mts .py .rb .pl .php", path.Ext(name)):
			return
		}
		// An unknown long option may take a value. For npx, `--yes PACKAGE` is far more likely.
		isValue = isLong && !attached && !listed(in.names, "npx")
	}
}

func evaluatesArguments(words []string, i, lead int) bool {
	name, later := programName(words[i]), words[i+1:]
	switch {
	case !listed(evaluators, name), listed("pwsh powershell", name) && runsScriptFile(later):
		return false
	case i == lead:
		return true
	case name == "cmd": // not `go run ./cmd`
		return len(later) > 0 && listed("/c /k /d /s /q /u /v:on /v:off", strings.ToLower(later[0]))
	case name == "watch", // many programs have such a subcommand
		strings.HasPrefix(words[i], "@"), // an npm package
		i > 0 && listed("--transport --protocol --mode --type", words[i-1]):
		return false
	}
	return true
}

// runsScriptFile reports whether PowerShell hands its arguments to a file, as data.
func runsScriptFile(args []string) bool {
	for i := 0; i < len(args); i++ {
		switch option := strings.ToLower(args[i]); {
		case option == "-file":
			return true
		case listed("-executionpolicy -ep -windowstyle -workingdirectory", option):
			i++
		case !strings.HasPrefix(option, "-no"): // -NoProfile and the like
			return false
		}
	}
	return false
}

// runsItsInput reports whether a command may run the text piped into it.
func runsItsInput(words []string) bool {
	hasOperand := false
	for i, word := range slices.Backward(words) {
		name := programName(word)
		if listed(shells, name) || listed(evaluators, name) || name == "xargs" || i == 0 && listed(". source eval", word) ||
			!hasOperand && (interpreterNamed(name).names != "" || i == 0 && isWhollyUnknown(word)) {
			return true
		}
		hasOperand = word != "-" && (hasOperand || !isOption(word)) // after a -, operands are the input's arguments
	}
	return false
}

func interpreterNamed(name string) interpreter {
	for _, in := range interpreters {
		if listed(in.names, name) {
			return in
		}
	}
	return interpreter{}
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func isWhollyUnknown(word string) bool {
	return word != "" && strings.TrimLeftFunc(word, isUnknown) == ""
}

func listed(list, word string) bool {
	for entry := range strings.FieldsSeq(list) {
		if entry == word {
			return true
		}
	}
	return false
}

// programName reduces /usr/bin/python3.12, Python.exe and the image python:3 to python.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	return strings.TrimRight(name, "0123456789.-")
}

// withoutIdleCmd drops a `cmd /c` that is only there to find npx.cmd, as many
// guides advise. We find it ourselves, and each parse by cmd.exe costs values.
func withoutIdleCmd(words []string) []string {
	if len(words) < 3 || programName(words[0]) != "cmd" || !strings.EqualFold(words[1], "/c") {
		return words
	}
	command := words[2:]
	isScript := len(command) == 1 && strings.Contains(command[0], " ")
	if isScript || listed("call start set cd echo type", programName(command[0])) ||
		strings.ContainsAny(strings.Join(command, ""), "%&|<>^") {
		return words
	}
	return command
}
