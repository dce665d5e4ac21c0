package template

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// projectRunners look for their project in the working directory.
const projectRunners = "go cargo npm pnpm yarn bun deno uv poetry pipenv pdm bundle dotnet mvn mvnw gradle gradlew make"

// Anchored returns superargs arguments for this command that mean, in any
// folder, what the command means in dir. Windows has no shell to change the
// folder, so there only paths and `go` are anchored.
func (t *Template) Anchored(dir string) []string {
	variables, words := t.Words()
	switch {
	case len(words) > 1 && words[0] == "go" && !strings.HasPrefix(words[1], "-C"):
		return slices.Concat([]string{"--"}, variables, []string{"go", "-C", dir}, words[1:])
	case words == nil || !onWindows && t.needsFolder(words, dir):
		return []string{"--stdio", "cd " + strings.ReplaceAll(quoteIfNeeded(dir), "{", "{''") + " || exit; " + t.unmark(t.source)}
	}
	args := slices.Concat([]string{"--"}, variables, words)
	for i, word := range args {
		start := strings.Index(word, "=") + 1
		isSearched := i == 1+len(variables) && filepath.Base(word) == word
		if folder := relativePath(word[start:], dir); strings.ContainsAny(folder, `./\`) && !isSearched {
			args[i] = word[:start] + dir + string(filepath.Separator) + strings.TrimPrefix(word[start:], "./")
		}
	}
	return args
}

// needsFolder reports whether the command may depend on dir in a way that no absolute path makes up for.
func (t *Template) needsFolder(words []string, dir string) bool {
	return listed(projectRunners, programName(words[0])) ||
		strings.HasPrefix(programName(words[0]), "py") && slices.Contains(words, "-m") ||
		slices.ContainsFunc(roles(words), func(r role) bool { return r.script || r.code }) ||
		slices.ContainsFunc(t.Args, func(a *Arg) bool { return relativePath(a.Default, dir) != "" }) ||
		slices.ContainsFunc(words[1:], func(word string) bool { // a bare word may be a folder or a subcommand
			path := relativePath(word[strings.Index(word, "=")+1:], dir)
			return path != "" && !strings.ContainsAny(path, `./\`)
		})
}

// relativePath returns text up to its first placeholder, if that is a path from dir.
func relativePath(text, dir string) string {
	if before, _, found := strings.Cut(text, "{{"); found {
		text = before[:strings.LastIndexAny(before, `/\`)+1]
	}
	_, err := os.Stat(filepath.Join(dir, text))
	slashed := filepath.ToSlash(text)
	if err == nil && filepath.IsLocal(text) || slashed == ".." || strings.HasPrefix(slashed, "./") || strings.HasPrefix(slashed, "../") {
		return text
	}
	return ""
}
