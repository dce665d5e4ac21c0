package template

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestCheck(t *testing.T) {
	pretend(t, false)
	full := strings.Repeat("s", 100<<10)
	for _, c := range []struct {
		text, allow string
		items       []string
		refusal     string
	}{
		{"server {{x}}", "", words(full), ""},
		{"server {{x}}", "", words(full + "s"), "100 KiB"},
		{"server {{x...}}", "", words(full, "sesame"), "100 KiB"},
		{"server {{x}}", "", words("sesame\x00"), "NUL"},
		{"server {{x}}", "", words(""), "is empty"},
		{"server {{x...}}", "", nil, "is empty"},
		{"server {{x...:-}}", "", words("sesame", ""), "empty item"},
		{"server {{x:-a}}", "b", words(""), ""},
		{"server {{x}}", "a*", words(""), ""},
		{"server {{x...}}", "a*", nil, ""},
		{"server {{x}}", "a|b", words("b"), ""},
		{"server {{x}}", "a|b", words("a sesame b"), "--allow pattern, a|b"},
		{"server {{x}}", "(?m)a$", words("a\nsesame"), "--allow"},
		{"server {{x...}}", "a|b", words("a", "sesame"), "--allow"},
		{"server {{x}}", "--fast", words("--fast"), ""},
		{"server {{x...}}", "", words("-1", "-0.5", "-1e3"), ""},
		{"server {{x}}", "", words("-inf"), "--allow x=REGEX or the form --flag={{x}}"},
		{"server {{x}}", "", words("-"), "as an option"},
		{"ssh host {{x}}", ".*", words("sesame;"), "text that ssh may run"},
		{"ssh host {{x}}", ".*", words(""), "text that ssh may run"},
		{"ssh host {{x}}", "", words("~/sesame"), "text that ssh may run"},
		{"ssh host {{x|url}}", "", words("~/a b;'"), ""},
		{"server $(({{x}}))", "", words("sesame"), "only 0-9 and"},
		{"A={{x}}; server $((A))", "", words("sesame"), "only 0-9 and"},
	} {
		arg := parse(t, c.text).Arg("x")
		if c.allow != "" {
			require.NoError(t, arg.Allow(c.allow))
		}
		if err := arg.Check(c.items); c.refusal == "" {
			assert.NoError(t, err, c.text)
		} else if assert.ErrorContains(t, err, c.refusal, c.text) {
			assert.NotContains(t, err.Error(), "sesame")
		}
	}
}

func TestAValueDoesNotTurnIntoAnOption(t *testing.T) {
	pretend(t, false)
	for text, refused := range map[string]bool{
		"server {{x}}":                         true,
		"server {{x...}}":                      true,
		"server ''{{x}}/a":                     true,
		"server --flag {{x}}":                  true,
		"server {{y:-}}{{x}}":                  true,
		`server "$EMPTY{{x}}"`:                 true,
		"server ${A:-{{x}}}":                   true,
		"sh -c 'server {{x}}'":                 true,
		"sudo sh -c 'server {{x}}'":            true,
		"ssh host 'server {{x}}'":              true,
		`ssh host 'server "{{x}}"'`:            true,
		"echo 'server {{x}}' | sh":             true,
		"A={{x}}; eval server $A":              true,
		"server --flag={{x}}":                  false,
		"server {{y}}{{x}}":                    false,
		"A={{x}} server":                       false,
		"export A={{x}}; server":               false,
		"server 'Authorization: Bearer {{x}}'": false,
		"ssh host 'server --flag={{x}}'":       false,
	} {
		err := parse(t, text).Arg("x").Check(words("-rf"))
		assert.Equal(t, refused, err != nil, "%s: %v", text, err)
	}
}

func TestSeveralPatternsAreAlternatives(t *testing.T) {
	arg := parse(t, "server {{x}}").Arg("x")
	require.Error(t, arg.Allow("a)|(b"))
	require.NoError(t, arg.Allow("(?i)a"))
	require.NoError(t, arg.Allow("b"))
	assert.NoError(t, arg.Check(words("A")))
	assert.NoError(t, arg.Check(words("b")))
	assert.Error(t, arg.Check(words("B")))
}

func TestChoices(t *testing.T) {
	assert.Nil(t, parse(t, "server {{x}}").Arg("x").Choices())
	ten := "(0|1|2|3|4|5|6|7|8|9)"
	for pattern, want := range map[string][]string{
		"staging|prod": {"staging", "prod"}, "b|a|b|": {"b", "a"}, "8802|8801": {"8802", "8801"}, "^é$": {"é"}, `a\|b`: {"a|b"},
		`(us|eu)\.example`: {"us.example", "eu.example"}, "prod(-eu)?": {"prod-eu", "prod"},
		"": nil, "a.b": nil, "a+": nil, "(|a)*": nil, "[ab]": nil, `\d`: nil, "prod|.*": nil, "(?i)prod": nil, `\Qa|b\E`: nil,
		ten + ten + "|a": nil, strings.Repeat(ten, 30): nil,
	} {
		arg := parse(t, "server {{x}}").Arg("x")
		require.NoError(t, arg.Allow(pattern))
		assert.Equal(t, want, arg.Choices(), pattern)
	}
	arg := parse(t, "server {{x}}").Arg("x")
	require.NoError(t, arg.Allow(ten+ten))
	assert.Len(t, arg.Choices(), 100)
}

func TestTrustedValuesSkipOnlyAllow(t *testing.T) {
	arg := parse(t, "server {{x...}}").Arg("x")
	assert.False(t, arg.Allows(words("a")))
	require.NoError(t, arg.Allow("a|-b"))
	assert.True(t, arg.Allows(words("a", "-b")))
	assert.False(t, arg.Allows(words("a", "c")))
	assert.NoError(t, arg.CheckTrusted(words("c", "-b")))
	assert.ErrorContains(t, arg.CheckTrusted(words("-c")), "as an option")
	assert.ErrorContains(t, arg.CheckTrusted(words("c\x00")), "NUL")
}

func TestPaths(t *testing.T) {
	pretend(t, false)
	parsed := parse(t, "server a{{x...}} {{x...}} {{y:-~/b}} a{{z:-~/c}}")
	assert.Equal(t, words(home+"/a", "b"), parsed.Paths(x("~/a", "b"), parsed.Arg("x")))
	assert.Equal(t, words(home+"/b"), parsed.Paths(nil, parsed.Arg("y")))
	assert.Equal(t, words("~/c"), parsed.Paths(nil, parsed.Arg("z")))
	assert.Nil(t, parsed.Paths(nil, parsed.Arg("x")))
}

func TestChanges(t *testing.T) {
	parsed := parse(t, "server {{x}} {{y:-a}}")
	assert.True(t, Values{}.Changes(parsed.Arg("x"), words("v")))
	assert.False(t, x("v").Changes(parsed.Arg("x"), words("v")))
	assert.False(t, Values{}.Changes(parsed.Arg("y"), words("a")))
	assert.True(t, Values{"y": {"b"}}.Changes(parsed.Arg("y"), words("")))
}
