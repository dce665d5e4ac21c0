package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
)

const (
	bare     = "[^\\s\"'`;|&()<>]" // a character that neither ends nor quotes a word in common languages
	settings = `^(?:[\w.-]+=)*`    // as in --env=NAME=
)

var (
	// The shapes of text that are data. Any other may be a command or a program's source.
	dataShape = lazyRegexp(settings + `(?:` + strings.Join([]string{
		bare + `*`,
		bare + `*[/\\](?:` + bare + `| [\pL\d(]|\))*[/\\]` + bare + `*`, // a path with spaces
		`[\w+.-]+:[^` + "`" + `]*|` + bare + `+@\w*\(.*`,                // a header, a URL, user@tcp(host)
		bare + `*\?(?:` + bare + `|&)*`,                                 // a query
		`(?:[\w.-]+=(?:` + bare + `*|'[^']*'|"[^"]*")(?:[ &,]+|$))+`,    // host=a user=b
		`(?:[\w ]+=[^;]*;)+(?:[\w ]+=[^;]*)?`,                           // Server=a;User Id=b
		`(?:\p{Lu}\p{Ll}+,?|bearer|token)(?: ` + bare + `+)+`,           // Bearer a
	}, "|") + `)$`)
	jsonStart   = lazyRegexp(settings + `(?:[\w-]+:)?\s*([{\[](?s:.*))`)
	braces      = lazyRegexp(`\{.*(?:,|\.\.).*\}`)
	brackets    = lazyRegexp(`\[[^/]+\]`)
	jsonEscapes = strings.NewReplacer(`\\`, "", `\"`, "")
)

// standIn replaces what isn't known yet.
func standIn(text, with string) string {
	return strings.ReplaceAll(strings.Map(func(r rune) rune { return min(r, firstMarker) }, text), string(rune(firstMarker)), with)
}

func isJSON(word string) bool {
	match := jsonStart().FindStringSubmatch(standIn(word, "1"))
	return match != nil && json.Valid([]byte(match[1]))
}

func looksLikeData(word string) bool {
	return onlyOf(standIn(word, "_"), safePunctuation) || isJSON(word) || dataShape().MatchString(standIn(word, "_"))
}

// urlPart names the part of a URL that the slot is in, and the characters that would end that part.
func (s *slot) urlPart() (part, ends string) {
	start := strings.LastIndex(s.before, "://")
	if start < 0 || strings.ContainsAny(s.before[start:], " \"';") {
		return "", ""
	}
	before, after := s.before[start+len("://"):], s.after[:strings.IndexAny(s.after+" ", " \"'")]
	authority := after[:strings.IndexAny(after+"/", "/?#")]
	switch {
	case strings.HasSuffix(before, "?"):
		return "query", "# "
	case strings.Contains(before, "?"):
		return "query", "#&+ "
	case strings.Contains(before, "/"):
		return "path", "?#"
	case strings.Contains(authority, "@") && strings.Contains(before, ":"):
		return "password", `@/?#\[] `
	case strings.Contains(authority, "@") && strings.HasPrefix(authority, ":"):
		return "user", `@/?#\[] :`
	case authority != "":
		return "address", `@/?#\ `
	case before != "" || after != "":
		return "address", `@?#\`
	}
	return "", "" // it is all of the URL but the scheme
}

// checkFormat refuses an item that would break out of its place in a URL or in JSON.
func (s *slot) checkFormat(item string) error {
	text := s.encode(item)
	if part, ends := s.urlPart(); part != "" && s.filter != "url" {
		if _, err := url.PathUnescape(text); err != nil && part != "path" && part != "address" || strings.ContainsAny(text, ends+"\t\r\n") {
			return fmt.Errorf("holds a character that would break the %s of the URL that it stands in; "+
				"percent-encode it, or write {{%s|url}} in the command", part, s.arg.Name)
		}
	}
	switch {
	case !strings.ContainsAny(s.before, "{[") || !isJSON(s.word):
	case strings.Count(jsonEscapes.Replace(s.before), `"`)%2 == 0:
		if !json.Valid([]byte(text)) && (!strings.HasSuffix(s.before, "[") || !json.Valid([]byte("["+text+"]"))) {
			return fmt.Errorf(`stands in JSON and is no JSON value; for a string, write "{{%s|json}}" in the command`, s.arg.Name)
		}
	case s.filter == "" && strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }):
		return fmt.Errorf("holds a character that would break the JSON that it stands in; write {{%s|json}} in the command", s.arg.Name)
	}
	return nil
}

// checkNpm refuses an item that npm would let sh expand. npm quotes a word only if it holds certain characters.
func (s *slot) checkNpm(item string) error {
	text := s.encode(item)
	word := standIn(s.before, "_") + text + standIn(s.after, ",}]") // another value may close what this one opens
	if s.npm == 0 || !strings.ContainsAny(text, "{}[],.") || strings.ContainsAny(word, "\t\n\r \"#$&'()*;<>?\\`|~") {
		return nil
	}
	// No file's name begins as a URL, a host:port or an --option= does, so such a pattern matches nothing and stays.
	first, _, _ := strings.Cut(brackets().ReplaceAllString(word, ""), "/")
	if braces().MatchString(word) || brackets().MatchString(word) && !strings.ContainsAny(first, ":=") {
		return errors.New("holds {…} or […] that npx would let its shell expand; the command must pass such a value in a variable")
	}
	return nil
}
