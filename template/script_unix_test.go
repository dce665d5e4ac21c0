//go:build unix

package template

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template/mask"
)

func TestAValueIsDataInEveryContext(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		for text, want := range map[string]string{ // § is the value, and | ends a word
			`server {{x}} "{{x}}" '{{x}}' $W`:                    "§|§|§|w",
			`server a{{x}}"b{{x}}c"'d{{x}}e' $TWO`:               "a§b§cd§e|1|2",
			`server $W{{x}} "$W{{x}}" ${W}{{x}}`:                 "w§|w§|w§",
			`server '${{x}}' '\{{x}}' '$'{{x}}`:                  `$§|\§|$§`,
			"server a\\\n{{x}} \\\n {{x}}":                       "a§|§",
			`server ~/{{x}} ~{{x}} {{x}}*`:                       home + "/§|~§|§*",
			`server "$(printf %s {{x}})" "$(printf %s '{{x}}')"`: "§|§",
			"server \"`printf %s {{x}}`\"":                       "§",
			`V={{x}} server $W`:                                  "V=§|w",
			`export V={{x}}; server`:                             "V=§",
			`export "V=a{{x}}"; exec server`:                     "V=a§",
			`set -aeu; IFS=_0; V={{x}}; server {{x}}`:            "V=§|§",
			`cd / && server {{x}} | cat`:                         "§",
			`(server {{x}}); { server {{x}}; } 2>&1`:             "§|§",
			`if [ -n {{x}} ]; then server {{x}}; fi`:             "§",
			`case {{x}} in {{x}}) server same;; esac`:            "same",
			`f() { server "$1" {{x}}; }; f {{x}}`:                "§|§",
			"sh -c server\\ \r{{x}}; server \r# {{x}}":           "\r§|\r#|§",
			"# a comment\nserver {{x}} # another":                "§",

			`sh -c 'server {{x}} "{{x}}"'`:                          "§|§",
			`sh -c "server {{x}} '{{x}}'"`:                          "§|§",
			`sh -c 'server "$1" {{x}}' sh {{x}}`:                    "§|§",
			`sh -ec -- 'V={{x}} server'`:                            "V=§",
			`sh +x -c -o errexit 'server {{x}}'`:                    "§",
			`sh -euo noglob -c 'server {{x}}'`:                      "§",
			`cd / && sh -c 'server {{x}}' && server {{x}}`:          "§|§",
			`V={{x}} exec sh -c "server $TWO \"\$W{{x}}\""`:         "V=§|1|2|w§",
			`command sh -c server\ {{x}}`:                           "§",
			`sh -c "sh -c 'server {{x}}'; server {{x}}"`:            "§|§",
			`sh -c "sh -c \"server $TWO \$W {{x}}\""`:               "1|2|w|§",
			`server "$(sh -c 'printf %s {{x}}')"`:                   "§",
			`sh -c 'server {{x}}'; sh -c 'server $W'; server {{x}}`: "§|w|§",
		} {
			got := b.run(t, parse(t, text).Fill(x(hostile))) // quoting holds even where Check would refuse
			assert.Equal(t, strings.ReplaceAll(strings.ReplaceAll(want, "|", "\x00"), "§", hostile), strings.Join(got, "\x00"), text)
		}
	})
}

