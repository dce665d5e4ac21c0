package child

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"unicode/utf16"

	"golang.org/x/sys/windows"
)

// percentVariable holds "%". cmd.exe has no escape for it, but never expands
// what an expansion gave.
const percentVariable = "SUPERARGS_PERCENT"

const (
	maxLine    = 32766
	maxCmdLine = 7800 // cmd.exe's 8191, less room for the paths that a batch file adds
)

// A launch is what CreateProcess is given.
type launch struct {
	program, line string
	env           []string
}

// newLaunch writes the command line, or says why the arguments would not arrive unchanged.
func newLaunch(path string, args []string) (launch, error) {
	path, err := filepath.Abs(path) // also drops the dot of "npx.cmd.", as Windows will
	if err != nil {
		return launch{}, err
	}
	switch name := strings.ToLower(filepath.Base(path)); {
	case strings.HasSuffix(name, ".cmd") || strings.HasSuffix(name, ".bat"):
		return batchLaunch(path, args)
	case name == "cmd.exe":
		return launch{program: path, line: ownCmdLine(args)}.within(maxCmdLine)
	}
	return launch{program: path, line: windows.ComposeCommandLine(append([]string{path}, args...))}.within(maxLine)
}

func (l launch) within(limit int) (launch, error) {
	if len(utf16.Encode([]rune(l.line))) > limit {
		return l, fmt.Errorf("the command line is longer than the %d characters that %s takes", limit, filepath.Base(l.program))
	}
	return l, nil
}

// ownCmdLine leaves what follows /c as the cmd.exe syntax that it is.
func ownCmdLine(args []string) string {
	words := append([]string{"cmd.exe"}, args...)
	script := 1 + slices.IndexFunc(words, func(word string) bool { return strings.EqualFold(word, "/c") })
	if script == 0 || script == len(words) {
		return windows.ComposeCommandLine(words)
	}
	if parts := words[script:]; len(parts) > 1 {
		for i := range parts {
			parts[i] = syscall.EscapeArg(parts[i])
		}
	}
	// cmd.exe drops the outer quotes, unless all that they hold is a program's name.
	return windows.ComposeCommandLine(words[:script]) + ` "` + strings.Join(words[script:], " ") + `"`
}

// batchLaunch runs a file such as npx.cmd, whose arguments cmd.exe parses twice:
// on its own command line, and where the file passes them on with %*.
func batchLaunch(path string, args []string) (launch, error) {
	words := []string{`"` + path + `"`}
	for _, arg := range args {
		words = append(words, quoteForBatch(arg))
	}
	line := strings.Join(words, " ")
	if err := checkBatchLine(line); err != nil {
		return launch{}, fmt.Errorf("%s is run by cmd.exe, which can't pass on %w; put that value in a variable, or run the .exe itself", filepath.Base(path), err)
	}
	system, err := windows.GetSystemDirectory()
	if err != nil {
		return launch{}, err
	}
	return launch{
		program: filepath.Join(system, "cmd.exe"),
		line:    `cmd.exe /d /v:off /s /c "` + strings.ReplaceAll(line, "%", "%"+percentVariable+"%") + `"`,
		env:     []string{percentVariable + "=%"},
	}.within(maxCmdLine)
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
