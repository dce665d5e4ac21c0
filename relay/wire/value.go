package wire

import (
	"iter"
	"strconv"
	"strings"
)

// JSON is the text of one value. It owns its bytes.
type JSON string

// OneLine takes valid JSON, which has line breaks only between its tokens.
func OneLine(text string) JSON { return JSON(strings.NewReplacer("\n", " ", "\r", " ").Replace(text)) }

// Value returns a handle for looking into j, which lasts.
func (j JSON) Value() Value {
	return Value{Message{src: &source{envelope: envelope{text: string(j)}}}, spanOf(0, len(j))}
}

// MarshalJSON lets j stand in a struct that is encoded.
func (j JSON) MarshalJSON() ([]byte, error) { return []byte(j), nil }

// A Value is a piece of JSON within a line, and is good as long as that line's
// Message. The zero Value is one that is missing.
type Value struct {
	line Message
	span
}

func (v Value) raw() string {
	if v.end == 0 {
		return ""
	}
	return v.line.source().slice(v.span)
}

// Exists reports whether the value is there and not null.
func (v Value) Exists() bool { return v.end != 0 && !v.Is("null") }

// Is reports whether the value is spelled exactly so.
func (v Value) Is(j JSON) bool { return v.raw() == string(j) }

// Contains reports whether text is part of the value's spelling.
func (v Value) Contains(text string) bool { return strings.Contains(v.raw(), text) }

// IsObject reports whether the value is a JSON object.
func (v Value) IsObject() bool { return peek(v.raw(), 0) == '{' }

// IsArray reports whether the value is a JSON array.
func (v Value) IsArray() bool { return peek(v.raw(), 0) == '[' }

// IsString reports whether the value is a JSON string.
func (v Value) IsString() bool { return peek(v.raw(), 0) == '"' }

// IsEmpty reports whether the value is missing, or an array or object that holds nothing.
func (v Value) IsEmpty() bool {
	_, first := next(v.raw(), 1)
	return !v.Exists() || !v.IsString() && first|0x20 == '}'
}

// JSON returns a copy of the value; "" if it is missing.
func (v Value) JSON() JSON { return JSON(strings.Clone(v.raw())) }

// ID returns a string or number as an id, and "" for anything else.
func (v Value) ID() ID {
	if !isID(v.raw()) {
		return ""
	}
	return ID(v.JSON())
}

// Int returns a whole number, and 0 for anything else.
func (v Value) Int() int64 {
	number, _ := strconv.ParseInt(v.raw(), 10, 64)
	return number
}

// Text returns a string's content, and "" for anything else.
func (v Value) Text() string {
	text := textOf(v.raw())
	if text == "" {
		return ""
	}
	return v.line.src.reader.copyOf(text)
}

func textOf(raw string) string {
	if peek(raw, 0) != '"' {
		return ""
	}
	return unquote(raw)
}

// Members yields an object's members in order, and nothing for anything else.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if v.IsObject() {
			v.each(func(key string, _ int, value Value) bool { return yield(strings.Clone(key), value) })
		}
	}
}

// Items yields an array's items in order, and nothing for anything else.
func (v Value) Items() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if v.IsArray() {
			v.each(func(_ string, _ int, item Value) bool { return yield(item) })
		}
	}
}

// each shows visit the members of an object or array, and where each starts, until it returns false.
func (v Value) each(visit func(key string, member int, value Value) bool) {
	src := v.line.source()
	s, closing := scanner{text: src.text[:v.end], spaces: anySpaces}, src.text[v.start]+2
	for at, first := int(v.start), true; ; first = false {
		key, start, value := s.member(at, closing, first)
		if start == 0 {
			return
		}
		if at = src.ends[value]; at == 0 {
			at = s.value(value, 0)
		}
		if !visit(unquote(src.slice(key)), start, Value{v.line, spanOf(value, at)}) {
			return
		}
	}
}

// Get follows a path of keys. Of duplicates it takes the last, as JavaScript does.
func (v Value) Get(path ...string) Value {
	for _, key := range path {
		v = v.member(key)
	}
	return v
}

func (v Value) member(wanted string) (found Value) {
	if !v.IsObject() {
		return found
	}
	if src := v.line.src; src.indexed == v.start && v.start > 0 {
		for _, m := range src.index[:src.count] {
			// Only an escape can make a longer key mean the same.
			if key := src.slice(m.key); len(key) == len(wanted)+2 && key[1:len(key)-1] == wanted || len(key) > len(wanted)+2 && strings.IndexByte(key, '\\') > 0 && unquote(key) == wanted {
				found = Value{v.line, m.value}
			}
		}
		return found
	}
	v.each(func(key string, _ int, value Value) bool {
		if key == wanted {
			found = value
		}
		return true
	})
	return found
}
