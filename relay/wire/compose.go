package wire

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// Encode returns the JSON of one of our own values, none of which can fail to encode.
func Encode(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// Request returns a request of ours, or a notification if id is "". Here and
// below ids are raw JSON, since jsonrpc2's own type can't hold -1 or 2^64.
func Request(id, method, params string) string {
	return compose(Field{"id", id}, Field{"method", `"` + method + `"`}, Field{"params", params})
}

// Result returns a reply of ours.
func Result(id, result string) string { return compose(Field{"id", id}, Field{"result", result}) }

// Failure returns an error reply of ours.
func Failure(id string, code int64, message string) string {
	return compose(Field{"id", id}, Field{"error", Encode(jsonrpc2.Error{Code: code, Message: message})})
}

func compose(fields ...Field) string {
	return Value{Raw: `{"jsonrpc":"2.0"}`}.With(slices.DeleteFunc(fields, func(f Field) bool { return f.Raw == "" })...)
}

// Text returns a field that holds a string.
func Text(key, text string) Field { return Field{key, Encode(text)} }

// Object returns the JSON of an object.
func Object(fields ...Field) string { return Value{}.With(fields...) }
