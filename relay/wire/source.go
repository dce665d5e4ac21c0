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

	// The object whose members are the first count of index, so that looking one up scans nothing.
	indexed, count int32
}

type member struct{ key, value span }

func (src *source) slice(at span) string { return src.text[at.start:at.end] }

// parse checks all of a line and reads its envelope, in one pass. With a fault
// it still reads what it can, which may include an id to answer to.
func (src *source) parse(line string) Message {
	s := src.scanner(line, anySpaces)
	start, first := next(line, 0)
	if err := s.finish(src.value(&s, start, 0)); err != nil {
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
	return scanner{text: text, spaces: spaces}
}

// value checks a value within depth objects, and notes where the members of an object near the top are.
func (src *source) value(s *scanner, at, depth int) int {
	if peek(s.text, at) != '{' || depth == maxNotedDepth {
		return s.value(at, depth)
	}
	if depth == 1 {
		src.indexed, src.count = int32(at), 0
	}
	for first := true; ; first = false {
		key, start, value := s.member(at, '}', first)
		if start == 0 {
			return value
		}
		if peek(s.text, value) != '"' {
			at = src.value(s, value, depth+1)
		} else if at = plainEnd(s.text, value+1) + 1; peek(s.text, at-1) != '"' { // the usual case, two calls sooner
			at = s.restOfString(at - 1)
		}
		if at-value >= longMember && depth > 0 {
			if src.ends == nil {
				src.ends = map[int]int{}
			}
			src.ends[value] = at
		}
		switch {
		case depth == 0:
			src.note(src.slice(key), spanOf(value, at))
		case depth > 1:
		case int(src.count) == len(src.index):
			src.indexed = 0
		default:
			src.index[src.count] = member{key, spanOf(value, at)}
			src.count++
		}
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
