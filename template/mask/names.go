package mask

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	secretEndings = []string{
		"token", "password", "passwd", "passphrase", "passcode", "secret", "credential",
		"apikey", "accesskey", "privatekey", "secretkey", "licensekey",
	}
	// These must stand alone, or "bypass" and "monkey" would count.
	secretWords = []string{
		"pass", "pgpass", "sshpass", "pw", "pwd", "key", "cred", "auth", "authorization", "bearer", "cookie", "jwt", "pat", "pin",
	}
	switchWords = []string{"true", "false", "yes", "no", "on", "off", "none", "null", "enabled", "disabled"}
)

// IsSecretName reports whether the last word of a placeholder's, variable's or
// option's name says that it holds a secret, as in githubToken, DB_PASSWORD and --api-key.
func IsSecretName(name string) bool {
	const folder = "PWD" // the shell's working directory
	trimmed := strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	word, singular := strings.ToLower(lastWord(trimmed)), strings.TrimSuffix(strings.ToLower(trimmed), "s")
	return slices.ContainsFunc(secretEndings, func(ending string) bool { return strings.HasSuffix(singular, ending) }) ||
		name != folder && (slices.Contains(secretWords, word) || slices.Contains(secretWords, strings.TrimSuffix(word, "s")))
}

// lastWord splits at anything but a letter, and before the capital of apiKey, apiKEY or APIKey.
func lastWord(name string) string {
	rest := strings.TrimRightFunc(name, unicode.IsLower)
	if len(rest) == len(name) {
		rest = strings.TrimRightFunc(name, unicode.IsUpper)
	} else if capital, size := utf8.DecodeLastRuneInString(rest); unicode.IsUpper(capital) {
		rest = rest[:len(rest)-size]
	}
	return name[len(rest):]
}

// isSwitch reports whether a value turns something on or off, as in USE_AUTH=true.
func isSwitch(value string) bool { return slices.Contains(switchWords, strings.ToLower(value)) }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAlphanumeric(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z' }

func isNamePart(r rune) bool { return isAlphanumeric(r) || r == '_' || r == '-' || r == '.' }
