package wire

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// An Edit replaces one range of a line, and leaves every other byte alone.
type Edit struct {
	span
	text string
}

// A Field is an object's member. Its key needs no escaping.
type Field struct {
	Key   string
	Value JSON
}

// splice returns text from an offset on, with edits that don't overlap.
func splice(text string, from int32, edits []Edit) string {
	var out strings.Builder
	out.Grow(len(text) - int(from))
	for piece := range spliced(text, from, edits) {
		out.WriteString(piece)
	}
	return out.String()
}

// spliced yields the pieces that splice joins.
func spliced(text string, from int32, edits []Edit) iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(edits) > 1 {
			slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.start, b.start) })
		}
		for _, e := range edits {
			if !yield(text[from:e.start]) || !yield(e.text) {
				return
			}
			from = e.end
		}
		yield(text[from:])
	}
}

// Edited returns a copy of the value with edits that lie within it.
func (v Value) Edited(edits ...Edit) JSON {
	return JSON(splice(v.line.source().text[:v.end], v.start, edits))
}

// Replace swaps the value for j.
func (v Value) Replace(j JSON) Edit { return Edit{v.span, string(j)} }

// Unwrap swaps the value for one that lies within it, with no copy of that.
func (v Value) Unwrap(inner Value) []Edit {
	return []Edit{{span: span{v.start, inner.start}}, {span: span{inner.end, v.end}}}
}

// Append adds items or members, if any, at the end of an array or object.
func (v Value) Append(j JSON) Edit {
	if j != "" && !v.IsEmpty() {
		j = "," + j
	}
	return Edit{span{v.end - 1, v.end - 1}, string(j)}
}

// Surround adds text at both ends of a string.
func (v Value) Surround(before, after string) []Edit {
	insert := func(at int32, text string) Edit {
		quoted := Encode(text)
		return Edit{span{at, at}, string(quoted[1 : len(quoted)-1])}
	}
	return []Edit{insert(v.start+1, before), insert(v.end-1, after)}
}

// Set gives an object these fields: in place where it has them, else at its end.
func (v Value) Set(fields ...Field) (edits []Edit) {
	if len(fields) == 0 {
		return nil
	}
	missing := slices.Clone(fields)
	v.each(func(key string, _ int, value Value) bool {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key }); i >= 0 {
			edits, missing[i].Value = append(edits, value.Replace(fields[i].Value)), ""
		}
		return true
	})
	if added := Object(missing...); added != "{}" {
		edits = append(edits, v.Append(added[1:len(added)-1]))
	}
	return edits
}

// With returns a copy of an object with these fields set. Anything else counts as {}.
func (v Value) With(fields ...Field) JSON {
	if !v.IsObject() {
		return Object(fields...)
	}
	return v.Edited(v.Set(fields...)...)
}

// Without returns a copy of an object or array less what drop picks. An item's key is "".
func (v Value) Without(drop func(key string, value Value) bool) JSON {
	var edits []Edit
	previousEnd, kept := int32(0), false
	v.each(func(key string, member int, value Value) bool {
		start := cmp.Or(previousEnd, int32(member)) // with the comma before it
		if drop(strings.Clone(key), value) {
			edits = append(edits, Edit{span: span{start, value.end}})
		} else if !kept {
			edits, kept = append(edits, Edit{span: span{start, int32(member)}}), true
		}
		previousEnd = value.end
		return true
	})
	return v.Edited(edits...)
}
