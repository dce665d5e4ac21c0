package template

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template/mask"
)

func TestForms(t *testing.T) {
	pretend(t, false)
	for _, c := range []struct {
		text   string
		values Values
		want   []string
	}{
		{"{{x}} {{ x }} a{{x}}b{{x}}", x("v"), words("v", "v", "avbv")},
		{`{{x}} "{{x}}" '{{x}}'`, x(hostile), words(hostile, hostile, hostile)},
		{"{{x}} {{y}}", Values{"x": {"{{y}}"}, "y": {"{{x}}"}}, words("{{y}}", "{{x}}")},
		{"{{_a-b.c1}} {{路径}}", Values{"_a-b.c1": {"1"}, "路径": {"2"}}, words("1", "2")},

		{"{{x:-a b}} {{x}}", nil, words("a b", "a b")},
		{"{{ env:-staging }}", nil, words("staging")},
		{"{{x:-a}}", x("v"), words("v")},
		{"{{x:-a}}", x(""), words("a")},
		{`{{x:-$HOME 'a' {"b":1}}} {{y:---flag}}`, nil, words(`$HOME 'a' {"b":1}`, "--flag")},
		{`a {{x:-}} "{{x}}" b`, nil, words("a", "b")},
		{"a {{x:-}} b", x(""), words("a", "b")},
		{"a {{x:-}} b", x("v"), words("a", "v", "b")},
		{"--flag={{x:-}} {{x}}{{x}}", nil, words("")},
		{"a --org={{x:-}} -o{{x}} -Dk={{x}} --env=A={{x}} --b=c{{x}} d", nil, words("a", "--env=A=", "--b=c", "d")},
		{"-i {{flags...:-}} --fast {{extraArgs...:-}} image", nil, words("-i", "--fast", "image")},
		{"--org={{x:-}} -o{{x}}", x("v"), words("--org=v", "-ov")},
		{"-y {{x:-}} a --rm {{l...:-}} b -- {{x}} c --org {{y:-d}} e --fast {{x}}", nil, words("-y", "a", "--rm", "b", "--", "c", "--org", "d", "e", "--fast")},

		{"{{x...}} end", x("a b", hostile), words("a b", hostile, "end")},
		{"--volume={{x...}}:{{x...}}:{{y:-ro}}", x("a", "b"), words("--volume=a:a:ro", "--volume=b:b:ro")},
		{"a --v={{x...:-}} b", nil, words("a", "b")},
		{"{{x...:-a b}}", x(), words("a b")},
		{"{{x...|url}}", x("a b", "c/d"), words("a%20b", "c%2Fd")},

		{"pg://u:{{x|url}}@h", x(`p@ss/w#rd $&'+~é`), words("pg://u:p%40ss%2Fw%23rd%20%24%26%27%2B%7E%C3%A9@h")},
		{`'{"k":"{{x|json}}"}'`, x("a\"b\\c\n\x01<é"), words(`{"k":"a\"b\\c\n\u0001<é"}`)},
		{"{{x|url:-a b}} {{y:-c d|url}}", nil, words("a%20b", "c%20d")},

		{"{{x}} --dir={{x}} a{{x}} {{x}}{{x}}", x("~/n"), words(home+"/n", "--dir="+home+"/n", "a~/n", home+"/n~/n")},
		{"{{x:-~/n}} {{y...}}", Values{"y": {"~/a", "~", "~b/c"}}, words(home+"/n", home+"/a", "~", "~b/c")},

		{"{{x}} --a={{l...}}", nil, words("{{x}}"+mask.Padding, "--a={{l}}"+mask.Padding)},
		{"{{x|url}}", nil, words("{{x}}" + mask.Padding)},
		{`'{{{x}}}' '{"a":{"b":{{x}}}}'`, x("1"), words("{1}", `{"a":{"b":1}}`)},
	} {
		assert.Equal(t, c.want, fill(t, parse(t, "server "+c.text), c.values).Args[1:], c.text)
	}
}

