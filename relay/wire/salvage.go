package wire

import "github.com/sourcegraph/jsonrpc2"

// nesting follows the brackets and quotes of text that may not be valid JSON.
type nesting struct {
	depth             int
	inString, escaped bool
}

func (n *nesting) step(c byte) {
	switch {
	case n.escaped:
		n.escaped = false
	case c == '"':
		n.inString = !n.inString
	case n.inString:
		n.escaped = c == '\\'
	case c == '{' || c == '[':
		n.depth++
	case c == '}' || c == ']':
		n.depth--
	}
}

// salvage marks the line as broken, and guesses at its envelope, since an id may
// come after the fault. Of a value that isn't whole it keeps only the first byte.
func (src *source) salvage(code int64, err error) {
	text := src.text
	src.envelope = envelope{text: text, fault: &jsonrpc2.Error{Code: code, Message: err.Error()}}
	at, first := next(text, 0)
	n, keyStart, keyEnd := nesting{depth: 1}, 0, 0
	for at++; first == '{' && at < len(text) && n.depth > 0; at++ {
		switch n.step(text[at]); {
		case n.depth > 1 || n.escaped:
		case text[at] == '"' && !n.inString:
			keyEnd = at + 1
		case text[at] == '"' && text[at-1] != '\\':
			keyStart = at
		case text[at] == ':' && !n.inString && keyStart < keyEnd:
			src.salvageMember(text[keyStart:keyEnd], at+1)
		}
	}
}

func (src *source) salvageMember(key string, at int) {
	s := scanner{text: src.text, spaces: anySpaces}
	start, _ := next(src.text, at)
	switch key {
	case `"id"`, `"method"`, `"jsonrpc"`:
		end := s.value(start, 0)
		// One that reaches the end of the line may have been cut short.
		if _, after := next(src.text, end); s.fault == nil && (after == ',' || after == '}') && (key != `"id"` || src.id == span{}) {
			src.note(key, spanOf(start, end))
		}
	case `"result"`, `"error"`:
		src.note(key, spanOf(at-1, at)) // it is there, but can't be looked into
	}
}
