package check

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"superargs/template"
)

type server struct {
	Command string            `json:"command"`
	Args    []string          `json:"args"`
	Env     map[string]string `json:"env"`
}

// configEntry spells everything out, since Claude Desktop starts servers in
// another folder and with a reduced environment.
func configEntry(t *template.Template, flags []string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	// All of PATH: a launcher such as npx runs further programs.
	var path []string
	for _, entry := range filepath.SplitList(os.Getenv("PATH")) {
		if entry, err := filepath.Abs(entry); err == nil && isDir(entry) && !slices.Contains(path, entry) {
			path = append(path, entry)
		}
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(map[string]map[string]server{"mcpServers": {"my-server": {
		Command: self,
		Args:    slices.Concat(flags, t.Anchored(dir)),
		Env:     map[string]string{"PATH": strings.Join(path, string(os.PathListSeparator))},
	}}})
	return strings.TrimSpace(text.String()), err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
