// Package check answers "why doesn't my server show up?" without a client.
package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"superargs/child"
	"superargs/relay"
	"superargs/template"
	"superargs/template/mask"
)

// Run prints the report, and says whether the command can work. flags are those
// to repeat in the config entry. The end of ctx ends the trial start.
func Run(ctx context.Context, out io.Writer, config relay.Config, flags []string) (ok bool) {
	section := func(title string, lines ...string) {
		_, _ = fmt.Fprintf(out, "%s\n  %s\n\n", title, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  "))
	}
	t := config.Template
	section("Command", describeCommand(t)...)
	section("Arguments", describeArgs(t)...)
	if warnings := t.Warnings(os.Environ()); warnings != nil {
		section("Warnings", warnings...)
	}

	program, found := findProgram(t)
	section("Program", mask.NewSet().Text(program))
	if !found {
		return false
	}
	result, ok := trial(ctx, config)
	section("Trial start", result)

	entry, err := configEntry(t, flags)
	if err != nil {
		section("Config entry", "none: "+err.Error())
		return false
	}
	_, err = fmt.Fprintf(out, "For claude_desktop_config.json:\n\n%s\n", entry)
	return ok && err == nil
}

func describeCommand(t *template.Template) []string {
	variables, words := t.Words()
	if words == nil {
		var text strings.Builder
		for _, segment := range t.Show(nil) {
			text.WriteString(segment.Text)
		}
		return []string{"needs a shell, and runs under sh -c:", text.String()}
	}
	lines := []string{"is plain, and runs as these words:"}
	for _, variable := range variables {
		lines = append(lines, "variable  "+variable)
	}
	for _, word := range words {
		lines = append(lines, "word      "+word)
	}
	return lines
}

func describeArgs(t *template.Template) []string {
	var lines []string
	for _, arg := range t.Args {
		kind := "a value"
		if arg.List {
			kind = "a list"
		}
		lines = append(lines, arg.Name+": "+cmp.Or(arg.Description, kind))
		note := func(applies bool, format string, args ...any) {
			if applies {
				lines = append(lines, fmt.Sprintf("  - "+format, args...))
			}
		}
		note(!arg.HasDefault, "unset until the conversation gives it")
		note(arg.HasDefault, "defaults to %q", arg.Default)
		note(arg.Pattern != "", "must match %s", arg.Pattern)
		note(arg.Limit() != "", "stands in %s, so only harmless characters are accepted", arg.Limit())
		note(arg.ShowsInProcessList(), "will show in ps; for a secret, prefer NAME={{%s}} if the server reads a variable", arg.Name)
	}
	if lines == nil {
		return []string{"none: the command has no {{placeholder}}"}
	}
	return lines
}

func findProgram(t *template.Template) (text string, found bool) {
	if t.ProgramIsUnset(nil) {
		return "depends on an argument that is unset", true
	}
	cmd := t.Fill(nil)
	path, err := child.Find(cmd)
	if err != nil {
		return err.Error(), false
	}
	// A shell is always found, and a trial may be withheld, so look at what it runs too.
	if program := t.ShellProgram(); program != "" {
		cmd.Args = []string{program}
		inner, err := child.Find(cmd)
		if err != nil {
			return err.Error(), false
		}
		path += "\n" + inner
	}
	return path, true
}