func TestOtherBracesArePlainText(t *testing.T) {
	for _, text := range []string{
		"{{.Names}}", "{{json .}}", "{{ json . }}", "{{json .Config}}", "{{if .A}}a{{else if .B}}b{{else}}c{{end}}", "{{- end -}}", "{{end -}}",
		`{{range $k, $v := .Env}}`, `{{index .Labels "a:b"}}`, `{"a":{"b":1}}`, `{{"a":1}}`, "{{}}", "{{", "{{1}}",
	} {
		parsed, err := ParseWords(words("server", text))
		require.NoError(t, err, text)
		assert.Equal(t, words("server", text), parsed.Fill(nil).Args)
	}
}

func TestUsageErrors(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]string{
		"server {{token} sesame":             `malformed placeholder "{{token}";`,
		"server {{pw|ulr}}":                  `"{{pw|ulr}}"`,
		"server {{a b}}":                     `"{{a b}}"`,
		"server {{a.}}":                      `"{{a.}}"`,
		"server {{a:b}}":                     `"{{a:b}}"`,
		"server {{dirs ...}}":                `"{{dirs ...}}"`,
		"server {{end}":                      `"{{end}"`,
		"server {{a|url|json}}":              "malformed",
		"server {{a}} {{a...}}":              "a list in one place",
		"server {{a:-1}} {{a:-2}}":           "two different defaults",
		"server {{a...}}:{{b...}}":           "two lists in one word",
		"A={{a...}} server":                  "only one value fits",
		"server >{{a...}}":                   "only one value fits",
		"python -c {{a...}}":                 "only one value fits",
		"ssh host 'server {{a...}}'":         "make it a word of its own",
		"ssh host {{a:-b c}}":                "the default of a stands in text that ssh may run",
		"server 'a":                          "unbalanced quote",
		`server $A "{{a}}`:                   "not valid shell text",
		`sh -c 'server "{{a}}'`:              "not valid shell text",
		"server &&":                          "not valid shell text",
		"cat <<E\n$A{{a}}\nE":                "the value of {{a}} would join",
		`server $A \{{a}}`:                   `follows a \ or $`,
		`server "${{a}}"`:                    `follows a \ or $`,
		"server --org {{org:-}} --read-only": "write --org={{org:-}}, which is then left out",
		"cd a; server --org {{a:-}} b":       "write --org={{a:-}},",
		"server --org {{orgName:-}}":         "write --org={{orgName:-}},",
		"server --api-key {{api_key:-}}":     "write --api-key={{api_key:-}},",
		"server -u {{a:-}} b":                "write -u{{a:-}},",
		"server -o {{a:-}} b":                "write -o{{a:-}},",
		"server --root {{a...:-}} b":         "write --root={{a...:-}},",
		"server --org {{a}} b {{a:-}}":       "write --org={{a}},",
		`server $'\x4{{a}}'`:                 "would join",
		"server <(echo ${{a}})":              "would join",
		"":                                   "names no program",
		"+!0{{a}}":                           "names no program",
		"cat <<\rE":                          `\rE`,
		"A=1":                                "names no program",
		"server \xff":                        "not UTF-8",
		"server \U000F0000":                  "private-use",
		"s " + strings.Repeat("{{a}}", 1001): "more than 1000 placeholders",
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, want, "%.80q", text)
	}
}

func TestArgumentsAreInOrderOfFirstAppearance(t *testing.T) {
	parsed := parse(t, "A={{c}} server {{a:-1}} {{b...}} {{c}}")
	assert.Equal(t, words("c", "a", "b"), parsed.Names())
	assert.Equal(t, words("c", "b"), parsed.Unset(nil))
	assert.Equal(t, words("b"), parsed.Unset(Values{"c": {"v"}}))
	assert.Nil(t, parsed.Arg("d"))
}

func TestWarnings(t *testing.T) {
	long := strings.Repeat("n", 65)
	warnings := parse(t, "server {{路径}} {{"+long+"}} {{"+long[1:]+"}}").Warnings()
	require.Len(t, warnings, 2)
	assert.Contains(t, warnings[0], "路径")
	assert.Contains(t, warnings[1], long)
}
