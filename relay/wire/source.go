package wire

import (
	"errors"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Members this long and this near the top are scanned only once, since the relay looks past them.
const (
	longMember    = 1 << 10
	maxNotedDepth = 3
)

// A source is one line, and what the check of it has found.
type source struct {
	envelope
	index  [8]member
	ends   map[int]int // of long members, by their start
	serial int32       // counts the lines that a Reader has put here
	reader *Reader     // nil if the text is the source's own
}

type envelope struct {
	text                                       string
	version, id, method, params, result, error span
	methodName                                 string // owned
	others                                     bool   // it has members that JSON-RPC doesn't define
	doubtful, garbled                          bool
	fault                                      *jsonrpc2.Error

	count   int32   // of the members at depth 2; the first few are in index
	indexed members // of the last object at depth 1, so that looking one up scans nothing
}

type member struct{ key, value span }

// members says which entries of an index belong to the object that starts at start.
type members struct{ start, from, to int32 }

func (src *source) slice(at span) string { return src.text[at.start:at.end] }

// parse checks all of a line and reads its envelope, in one pass. With a fault
// it still reads what it can, which may include an id to answer to.
func (src *source) parse(line string) Message {
	s := src.scanner(line, anySpaces)
	_, first := next(line, 0)
	if err := s.finish(s.value(0, 0)); err != nil {
		if first != '{' && first != '[' {
			err = errors.New("the line is not JSON; a message starts with {")
		}
		src.salvage(jsonrpc2.CodeParseError, err)
	} else if problem := src.problem(first); problem != "" {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: problem}
	}
	src.methodName = src.reader.copyOf(textOf(src.slice(src.method)))
	return Message{src, src.serial}
}

func (src *source) scanner(text string, spaces uint64) scanner {
	src.envelope, src.ends = envelope{text: text}, nil
	return scanner{text: text, spaces: spaces, notes: src, notedDepth: maxNotedDepth}
}

// noteMember takes a member that ends at end. Those within it have come before.
func (src *source) noteMember(depth int, key span, end int) {
	start := int(key.end) + 1
	if c := src.text[start]; c <= ' ' || c == ':' {
		colon, _ := next(src.text, start-1)
		start, _ = next(src.text, colon+1)
	}
	if end-start >= longMember {
		if src.ends == nil {
			src.ends = map[int]int{}
		}
		src.ends[start] = end
	}
	switch value := spanOf(start, end); depth {
	case 1:
		if src.note(src.slice(key), value); src.count > src.indexed.to {
			src.indexed = members{value.start, src.indexed.to, src.count}
		}
	case 2:
		if int(src.count) < len(src.index) {
			src.index[src.count] = member{key, value}
		}
		src.count++
	}
}

func (src *source) note(quotedKey string, value span) {
	switch quotedKey {
	case `"jsonrpc"`:
		src.version = value
	case `"id"`:
		src.id = value
	case `"method"`:
		src.method = value
	case `"params"`:
		src.params = value
	case `"result"`:
		src.result = value
	case `"error"`:
		src.error = value
	default:
		if plain := `"` + unquote(quotedKey) + `"`; len(plain) < len(quotedKey) && !strings.Contains(plain, `\`) {
			src.note(plain, value)
		} else {
			src.others = true
		}
	}
}

// problem says why a line of valid JSON is no message.
func (src *source) problem(first byte) string {
	version, method, id, params := src.slice(src.version), src.slice(src.method), src.slice(src.id), src.slice(src.params)
	switch {
	case first == '[':
		return "batches are not supported; send one message on each line"
	case version != `"2.0"` && textOf(version) != "2.0":
		return `a message is one object with "jsonrpc":"2.0"`
	case method != "" && (method[0] != '"' || method == `""`):
		return `"method" must be a string that is not empty`
	case method == "" && src.result == span{} && src.error == span{}:
		return `a message needs "method", "result" or "error"`
	case method != "" && id != "" && !isID(id):
		return `"id" must be a string or a number`
	case params != "" && strings.IndexByte("{[n", params[0]) < 0:
		return notAnObject
	}
	return ""
}

const notAnObject = `"params" must be an object; leave it out if there are none`

// namesMethodInReply reports whether a reply has a "method" too, for which a client would take it for a request.
func (src *source) namesMethodInReply() bool {
	has := func(at span) bool { return at != span{} && src.slice(at) != "null" }
	return src.method != span{} && has(src.id) && (has(src.result) || has(src.error))
}

// checkClient adds what only a client's line must meet. Most clients take a stray
// byte in a result, but a server may drop such a request with no answer.
func (src *source) checkClient() {
	if err := checkEncoding(src.text); err != nil {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: err.Error()}
	} else if src.fault == nil && src.id != (span{}) && src.params != (span{}) && src.text[src.params.start] != '{' {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: notAnObject}
	}
}
