package profile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template"
	"superargs/template/profile"
)

const command = "server {{host}} {{port:-1}} {{version:-}} {{verbose:-}} {{folders...:-}} {{password}} {{tls.key:-}}"

func parse(t testing.TB, command string) *template.Template {
	t.Helper()
	parsed, err := template.Parse(command)
	require.NoError(t, err)
	return parsed
}

func write(t testing.TB, folder, name, text string) string {
	t.Helper()
	path := filepath.Join(folder, name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func load(t testing.TB, text string, command *template.Template) (*profile.File, error) {
	t.Helper()
	file, err := profile.Read(write(t, t.TempDir(), "profiles.toml", text))
	if err != nil {
		return nil, err
	}
	return file, file.Check(command)
}

func mustLoad(t testing.TB, text string) *profile.File {
	t.Helper()
	file, err := load(t, text, parse(t, command))
	require.NoError(t, err)
	return file
}

func TestEveryFormKeepsItsMeaning(t *testing.T) {
	data, err := os.ReadFile("testdata/every-form.toml")
	require.NoError(t, err)
	sample := strings.ReplaceAll(string(data), "\r\n", "\n")
	want := []profile.Profile{
		{Name: "staging", Description: `Last night's "copy" # café`, Values: template.Values{
			"host": {"staging.example.com"}, "port": {"5432"}, "version": {"1.10"}, "verbose": {"true"},
			"folders": {"/a", "/b c", "0o17", "1e3", "+1_000", "false"},
		}},
		{Name: "db.example.com", Values: template.Values{"host": {`C:\temp\new`}, "version": {"2027-01-04"}, "folders": {"one item"}}},
		{Name: "my shop", Values: template.Values{
			"host": {`C:\temp\new`}, "tls.key": {"BEGIN 1.10\n  a\tb \"c\"\nEND\n"}, "folders": {"/a", "/b"},
		}},
		{Name: "2027", Values: template.Values{"tls.key": {`it's 0x10 \n`}, "port": {""}, "folders": {}}, Asked: []string{"password"}},
		{Name: "dotted", Values: template.Values{}},
		{Name: "defaults", Values: template.Values{}},
	}
	for _, text := range []string{sample, "\uFEFF" + strings.ReplaceAll(sample, "\n", "\r\n"), strings.TrimSpace(sample)} {
		file := mustLoad(t, text)
		var got []profile.Profile
		for _, p := range file.Profiles {
			got = append(got, profile.Profile{Name: p.Name, Description: p.Description, Values: p.Values, Asked: p.Asked})
		}
		assert.Equal(t, want, got)
		assert.Equal(t, []string{"HOST_OF_DOTTED", "STAGING_PASSWORD"}, file.Variables())
		assert.Same(t, file.Profiles[2], file.Find("my shop"))
		assert.Nil(t, file.Find("Staging"))
	}
}

func TestAMistakeHasItsLineAndAHintButNoValue(t *testing.T) {
	const notTOML, path, lookups, dots = "straight quotes", "single quotes", `{ command = ["program", "word"] }`, `["db.example.com"]`
	for line, hint := range map[string]string{
		`password = hunter2`:                             notTOML,
		`password = 2hunter`:                             notTOML,
		`password = "hunter2`:                            notTOML,
		`password = “hunter2”`:                           notTOML,
		`password: "hunter2"`:                            notTOML,
		`password =`:                                     notTOML,
		`hunter2`:                                        notTOML,
		`port = 0123`:                                    notTOML,
		`port = 123456789012345678901234567890`:          notTOML,
		`version = 2027-01-04 10:00:00`:                  notTOML,
		`folders = ["hunter2" "b"]`:                      notTOML,
		`verbose = "hunter2"`:                            "already",
		`[first]`:                                        "already",
		"password = 'hunter\xe9'":                        "UTF-8",
		`host = "C:\Users\hunter2"`:                      path,
		`host = "C:\temp\new"`:                           path,
		`host = "C:\\hunter2\new"`:                       path,
		`host = "C:\"`:                                   path,
		`host = "\\hunter2\files"`:                       path,
		`folders = ['a', "notes\new"]`:                   path,
		`password = { file = ".\token" }`:                path,
		`[my shop]`:                                      `["my shop"]`,
		`[büro]`:                                         `["my shop"]`,
		`[db.example.com]`:                               dots,
		`[first.eu]`:                                     dots,
		`tls.key = "hunter2"`:                            dots,
		`[[second]]`:                                     "[staging]",
		`[""]`:                                           "[staging]",
		`pasword = "hunter2"`:                            `"pasword" is not a placeholder of the command; the keys are description, folders, host,`,
		`host = ["hunter2"]`:                             "not an array",
		`host = ""`:                                      "host is empty",
		`host = "hunter2\u0000"`:                         "NUL",
		`description = []`:                               "must be a string",
		`description = { env = "A" }`:                    "must be a string",
		`folders = ["hunter2", "<ask>"]`:                 "not for one item",
		`folders = [["hunter2"]]`:                        "only strings",
		`folders = [{ env = "A" }]`:                      "only strings",
		`password = {}`:                                  lookups,
		`password = { env = "" }`:                        lookups,
		`password = { cmd = ["hunter2"] }`:               lookups,
		`password = { command = "echo hunter2" }`:        lookups,
		`password = { command = [] }`:                    lookups,
		`password = { env = "A", file = "hunter2.txt" }`: lookups,
	} {
		for _, end := range []string{"", "\n", "\n\n[last]\n"} {
			_, err := load(t, "[first]\nverbose = true\n"+line+end, parse(t, command))
			require.Error(t, err, line)
			assert.ErrorContains(t, err, "profiles.toml:3: ", "%q", line+end)
			assert.ErrorContains(t, err, hint, line)
			assert.NotContains(t, err.Error(), "hunter", line)
		}
	}
}

func TestAMistakeInTheFileAsAWhole(t *testing.T) {
	for text, want := range map[string]string{
		"[a]\nhost.env = 'A'\nhost = 'b'": "profiles.toml:3: this name is already",
		"[a]\nhost = [\n'b',\n]":          "profiles.toml:2: host takes one",
		"":                                "has no profile",
		"# nothing yet\n":                 "has no profile",
		"host = 'a'\n[first]\n":           "profiles.toml:1: each value belongs to a profile",
		"\xff\xfe[\x00a\x00]\x00":         "UTF-16",
		"\x00[\x00a\x00]":                 "UTF-16",
		"#" + strings.Repeat("x", 1<<20):  "over the limit of 1 MiB",
	} {
		_, err := load(t, text, parse(t, command))
		assert.ErrorContains(t, err, want)
	}
	_, err := profile.Read(t.TempDir())
	assert.ErrorContains(t, err, "not a regular file")
	_, err = profile.Read(filepath.Join(t.TempDir(), "missing.toml"))
	assert.ErrorIs(t, err, os.ErrNotExist)
	assert.ErrorContains(t, err, "missing.toml")
}

func setHome(t *testing.T) string {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	return home
}

func TestThePathIsAbsolute(t *testing.T) {
	home := setHome(t)
	want := write(t, home, "p.toml", "[a]")
	t.Chdir(home)
	for _, path := range []string{"~/p.toml", "p.toml"} {
		file, err := profile.Read(path)
		require.NoError(t, err)
		assert.Equal(t, want, file.Path)
	}
}

func TestAPlaceholderNamedDescriptionKeepsItsMeaning(t *testing.T) {
	file, err := load(t, "[a]\ndescription = 'text'", parse(t, "server {{description}}"))
	require.NoError(t, err)
	assert.Equal(t, template.Values{"description": {"text"}}, file.Profiles[0].Values)
	assert.Empty(t, file.Profiles[0].Description)
}

func TestAllowIsNotForProfiles(t *testing.T) {
	restricted := parse(t, command)
	require.NoError(t, restricted.Arg("host").Allow("a|b"))
	_, err := load(t, "[a]\nhost = 'c'", restricted)
	assert.NoError(t, err)
}

func TestALiteralSecretThatOthersCanRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no permission bits")
	}
	for line, secret := range map[string]bool{
		`password = "hunter2"`:                 true,
		`host = "postgres://app:hunter2@db/x"`: true,
		`host = "postgres://app@db/x"`:         false,
		`password = "<ask>"`:                   false,
		`password = { env = "A" }`:             false,
	} {
		for _, mode := range []os.FileMode{0o600, 0o640, 0o604} {
			path := write(t, t.TempDir(), "p.toml", "[a]\n"+line)
			require.NoError(t, os.Chmod(path, mode))
			file, err := profile.Read(path)
			require.NoError(t, err)
			warning := file.Warning(parse(t, command))
			assert.Equal(t, secret && mode != 0o600, strings.Contains(warning, "p.toml:2: "), "%s in %v", line, mode)
			assert.NotContains(t, warning, "hunter2")
		}
	}
}

func BenchmarkReadAndCheck(b *testing.B) {
	for _, count := range []int{10, 1000, 10_000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "[p%d]\nhost = 'db%[1]d.example.com'\nport = 5432\npassword = { env = 'P%[1]d' }\n", i)
		}
		path, parsed := write(b, b.TempDir(), "p.toml", text.String()), parse(b, command)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				file, err := profile.Read(path)
				require.NoError(b, err)
				require.NoError(b, file.Check(parsed))
				require.Len(b, file.Variables(), count)
			}
		})
	}
}
