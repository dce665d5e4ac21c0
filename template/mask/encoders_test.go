package mask

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strings"
	"unicode/utf16"

	"pgregory.net/rapid"
)

// An encoder writes text as some language's library does.
type encoder struct {
	name   string
	encode func(string) string
}

func (e encoder) GoString() string { return e.name }

// jsonEncoder uses short for the characters in it, and \u for those that escapes picks.
func jsonEncoder(name, format string, short map[rune]string, escapes func(rune) bool) encoder {
	return encoder{name, func(text string) string {
		var out strings.Builder
		for _, char := range text {
			switch {
			case short[char] != "":
				out.WriteString(short[char])
			case char < ' ' || escapes(char):
				for _, unit := range utf16.AppendRune(nil, char) {
					fmt.Fprintf(&out, format, unit)
				}
			default:
				out.WriteRune(char)
			}
		}
		return out.String()
	}}
}

func beyondASCII(char rune) bool { return char > '~' }

var (
	usual      = map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '\t': `\t`}
	javaScript = jsonEncoder("JavaScript", `\u%04x`, usual, func(rune) bool { return false })
	python     = jsonEncoder("Python", `\u%04x`, usual, beyondASCII)
	php        = jsonEncoder("PHP", `\u%04x`, map[rune]string{'"': `\"`, '\\': `\\`, '\n': `\n`, '/': `\/`}, beyondASCII)
	dotNet     = jsonEncoder(".NET", `\u%04X`, map[rune]string{'\\': `\\`, '\n': `\n`},
		func(char rune) bool { return beyondASCII(char) || strings.ContainsRune("\"&'+<>`", char) })
	golang = encoder{"Go", func(text string) string {
		quoted, _ := json.Marshal(text)
		return string(quoted[1 : len(quoted)-1])
	}}
	everyUnit = jsonEncoder("every unit", `\u%04x`, nil, func(rune) bool { return true })
	everyByte = encoder{"every byte", func(text string) string {
		return "%" + strings.ReplaceAll(fmt.Sprintf("% x", text), " ", "%")
	}}
	plain = encoder{"plain", func(text string) string { return text }}
	query = encoder{"query", url.QueryEscape}
	path  = encoder{"path", url.PathEscape}

	jsonEncoders = []encoder{javaScript, python, php, dotNet, golang}
	encoders     = append([]encoder{
		plain, query, path,
		{"Python in PHP", func(text string) string { return php.encode(python.encode(text)) }},
		{"PHP in .NET", func(text string) string { return dotNet.encode(php.encode(text)) }},
	}, jsonEncoders...)
)

// secretOf draws secrets that are rich in characters that get escaped, or look like escapes.
func secretOf(least, most int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.RuneFrom([]rune("Zq4100nut%\\\"'/+ <&$@_-é密😀")), least, most, -1).
		Filter(func(secret string) bool { return secret == strings.Join(strings.Fields(secret), " ") })
}

func randomBase64(size int) string {
	data := make([]byte, size/4*3)
	_, _ = rand.NewChaCha8([32]byte{byte(size), byte(size >> 16)}).Read(data)
	return base64.StdEncoding.EncodeToString(data)
}
