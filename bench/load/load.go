// Package load makes what the benchmark's server sends, so that its client can check every byte.
package load

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
)

// A Kind says what a load is made of, and so what its size counts.
type Kind string

// The kinds of load.
const (
	Small         Kind = "small"         // nothing
	Tools         Kind = "tools"         // tools in the list
	Base64        Kind = "base64"        // bytes of result: an image
	Escapes       Kind = "escapes"       // bytes of result: indented JSON within a string
	Unicode       Kind = "unicode"       // bytes of result: text in several scripts
	Rows          Kind = "rows"          // bytes of result: small JSON values
	NearMatches   Kind = "near"          // bytes of result: tokens that differ from a secret only at the end
	Upload        Kind = "upload"        // bytes of request
	Notifications Kind = "notifications" // notifications before the reply
	Log           Kind = "log"           // bytes of stderr before the reply
)

// Secrets is how many different secrets a Log holds.
const Secrets = 20

// A Load is the server's answer to each request.
type Load struct {
	Result        string // without its closing brackets, before which a subject may add to it
	Closing       string
	Notifications string
	Log           string
}

// New returns the same Load in every process.
func New(kind Kind, size int) Load {
	switch kind {
	case Tools:
		tools := make([]string, size)
		for i := range tools {
			tools[i] = `{"name":"search_` + strconv.Itoa(i) + toolDetails
		}
		return Load{Result: `{"tools":[` + strings.Join(tools, ","), Closing: "]}"}
	case Base64:
		return Load{Result: `{"content":[{"type":"image","mimeType":"image/png","data":"` + Blob(size) + `"`, Closing: "}]}"}
	case Escapes:
		return Text(fill(size, func(r *rand.Rand) string {
			return fmt.Sprintf(`{\n\t\"%s\": %d,\n\t\"path\": \"C:\\\\%s\\\\%s\"\n},\n`, word(r), r.IntN(1e5), word(r), word(r))
		}))
	case Unicode:
		words := strings.Fields("größer καλημέρα привет 東京の天気 서울 🙂 the naïve")
		return Text(fill(size, func(r *rand.Rand) string { return words[r.IntN(len(words))] + " " }))
	case Rows:
		return Load{Closing: "]}}", Result: `{"content":[],"structuredContent":{"rows":[` + fill(size, func(r *rand.Rand) string {
			return fmt.Sprintf(`{"key":%d,"owner":"%s","open":%t,"tags":["%s",null]},`, r.IntN(1e6), word(r), r.IntN(2) == 0, word(r))
		}) + "{}"}
	case NearMatches:
		tokens := Tokens(3, 40)
		return Text(fill(size, func(r *rand.Rand) string { return tokens[r.IntN(3)][:30+r.IntN(9)] + " " }))
	case Upload:
		return Text(strconv.Itoa(size))
	}
	l := Text("done")
	if kind == Notifications {
		l.Notifications = strings.Repeat(`{"jsonrpc":"2.0","method":"notifications/message","params":{"level":"info","data":"read one more file"}}`+"\n", size)
	}
	if kind == Log {
		l.Log = fill(size, func(r *rand.Rand) string {
			user := word(r)
			if r.IntN(10) == 0 {
				user = Secret(r.IntN(Secrets))
			}
			return fmt.Sprintf("12:00:%02d INFO GET /%s/%s as %s took %d ms\n", r.IntN(60), word(r), word(r), user, r.IntN(900))
		})
	}
	return l
}

const toolDetails = `","description":"Searches the records of one collection, and returns those that match with their owners and dates.",` +
	`"inputSchema":{"type":"object","properties":{"query":{"type":"string","description":"What to look for, such as \"open orders\"."},` +
	`"limit":{"type":"integer","minimum":1,"maximum":100},"order":{"type":"string","enum":["newest","oldest"]}},"required":["query"]}}`

// Text returns a Load whose result is text, which is already escaped.
func Text(text string) Load {
	return Load{Result: `{"content":[{"type":"text","text":"` + text + `"`, Closing: "}]}"}
}

// Blob returns size bytes of base64.
func Blob(size int) string {
	block := make([]byte, 48<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(block) // never fails
	return strings.Repeat(base64.StdEncoding.EncodeToString(block), size>>16+1)[:size]
}

// Secret returns one of the values that a Log gives away.
func Secret(i int) string { return fmt.Sprintf("%08x/key+%d", uint32(i+1)*2654435761, i) }

// Tokens returns secrets that no Load holds.
func Tokens(count, length int) (tokens []string) {
	random := rand.NewChaCha8([32]byte{1})
	for range count {
		block := make([]byte, length)
		_, _ = random.Read(block) // never fails
		tokens = append(tokens, "t"+base64.RawURLEncoding.EncodeToString(block)[:length-1])
	}
	return tokens
}

// fill returns about size bytes of pieces. They repeat, but too rarely for a branch predictor to learn them.
func fill(size int, piece func(*rand.Rand) string) string {
	const blockSize = 400_000
	var block strings.Builder
	for r := rand.New(rand.NewPCG(1, 2)); block.Len() < blockSize; {
		block.WriteString(piece(r))
	}
	return strings.Repeat(block.String(), size/blockSize)
}

func word(r *rand.Rand) string {
	return strconv.FormatUint(r.Uint64()>>(16+r.IntN(36)), 36)
}