func TestFormsUnderAShell(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		for _, c := range []struct {
			text   string
			values Values
			want   []string
		}{
			{`server --v={{x...}}:$W`, x("a b", hostile), words("--v=a b:w", "--v="+hostile+":w")},
			{`server "{{x...}}={{y:-1}}" '{{x...}}'`, x("a", "b"), words("a=1", "b=1", "a", "b")},
			{`server {{x...}}"$(printf %s {{x...}})"`, x("a", "b"), words("aab", "bab")},
			{`for a in 1 2; do server {{x...}}; done`, x("a", "b"), words("a", "b", "a", "b")},
			{`server ${A:-{{x}}} "${A-a {{x}}}" ${W:-{{x}}}`, x("v"), words("v", "a v", "w")},
			{`server --v={{x:-}} -v{{x}} --w={{y:-}}`, Values{"y": {"a b"}}, words("--w=a b")},
			{`server a {{x...:-}} --v={{x...}} {{y:-}} "{{y}}" b{{y}}`, nil, words("a", "b")},
			{`V={{x:-}} server {{y:-$HOME *}}`, nil, words("V=", "$HOME *")},
			{`server {{x|url}} {{x|json}}`, x(`a "b"`), words("a%20%22b%22", `a \"b\"`)},
			{`V={{x}} server {{x}} a{{x}}`, x("~/n"), words("V="+home+"/n", home+"/n", "a~/n")},
			{`V={{x}} server {{l...}}`, nil, words("V={{x}}"+mask.Padding, "{{l}}"+mask.Padding)},
			{`env sh -c 'server $W{{x...}} {{y:-}} {{z}}'`, x("a", "b"), words("wa", "wb", "{{z}}"+mask.Padding)},
			{`eval server {{x...}}`, x("a", "b"), words("a", "b")},
			{`echo server {{x}} | sh`, x("a"), words("a")},
			{`server $(({{x}} + 1))`, x("-3"), words("-2")},
			{"cat <<E\n{{x}}\nserver $W\nE", x("E"), words("E\nserver w\n")},
			{"cat <<-'E' && cat <<F\n\t{{x}}\n\tE\n{{x}}$W\nF\n", x("E"), words("E\nEw\n")},
		} {
			for _, text := range words("true; "+c.text, "true; sh -c "+quote(c.text)) {
				assert.Equal(t, c.want, b.run(t, fill(t, parse(t, text), c.values)), text)
			}
		}
	})
}

func TestRedirectionsAndGlobs(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		const name = "a 'b' $c *"
		got := b.run(t, fill(t, parse(t, "mkdir {{x}} other && cd {{x}} && server in >{{x}} && cat <{{x}} && cd .. && server {{x}}/* *"), x(name)))
		assert.Equal(t, words("in", name+"/"+name, name, "other"), got)
	})
}

func TestTheServerInheritsNoHelperVariable(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		for _, text := range []string{
			": {{x}} {{l...}} {{y:-}}; env",
			"set -a; : {{x}} {{l...}}; exec env",
			"sh -c ': {{x}}; env'",
			": {{l...}}; sh -c ': {{x}}; env'; sh -c env; env",
			`: {{x}}; exec sh -c "sh -c ': {{l...}}; env'; env"`,
		} {
			env := b.run(t, fill(t, parse(t, text), Values{"x": {"sesame"}, "l": {"sesame1", "sesame2"}}))[0]
			assert.Contains(t, env, "TWO=1 2", text)
			assert.NotContains(t, env, "sesame", text)
			assert.NotContains(t, env, helperVariable, text)
			assert.NotContains(t, env, privateVariable, text)
		}
	})
}

func TestAVariableIsInNoArgumentList(t *testing.T) {
	eachShell(t, func(t *testing.T, b *sandbox) {
		b.install(t, "sh", `echo "$@" >>arguments; exec `+strings.Join(b.shell, " ")+` "$@"`)
		for _, text := range []string{
			"V={{x}} server", "cd . && V={{x}} server", "sh -c 'V={{x}} server'", `cd . && sh -c "sh -c 'export V={{x}}; server'"`,
		} {
			filled := fill(t, parse(t, text), x("sesame"))
			assert.Equal(t, words("V=sesame"), b.run(t, filled), text)
			assert.NotContains(t, strings.Join(filled.Args, " "), "sesame", text)
		}
		nested, err := os.ReadFile(filepath.Join(b.dir, "arguments"))
		require.NoError(t, err)
		assert.Equal(t, 3, strings.Count(string(nested), "\n"))
		assert.NotContains(t, string(nested), "sesame")
	})
}

func TestLargeValuesAndLists(t *testing.T) {
	numbers := make([]string, 5000)
	for i := range numbers {
		numbers[i] = strconv.Itoa(i)
	}
	eachShell(t, func(t *testing.T, b *sandbox) {
		for text, items := range map[string][]string{
			"cd . && sh -c 'server {{x}}'":    {strings.Repeat("'", 100<<10)},
			"cd . && server {{x...}}":         numbers,
			"cd . && sh -c 'server {{x...}}'": numbers[:2000],
		} {
			assert.Equal(t, items, b.run(t, fill(t, parse(t, text), x(items...))), text)
		}
	})
}
