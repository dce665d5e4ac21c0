package mask

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// unknownLabel stands for a password that no value or variable is known to hold.
const unknownLabel = "***"

// HasPassword reports whether text holds a URL's or a connection string's password.
func HasPassword(text string) bool { return len(passwords(text)) > 0 }

// passwords lists the passwords inside text, as written and decoded. It uses no
// strict parser: the strings that end up in error messages are the malformed ones.
func passwords(text string) (found []string) {
	if !strings.ContainsAny(text, ":=") {
		return nil
	}
	if strings.ContainsAny(text, "{[") && json.Valid([]byte(text)) {
		return jsonPasswords(text)
	}
	places := appendPairs(appendURLPasswords(nil, text), text, 0)
	if at := max(strings.LastIndex(text, "@tcp("), strings.LastIndex(text, "@unix(")); at >= 0 && afterScheme(text) < 0 {
		places = appendPassword(places, text, until(text, 0, ":")+1, at) // Go's MySQL driver
	} else if strings.HasPrefix(text, "jdbc:oracle:") {
		places = appendPassword(places, text, until(text, 0, "/")+1, strings.LastIndexByte(text, '@'))
	}
	for _, place := range places {
		written := text[place.Start:place.End]
		inPath, _ := url.PathUnescape(written)
		inQuery, _ := url.QueryUnescape(written)
		found = append(found, written, strings.TrimSpace(written), inPath, inQuery, unquoted(written))
	}
	slices.Sort(found)
	return slices.DeleteFunc(slices.Compact(found), func(s string) bool { return s == "" || !utf8.ValidString(s) })
}

func unquoted(text string) string {
	if !strings.ContainsAny(text, `\'"}`) {
		return text
	}
	return strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\ `, ` `, `''`, `'`, `""`, `"`, `}}`, `}`).Replace(text)
}

// jsonPasswords lists the members with a secret's name, and the passwords inside the others.
func jsonPasswords(text string) (found []string) {
	decoder, name := json.NewDecoder(strings.NewReader(text)), ""
	decoder.UseNumber()
	for token, err := decoder.Token(); err == nil; token, err = decoder.Token() {
		_, isBracket := token.(json.Delim)
		switch value := fmt.Sprint(token); {
		case strings.HasPrefix(strings.TrimSpace(text[decoder.InputOffset():]), ":"):
			name = value
			continue
		case isBracket || token == nil:
		case IsSecretName(name) && isPassword(value):
			found = append(found, value)
		default:
			found = append(found, passwords(value)...)
		}
		name = ""
	}
	return found
}

func isPassword(text string) bool {
	return text != "" && !strings.HasPrefix(text, "{{") && !isSwitch(text)
}

func appendPassword(to []Match, text string, start, end int) []Match {
	if start < end && isPassword(text[start:end]) {
		return append(to, Match{start, end, unknownLabel})
	}
	return to
}

// afterScheme returns the offset after the first ://, whose slashes may be escaped, or -1.
func afterScheme(text string) int {
	for _, rest, more := strings.Cut(text, ":"); more; _, rest, more = strings.Cut(rest, ":") {
		if second, ok := strings.CutPrefix(rest[backslashes(rest):], "/"); ok {
			if after, ok := strings.CutPrefix(second[backslashes(second):], "/"); ok {
				return len(text) - len(after)
			}
		}
	}
	return -1
}

// until returns the offset of the first of stops in text[at:], or text's length.
func until(text string, at int, stops string) int {
	if i := strings.IndexAny(text[at:], stops); i >= 0 {
		return at + i
	}
	return len(text)
}

// appendURLPasswords finds each URL's password, after its user or among its parameters.
func appendURLPasswords(to []Match, text string) []Match {
	for at := afterScheme(text); at >= 0; {
		one, next := text, afterScheme(text[at:]) // one ends where the next URL starts
		if next >= 0 {
			next += at
			one = text[:next]
		}
		colon := until(one, at, ":/?[,;\"' \t\r\n")
		if end := until(one, colon, "@\n"); strings.HasPrefix(one[colon:], ":") && strings.HasPrefix(one[end:], "@") && !isPort(one[colon+1:]) {
			// People leave an @ in a password unencoded. One after a slash starts a path, as in /@scope.
			host, _, _ := strings.Cut(one[end:until(one, end, "=\"' \t\r\n")], "/@")
			at = end + strings.LastIndexByte(host, '@')
			to = appendPassword(to, one, colon+1, at)
		}
		to, at = appendPairs(to, strings.TrimRight(one[:until(one, at, "\" \t\r\n")], `\'`), at), next
	}
	return to
}

// isPort tells host:80/a@b and "host: no a@b" from user:password@host.
func isPort(afterColon string) bool {
	rest := strings.TrimLeftFunc(afterColon, isDigit)
	return rest[0] == ' ' || len(rest) < len(afterColon) && strings.ContainsAny(rest[:1], `/?,;:"'\)`)
}

// appendPairs finds the values of the name=value pairs with a secret's name in text[at:].
func appendPairs(to []Match, text string, at int) []Match {
	for at = until(text, min(at, len(text)), "="); at < len(text); at = until(text, at, "=") {
		named := strings.TrimRight(text[:at], " ")
		before := strings.TrimRightFunc(named, isNamePart)
		if at++; !IsSecretName(named[len(before):]) && named[len(before):] != "PWD" { // a password in ODBC
			continue
		}
		start := len(text) - len(strings.TrimLeft(text[at:], " "))
		if start < len(text) && strings.ContainsAny(text[start:start+1], `'"{`) && !strings.HasPrefix(text[start:], "{{") {
			start++
			at = closingQuote(text, start)
		} else {
			at = until(text, start, separator(before, text[start:])+"\r\n")
		}
		to = appendPassword(to, text, start, at)
	}
	return to
}

// separator returns what ends an unquoted value. Each syntax allows the others'
// separators in one, so the one before the pair decides, or else the last one.
func separator(before, rest string) string {
	if before == "" {
		before = rest[:max(0, strings.LastIndexByte(rest, '='))]
		before = before[strings.LastIndexByte(before, '=')+1:]
		if before == "" || strings.Contains(before, ";") {
			return ";"
		}
		before = strings.TrimRightFunc(before, isNamePart)
	}
	switch trimmed := strings.TrimRight(before, " "); last(trimmed) {
	case ";", ",":
		return last(trimmed)
	case "?", "&":
		return "&"
	}
	return " \t"
}

func last(text string) string { return text[max(0, len(text)-1):] }

// closingQuote skips quotes that are doubled, as in ODBC, or follow a backslash, as in libpq.
func closingQuote(text string, at int) int {
	quote := strings.Replace(text[at-1:at], "{", "}", 1)
	for ; at < len(text); at++ {
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, quote+quote), rest[0] == '\\' && quote != "}" && !strings.HasPrefix(rest[1:], quote+";"):
			at++
		case rest[0] == quote[0]:
			return at
		}
	}
	return len(text)
}
