package template

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// A place, with values that it takes and values that it refuses.
type examples struct {
	text           string
	takes, refuses []string
}

func checkExamples(t *testing.T, refusal string, all []examples) {
	pretend(t, false)
	for _, c := range all {
		arg := parse(t, c.text).Arg("x")
		for _, value := range c.takes {
			assert.NoError(t, arg.Check(words(value)), "%s: %.80q", c.text, value)
		}
		for _, value := range c.refuses {
			if err := arg.Check(words(value)); assert.ErrorContains(t, err, refusal, "%s: %.80q", c.text, value) {
				assert.NotContains(t, err.Error(), value)
			}
		}
	}
}

func TestAValueStaysInItsPartOfAURL(t *testing.T) {
	checkExamples(t, "{{x|url}}", []examples{
		{"server db://u:{{x}}@host", words("a:b!$&'+=é", "p%40ss"), words("a@b", "a#b", "a/b", "a?b", "x y", "100%", `a\b`, "a\nb")},
		{"A=db://{{x}}:pw@host server", words("me"), words("a:b", "me@corp")},
		{"server db://{{x}}@host", words("me:pw"), words("me:p@ss")},
		{"server --url=db://u:pw@{{x}}/db", words("host:5432", "[::1]:5432", "a,b", "host/prefix"), words("a@b", "a?b", "a#b")},
		{"server https://{{x}}.example.com", words("eu"), words("other.test/", "other.test#")},
		{"server http://localhost:{{x}}", words("80", "80/mcp"), words("80@other.test")},
		{"server sqlite:///{{x}}", words("a/b c/100%.db", "@a"), words("a?host=b", "a#b")},
		{"server 'db://h/db?a={{x}}'", words("a/b?c@d="), words("a&host=b", "a#b", "a+b")},
		{"server 'db://h/db?{{x}}'", words("a=1&b=2"), words("a#b")},
		{`server '{"url":"db://u:{{x|json}}@h"}'`, words("ab"), words("a@b")},
		{"server {{x}} {{x}}/v1 db://{{x}}", words("u:p@h:1/a b?c=d&e#f"), nil},
		{"server db://u:{{x|url}}@h 'jdbc:a://h;password={{x}}' 'url=db://h password={{x}}'", words(hostile), nil},
	})
}

func TestAValueStaysInItsPlaceInJSON(t *testing.T) {
	checkExamples(t, "{{x|json}}", []examples{
		{`server '{"path":"{{x}}"}'`, words("/a b/é'{}"), words(`C:\new`, `a","b":"c`, "a\nb")},
		{`A='{"a":"\"\\","b":["c {{x}}"]}' server`, words("a"), words(`a"b`)},
		{`server --config='{"a":{{x}}}'`, words("1", "true", `"a"`, `{"b":[]}`), words("text", `1,"admin":true`)},
		{`server '{"a":[{{x}}]}'`, words(`"a","b"`), words(`1],"b":[2`)},
		{`server '{"a":"{{x|json}}","b":"{{x|url}}"}' {{x}}`, words(hostile), nil},
	})
}

func TestNpxGetsNothingThatItsShellWouldExpand(t *testing.T) {
	checkExamples(t, "npx would let its shell expand", []examples{
		{
			"npx -y server {{x}}",
			words(`{"a":[1,2],"b":3}`, "pg://u@[::1]:5432/db", "[::1]:80", "p{a}ss,1", "a]b[c", "a[0-9] b", "{a,b}$"),
			words("{db,--allow-write}", "a{1..3}", "{a},b}", "a[0-9]", "/app/[id]"),
		},
		{"cd a && npm exec -- server --pw={{x}}", words("a[0-9]"), words("{a,b}")},
		{"docker run node npx server {{x}}{{y}}", words("a,b"), words("{db", "a[")},
		{"A={{x}} npx server {{x|url}} 'B: {{x}}'", words("{a,b}[c]"), nil},
		{"uvx server {{x}}", words("{a,b}[c]"), nil},
	})
	large := strings.Repeat("a", 100<<10)
	checkExamples(t, "npx joins all its arguments", []examples{
		{"npx server {{x}}", words(large), words(strings.Repeat("'", 40<<10))},
		{"npx server {{x}} {{y}}", words(large[:59<<10]), words(large)},
	})
}
