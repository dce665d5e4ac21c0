package wire

import (
	"iter"
	"strings"
)

// A Value is a piece of JSON within a line. The zero Value is one that is missing.
type Value struct {
	Raw  string
	At   int // offset of Raw in the line
	ends ends
}

// Exists reports whether the value is there and not null.
func (v Value) Exists() bool { return v.Raw != "" && v.Raw != "null" }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return strings.HasPrefix(v.Raw, "{") }

// IsArray reports whether the value is a JSON array.
func (v Value) IsArray() bool { return strings.HasPrefix(v.Raw, "[") }

// IsEmpty reports whether an array or object holds nothing.
func (v Value) IsEmpty() bool { return strings.TrimSpace(v.Raw[1:len(v.Raw)-1]) == "" }

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return strings.HasPrefix(v.Raw, `"`) }

// IsID reports whether the value can be a request's id: a string or a number.
func (v Value) IsID() bool {
	return v.IsString() || v.Raw != "" && (v.Raw[0] == '-' || '0' <= v.Raw[0] && v.Raw[0] <= '9')
}

// Text returns a string's content, and "" for anything else. It may share the line's memory.
func (v Value) Text() string {
	if !v.IsString() {
		return ""
	}
	return unquote(v.Raw)
}

// Members yields an object's members in order, and nothing for anything else.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			v.each('}', yield)
		}
	}
}

// Items yields an array's items in order, and nothing for anything else.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			v.each(']', func(_ string, item Value) bool { return yield(item) })
		}
	}
}

func (v Value) each(closing byte, visit visitor) {
	s := scanner{text: v.Raw, base: v.At, ends: v.ends, again: true}
	s.container(0, closing, 1, visit)
}

// Get follows a path of keys. Of duplicates it takes the last, as JavaScript does.
func (v Value) Get(path ...string) Value {
	for _, wanted := range path {
		var found Value
		for key, value := range v.Members() {
			if key == wanted {
				found = value
			}
		}
		v = found
	}
	return v
}

// In returns the same value within line, a copy of its own line.
func (v Value) In(line string) Value { return Value{line[v.At:v.end()], v.At, v.ends} }

func (v Value) end() int { return v.At + len(v.Raw) }
