//go:build unix

package profile_test

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/template"
)

func TestACommandGetsItsWordsWithNoShell(t *testing.T) {
	home := setHome(t)
	file := mustLoad(t, `a.password.command = ["./printf", "%s|", "~/x", "$HOME *", 1.10]`)
	printf, err := exec.LookPath("printf")
	require.NoError(t, err)
	require.NoError(t, os.Symlink(printf, filepath.Join(filepath.Dir(file.Path), "printf")))
	values, err := file.Profiles[0].Lookup(t.Context())
	require.NoError(t, err)
	assert.Equal(t, template.Values{"password": {home + "/x|$HOME *|1.10|"}}, values)
}

func TestAFailedCommandShowsItsStderrButNotItsOutput(t *testing.T) {
	for script, want := range map[string]string{
		"echo hunter2; echo locked >&2; exit 3": "sh: exit status 3: locked",
		"echo hunter2; exit 1":                  "sh: exit status 1",
		"cat":                                   "sh: its output is empty",
		"{ echo locked >&2; false; } | head -n 1": "sh: its output is empty: locked",
		"yes hunter2": "sh: it printed more than 1048576 bytes",
	} {
		_, err := mustLoad(t, "a.password.command = ['sh', '-c', '"+script+"']").Profiles[0].Lookup(t.Context())
		assert.EqualError(t, err, "password could not be looked up: "+want)
	}
}

func TestACommandEndsWithItsContext(t *testing.T) {
	p := mustLoad(t, "a.password.command = ['sleep', 600]").Profiles[0]
	late, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := p.Lookup(late)
	assert.ErrorContains(t, err, "sleep did not finish")
}
