//go:build unix

package template

import (
	"errors"
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// TestMain fixes the seed and the number of checks. Flags on the command line come later, and win.
func TestMain(m *testing.M) {
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "50"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

func joined(least, most int, pieces *rapid.Generator[string]) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(pieces, least, most), func(all []string) string { return strings.Join(all, "") })
}

func anyOf(choices ...string) *rapid.Generator[string] { return rapid.SampledFrom(choices) }

func between(before string, text *rapid.Generator[string], after string) *rapid.Generator[string] {
	return rapid.Map(text, func(text string) string { return before + text + after })
}

var hostileValues = joined(1, 8, rapid.OneOf(
	anyOf(" ", "\n", "\t", "'", `"`, `\`, "$", "$W", "$(server run)", "`server run`", "; server run", "*", "#", "{{x}}", "}", "你", hostile),
	rapid.Map(rapid.ByteMin(1), func(b byte) string { return string([]byte{b}) }),
)).Filter(func(value string) bool { return value[0] != '-' && !strings.HasPrefix(value, "~/") })

// shellWords holds placeholders in every kind of quote, beside what could swallow them.
var shellWords = between(" ", joined(1, 4, rapid.OneOf(
	anyOf("{{x}}", "{{y}}", "{{l...}}", "a", `\ `, `\'`, `\\a`, "$W", "${W}", "${A:-b}", "*none", "a\\\n"),
	between("'", joined(0, 3, anyOf("{{x}}", "{{l...}}", " ", `"`, `\`, "$", "$W", "`", ";", "\n")), "'"),
	between(`"`, joined(0, 3, anyOf("{{x}}", "{{l...}}", " ", "'", `\"`, `\\a`, `\$a`, "$W", "${A:-a b}", "a\\\n",
		"$(printf %s {{y}} .)", `$(printf %s "{{x}}" '{{y}}.')`)), `"`),
)), "")

var inDoubleQuotes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`")

func drawCommand(t *rapid.T) string {
	text := anyOf("", "V={{x}} ", `V="a {{y}}"'{{x}}' `, "export V={{y}}; ", "cd . && ", "exec ").Draw(t, "start") +
		"server" + joined(1, 3, shellWords).Draw(t, "words")
	for range rapid.IntRange(0, 2).Draw(t, "nested shells") {
		if rapid.Bool().Draw(t, "in single quotes") {
			text = "sh -c " + quote(text)
		} else {
			text = `sh -c "` + inDoubleQuotes.Replace(text) + `"`
		}
	}
	return text
}

// The shell itself says what the command means, given tokens that are plain text in any context.
var asTokens = strings.NewReplacer("{{x}}", "%x%", "{{y}}", "%y%", "{{l...}}", "%l%")

func withValues(printed []string, values Values) (want []string) {
	for _, word := range printed {
		for i, item := range values["l"] {
			if i == 0 || strings.Contains(word, "%l%") {
				want = append(want, strings.NewReplacer("%x%", values["x"][0], "%y%", values["y"][0], "%l%", item).Replace(word))
			}
		}
	}
	return want
}

func TestValuesArriveWhereShPutsPlainText(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		rapid.Check(t, func(t *rapid.T) {
			text := drawCommand(t)
			values := Values{
				"x": {hostileValues.Draw(t, "x")},
				"y": {hostileValues.Draw(t, "y")},
				"l": rapid.SliceOfN(hostileValues, 1, 3).Draw(t, "l"),
			}
			want := withValues(b.run(t, underSh(asTokens.Replace(text))), values)
			require.Equal(t, want, b.run(t, parse(t, text).Fill(values)), text)
		})
	})
}

func TestPlainCommandsSplitAsShSplitsThem(t *testing.T) {
	pretend(t, false)
	b := newSandbox(t, "sh")
	word := joined(1, 4, rapid.OneOf(
		anyOf("a", "V=", "a~", "é", "\u00a0", "\u3000", "2", "_@%+=:,./-"),
		between("'", joined(0, 3, anyOf("a", " ", "\t", "\n", "\r", `"`, `\`, `\n`, "$W", "`", "(", ";", "#", "~", "*")), "'"),
		between(`"`, joined(0, 3, anyOf("a", " ", "\n", "'", ")", "|", ">", "#", "~", "*", "=")), `"`),
	))
	rapid.Check(t, func(t *rapid.T) {
		text := joined(0, 2, between("V=", word, " ")).Draw(t, "variables") + "server" +
			joined(0, 6, rapid.OneOf(between(" ", word, ""), between("\t ", word, ""))).Draw(t, "words")
		filled := parse(t, text).Fill(nil)
		require.False(t, slices.Contains(filled.Args, "/bin/sh"), text)
		require.Equal(t, b.run(t, underSh(text)), b.run(t, filled), text)
	})
}
