package template

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// A role is what a command does with one of its words.
type role struct {
	limit    string // why only harmless characters are accepted here; "" for any value
	code     bool   // the word may be code in a language that we don't parse
	script   bool   // the word is the script of a POSIX shell
	single   bool   // the word can't be repeated or dropped
	assigned bool   // the word is a variable's value, and no argument
	into     string // the variable that gets the word
	npm      int    // if npm hands the word on through sh, how many values share that line
	option   string // the word before, if that is an option that may take a value
	last     bool   // no word follows
}

// The programs that run text, by which of their words may be that text.
const (
	shells = "sh bash rbash dash ash ksh mksh yash zsh"
	// The words before the file or module to run.
	interpreters = "node nodejs bun deno tsx ts-node python pythonw py pypy ruby perl lua osascript rscript julia php fish csh tcsh nu"
	// Those, and the first operand itself.
	launchers = "npx npm pnpm yarn awk gawk sed"
	// Every word.
	joiners = "eval ssh autossh mosh plink wsl cmd pwsh powershell sudo env su runuser flock nix-shell xargs tmux"
	// Every word, as the command word only: a server may have such a subcommand.
	commandWords = "watch script screen parallel getopts mapfile readarray " + shellOnly
)

// roles finds the words of one command that a program before them may run.
func roles(words []string) []role {
	found := make([]role, len(words))
	lead := slices.IndexFunc(words, func(word string) bool { return !listed("exec command builtin", word) && !isOption(word) })
	for i, word := range words {
		previous, args, theirs := words[max(i-1, 0)], words[i+1:], found[i+1:]
		if found[i].last = len(args) == 0; i > 0 && takesValue(previous) && onlyOf(previous, "_.-") {
			found[i].option = previous
		}
		program, isEntrypoint := strings.CutPrefix(word, "--entrypoint=") // docker's image comes before the arguments
		name := programName(program)
		limit := "text that " + name + " may run"
		switch {
		case found[i].code || found[i].script || len(args) == 0 || i != lead && !mayBeProgram(previous, program, args[0]):
		case i == lead && word == "cd":
			theirs[len(args)-1].into = folder
		case i == lead && strings.ContainsFunc(name, isUnknown) && args[0] != "-m" && !isScriptFile(args[0]),
			word == string(rune(firstHole)) && listed("-c -lc -ic -ec", args[0]): // as in env $SHELL -c
			markCode(theirs, "the arguments of a program that isn't known")
		case i == lead && (listed(commandWords, word) && word != ":" || listed("printf test [", word) && slices.Contains(args, "-v")),
			(isEntrypoint || previous == "--entrypoint") && listed(shells+" "+interpreters, name):
			markCode(theirs, limit)
		case listed(joiners, name):
			markJoined(theirs, args, name, limit)
		case listed(shells, name) && markScript(theirs, args, i == lead):
		case listed(shells, name), listed(interpreters, name), listed(launchers, name):
			markUntilProgram(theirs, args, name, limit)
		}
		if listed("npx npm", name) && (!onWindows || i != lead) {
			for j, shares := 0, strings.Count(standIn(strings.Join(args, ""), "\x00"), "\x00"); j < len(args); j++ {
				theirs[j].npm = shares
			}
		}
	}
	return found
}

// mayBeProgram tells a program behind another from a setting, a mount, an npm package and `go run ./cmd`.
func mayBeProgram(previous, word, next string) bool {
	return !listed("-u --user --name --transport --protocol --mode --type --runtime", previous) &&
		!strings.Contains(word, "=") && strings.Index(word, ":/") < 2 && !strings.HasPrefix(word, "@") &&
		(programName(word) != "cmd" || listed("/c /k /d /s /q /u /v:on /v:off", strings.ToLower(next)))
}

func markCode(found []role, limit string) {
	for i := range found {
		found[i] = role{limit: limit, code: true}
	}
}

