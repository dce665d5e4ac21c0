package template

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/child"
)

func TestPlainCommandsRunWithoutAShell(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]child.Command{
		" npx -y @scope/pkg@1.0\n":     {Args: words("npx", "-y", "@scope/pkg@1.0")},
		`server 'a $b\' "c 'd'" '' e~`: {Args: words("server", `a $b\`, "c 'd'", "", "e~")},
		"A={{x}} B='c d' server C=1":   {Args: words("server", "C=1"), Env: words("A="+hostile, "B=c d")},
		"A={{y:-}} server":             {Args: words("server"), Env: words("A=")},
		`"A=1" server`:                 {Args: words("A=1", "server")},
	} {
		assert.Equal(t, want, fill(t, parse(t, text), x(hostile)), text)
	}
}

func TestOtherCommandsRunUnderSh(t *testing.T) {
	pretend(t, false)
	for _, text := range []string{
		"server $A", `server "$A"`, "server ~/a", "server\t~/a", "A=~/a server", "A=b:~/a server", "cd a && server", "a | b",
		"server 2>log", "server *", `server a\ b`, `server a\ `, "server # note", "exec server", "A=1 exec server", "a\nb",
	} {
		assert.Equal(t, words("/bin/sh", "-c", text), parse(t, text).Fill(nil).Args)
	}
}

func TestWordsAreTakenAsGiven(t *testing.T) {
	for _, windows := range []bool{false, true} {
		pretend(t, windows)
		parsed, err := ParseWords(words("A={{x}}", "B=$C d", "server", "$HOME", "a 'b' \\", "", "*", "D={{x}}"))
		require.NoError(t, err)
		filled := fill(t, parsed, x(hostile))
		assert.Equal(t, words("server", "$HOME", "a 'b' \\", "", "*", "D="+hostile), filled.Args)
		assert.Subset(t, filled.Env, words("A="+hostile, "B=$C d"))
	}
}

func TestWindowsSplitsWithoutAShell(t *testing.T) {
	pretend(t, true)
	for text, want := range map[string][]string{
		`"C:\Program Files\nodejs\node.exe" C:\new\table.js`: {`C:\Program Files\nodejs\node.exe`, `C:\new\table.js`},
		`server "C:\My Notes\" \\host\share\{{x}}`:           {"server", `C:\My Notes\`, `\\host\share\` + hostile},
		`C:\PROGRA~1\server.exe '\\host\C$' {a} %A%`:         {`C:\PROGRA~1\server.exe`, `\\host\C$`, "{a}", "%A%"},
		`server C:\notes\`:            {"server", `C:\notes\`},
		"cmd /c npx -y server {{x}}":  {"npx", "-y", "server", hostile},
		"CMD.EXE /C npx a {{x}}":      {"npx", "a", hostile},
		`cmd /c "cd C:\a && server"`:  {"cmd", "/c", `cd C:\a && server`},
		`cmd /c server %APPDATA%\a`:   {"cmd", "/c", "server", `%APPDATA%\a`},
		`pwsh -File server.ps1 {{x}}`: {"pwsh", "-File", "server.ps1", hostile},
	} {
		assert.Equal(t, want, fill(t, parse(t, text), x(hostile)).Args, text)
	}
	assert.Equal(t, child.Command{Args: words("npx", "-y", "server"), Env: words("TOKEN=" + hostile)},
		fill(t, parse(t, "TOKEN={{x}} npx -y server"), x(hostile)))
}

func TestWindowsRefusesShellSyntax(t *testing.T) {
	pretend(t, true)
	for text, culprit := range map[string]string{
		"a && b": "'&'", "a | b": "'|'", "a $HOME": "'$'", `a "$HOME"`: "'$'", "a ~/b": "'~'", "a >b": "'>'", "a *": "'*'",
		"exec a": `"exec"`, `a "{\"b\":1}"`: `\"`,
	} {
		_, err := Parse(text)
		assert.ErrorContains(t, err, culprit+" needs a POSIX shell, which Windows lacks", text)
	}
}

func TestWindowsLimitsWhatCmdParses(t *testing.T) {
	pretend(t, true)
	for _, text := range []string{
		`cmd /c "cd a && server {{x}}"`, "cmd /d /s /c server {{x}}", "cmd /c server %A% {{x}}", `Dir={{x}} cmd /c "server %dIR%"`,
	} {
		arg := parse(t, text).Arg("x")
		assert.NoError(t, arg.Check(words("C:/a-b")), text)
		assert.ErrorContains(t, arg.Check(words("a&b")), "cmd.exe", text)
		assert.ErrorContains(t, arg.Check(words("%PATH%")), "cmd.exe", text)
	}
	assert.Empty(t, parse(t, `A={{x}} cmd /c "cd a && server"`).Arg("x").Limit())
}

func TestNpmLogsAreOffWhileAValueIsInAnArgument(t *testing.T) {
	pretend(t, false)
	env := func(text string, values Values) string { return strings.Join(parse(t, text).Fill(values).Env, " ") }
	assert.Regexp(t, "npm_config_logs_max=0 npm_config_logs_dir=.", env("npx server {{x}}", x("v")))
	assert.Contains(t, env(`export A={{x}}; npx server "$A"`, x("v")), "npm_config_logs_max=0")
	assert.Empty(t, env("npx server {{x}}", nil))
	assert.Equal(t, "A=v", env("A={{x}} npx server", x("v")))
	assert.Equal(t, "npm_config_logs_max=3", env("npm_config_logs_max=3 npx server {{x}}", x("v")))
	t.Setenv("NPM_CONFIG_LOGS_DIR", "logs")
	assert.Empty(t, env("npx server {{x}}", x("v")))
}

func TestWouldFailLogin(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]bool{
		"server {{x}}":                             false,
		"server https://host {{x}}":                false,
		"server https://{{y:-host}} {{x}}":         false,
		"server --header {{y:-a}}":                 false,
		"server pg://u:{{x|url}}@host":             true,
		"URL=https://{{x}} server":                 true,
		"server {{y:-https://host}}/{{x}}":         true,
		`cd a && server "https://"{{x}}`:           true,
		"sh -c 'server https://{{x}}'":             true,
		"A={{x}} server --HEADER a":                true,
		`server "authorization: {{x}}"`:            true,
		`cd a && AUTH="Bearer {{y:-a}}" cmd {{x}}`: true,
	} {
		parsed := parse(t, text)
		assert.Equal(t, want, parsed.WouldFailLogin(nil), text)
		assert.False(t, parsed.WouldFailLogin(x("v")), text)
	}
}

