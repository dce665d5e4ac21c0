package relay

import (
	"crypto/rand"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"superargs/relay/page"
	"superargs/relay/wire"
	"superargs/template"
)

// Variables, so that tests need not wait.
var (
	entryPatience = 45 * time.Second // clients give up on a call after 60 s
	entryLifetime = 10 * time.Minute
)

// An entry is an update that waits for the user to type values on a page.
type entry struct {
	change
	id      string
	page    *page.Page
	call    *request // the call that waits for the outcome
	last    outcome  // of the latest submission, or why the page closed
	closed  bool
	onClose func()
}

// toAskFor adds the typed values to those that c asks for, if c changes anything
// else. Otherwise a model could send a token to a host of its choice.
func (s *Session) toAskFor(c change) (asked []string) {
	redirects := slices.ContainsFunc(c.names, func(name string) bool {
		items, given := c.given[name]
		arg := s.Template.Arg(name)
		return !arg.HasFixedChoices() && (!given || s.typed[name] || s.values.Changes(arg, items))
	})
	for _, name := range s.Template.Names() {
		if _, given := c.given[name]; slices.Contains(c.asked, name) || redirects && s.typed[name] && !given {
			asked = append(asked, name)
		}
	}
	return asked
}

func (s *Session) openEntry(r *request, c change) {
	s.pause(c.names)
	e := &entry{change: c, id: rand.Text()}
	var err error
	if e.page, err = page.Open(s.formFor(c), func(typed template.Values) page.Outcome { return s.submitEntry(e, typed) }); err != nil {
		s.refuseUpdate(r, c.names, fmt.Sprintf("The page for %s can't be served: %v.", list(c.asked), err))
		return
	}
	s.entry = e
	s.log.Printf("opened a page for %s", list(c.asked))
	s.after(entryLifetime, func() {
		if s.entry == e {
			s.closeEntry("The page has expired.")
		}
	})
	if s.client.opensLinks(r) {
		s.elicitLink(e, r)
	} else {
		e.call = r
		s.returnLink(e)
	}
}

// formFor shows the model's values, so that the user sees where the secret goes, and no typed one.
func (s *Session) formFor(c change) page.Form {
	shown := maps.Clone(s.values)
	maps.DeleteFunc(shown, func(name string, _ []string) bool { return s.typed[name] || slices.Contains(c.asked, name) })
	form := page.Form{Command: s.Template.Show(merged(shown, c.given))}
	for _, name := range c.asked {
		form.Fields = append(form.Fields, s.Template.Arg(name))
	}
	return form
}

// awaitEntry lets r wait for the outcome, for as long as a client will.
func (s *Session) awaitEntry(e *entry, r *request) {
	s.returnLink(e) // to an earlier retry
	e.call = r
	s.after(entryPatience-time.Since(r.arrived), func() {
		if e.call == r {
			s.returnLink(e)
		}
	})
}

func (s *Session) linkAnswered(e *entry, answer wire.Value) {
	if answer.Get("action").Text() != "accept" {
		s.returnLink(e)
	}
}

// resumeEntry takes a modern client's retry of the call that opened the page.
func (s *Session) resumeEntry(r *request) {
	switch id, answer := retryOf(r); {
	case s.entry == nil || s.entry.id != id:
		s.fail(r, fmt.Sprintf("This continues an update that is no longer open. Call %s anew.", s.ToolName))
	case s.entry.closed:
		s.replyOutcome(r, s.entry.last)
	default:
		s.awaitEntry(s.entry, r)
		s.linkAnswered(s.entry, answer)
	}
}

// returnLink ends the waiting call, if any. The page stays open.
func (s *Session) returnLink(e *entry) {
	o := e.last
	o.advice = fmt.Sprintf("Show the user this link, and ask them to type %s there, not in the chat: %s . "+
		"The server restarts when they submit the page, which is open for %.0f minutes. Until then its calls are paused; %s with {} gives up.",
		list(e.asked), e.page.URL, entryLifetime.Minutes(), s.ToolName)
	if s.listsCallTool {
		o.advice += " " + s.howToReach(nil)
	}
	s.endCall(e, o)
}

func (s *Session) endCall(e *entry, o outcome) {
	if e.call != nil {
		s.replyOutcome(e.call, o)
		e.call = nil
	}
}

// submitEntry runs on the page's goroutine. The update takes its turn like any other.
func (s *Session) submitEntry(e *entry, typed template.Values) page.Outcome {
	result := make(chan page.Outcome, 1)
	show := func() {
		result <- page.Outcome{Text: e.last.summary, Stderr: e.last.stderr, Failed: e.last.failed, Closed: e.closed}
	}
	s.do(func() { s.inTurn(func() { s.applyEntry(e, typed, show) }) })
	select {
	case o := <-result:
		return o
	case <-s.done:
		return page.Outcome{Text: "superargs has stopped.", Failed: true, Closed: true}
	}
}

func (s *Session) applyEntry(e *entry, typed template.Values, show func()) {
	if e.closed {
		show()
		return
	}
	if problems := s.checkValues(merged(e.given, typed)); problems != nil {
		e.last = outcome{summary: "Not accepted: " + strings.Join(problems, "; ") + ".", failed: true}
		show()
		return
	}
	s.beginUpdate(e.given, typed, func(o outcome) {
		if e.last = o; o.failed && !e.closed {
			s.unfinished = &unfinished{} // the page stays open for another try
		} else {
			s.endEntry(e)
		}
		show()
	})
}

// closeEntry gives up on the open page, if there is one.
func (s *Session) closeEntry(why string) {
	if e := s.entry; e != nil && !e.closed {
		e.last = outcome{summary: why, failed: true}
		s.endEntry(e)
	}
}

func (s *Session) endEntry(e *entry) {
	if !e.closed {
		e.closed = true
		e.page.Close()
		if e.onClose != nil {
			e.onClose()
		}
	}
	s.endCall(e, e.last)
}
