package wire

import (
	"errors"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Members this long and this near the top are scanned only once, since the relay looks past them.
const (
	longMember = 1 << 10
	notedDepth = 3
)

// A source is one line, and what the check of it has found.
type source struct {
	envelope
	ends   map[int]int // of long members, by their start
	serial int32       // counts the lines that a Reader has put here
	reader *Reader     // nil if the text is the source's own
}

type envelope struct {
	text                                       string
	version, id, method, params, result, error span
	others                                     bool // it has members that JSON-RPC doesn't define
	doubtful                                   bool
	fault                                      *jsonrpc2.Error

	// The members of the object at indexed, so that looking one up scans nothing.
	indexed, count int32
	index          [6]struct{ key, value span }
}

func (src *source) slice(at span) string { return src.text[at.start:at.end] }

// parse checks all of a line and reads its envelope, in one pass. With a fault
// it still reads what it can, which may include an id to answer to.
func (src *source) parse(line string) Message {
	src.envelope, src.ends = envelope{text: line}, nil
	s := scanner{text: line}
	at, first := next(line, 0)
	if first == '{' {
		at = s.container(at, func(key string, _, start int) (end int) {
			switch peek(line, start) {
			case '"':
				end, _ = s.string(start + 1)
			case '{':
				end = src.object(&s, start, 1)
			default:
				end = s.value(start, 1)
			}
			src.note(key, spanOf(start, end))
			return end
		})
	} else {
		at = s.value(at, 0)
	}
	if err := s.finish(at); err != nil {
		if first != '{' && first != '[' {
			err = errors.New("the line is not JSON; a message starts with {")
		}
		src.salvage(jsonrpc2.CodeParseError, err)
	} else if problem := src.problem(first); problem != "" {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: problem}
	}
	return Message{src, src.serial}
}

func (src *source) note(key string, value span) {
	switch key {
	case "jsonrpc":
		src.version = value
	case "id":
		src.id = value
	case "method":
		src.method = value
	case "params":
		src.params = value
	case "result":
		src.result = value
	case "error":
		src.error = value
	default:
		src.others = true
	}
}

// object checks an object within depth others, and notes where its members are.
func (src *source) object(s *scanner, at, depth int) int {
	if depth == 1 {
		src.indexed, src.count = int32(at), 0
	}
	return s.container(at, func(key string, member, start int) (end int) {
		switch c := peek(s.text, start); {
		case c == '"':
			end, _ = s.string(start + 1)
		case c == '{' && depth+1 < notedDepth && len(s.text) > longMember:
			end = src.object(s, start, depth+1)
		default:
			end = s.value(start, depth+1)
		}
		if end-start >= longMember {
			if src.ends == nil {
				src.ends = map[int]int{}
			}
			src.ends[start] = end
		}
		switch keyEnd := member + 1 + len(key); {
		case depth > 1:
		case int(src.count) == len(src.index) || peek(s.text, keyEnd) != '"' || s.text[member+1:keyEnd] != key: // too many, or escaped
			src.indexed = 0
		default:
			src.index[src.count].key, src.index[src.count].value = spanOf(member+1, keyEnd), spanOf(start, end)
			src.count++
		}
		return end
	})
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

// checkClient adds what only a client's line must meet. Most clients take a stray
// byte in a result, but a server may drop such a request with no answer.
func (src *source) checkClient() {
	if err := checkEncoding(src.text); err != nil {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeParseError, Message: err.Error()}
	} else if src.fault == nil && src.id != (span{}) && src.params != (span{}) && src.text[src.params.start] != '{' {
		src.fault = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: notAnObject}
	}
}
