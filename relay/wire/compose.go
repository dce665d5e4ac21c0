package wire

import (
	"encoding/json"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Encode returns the JSON of one of our own values, none of which can fail to encode.
func Encode(value any) JSON {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return JSON(strings.TrimSuffix(text.String(), "\n"))
}

// Request returns a request of ours, or a notification if id is "".
func Request(id ID, method string, params JSON) Message {
	return compose(id, Text("method", method), Field{"params", params})
}

// Result returns a reply of ours.
func Result(id ID, result JSON) Message { return compose(id, Field{"result", result}) }

// Failure returns an error reply of ours.
func Failure(id ID, failure *jsonrpc2.Error) Message {
	return compose(id, Field{"error", Encode(failure)})
}

// InternalError returns the error for a request that is sound but can't be served.
func InternalError(why string) *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: jsonrpc2.CodeInternalError, Message: why}
}

func compose(id ID, fields ...Field) Message {
	return Parse(string(Object(append([]Field{{"jsonrpc", `"2.0"`}, {"id", JSON(id)}}, fields...)...)))
}

// Text returns a field that holds a string.
func Text(key, text string) Field { return Field{key, Encode(text)} }

// Object returns an object of the fields that have a value, in their order.
func Object(fields ...Field) JSON {
	var members []string
	for _, f := range fields {
		if f.Value != "" {
			members = append(members, `"`+f.Key+`":`+string(f.Value))
		}
	}
	return JSON("{" + strings.Join(members, ",") + "}")
}
