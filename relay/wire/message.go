package wire

import (
	"errors"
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
type Key string

// Key returns the key of an id. It may share the line's memory.
func (v Value) Key() Key {
	const exactDigits = 15
	switch {
	case v.IsString() && strings.Contains(v.Raw, `\`):
		return Key(`"` + v.Text() + `"`)
	case v.IsString(), len(v.Raw) <= exactDigits && isDigits(v.Raw):
		return Key(v.Raw)
	}
	number, _ := strconv.ParseFloat(v.Raw, 64) // out of range gives an infinity, which will do
	if number == 0 {
		return "0" // also for -0
	}
	return Key(strconv.FormatFloat(number, 'f', -1, 64))
}

func isDigits(text string) bool {
	return !strings.ContainsFunc(text, func(c rune) bool { return c < '0' || c > '9' })
}

// Notes are taken of the members of a line's params as it is checked, which saves a second pass.
type Notes interface {
	Clear() // also before a second params, since the last one counts
	Note(key string, value Value)
}

// ParseClient is Parse for a line that must also be UTF-8. A server's need not:
// most clients take a stray byte in a result, and would miss the result more.
func ParseClient(line string, params Notes) (Message, *jsonrpc2.Error) {
	params.Clear()
	m, fault := parse(line, params)
	if err := checkEncoding(line); err != nil {
		fault = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: err.Error()}
	}
	return m, fault
}

// Parse checks all of a line and reads its envelope, in one pass. With an error
// it still returns what it could read, which may include an id to answer to.
func Parse(line string) (Message, *jsonrpc2.Error) { return parse(line, nil) }

func parse(line string, params Notes) (m Message, fault *jsonrpc2.Error) {
	m.Line = line
	var version, method Value
	note := func(key string, value Value) bool {
		switch key {
		case "jsonrpc":
			version = value
		case "id":
			m.ID = value
		case "method":
			method, m.Method = value, value.Text()
		case "params":
			m.Params = value
		case "result":
			m.Result = value
		case "error":
			m.Error = value
		}
		return true
	}
	s := scanner{text: line, params: params}
	_, first := s.next(0)
	if err := s.all(note); err != nil {
		if first != '{' && first != '[' {
			err = errors.New("the line is not JSON; a message starts with {")
		}
		salvage(line, m.ID.Raw != "", note)
		return m, &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: err.Error()}
	}
	var problem string
	switch {
	case first == '[':
		problem = "batches are not supported; send one message on each line"
	case version.Text() != "2.0":
		problem = `a message is one object with "jsonrpc":"2.0"`
	case method.Raw != "" && m.Method == "":
		problem = `"method" must be a string that is not empty`
	case method.Raw == "" && m.Result.Raw == "" && m.Error.Raw == "":
		problem = `a message needs "method", "result" or "error"`
	case method.Raw != "" && m.ID.Raw != "" && !m.ID.IsID():
		problem = `"id" must be a string or a number`
	case m.Params.Exists() && !m.Params.IsObject() && !m.Params.IsArray():
		problem = `"params" must be an object`
	default:
		return m, nil
	}
	return m, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: problem}
}

// salvage guesses at the members of a broken line, since an id may come after the
// fault. One that reaches the end of the line may have been cut short.
func salvage(line string, hasID bool, visit visitor) {
	gjson.Result{Type: gjson.JSON, Raw: line}.ForEach(func(key, member gjson.Result) bool {
		value := Value{Raw: member.Raw, At: member.Index}
		inPlace := value.end() < len(line) && line[value.At:value.end()] == value.Raw // gjson skips junk, but doesn't count it
		if inPlace && (key.Str != "id" || !hasID && CheckJSON(value.Raw) == nil) {
			visit(key.Str, value)
		}
		return true
	})
}