func TestProgramIsUnset(t *testing.T) {
	assert.True(t, parse(t, "{{x}}/server").ProgramIsUnset(nil))
	assert.False(t, parse(t, "server {{x}}").ProgramIsUnset(nil))
}

func TestSpellingsIncludeWhatTheServerGets(t *testing.T) {
	pretend(t, false)
	assert.Equal(t, words("~/a b", home+"/a b", "%7E%2Fa%20b"), parse(t, "server {{x}} a{{x|url}}").Arg("x").Spellings(words("~/a b")))
}

// The time for one unit should be about the same at each size.
func BenchmarkGrowth(b *testing.B) {
	pretend(b, false)
	numbered := func(format string, n int) (all []string) {
		for i := range n {
			all = append(all, fmt.Sprintf(format, i))
		}
		return all
	}
	command := func(start, unit string) func(int) (string, Values) {
		return func(n int) (string, Values) { return start + strings.Join(numbered(unit, n), ""), nil }
	}
	list := func(text string) func(int) (string, Values) {
		return func(n int) (string, Values) { return text, x(numbered("%d", n)...) }
	}
	for _, c := range []struct {
		name  string
		input func(n int) (string, Values)
	}{
		{"value", func(n int) (string, Values) {
			return "cd a; s {{x}} {{x|url}} {{x|json}}", x(strings.Repeat("a'é\n\\", n))
		}},
		{"plainList", list("s --v={{x...}}")},
		{"nestedList", list("cd a; sh -c 's --v={{x...}}'")},
		{"plainWords", command("s", " p {{a%d}}")},
		{"oneWord", command("s ", "{{a%d}}/")},
		{"shellWords", command("cd a; s", ` "$A{{a%d:-1}}" {{b:-}}`)},
		{"nestedShells", command("", "sh -c 's {{a%d}}'; ")},
		{"variables", command("eval $A; ", "A=$B%[1]d; B%[1]d={{a%[1]d}}; ")},
	} {
		for _, n := range []int{30, 500, 16000} {
			text, values := c.input(n)
			if strings.Count(text, "{{") > 1000 {
				continue
			}
			b.Run(fmt.Sprintf("%s/%d", c.name, n), func(b *testing.B) {
				for b.Loop() {
					parsed := parse(b, text)
					fill(b, parsed, values)
					parsed.WouldFailLogin(values)
					parsed.Show(values)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/unit")
			})
		}
	}
}
