package child

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Find returns the file that cmd would run. Like a shell, it searches the PATH
// that the program itself will get.
func Find(cmd Command) (string, error) {
	if len(cmd.Args) == 0 {
		return "", errors.New("the command has no words left")
	}
	program := cmd.Args[0]
	if filepath.Base(program) != program {
		path, err := exec.LookPath(program)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, exec.ErrNotFound) {
			return "", fmt.Errorf("the program %s was not found", program)
		} else if err != nil {
			return "", fmt.Errorf("the program %s can't be run: %w", program, errors.Unwrap(err))
		}
		return path, nil
	}
	for _, dir := range filepath.SplitList(cmd.SearchPath()) {
		// The absolute path keeps LookPath from searching our own PATH.
		if candidate, err := filepath.Abs(filepath.Join(dir, program)); err == nil {
			if path, err := exec.LookPath(candidate); err == nil {
				return path, nil
			}
		}
	}
	return "", fmt.Errorf("the program %q was not found in PATH (%s)", program, cmd.SearchPath())
}

// SearchPath returns the PATH of the command.
func (c Command) SearchPath() string {
	path, set := os.LookupEnv("PATH")
	if !set {
		path = defaultPath
	}
	for _, variable := range c.Env {
		if name, value, _ := strings.Cut(variable, "="); sameVariable(name, "PATH") {
			path = value
		}
	}
	return path
}

// environment is ours, less Without, with the command's on top, each name once.
func (c Command) environment() []string {
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.ContainsFunc(c.Without, func(other string) bool { return sameVariable(name, other) })
	})
	return (&exec.Cmd{Env: append(inherited, c.Env...)}).Environ()
}
