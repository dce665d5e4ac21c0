// Package check answers "why doesn't my server show up?" without a client.
package check

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"superargs/child"
	"superargs/relay"
	"superargs/template"
	"superargs/template/mask"
)

// Run prints the report, which says why it has failed, if it has. flags are those
// to repeat in the config entry. The end of ctx ends the trial start.
func Run(ctx context.Context, out io.Writer, config relay.Config, flags []string) error {
	section := func(title string, lines ...string) {
		_, _ = fmt.Fprintf(out, "%s\n  %s\n\n", title, strings.ReplaceAll(strings.Join(lines, "\n"), "\n", "\n  "))
	}
	t := config.Template
	section("Command", describeCommand(t)...)
	section("Arguments", describeArgs(t)...)
	if inherited := t.Inherited(); inherited != nil {
		section("Inherited variables with placeholders", inherited...)
	}
	if warnings := config.Warnings(); warnings != nil {
		section("Warnings", warnings...)
	}

	program, err := findProgram(t)
	if err != nil {
		section("Program", mask.NewSet().Text(err.Error()))
		return err
	}
	section("Program", program)
	result, trialErr := try(ctx, config, func(text string) { section("Profile", text) })
	if trialErr != nil {
		result = trialErr.Error()
	}
	section("Trial start", result)

	entry, err := configEntry(t, flags)
	if err != nil {
		section("Config entry", "none: "+err.Error())
		return err
	}
	if config.Profiles != nil && config.Profiles.Variables() != nil {
		section("Variables that the profiles name", "A client passes few of its own, so add these to the entry's env:", strings.Join(config.Profiles.Variables(), ", "))
	}
	_, err = fmt.Fprintf(out, "For claude_desktop_config.json:\n\n%s\n", entry)
	return cmp.Or(trialErr, err)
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
		note(!arg.HasDefault, "unset until the conversation or a profile gives it")
		note(arg.HasDefault, "defaults to %q", arg.Default)
		note(arg.Secret, "is a secret")
		note(arg.Pattern != "", "must match %s", arg.Pattern)
		note(arg.Limit() != "", "stands in %s, so only harmless characters are accepted", arg.Limit())
		note(arg.ShowsInProcessList(), "will show in ps; for a secret, prefer NAME={{%s}} if the server reads a variable", arg.Name)
	}
	if lines == nil {
		return []string{"none: the command has no {{placeholder}}"}
	}
	return lines
}

func findProgram(t *template.Template) (string, error) {
	if t.ProgramIsUnset(nil) {
		return "depends on an argument that is unset", nil
	}
	cmd := t.Fill(nil)
	path, err := child.Find(cmd)
	if err != nil {
		return "", err
	}
	// A shell is always found, and a trial may be withheld, so look at what it runs too.
	if program := t.ShellProgram(); program != "" {
		cmd.Args = []string{program}
		inner, err := child.Find(cmd)
		if err != nil {
			return "", err
		}
		path += "\n" + inner
	}
	return path, nil
}
