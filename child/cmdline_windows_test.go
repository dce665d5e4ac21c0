package child_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/windows"
)

const (
	afterQuote = "after a double quote"
	lineBreak  = "a line break"
	tooLong    = "command line is longer than"
)

var underWine = windows.NewLazySystemDLL("ntdll.dll").NewProc("wine_get_version").Find() == nil

// quotingTable gives, for a value that can't arrive, the reason for refusing it.
var quotingTable = []struct{ name, value, exe, batch string }{
	{name: "plain", value: "postgres://user@host:5432/db"},
	{name: "spaces", value: " two  words "},
	{name: "tab", value: "a\tb"},
	{name: "path", value: `C:\Program Files (x86)\Some App\data`},
	{name: "share", value: `\\host\c$\notes`},
	{name: "trailing backslash", value: `C:\notes\`},
	{name: "trailing backslash and space", value: `C:\my notes\`},
	{name: "trailing backslash and ampersand", value: `C:\R&D\\`},
	{name: "ampersand", value: "a&echo injected"},
	{name: "query", value: "postgres://host/db?a=1&b=2"},
	{name: "pipes and redirections", value: "a|b||c<d>e>>f"},
	{name: "parentheses", value: "a)b(c"},
	{name: "separators", value: "a,b;c=d"},
	{name: "wildcards", value: "*.?"},
	{name: "caret", value: "a^b^^c^"},
	{name: "exclamation marks", value: "!PATH!"},
	{name: "percent", value: "100%"},
	{name: "percent-encoded", value: "p%40ss%2Fword"},
	{name: "percent variable", value: "%PATH%"},
	{name: "percent parameter", value: "%1 %* %~dp0 %%"},
	{name: "single quotes", value: "it's `so` $HOME"},
	{name: "double quotes", value: `say "hi there" twice`},
	{name: "lone double quote", value: `5" disk`},
	{name: "backslash and quote", value: `a\"b\\"c`},
	{name: "JSON", value: `{"a": "b c", "d": [1, ""]}`},
	{name: "beyond ASCII", value: "Grüße 日本語 🙂"},
	{name: "long", value: strings.Repeat("a", 7000)},
	{name: "ampersand after a quote", value: `a"&echo injected&"`, batch: afterQuote},
	{name: "caret after a quote", value: `a"^b"`, batch: afterQuote},
	{name: "line feed", value: "a\necho injected", batch: lineBreak},
	{name: "carriage return", value: "a\rb", batch: lineBreak},
	{name: "too long for cmd.exe", value: strings.Repeat("a", 8200), batch: tooLong},
	{name: "too long for Windows", value: strings.Repeat("a", 33000), exe: tooLong, batch: tooLong},
}

func TestValueArrivesUnchangedOrIsRefused(t *testing.T) {
	for _, route := range []struct {
		command string
		batch   bool
	}{
		{"server", false},
		{"npx", true},
		{"cmd /c server.exe", false},
		{"cmd /c npx", true},
	} {
		t.Run(strings.ReplaceAll(route.command, "/", ""), func(t *testing.T) {
			s := start(t, "--stdio", route.command+" first {{x}} last")
			for _, row := range quotingTable {
				t.Run(row.name, func(t *testing.T) {
					reason := row.exe
					if route.batch {
						reason = row.batch
					}
					if route.batch && strings.Contains(row.value, "%") && underWine {
						t.Skip("Wine's cmd.exe expands % again and again, the real one once")
					}
					if reason == "" {
						assert.Equal(t, []string{"first", row.value, "last"}, s.update(t, row.value).Args)
					} else {
						s.assertRefused(t, row.value, reason)
					}
				})
			}
		})
	}
}

func (s *session) assertRefused(t *testing.T, value, reason string) {
	t.Helper()
	text, isError := s.call(t, "update_args", map[string]string{"x": value})
	assert.True(t, isError)
	assert.Contains(t, text, "Update refused")
	assert.Contains(t, text, reason)
	assert.NotContains(t, text, value)
}

func TestCmdScriptTakesOnlyHarmlessValues(t *testing.T) {
	s := start(t, "--", "cmd", "/c", `set "SETTING=own text" && npx "two words" {{x}}`)
	for _, row := range quotingTable {
		switch {
		case row.name == "long" && underWine: // crashes its cmd.exe
		case row.name == "long" || row.name == "plain":
			got := s.update(t, row.value)
			assert.Equal(t, []string{"two words", row.value}, got.Args)
			assert.Equal(t, "own text", got.Setting)
		default:
			s.assertRefused(t, row.value, "cmd.exe")
		}
	}
}

func TestVariableCarriesAnyValueThroughNpx(t *testing.T) {
	s := start(t, "--stdio", "SETTING={{x}} npx -y @scope/server")
	for _, row := range quotingTable {
		if row.batch != tooLong {
			got := s.update(t, row.value)
			assert.Equal(t, row.value, got.Setting)
			assert.Equal(t, []string{"-y", "@scope/server"}, got.Args)
		}
	}
}

func TestProgramAndPathsAsTyped(t *testing.T) {
	const value = "a&b c"
	for name, test := range map[string]struct {
		text string
		args []string
	}{
		"exe":              {`"` + programs + `\server.exe" C:\data\ "C:\Program Files\" {{x}}`, []string{`C:\data\`, `C:\Program Files\`, value}},
		"cmd":              {`"` + programs + `\npx.cmd" \\host\share C:\PROGRA~1\{{x}}`, []string{`\\host\share`, `C:\PROGRA~1\` + value}},
		"bat":              {`LEGACY.BAT "" {{x}}`, []string{"", value}},
		"no extension":     {`"` + programs + `\npx" server {{x}}`, []string{"server", value}},
		"relative":         {`./nodejs/npx server {{x}}`, []string{"server", value}},
		"dot after .cmd":   {`.\nodejs\npx.cmd. server {{x}}`, []string{"server", value}},
		"PATH of its own":  {`Path=nodejs npx server {{x}}`, []string{"server", value}},
		"cmd /c and path":  {`cmd /c "` + programs + `\npx.cmd" server {{x}}`, []string{"server", value}},
		"cmd /c, one word": {`SETTING={{x}} cmd /c "my launcher.cmd"`, []string{}},
	} {
		t.Run(name, func(t *testing.T) {
			cmd := command(t, "--stdio", test.text)
			cmd.Dir = filepath.Dir(programs)
			assert.Equal(t, test.args, connect(t, cmd).update(t, value).Args)
		})
	}
}

func TestShellSyntaxIsAUsageError(t *testing.T) {
	for _, text := range []string{"cd dir && npx {{x}}", "npx {{x}} | tee log", "npx {{x}} 2>log", "npx $HOME {{x}}", "npx ~/{{x}}", "exec npx {{x}}"} {
		cmd := command(t, "--stdio", text)
		output, _ := cmd.CombinedOutput()
		assert.Equal(t, 2, cmd.ProcessState.ExitCode(), text)
		assert.Contains(t, string(output), "needs a POSIX shell", text)
	}
}

func TestCheckPrintsAnEntryThatWorks(t *testing.T) {
	cmd := command(t, "--check", "--stdio", "SETTING={{x}} npx -y server")
	output, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", output)
	text, entry, _ := strings.Cut(string(output), "claude_desktop_config.json:")
	assert.Contains(t, text, filepath.Join(programs, "npx.cmd"))
	assert.Contains(t, text, "Tools: report, update_args")

	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     struct{ Path string }
		}
	}
	require.NoError(t, json.Unmarshal([]byte(entry), &config))
	server := config.MCPServers["my-server"]
	cmd = command(t, server.Args...)
	cmd.Path, cmd.Dir = server.Command, os.Getenv("SystemRoot")
	cmd.Env = append(cmd.Env, "PATH="+server.Env.Path)
	assert.Equal(t, "given", connect(t, cmd).update(t, "given").Setting)
}
