package profile_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template"
)

func TestAValueLosesOnlyItsLastLineBreak(t *testing.T) {
	file := mustLoad(t, "[a]\nhost = 'literal'\npassword = { file = 'secret' }")
	for text, want := range map[string]string{
		"a":           "a",
		" a \n":       " a ",
		"\uFEFFa\r\n": "a",
		"a\n  b\n\n":  "a\n  b\n",
	} {
		write(t, filepath.Dir(file.Path), "secret", text)
		values, err := file.Profiles[0].Lookup(t.Context())
		require.NoError(t, err)
		assert.Equal(t, template.Values{"password": {want}}, values, "each call looks again")
	}
}

func TestAListHasAnItemOnEachLine(t *testing.T) {
	write(t, setHome(t), "folders", "/a b\r\n\r\n/c\n")
	t.Setenv("A_PASSWORD", "hunter2")
	values, err := mustLoad(t, "[a]\nfolders = { file = '~/folders' }\npassword.env = 'A_PASSWORD'").Profiles[0].Lookup(t.Context())
	require.NoError(t, err)
	assert.Equal(t, template.Values{"folders": {"/a b", "/c"}, "password": {"hunter2"}}, values)
}

func TestAFailedLookupNamesItsCauseAndReturnsWhatItHas(t *testing.T) {
	home := setHome(t)
	write(t, home, "blank", "\n")
	write(t, home, "utf16", "h\x00i\x00")
	t.Setenv("A_PASSWORD", "hunter2")
	t.Setenv("EMPTY", "")
	for lookup, want := range map[string]string{
		`env = "NO_SUCH_VARIABLE"`:      "^port .*NO_SUCH_VARIABLE is not set",
		`env = "EMPTY"`:                 "^port .*EMPTY is empty",
		`file = "~/missing"`:            "^port .*missing: ",
		`file = "~/blank"`:              "^port .*blank is empty",
		`file = "~/utf16"`:              "^port holds a NUL.*utf16",
		`command = ["no-such-program"]`: "^port .*no-such-program",
	} {
		values, err := mustLoad(t, "[a]\npassword.env = 'A_PASSWORD'\nport = {"+lookup+"}").Profiles[0].Lookup(t.Context())
		require.Error(t, err, lookup)
		assert.Regexp(t, want, err.Error())
		assert.Equal(t, []string{"hunter2"}, values["password"])
	}
}
