// Package report has the words in which superargs says how the server is doing,
// to the model and on the entry page. It holds no state.
package report

// An Outcome is what became of an update. Its texts are masked.
type Outcome struct {
	Summary string
	Advice  string // for the model, not for the page
	Stderr  string
	Running bool
	Failed  bool // neither: the server is still starting, or waits for another argument
}
