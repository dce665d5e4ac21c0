package mask

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsSecretName reports whether the last word of a placeholder's, variable's or
// option's name says that it holds a secret, as in githubToken, DB_PASSWORD and --api-key.
func IsSecretName(name string) bool {
	const (
		folder  = "PWD" // the shell's working directory
		endings = "token password passwd passphrase passcode secret credential apikey accesskey privatekey secretkey licensekey"
		// These must stand alone, or "bypass" and "monkey" would count.
		words = "pass pw pwd key cred auth authorization bearer cookie jwt pat pin pgpass sshpass"
	)
	trimmed := strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
	word := strings.ToLower(lastWord(trimmed))
	singular, lower := strings.TrimSuffix(word, "s"), strings.TrimSuffix(strings.ToLower(trimmed), "s")
	for ending := range strings.SplitSeq(endings, " ") {
		if strings.HasSuffix(lower, ending) {
			return true
		}
	}
	return name != folder && (isOneOf(word, words) || isOneOf(singular, words))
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
func isSwitch(value string) bool {
	return len(value) <= len("disabled") && isOneOf(strings.ToLower(value), "true false yes no on off none null enabled disabled")
}

func isOneOf(word, list string) bool {
	for listed := range strings.SplitSeq(list, " ") {
		if word == listed {
			return true
		}
	}
	return false
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isAlphanumeric(r rune) bool { return isDigit(r) || 'a' <= r|0x20 && r|0x20 <= 'z' }

func isNamePart(r rune) bool { return isAlphanumeric(r) || r == '_' || r == '-' || r == '.' }
