package template

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superargs/child"
)

// hostile breaks out of every kind of quote, if it is ever read as shell text.
const hostile = "a  b'c\"d\\e $HOME $(echo run) `echo run` ; | & * ? [a] ~ # {{y}} %s\n你好\t\x01\x7f\x81\xff \U000F0000\U0010FF00\\"

const home = "/home/some one"

// pretend chooses the platform's rules, and an environment that is the same everywhere.
func pretend(t testing.TB, windows bool) {
	was := onWindows
	onWindows = windows
	t.Cleanup(func() { onWindows = was })
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(strings.ToLower(name), "npm_config_logs") {
			t.Setenv(name, "") // so that it is restored
			require.NoError(t, os.Unsetenv(name))
		}
	}
}

func parse(t require.TestingT, text string) *Template {
	parsed, err := Parse(text)
	require.NoError(t, err, text)
	return parsed
}

// fill checks the values first, as every caller must.
func fill(t require.TestingT, parsed *Template, values Values) child.Command {
	for _, arg := range parsed.Args {
		if items, given := values[arg.Name]; given {
			require.NoError(t, arg.Check(items))
		}
	}
	return parsed.Fill(values)
}

func x(items ...string) Values { return Values{"x": items} }

func words(all ...string) []string { return all }
