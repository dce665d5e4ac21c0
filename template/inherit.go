package template

import (
	"fmt"
	"slices"
	"strings"

	"superargs/template/mask"
)

// Inherit makes arguments of the placeholders in environ, as if each variable
// that isn't named in literal were a leading NAME=… word. Call it once, right after parsing.
func (t *Template) Inherit(environ, literal []string) error {
	own := len(t.Args)
	for _, text := range environ {
		name, value, _ := strings.Cut(text, "=")
		isThis := func(other string) bool { return t.compiled.variable(other) == t.compiled.variable(name) }
		if !strings.Contains(value, "{{") || !t.isForUs(name, value) || slices.ContainsFunc(literal, isThis) {
			continue
		}
		marked, err := t.mark(value)
		if err == nil { // a new default or variable can change what any place means
			t.inherited = append(t.inherited, name+"="+marked)
			err = t.compile(t.variables, t.command)
		}
		if err != nil {
			return fmt.Errorf("with the inherited variable %s, %w; --literal-env %[1]s leaves it as it is", name, err)
		}
	}
	t.Args = slices.Concat(t.Args[own:], t.Args[:own])
	return nil
}

// isForUs reports whether a variable holds well-formed placeholders that are ours to fill.
func (t *Template) isForUs(name, value string) bool {
	trial := newTemplate()
	_, err := trial.mark(value)
	// Launchers copy our command line, and a superargs around us passes on its unset placeholders.
	isCopy := listed("SUDO_COMMAND SSH_ORIGINAL_COMMAND npm_lifecycle_script", name) || strings.HasPrefix(name, "npm_package_") ||
		strings.Contains(value, "superargs") && strings.Contains(value, "--") || strings.Contains(value, mask.Padding) ||
		t.slotsIn(t.source) != nil && strings.Contains(value, t.unmark(t.source))
	isReplaced := t.compiled.variable(name).isSet && !t.compiled.variable(name).isExpanded
	return err == nil && trial.Args != nil && name != "" && onlyOf(name, "_.-") && !isCopy && !isReplaced
}

// Inherited returns the variables that Inherit took, as NAME=text.
func (t *Template) Inherited() []string { return t.unmarkAll(t.inherited) }