// markJoined marks every word, except in the few forms that are known to keep words apart.
func markJoined(found []role, args []string, name, limit string) {
	end := 0 // of the program's own options
	for ; end < len(args) && isOption(args[end]); end++ {
		if listed("-u -d --user --distribution --cd -executionpolicy -ep -windowstyle -workingdirectory", strings.ToLower(args[end])) ||
			name == "ssh" && listed("-i -p -l -o -F -J", args[end]) {
			end++
		}
	}
	own := args[:min(end, len(args))]
	isUnfamiliar := func(arg string) bool { return isOption(arg) && !listed("-u -n -E -H --", arg) && name+arg != "env-i" }
	switch {
	case name == "wsl" && (slices.Contains(own, "--exec") || slices.Contains(own, "-e")):
	case listed("pwsh powershell", name) && listed(strings.ToLower(strings.Join(own, " ")), "-file"):
	case listed("sudo env", name) && !slices.ContainsFunc(own, isUnfamiliar):
	default:
		markCode(found, cmp.Or(map[string]string{"cmd": cmdText}[name], limit))
		if key := slices.Index(own, "-i") + 1; name == "ssh" && key > 0 && key < len(own) {
			found[key] = role{}
		}
	}
}

// markScript reports whether a shell's arguments are plainly options, -c and a script.
func markScript(found []role, args []string, isCommandWord bool) bool {
	at, letters, limit := 0, "", ""
	for ; at < len(args) && strings.IndexAny(args[at], "-+") == 0; at++ {
		if !strings.HasPrefix(args[at], "--") {
			letters += args[at]
			at += strings.Count(strings.ToLower(args[at]), "o")
		}
	}
	// With -a, the shell would export our private variables.
	if !strings.Contains(letters, "c") || at >= len(args) || strings.Contains(letters, "a") || slices.Contains(args[:at], "allexport") {
		return false
	} else if !isCommandWord {
		limit = "the script of a shell behind another program"
	}
	// A lone word may be no script after all, as in `server --shell bash -c FILE`, so it gets no quotes.
	isScript := limit == "" || strings.ContainsAny(args[at], " \t\n")
	found[at] = role{limit: limit, script: isScript, code: !isScript, single: true}
	for i := at + 1; i < len(found); i++ {
		found[i].into = positional
	}
	return true
}

// markUntilProgram marks an interpreter's words up to one that can only be what it is to run.
func markUntilProgram(found []role, args []string, name, limit string) {
	for i, previous := 0, ""; i < len(args); i, previous = i+1, args[i] {
		arg := args[i]
		if arg == "-" || strings.HasPrefix(arg, "/dev/") { // the program is its input
			markCode(found[i:], limit)
			return
		}
		isValue := takesValue(previous) && !listed("-u -q -A", previous)
		isOperand := !isOption(arg) && !isValue && !isWhollyUnknown(previous)
		if (!isOperand || listed(launchers, name) || previous == "exec") && !onlyOf(arg, safePunctuation) {
			found[i] = role{limit: limit, code: true, single: isValue && previous[1] != '-'}
		}
		if isOperand && !isWhollyUnknown(arg) && !listed("run exec x dlx repl", arg) ||
			strings.HasPrefix(name, "py") && (strings.HasPrefix(arg, "-m") || arg == "-um") ||
			isScriptFile(arg) && (name == "python" || !slices.ContainsFunc(args[i:], mayBringCode)) { // it may be an option's, as in node -r a.js -e
			return
		}
	}
}

func isScriptFile(word string) bool {
	return listed(".js .mjs .cjs .ts .mts .py .rb .pl .php .sh", path.Ext(word))
}

// mayBringCode reports whether arg is like the -c or -e of an interpreter.
func mayBringCode(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return listed("--eval --print", name) || isOption(name) && name[1] != '-' && strings.ContainsAny(name, "cepr")
}

// takesValue reports whether word is an option that may take the next word.
func takesValue(word string) bool {
	const switches = "-- -y --yes --quiet --silent --offline --prefer-offline --inspect --rm --init --stdio --verbose --read-only"
	return isOption(word) && !strings.Contains(word, "=") && !strings.HasPrefix(word, "--no-") && !listed(switches, word)
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

func isWhollyUnknown(word string) bool {
	return word != "" && strings.TrimLeftFunc(word, isUnknown) == ""
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

// programName reduces /usr/bin/python3.12, Python.exe and the image python:3 to python.
func programName(word string) string {
	name := strings.ToLower(word[strings.LastIndexAny(word, `/\`)+1:])
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimSuffix(strings.TrimSuffix(strings.TrimRight(name, ". "), ".exe"), ".cmd") // Windows ignores a last dot or space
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
