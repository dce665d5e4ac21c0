//go:build unix

package template

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func project(t *testing.T, name string) string {
	dir := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.MkdirAll(filepath.Join(dir, "notes"), 0o700))
	for _, file := range words("server", "server.js", "notes/a") {
		require.NoError(t, os.WriteFile(filepath.Join(dir, file), []byte("#!/bin/sh\nexec cat \"$@\"\n"), 0o700))
	}
	return dir
}

func TestAnchored(t *testing.T) {
	pretend(t, false)
	dir := project(t, "project")
	for text, want := range map[string]string{ // § is the folder
		"npx -y @scope/server {{x}} /etc https://host/a": "--|npx|-y|@scope/server|{{x}}|/etc|https://host/a",
		"server.js --a=":                       "--|server.js|--a=",
		"./server {{x}}":                       "--|§/server|{{x}}",
		"A=./new node server.js --root=.":      "--|A=§/new|node|§/server.js|--root=§/.",
		"../server notes/{{x}} ./{{x:-/a}} ..": "--|§/../server|§/notes/{{x}}|§/{{x:-/a}}|§/..",
		"docker run -v ./notes:/notes image":   "--|docker|run|-v|§/notes:/notes|image",
		"A={{x}} go run ./example {{folder}}":  "--|A={{x}}|go|-C|§|run|./example|{{folder}}",
		"uv run server {{x}}":                  "--stdio|cd § || exit; uv run server {{x}}",
		"python3 -m server":                    "--stdio|cd § || exit; python3 -m server",
		"./server notes":                       "--stdio|cd § || exit; ./server notes",
		"./server {{x:-./notes}}":              "--stdio|cd § || exit; ./server {{x:-./notes}}",
		"sh -c './server {{x}}'":               "--stdio|cd § || exit; sh -c './server {{x}}'",
		"./server $A":                          "--stdio|cd § || exit; ./server $A",
	} {
		assert.Equal(t, strings.ReplaceAll(want, "§", dir), strings.Join(parse(t, text).Anchored(dir), "|"), text)
	}
	pretend(t, true)
	assert.Equal(t, words("--", "uv", "run", dir+"/server.js"), parse(t, "uv run server.js").Anchored(dir))
}

func TestAnchoredWordsKeepTheirMeaningUnderAShell(t *testing.T) {
	pretend(t, false)
	dir := project(t, "it's {{here}}")
	parsed, err := ParseWords(words("V=Bearer {{x}}", "sh", "-c", `test -f notes/a && server "$1" {{x}}`, "sh", "A: $W '{{y:-b c}}'"))
	require.NoError(t, err)
	anchored := parsed.Anchored(dir)
	require.Equal(t, "--stdio", anchored[0])
	assert.Equal(t, words("V=Bearer "+hostile, "A: $W 'b c'", hostile), newSandbox(t, "sh").run(t, fill(t, parse(t, anchored[1]), x(hostile))))
}
