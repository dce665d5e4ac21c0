package page

import (
	"net/url"
	"slices"
	"strings"

	"superargs/relay/report"
	"superargs/template"
)

// A Form is what the page asks for, and for which command.
type Form struct {
	Command []template.Segment
	Fields  []*template.Arg
	Kept    template.Values // typed earlier; never rendered
	Why     string          // why the user is asked again; may be ""
}

// keeps reports whether leaving field empty keeps something that was typed earlier.
func (f Form) keeps(field *template.Arg) bool { return strings.Join(f.Kept[field.Name], "") != "" }

// optional reports whether field may be empty.
func (Form) optional(field *template.Arg) bool { return field.Check(items(field, "")) == nil }

// matches reports whether posted has a box of each field.
func (f Form) matches(posted url.Values) bool {
	return !slices.ContainsFunc(f.Fields, func(field *template.Arg) bool {
		return !posted.Has(field.Name) && !posted.Has(field.Name+":lines")
	})
}

// read returns every field's value, and a failure if one of them is ambiguous.
func (f Form) read(posted url.Values) (typed template.Values, failure report.Outcome) {
	typed = template.Values{}
	for _, field := range f.Fields {
		short, long := clean(posted.Get(field.Name)), clean(posted.Get(field.Name+":lines"))
		if short != "" && long != "" {
			failure = report.Outcome{Summary: "Both boxes of " + field.Name + " were filled in. Use one of them.", Failed: true}
			short, long = "", ""
		}
		typed[field.Name] = items(field, short+long)
		if short+long == "" && f.keeps(field) && !posted.Has(field.Name+":clear") {
			typed[field.Name] = f.Kept[field.Name]
		}
	}
	return typed, failure
}

// clean trims one line. Several stay as they were pasted, since a key needs its
// last line break; only the CRLF that browsers send is undone.
func clean(text string) string {
	if line := strings.TrimSpace(text); !strings.Contains(line, "\n") {
		return line
	}
	return strings.ReplaceAll(text, "\r\n", "\n")
}

// items makes each line of a list an item.
func items(field *template.Arg, text string) []string {
	if !field.List {
		return []string{text}
	}
	list := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			list = append(list, line)
		}
	}
	return list
}
