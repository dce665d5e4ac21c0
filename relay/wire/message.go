package wire

import (
	"strconv"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
	"github.com/tidwall/gjson"
)

// A Message is the envelope of one line, whose memory it shares.
type Message struct {
	Line   string
	Method string // "" in a reply
	ID     Value
	Params Value
	Result Value
	Error  Value
}

// Clone returns a Message with memory of its own.
func (m Message) Clone() Message {
	line := strings.Clone(m.Line)
	return Message{line, strings.Clone(m.Method), m.ID.In(line), m.Params.In(line), m.Result.In(line), m.Error.In(line)}
}

// A Key identifies a request by its id as a peer understands it, since a peer
// may spell "\u0061" as "a", or round a number past 2^53.
type Key struct {
	text   string
	number float64
}

// Key returns the key of an id.
func (v Value) Key() Key {
	if v.IsString() {
		return Key{text: `"` + v.Text()}
	}
	number, _ := strconv.ParseFloat(v.Raw, 64) // out of range gives an infinity, which will do
	return Key{number: number}
}

// ParseStrict reads a line that must be valid in full. With an error it still
// returns what it could read, which may include an id to answer to.
func ParseStrict(line string) (Message, *jsonrpc2.Error) {
	m, fault := Parse(line)
	if err := CheckJSON(line); err != nil {
		fault = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: err.Error()}
	}
	return m, fault
}

// Parse reads the envelope of a line in one pass. Of the values within it checks
// only that their quotes and brackets close.
func Parse(line string) (m Message, fault *jsonrpc2.Error) {
	m.Line = line
	var version, method Value
	end, separator, complete := 0, "{", true
	if strings.HasPrefix(strings.TrimLeft(line, " \t\r"), "{") {
		Value{Raw: line}.each(func(key, member gjson.Result) bool {
			value := Value{member.Raw, member.Index}
			// gjson skips whatever stands between members, and accepts a value that the line cuts short.
			complete = isOnly(line[end:key.Index], separator) && isOnly(line[key.Index+len(key.Raw):value.At], ":") && value.end() < len(line)
			if !complete {
				return false
			}
			end, separator = value.end(), ","
			switch key.Str {
			case "jsonrpc":
				version = value
			case "id":
				m.ID = value
			case "method":
				method = value
			case "params":
				m.Params = value
			case "result":
				m.Result = value
			case "error":
				m.Error = value
			}
			return true
		})
	}
	m.Method = method.Text()
	hasID := m.ID.IsString() || m.ID.IsNumber()
	problem := ""
	switch {
	case strings.HasPrefix(strings.TrimSpace(line), "["):
		problem = "batches are not supported; send one message on each line"
	case !complete || end == 0 || !isOnly(line[end:], "}") || version.Text() != "2.0":
		problem = `a message is one object with "jsonrpc":"2.0"`
	case method.Raw != "" && m.Method == "":
		problem = `"method" must be a string that is not empty`
	case method.Raw == "" && m.Result.Raw == "" && m.Error.Raw == "":
		problem = `a message needs "method", "result" or "error"`
	case method.Raw != "" && m.ID.Raw != "" && !hasID:
		problem = `"id" must be a string or a number`
	case m.Params.Exists() && !m.Params.IsObject() && !m.Params.IsArray():
		problem = `"params" must be an object`
	default:
		return m, nil
	}
	return m, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: problem}
}

func isOnly(text, punctuation string) bool {
	return text == punctuation || strings.Trim(text, " \t\r\n") == punctuation
}
