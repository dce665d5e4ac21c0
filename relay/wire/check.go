package wire

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"unicode/utf8"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
)

var decoders = sync.Pool{New: func() any { return new(decoder) }}

type decoder struct {
	jsontext.Decoder
	input bytes.Buffer // the Decoder reads one of these in place
}

// CheckJSON says why text is not one JSON value. It quotes none of it: that may be a secret.
func CheckJSON(text string) error {
	if !utf8.ValidString(text) || strings.HasPrefix(text, "{\x00") || strings.HasPrefix(text, "\x00") {
		return errors.New("the text is not UTF-8; UTF-16 and Windows code pages must be converted")
	}
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.input = *bytes.NewBuffer(unsafe.Slice(unsafe.StringData(text), len(text)))
	// JavaScript sends lone surrogates, and takes duplicate keys.
	d.Reset(&d.input, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	value, err := d.ReadValue()
	at := int(d.InputOffset())
	if err == nil && isOnly(text[at:], "") {
		return nil
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		at = int(syntax.ByteOffset)
	}
	cause := "an unexpected character"
	switch {
	case value != nil:
		cause = "more text after the end of the value"
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		cause = "the text is cut short (a message must be on one line, not pretty-printed)"
	case strings.Contains(err.Error(), "exceeded max depth"):
		cause = "nesting deeper than the limit of 10000"
	case strings.HasPrefix(text[at:], `\`):
		cause = `a bad escape (a backslash is written \\)`
	case isTrailingComma(text, at):
		cause = "a trailing comma"
	}
	return fmt.Errorf("invalid JSON at byte %d: %s", at, cause)
}

func isTrailingComma(text string, at int) bool {
	comma := strings.LastIndex(text[:min(at+1, len(text))], ",")
	after := strings.TrimSpace(text[comma+1:])
	return comma >= 0 && isOnly(text[comma+1:max(at, comma+1)], "") && (strings.HasPrefix(after, "}") || strings.HasPrefix(after, "]"))
}
