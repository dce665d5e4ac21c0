package wire

import (
	"cmp"
	"iter"
	"slices"
	"strings"
)

// An Edit replaces one range of a line.
type Edit struct {
	start, end int
	text       string
}

// A Field is an object's member. Its key needs no escaping, and Raw is JSON.
type Field struct{ Key, Raw string }

// Splice applies edits that don't overlap, and leaves every other byte alone.
func Splice(line string, edits ...Edit) string {
	if len(edits) == 0 {
		return line
	}
	return strings.Join(slices.Collect(spliced(line, edits)), "")
}

// spliced yields the pieces of the edited line.
func spliced(line string, edits []Edit) iter.Seq[string] {
	return func(yield func(string) bool) {
		slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.start, b.start) })
		done := 0
		for _, e := range edits {
			if !yield(line[done:e.start]) || !yield(e.text) {
				return
			}
			done = e.end
		}
		yield(line[done:])
	}
}

// Replace swaps the value for raw.
func (v Value) Replace(raw string) Edit { return Edit{v.At, v.end(), raw} }

// Append adds raw at the end of an array or object.
func (v Value) Append(raw string) Edit {
	closing := v.end() - 1
	if !v.IsEmpty() {
		raw = "," + raw
	}
	return Edit{closing, closing, raw}
}

// Set gives an object these fields: in place where it has them, else at its end.
func (v Value) Set(fields ...Field) []Edit {
	if len(fields) == 0 {
		return nil
	}
	var edits []Edit
	present := make([]bool, len(fields))
	for key, value := range v.Members() {
		if i := slices.IndexFunc(fields, func(f Field) bool { return f.Key == key }); i >= 0 {
			present[i] = true
			if value.Raw != fields[i].Raw {
				edits = append(edits, value.Replace(fields[i].Raw))
			}
		}
	}
	var added []string
	for i, f := range fields {
		if !present[i] {
			added = append(added, `"`+f.Key+`":`+f.Raw)
		}
	}
	if added != nil {
		edits = append(edits, v.Append(strings.Join(added, ",")))
	}
	return edits
}

// With returns the JSON of an object with these fields set. Anything else counts as {}.
func (v Value) With(fields ...Field) string {
	own := Value{Raw: v.Raw}
	if !v.IsObject() {
		own.Raw = "{}"
	}
	return Splice(own.Raw, own.Set(fields...)...)
}

// Without returns the JSON of an array less the items that drop picks.
func (v Value) Without(drop func(Value) bool) string {
	var edits []Edit
	previousEnd, kept := -1, false
	for item := range (Value{Raw: v.Raw}).Items() {
		if previousEnd >= 0 && !kept {
			edits = append(edits, Edit{previousEnd, item.At, ""}) // the comma after a dropped first item
			previousEnd = -1
		}
		switch {
		case !drop(item):
			kept = true
		case previousEnd >= 0:
			edits = append(edits, Edit{previousEnd, item.end(), ""})
		default:
			edits = append(edits, item.Replace(""))
		}
		previousEnd = item.end()
	}
	return Splice(v.Raw, edits...)
}
