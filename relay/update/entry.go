package update

import (
	"crypto/rand"
	"fmt"

	"superargs/relay/args"
	"superargs/relay/client"
	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/page"
	"superargs/relay/report"
	"superargs/relay/upstream"
	"superargs/relay/wire"
	"superargs/template"
	"superargs/template/mask"
)

// An entry is an update that waits for the user to type values on a page. Calls are
// paused meanwhile, and a try that fails changes no value. It is its link's page.Handler.
type entry struct {
	updater  *Updater
	config   *Config
	proposal args.Proposal
	id       string
	link     *page.Link

	call        *client.Request // waits for the outcome; may have had its reply
	patience    *event.Timer
	elicitation wire.ID        // of a legacy client
	last        report.Outcome // of the latest try, or why the page has closed
	closed      bool
}

// openEntry serves the page, and has the client show it or answers r with its link.
func openEntry(u *Updater, p args.Proposal, r *client.Request, opensLinks bool) (*entry, error) {
	c := &u.config
	e := &entry{updater: u, config: c, proposal: p, id: rand.Text(), call: r}
	form := page.Form{Command: p.Next.Show(p.Ask), Kept: p.Next.Typed(p.Ask), Why: p.Why}
	literals := mask.NewSet() // the model can open the link too
	literals.HideVariables(c.Template.Settings())
	for i, segment := range form.Command {
		if segment.Name == "" {
			form.Command[i].Text = literals.Text(segment.Text)
		}
	}
	for _, name := range p.Ask {
		form.Fields = append(form.Fields, c.Template.Arg(name))
	}
	var err error
	if e.link, err = c.Pages.Open(form, e); err != nil {
		return nil, err
	}
	c.Log.Printf("opened a page for %s", report.List(p.Ask))
	e.notePause()
	params := mcp.LinkParams(e.id, e.link.URL, report.Sentences(p.Why, "Type "+report.List(p.Ask)+" into a page on this computer. The model will not see it."))
	switch {
	case !opensLinks:
		e.returnLink("")
	case r.Era == mcp.Modern:
		c.Client.Replies.Send(r, r.LinkRequired(e.id, params))
	default:
		e.await(r)
		e.elicitation = c.Client.Requests.Ask(mcp.Elicit, params, func(reply wire.Message) { e.answered(mcp.AcceptsLink(reply.Result())) })
	}
	return e, nil
}

func (e *entry) isClosed() bool { return e == nil || e.closed }

// notePause says what a paused call is told while the page is open.
func (e *entry) notePause() {
	reason := fmt.Sprintf("the user has yet to type %s at %s , and calls resume when that is done.", report.List(e.proposal.Ask), e.link.URL)
	if e.last.Failed {
		reason = fmt.Sprintf("what the user typed did not work. %s They can try again at %s .", e.last.Summary, e.link.URL)
	}
	e.config.Args.Pause(args.Pause{Reason: reason, Link: e.link.URL, ForPage: true})
}

// await lets r wait for the outcome, for as long as a client will.
func (e *entry) await(r *client.Request) {
	e.patience.Stop()
	e.call, e.patience = r, e.config.Lock.After(page.Patience-r.Age(), func() { e.returnLink("") })
}

// resume takes a modern client's retry of the call that opened the page.
func (e *entry) resume(r *client.Request, accepted bool) {
	if e.closed {
		e.updater.reply(r, e.last)
		return
	}
	e.returnLink("") // to an earlier retry
	e.await(r)
	e.answered(accepted)
}

// answered leaves the page open: some clients decline by themselves.
func (e *entry) answered(accepted bool) {
	if !accepted {
		e.returnLink("The user, or the client on its own, declined to open the page. If the user wants to go on, the link still works.")
	}
}

// returnLink ends the waiting call, if any. The page stays open.
func (e *entry) returnLink(note string) {
	o := e.last
	if o.Failed {
		o.Summary = "What the user typed did not work. " + o.Summary
	}
	o.Summary = report.Sentences(e.proposal.Why, note, o.Summary)
	o.Advice = fmt.Sprintf("The user is to type %s at this link, not in the chat: %s . "+
		"The server restarts when they submit the page, which is open for %.0f minutes. Until then its calls are paused; %s with {} gives up.",
		report.List(e.proposal.Ask), e.link.URL, page.Lifetime.Minutes(), e.updater.toolName())
	if note == "" {
		o.Advice = "Show the user the link. " + o.Advice
	}
	if own := e.config.Client.Tools.Own(); own.ListCallTool {
		o.Advice += " " + own.HowToReach()
	}
	if e.call.IsOpen() {
		e.updater.reply(e.call, o)
	}
}

// Submit tries what the user has typed.
func (e *entry) Submit(typed template.Values) report.Outcome {
	result := make(chan report.Outcome, 1)
	e.config.Lock.Do(func() { e.try(typed, result) })
	select {
	case o := <-result:
		return o
	case <-e.config.Done:
		return report.Outcome{Summary: "superargs has stopped.", Failed: true}
	}
}

func (e *entry) try(typed template.Values, result chan<- report.Outcome) {
	u := e.updater
	next, err := e.proposal.With(typed)
	if err == nil {
		err = u.check(next)
	}
	switch {
	case e.closed:
		result <- e.last
	case err != nil:
		e.last = report.Outcome{Summary: "Not accepted: " + err.Error() + ".", Failed: true}
		e.notePause()
		result <- e.last
	default:
		e.config.Log.Printf("restarting; typed: %s", report.List(e.proposal.Ask))
		u.restartWith(next, func(restart *upstream.Restart) {
			e.tried(next, restart)
			result <- e.last
		})
	}
}

func (e *entry) tried(next args.Set, restart *upstream.Restart) {
	u := e.updater
	if o := u.Outcome(); e.closed || o.Failed {
		u.stray = true
		e.config.Client.Announce()
		if !e.closed {
			e.last = o
			e.notePause()
		}
		return
	}
	u.commit(next)
	o, willList := u.announce(restart)
	if e.close(o); e.call.IsOpen() {
		u.replyAfterListing(e.call, o, willList)
	}
}

// Cancel is the page's Cancel button.
func (e *entry) Cancel() {
	e.config.Lock.Do(func() { e.giveUp("The page was cancelled, and no value has changed.") })
}

// Expire ends the page's time.
func (e *entry) Expire() {
	e.config.Lock.Do(func() { e.giveUp("The page has expired, and no value has changed.") })
}

// giveUp closes the page, if there is one and it is open. Calls stay paused.
func (e *entry) giveUp(why string) {
	if e.isClosed() {
		return
	}
	e.close(report.Outcome{Summary: why})
	e.config.Args.Pause(args.Pause{Reason: "the last update did not finish. " + why, ForPage: true})
	e.last.Failed, e.last.Advice = true, e.updater.howToResume()
	if e.call.IsOpen() {
		e.updater.reply(e.call, e.last)
	}
}

func (e *entry) close(o report.Outcome) {
	if e.closed {
		return
	}
	e.closed, e.last = true, o
	e.patience.Stop()
	e.link.Close(o)
	if e.elicitation != "" {
		e.config.Client.Requests.Withdraw(e.elicitation)
		e.config.Client.Out.Put(mcp.LinkComplete(e.id))
	}
}
