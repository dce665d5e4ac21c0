package profile

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"superargs/child"
	"superargs/template"
)

const commandTime = 60 * time.Second

// A lookup says where a value comes from: one of env, file and command.
type lookup struct {
	env     string
	file    string
	command []string
	folder  string // of the profiles file, where relative paths start
}

// Lookup fetches and checks the values that are not in the file, in its order.
// With an error it returns those that it has, so that the caller can mask them.
func (p *Profile) Lookup(ctx context.Context) (template.Values, error) {
	values := template.Values{}
	for _, s := range p.settings {
		if s.lookup == nil {
			continue
		}
		text, origin, err := s.lookup.fetch(ctx)
		items := split(text, s.arg.List)
		if err == nil && strings.Join(items, "") == "" { // it would pass for "use the default"
			err = fmt.Errorf("%s is empty", origin)
		}
		if err != nil {
			return values, fmt.Errorf("%s could not be looked up: %w", s.arg.Name, err)
		}
		values[s.arg.Name] = items
		if err := s.arg.CheckTrusted(items); err != nil {
			return values, fmt.Errorf("%w (from %s)", err, origin)
		}
	}
	return values, nil
}

// fetch returns the text, and where it is from in words.
func (l *lookup) fetch(ctx context.Context) (text, origin string, err error) {
	switch {
	case l.env != "":
		text, ok := os.LookupEnv(l.env)
		if !ok {
			return "", "", fmt.Errorf("the variable %s is not set for superargs", l.env)
		}
		return text, "the variable " + l.env, nil
	case l.file != "":
		text, _, err = readFile(l.resolve(l.file))
		return text, l.resolve(l.file), err
	}
	text, err = l.run(ctx)
	return text, "the output of " + l.command[0], err
}

func (l *lookup) run(ctx context.Context) (string, error) {
	args := make([]string, len(l.command))
	for i, word := range l.command {
		args[i] = expandHome(word)
	}
	if filepath.Base(args[0]) != args[0] { // a bare name is found on PATH
		args[0] = l.resolve(args[0])
	}
	ctx, cancel := context.WithTimeout(ctx, commandTime)
	defer cancel()
	stdout, stderr, err := child.Output(ctx, args, maxSize)
	if err == nil && strings.TrimSpace(stdout) == "" { // a pipeline hides its status, but stderr says why
		err = errors.New("its output is empty")
	}
	switch stderr = strings.TrimSpace(stderr); {
	case err == nil:
		return stdout, nil
	case errors.Is(err, context.DeadlineExceeded):
		return "", fmt.Errorf("%s did not finish within 60 s", l.command[0])
	case stderr != "":
		return "", fmt.Errorf("%s: %w: %s", l.command[0], err, stderr)
	}
	return "", fmt.Errorf("%s: %w", l.command[0], err)
}

func (l *lookup) resolve(path string) string {
	if path = expandHome(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(l.folder, path)
}

// split drops the last line break, or makes each line of a list an item.
func split(text string, list bool) []string {
	if list {
		return strings.FieldsFunc(text, func(r rune) bool { return r == '\r' || r == '\n' })
	}
	if line, ok := strings.CutSuffix(text, "\n"); ok {
		text = strings.TrimSuffix(line, "\r")
	}
	return []string{text}
}
