package check

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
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
	command, args, err := ownCommand()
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
	env := map[string]string{"PATH": strings.Join(path, string(os.PathListSeparator))}
	for _, variable := range t.Inherited() {
		name, text, _ := strings.Cut(variable, "=")
		env[name] = text
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err = encoder.Encode(map[string]map[string]server{"mcpServers": {"my-server": {
		Command: command,
		Args:    slices.Concat(args, flags, t.Anchored(dir)),
		Env:     env,
	}}})
	return strings.TrimSpace(text.String()), err
}

// ownCommand returns what starts superargs again. Under npx our file is in a cache
// that may be emptied, so npm/launch.js passes the arguments that npx needs.
func ownCommand() (command string, args []string, err error) {
	if text := os.Getenv("SUPERARGS_NPX_ARGS"); text != "" {
		if err := json.Unmarshal([]byte(text), &args); err != nil {
			return "", nil, fmt.Errorf("SUPERARGS_NPX_ARGS: %w", err)
		}
	}
	if len(args) > 0 {
		command, err = exec.LookPath("npx")
	} else {
		command, err = os.Executable()
	}
	return command, args, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
