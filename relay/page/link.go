package page

import (
	"maps"
	"net/url"
	"sync"
	"time"

	"superargs/relay/report"
	"superargs/template"
)

// A Handler acts on what happens at one link. Its methods run on the page's
// goroutines with no lock held, so they may block and may call Link.Close. Two
// Submits never overlap, but Cancel and Expire may overlap one, and any call
// may cross with a Close.
type Handler interface {
	// Submit gets every field. It closes the link, unless the user should try again.
	Submit(typed template.Values) report.Outcome
	// Cancel is the Cancel button. It closes the link.
	Cancel()
	// Expire is called after Lifetime. It closes the link.
	Expire()
}

// A Link owns one form and what was typed on it. Once closed, it holds only an outcome.
type Link struct {
	URL string

	mu      sync.Mutex
	form    Form
	handler Handler // nil once closed
	expiry  *time.Timer
	outcome report.Outcome // of the latest try, or why the link closed
	trying  chan struct{}  // closed when the try under way ends; nil if there is none
}

func newLink(url string, form Form, handler Handler) *Link {
	form.Kept = maps.Clone(form.Kept)
	l := &Link{URL: url, form: form, handler: handler}
	l.expiry = time.AfterFunc(Lifetime, func() { l.tell(Handler.Expire) })
	return l
}

// Close forgets the typed values. From then on the link takes none, and shows
// outcome, which a later Close replaces. It never blocks or calls the handler.
func (l *Link) Close(outcome report.Outcome) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.expiry.Stop()
	l.form, l.handler, l.outcome = Form{}, nil, outcome
}

func (l *Link) isClosed() bool { return l.view().Closed }

func (l *Link) view() view {
	l.mu.Lock()
	defer l.mu.Unlock()
	return view{Form: l.form, Outcome: l.outcome, Closed: l.handler == nil}
}

// tell passes an event to the handler of an open link.
func (l *Link) tell(event func(Handler)) {
	l.mu.Lock()
	handler := l.handler
	l.mu.Unlock()
	if handler != nil {
		event(handler)
	}
}

// submit tries the posted values, and reports whether they were used. During
// another try it only waits for that one: after a double click, the browser
// shows the answer to the second.
func (l *Link) submit(posted url.Values) (used bool) {
	l.mu.Lock()
	handler, trying := l.handler, l.trying
	if handler == nil || trying != nil {
		l.mu.Unlock()
		if handler != nil {
			<-trying
		}
		return false
	}
	typed, outcome := l.form.read(posted)
	l.form.Kept, l.trying = typed, make(chan struct{})
	l.outcome = report.Outcome{Summary: "The server is starting. Reload this page to see the result."}
	l.mu.Unlock()

	if !outcome.Failed {
		outcome = handler.Submit(maps.Clone(typed))
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	if l.handler != nil {
		l.outcome = outcome
	}
	close(l.trying)
	l.trying = nil
	return true
}
