// Package report has the words in which superargs says how the server is doing,
// to the model and on the entry page. It holds no state.
package report

import (
	"slices"
	"strings"
)

// An Outcome is what became of an update. Its texts are masked.
type Outcome struct {
	Summary string
	Advice  string // for the model, not for the page
	Stderr  string
	Running bool
	Failed  bool // neither: the server is still starting, or waits for another argument
}

// Killed is said of a server that outlasted its time to stop.
const Killed = "The server that was stopped did not exit in time (--stop-timeout) and was killed, so it may have lost unsaved work."

// Legend explains the labels in masked text, which would read as placeholders that were never filled. It is "" if there are none.
func (o Outcome) Legend() string {
	if !strings.Contains(o.Summary+o.Stderr, "{{") {
		return ""
	}
	return "Here {{name}} stands for what the server was given as that argument."
}

// Text is the outcome as the model gets it.
func (o Outcome) Text() string {
	text := Sentences(o.Summary, o.Advice, o.Legend())
	if o.Stderr != "" {
		text += "\n\nFrom the server's stderr:\n" + o.Stderr
	}
	return text
}

// Sentences joins those that are not empty.
func Sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(text string) bool { return text == "" }), " ")
}

// List joins names.
func List(names []string) string { return strings.Join(names, ", ") }
