package template

import (
	"cmp"
	"slices"
	"strings"
)

// A role is what a command does with one of its words.
type role struct {
	limit    string // why only harmless characters are accepted here; "" for any value
	code     bool   // the word is code in a language that we don't parse
	script   bool   // the word is the script of a POSIX shell
	single   bool   // the word can't be repeated or dropped
	variable string // the shell variable that gets the word
}

// positional stands for $1, $2 and the rest.
const positional = "@"

const cmdText = "text that cmd.exe parses"

var (
	shells = strings.Fields("sh bash dash ash ksh mksh zsh")
	// These join all their arguments and run them as code.
	evaluators        = strings.Fields("ssh autossh plink wsl watch cmd pwsh powershell")
	builtinEvaluators = strings.Fields("eval trap alias let read unset")
)

// An interpreter runs the word after one of its options as code.
type interpreter struct {
	names   string
	letters string // short options that introduce code, also in a cluster such as -lc
	words   string // long ones
	valued  string // options that take the next word, which so doesn't end the options
	late    bool   // options may also follow operands
	rest    bool   // every later word is code
}

var (
	posixShell   = interpreter{letters: "c", valued: "-o +o -O +O -eo -euo -euxo --rcfile --init-file"}
	interpreters = []interpreter{
		{names: "node nodejs bun deno tsx ts-node", letters: "ep", words: "--eval --print eval", valued: "-r --require --import --loader --input-type"},
		{names: "python py pypy", letters: "c", valued: "-W -X"},
		{names: "ruby perl lua osascript rscript julia", letters: "eE", valued: "-I -r -l"},
		{names: "php", letters: "r", valued: "-d"},
		{names: "fish csh tcsh nu", letters: "c", words: "--command --commands"},
		{names: "npx npm", letters: "c", words: "--call", valued: "-p --package exec"},
		{names: "su runuser script flock nix-shell", letters: "c", words: "--command --run", late: true},
		{names: "env", letters: "S", words: "--split-string", valued: "-u"},
		{names: "sudo", letters: "is", words: "--login --shell", valued: "-u -g", rest: true},
	}
)

// roles finds the words of one command that something will run as code.
func roles(words []string) []role {
	found := make([]role, len(words))
	limit := func(from, to int, why string) {
		for i := from; i < min(to, len(words)); i++ {
			found[i] = role{limit: why, code: true}
		}
	}
	lead := slices.IndexFunc(words, func(word string) bool { return word != "exec" && word != "command" && word != "builtin" })
	for i, word := range words {
		name, later := programName(word), words[i+1:]
		switch {
		case found[i].code || found[i].script:
		case slices.Contains(shells, name):
			shell := posixShell
			shell.late = i > 0 && words[i-1] == "--entrypoint" // docker's image comes between
			if option := shell.findOption(later); option >= 0 {
				markScript(found[i+2+option:], later[option+1:], i == lead)
			}
		case i == lead && strings.ContainsFunc(name, func(r rune) bool { return r >= firstMarker }): // as in $SHELL -c
			if option := posixShell.findOption(later); option >= 0 {
				limit(i+2+option, i+3+option, "the -c text of a program that may be a shell")
			}
		case evaluatesArguments(words, i, lead):
			limit(i+1, len(words), cmp.Or(map[string]string{"cmd": cmdText}[name], "text that "+name+" runs"))
		default:
			in := interpreterNamed(name)
			if option := in.findOption(later); option >= 0 {
				end := i + 3 + option
				if in.rest {
					end = len(words)
				}
				limit(i+1+option, end, "code that "+name+" runs")
			}
		}
	}
	return found
}

// markScript gives their roles to the words after a shell's -c.
func markScript(found []role, words []string, isCommandWord bool) {
	script := slices.IndexFunc(words, func(word string) bool { return !isOption(word) })
	if script < 0 {
		return
	}
	found[script].script = true
	if !isCommandWord {
		found[script].limit = "the script of a shell behind another program"
	}
	for i := script + 1; i < len(found); i++ {
		found[i].variable = positional
	}
}

func evaluatesArguments(words []string, i, lead int) bool {
	name := programName(words[i])
	switch {
	case strings.HasPrefix(name, "p") && slices.ContainsFunc(words[i:], func(w string) bool { return strings.EqualFold(w, "-File") }):
		return false // PowerShell hands a script file its arguments as data
	case i == lead:
		return slices.Contains(evaluators, name) || slices.Contains(builtinEvaluators, name)
	case i > 0 && len(words[i-1]) > 2 && strings.HasPrefix(words[i-1], "--") && !strings.Contains(words[i-1], "="):
		return false // an option's value, as in --transport ssh
	}
	return name != "watch" && slices.Contains(evaluators, name) // many programs have a watch subcommand
}

// runsItsInput reports whether a command may run the text piped into it.
func runsItsInput(words []string) bool {
	for i, word := range words {
		name := programName(word)
		hasOperand := slices.ContainsFunc(words[i+1:], func(w string) bool { return !isOption(w) })
		if slices.Contains(shells, name) || slices.Contains(evaluators, name) || name == "xargs" ||
			i == 0 && (word == "." || word == "source" || word == "eval") ||
			interpreterNamed(name).names != "" && !hasOperand {
			return true
		}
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

// findOption returns the index of the option that introduces code, or -1.
func (in interpreter) findOption(args []string) int {
	for i := 0; i < len(args) && in.letters != ""; i++ {
		name, _, _ := strings.Cut(args[i], "=")
		isCluster := isOption(name) && name[1] != '-'
		switch {
		case listed(in.valued, args[i]):
			if isOption(args[i]) {
				i++
			}
		case listed(in.words, name), isCluster && strings.ContainsAny(name, in.letters):
			return i
		case name == "-m", !isOption(name) && !in.late:
			return -1
		}
	}
	return -1
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func listed(list, word string) bool {
	return word != "" && slices.Contains(strings.Fields(list), word)
}

// programName reduces /usr/bin/python3.12, Python.exe and the image python:3 to python.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
	return strings.TrimRight(name, "0123456789.")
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
