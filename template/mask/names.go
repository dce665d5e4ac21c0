package mask

import (
	"regexp"
	"strings"
)

var (
	// The short words must stand alone, or "bypass" and "monkey" would count.
	secretEnding = regexp.MustCompile(`(?:token|password|passwd|passphrase|passcode|secret|credential|(?:api|access|private|secret|license)key|` +
		`(?:^|[^a-z])(?:pass|pw|pwd|key|cred|auth|authorization|bearer|cookie|jwt|pat|pin))s?[^a-z]*$`)
	wordBreak = regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z])`)
)

// IsSecretName reports whether the last word of a placeholder's, variable's or
// option's name says that it holds a secret, as in githubToken, DB_PASSWORD and --api-key.
func IsSecretName(name string) bool {
	const folder = "PWD" // the shell's working directory
	return name != folder && secretEnding.MatchString(strings.ToLower(wordBreak.ReplaceAllString(name, "${1}${3}_${2}${4}")))
}
