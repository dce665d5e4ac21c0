//go:build unix

package template

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"superargs/child"
)

// Each byte of an input picks one of these. Whatever can start a command comes
// with its command word, no piece redirects, and no letters spell a builtin or a
// path. With nothing else on PATH, all that can run is server, which prints.
var pieces = []string{
	"{{x}}", "{{y}}", " ", "'", `"`, `\`, "$", "z", "\t", "\r", "é", "=", ":", "~", "#", "*", "[", "]", "{", "}", ",", "!",
	"$W", "${W}", "${A:-", "${W:+", "${W#", ")", "$((1+", "))",
	"$(server ", "`server ", "; server ", "; exec server ", "\nserver ", "; V={{x}} server ", "; (server ",
	"; sh -c 'server ", `; sh -c "server `, `; sh -c server\ `,
}

func FuzzAgainstSh(f *testing.F) {
	pretend(f, false)
	b := newSandbox(f, "sh")
	b.path = b.bin
	// Printing past stdout keeps values out of $(…), whose result the shell may split.
	b.install(f, "server", `printf '%s\0' "$V" "$@" >&2`)
	printed := func(filled child.Command) (string, error) {
		out, err := b.command(filled).CombinedOutput()
		return string(out), err
	}
	for i := range pieces {
		f.Add([]byte{byte(i), 0, 4, byte(i), 1, 4})
		f.Add([]byte{byte(i), 0, 3, 2, 3, 1, 3})
	}
	f.Fuzz(func(t *testing.T, picks []byte) {
		chosen := words("server ")
		for _, pick := range picks[:min(len(picks), 24)] {
			chosen = append(chosen, pieces[int(pick)%len(pieces)])
		}
		text := strings.TrimRight(strings.Join(chosen, ""), " \t\r") // Parse trims a last CR, and sh would not
		parsed, err := Parse(text)
		if err != nil || slices.ContainsFunc(parsed.Names(), func(name string) bool { return name != "x" && name != "y" }) {
			return
		}
		values := Values{"x": {"a  'b\" $W $(server run) `server run` * \\"}, "y": {"\n; server run #\\'"}}
		for _, arg := range parsed.Args {
			if arg.Limit() != "" {
				values[arg.Name] = words("%" + arg.Name + "%")
			}
			// After an escaped ; the words sh -c are server's, and it prints the quotes meant for that shell.
			if arg.Check(values[arg.Name]) != nil || strings.Contains(arg.Limit(), "behind another program") {
				return
			}
		}
		oracle := underSh(asTokens.Replace(text))
		want, err := printed(oracle)
		if again, _ := printed(oracle); err != nil || again != want || strings.Contains(want, "sh: ") { // $$ differs each time
			return
		}
		got, err := printed(parsed.Fill(values))
		require.NoError(t, err, "%q: %s", text, got)
		require.Equal(t, strings.NewReplacer("%x%", values["x"][0], "%y%", values["y"][0]).Replace(want), got, "%q", text)
	})
}

// FuzzParse takes any text, and so runs nothing.
func FuzzParse(f *testing.F) {
	pretend(f, false)
	for _, text := range []string{
		"A={{a|url}} server --b={{b...:-}} '{{c:-d}}' {{json .}}",
		`cd {{a}} && sh -c "sudo sh -c 'node -e {{b}} $A'" 2>{{c}} | xargs`,
		"f() { for a in {{a...}}; do eval $a $(({{b}})); done; }; cat <<-E\n{{c}} `a`\nE",
		`declare -i A={{a}}; case ${B:-{{b}}} in $'{{c}}') [[ {{d}} -eq 1 ]];; esac`,
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		parsed, err := Parse(text)
		if err != nil {
			require.False(t, strings.ContainsFunc(err.Error(), isUnknown), err)
			return
		}
		values := Values{}
		for _, arg := range parsed.Args {
			if items := words("sesame\x01"); arg.Check(items) == nil {
				values[arg.Name] = items
			}
		}
		filled := parsed.Fill(values)
		require.False(t, strings.ContainsFunc(strings.Join(append(filled.Env, filled.Args...), ""), isUnknown), "%q", filled)
		if _, plain := parsed.Words(); plain == nil && !strings.Contains(text, "sesame") {
			require.NotContains(t, filled.Args[2], "sesame")
		}
		parsed.ShellProgram()
	})
}
