package child

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf16"
)

// percentVariable holds "%". cmd.exe has no escape for it, but never expands
// what an expansion gave.
const percentVariable = "SUPERARGS_PERCENT"

const maxCmdLine = 8191

// cmdArguments returns the arguments of a cmd.exe that runs the program, or ""
// if the program needs none. Go quotes for CommandLineToArgvW only, while a
// batch file such as npx.cmd has its line parsed by cmd.exe, twice.
func cmdArguments(path string, args []string) (string, error) {
	name := strings.ToLower(filepath.Base(path))
	if name == "cmd.exe" {
		return ownCmdArguments(args), nil
	}
	if extension := filepath.Ext(name); extension != ".cmd" && extension != ".bat" {
		return "", nil
	}
	line := `"` + path + `"`
	for _, arg := range args {
		line += " " + quoteForBatch(arg)
	}
	if err := checkBatchLine(line); err != nil {
		return "", fmt.Errorf("%s is run by cmd.exe, which can't pass on %w; put that value in a variable, or run the .exe itself", name, err)
	}
	return `/d /v:off /s /c "` + strings.ReplaceAll(line, "%", "%"+percentVariable+"%") + `"`, nil
}

// ownCmdArguments leaves what follows /c as the cmd.exe syntax that it is.
func ownCmdArguments(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = syscall.EscapeArg(arg)
	}
	for i, arg := range args {
		if !strings.EqualFold(arg, "/c") {
			continue
		}
		script := strings.Join(words[i+1:], " ")
		if len(args) == i+2 {
			script = args[i+1]
		}
		return strings.Join(append(words[:i:i], `/s /c "`+script+`"`), " ")
	}
	return ""
}

// quoteForBatch also quotes what only cmd.exe takes for syntax or a separator.
func quoteForBatch(arg string) string {
	if !strings.ContainsAny(arg, "&|<>^()%!,;=\"") {
		return syscall.EscapeArg(arg)
	}
	// With a space in front, EscapeArg always adds the outer quotes.
	return `"` + syscall.EscapeArg(" " + arg)[2:]
}

// checkBatchLine follows cmd.exe's idea of quotes, which \" turns inside out.
func checkBatchLine(line string) error {
	if len(utf16.Encode([]rune(line)))+strings.Count(line, "%")*(len(percentVariable)+1) > maxCmdLine-100 {
		return fmt.Errorf("a line of about %d characters or more", maxCmdLine)
	}
	quoted := false
	for _, r := range line {
		switch {
		case r == '"':
			quoted = !quoted
		case r == '\r' || r == '\n' || r == 0x1A:
			return errors.New("a line break")
		case !quoted && strings.ContainsRune("&|<>^()", r):
			return errors.New("one of & | < > ^ ( ) after a double quote")
		}
	}
	return nil
}
