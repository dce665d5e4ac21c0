package template

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template/mask"
)

func TestInheritedVariablesAreLeadingWords(t *testing.T) {
	pretend(t, false)
	parsed := parse(t, "OWN={{own}} server --org={{org}}")
	taken := words("NOTION_TOKEN={{x}}", `HEADERS={"a":"{{x|json}}"}`, "ORG={{ org:- }}", "DB=/src/superargs/{{db:-a}}")
	require.NoError(t, parsed.Inherit(append(words("OWN={{other}}", "PLAIN=a"), taken...), nil))

	assert.Equal(t, taken, parsed.Inherited())
	assert.Equal(t, words("x", "db", "own", "org"), parsed.Names())
	assert.True(t, parsed.Arg("x").Secret)
	assert.False(t, parsed.Arg("x").ShowsInProcessList())
	assert.Equal(t, "the variable NOTION_TOKEN", parsed.Arg("x").Fills())
	assert.Equal(t, []Segment{{Text: "NOTION_TOKEN="}, {Text: "{{x}}", Name: "x"}}, parsed.Show(nil)[:2])
	variables, _ := parsed.Words()
	assert.Equal(t, words("OWN={{own}}"), variables)
	assert.Equal(t, words("--", "OWN={{own}}", "server", "--org={{org}}"), parsed.Anchored(t.TempDir()))

	filled := fill(t, parsed, Values{"x": {`a"b`}, "own": {"c"}})
	assert.Equal(t, words("server"), filled.Args)
	assert.Equal(t, words(`NOTION_TOKEN=a"b`, `HEADERS={"a":"a\"b"}`, "ORG=", "DB=/src/superargs/a", "OWN=c"), filled.Env)
}

func TestInheritLeavesAlone(t *testing.T) {
	pretend(t, false)
	parsed := parse(t, "cd a && SET=b server {{a}}")
	require.NoError(t, parsed.Inherit(words(
		"LITERAL={{x}}", "SET={{x}}", "FORMAT={{.Names}}", "BROKEN={{x}} {{y|ulr}}", "BYTES={{x}}\xff", "BASH_FUNC_f%%=() { echo {{x}}; }", "=C:={{x}}",
		"SUDO_COMMAND=./start {{x}}", "npm_lifecycle_script=./start {{x}}", "npm_package_scripts_b=./start {{x}}",
		`ARGV=["superargs","--","server","{{x}}"]`, "COPY=renamed --stdio 'cd a && SET=b server {{a}}'", "OUTER={{x}}"+mask.Padding,
	), words("LITERAL")))
	assert.Empty(t, parsed.Inherited())
	assert.Equal(t, words("a"), parsed.Names())
}

func TestInheritedPlaceholdersFollowTheSameRules(t *testing.T) {
	pretend(t, false)
	inherit := func(text, variable string) *Template {
		parsed := parse(t, text)
		require.NoError(t, parsed.Inherit(words(variable), nil))
		return parsed
	}
	assert.Error(t, inherit(`eval "$A"`, "A={{x}}").Arg("x").Check(words("a;b")))
	assert.NoError(t, inherit(`A="$A/b" server`, "A={{x}}").Arg("x").Check(words(hostile)))
	assert.ErrorContains(t, inherit("server", "A=db://u:{{x}}@h").Arg("x").Check(words("a@b")), "|url")
	assert.True(t, inherit("server", "A=Bearer {{x}}").WouldFailLogin(nil))
	for variable, want := range map[string]string{"A={{l...}}": "only one value fits", "A={{x:-b}}": "two different defaults"} {
		err := parse(t, "server {{x:-a}}").Inherit(words(variable), nil)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, "--literal-env A")
	}
}
