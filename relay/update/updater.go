// Package update carries out the calls of our tool: it checks them with args, asks the
// user on a page or looks up a profile if it must, restarts the server, and reports.
//
// Everything here runs under the relay's lock, except lookups and the page's handlers.
package update

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"superargs/child"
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
	"superargs/template/profile"
)

// Config is what an Updater works with.
type Config struct {
	Template *template.Template
	Wait     bool // start no server until every argument is set
	Args     *args.Store
	Client   *client.Client
	Server   *upstream.Server
	Pages    *page.Server
	Lock     *event.Lock
	Log      *wire.Log
	Secrets  *mask.Set
	Done     <-chan struct{} // closed when the relay has ended
}

// An Updater does one update at a time, and later requests wait while it is busy.
// Values are committed only when the new server's start has an outcome.
type Updater struct {
	Reporter
	config   Config
	profiles profiles
	entry    *entry            // the latest
	restart  *upstream.Restart // under way
	stray    bool              // the server was last started with values from a page that were not committed
	closed   bool
}

// New returns an Updater, and gives the server its first plan. file may be nil.
func New(config Config, file *profile.File) *Updater {
	u := &Updater{config: config}
	u.Reporter = Reporter{config: &u.config}
	u.profiles.config = &u.config
	u.profiles.use(file)
	inherited := config.Template.Inherited()
	environ := slices.DeleteFunc(os.Environ(), func(variable string) bool { return slices.Contains(inherited, variable) })
	config.Secrets.HideVariables(append(environ, config.Template.Settings()...))
	config.Server.SetPlan(u.plan(config.Args.Present()), 0)
	return u
}

// StartOn makes a profile the first one. Requests wait for its lookups, up to the limit.
func (u *Updater) StartOn(name string, limit upstream.Timeout) {
	c, began := &u.config, time.Now()
	notYet := func(why string) {
		c.Args.Pause(args.Pause{Reason: fmt.Sprintf("the profile %s is not in use: %s.", name, why), Owed: []string{args.ProfileKey}})
	}
	notYet("its lookups have not finished")
	c.Server.SetPlan(upstream.Plan{Withheld: true}, 0) // no trial on whatever the defaults point to
	patience := c.Lock.After(limit.Duration, func() { u.profiles.awaited = u.profiles.awaited && !limit.Chosen && c.Client.InputEnded() })
	u.profiles.lookUp(name, patience, func(from *args.Profile, err error) {
		var p args.Proposal
		if err == nil {
			p, err = c.Args.Propose(&args.Change{}, from)
		}
		switch {
		case err != nil:
			c.Log.Printf("the profile %s can't be used: %v", name, err)
			notYet(err.Error())
		case p.Ask != nil:
			notYet(fmt.Sprintf(`the user must type %s, for which {"profile":%q} opens a page`, report.List(p.Ask), name))
		case c.Server.State() == upstream.Idle:
			u.commit(p.Next)
			c.Server.SetPlan(u.plan(p.Next), min(time.Since(began), limit.Duration/2))
		default:
			u.apply(&client.Request{}, p.Next)
		}
	})
}

// IsBusy reports whether later requests must wait.
func (u *Updater) IsBusy() bool { return u.restart != nil || u.profiles.awaited }

// Take carries out a call of our tool whose turn has come.
func (u *Updater) Take(r *client.Request, msg wire.Message, call mcp.Call) {
	c := &u.config
	c.Client.Replies.Keep(r, nil)
	change, err := c.Args.Read(call.Arguments)
	opensLinks := c.Client.OpensLinks(&r.Request, msg)
	switch {
	case call.Err != nil:
		u.refuse(r, c.Args.MentionedIn(msg.Line(), u.toolName()), call.Err)
	case r.IsRetry(msg):
		u.retry(r, msg, change)
	case err != nil:
		u.refuse(r, change.Names, err)
	case change.Status:
		u.reply(r, u.standing())
	case r.IsCancelled():
		u.cancelled(change)
	case change.Profile != "":
		u.switchTo(r, change, opensLinks)
	default:
		u.propose(r, change, nil, opensLinks)
	}
}

// CountAsRefused takes a broken line that may have been an update, and returns what to add to its error.
func (u *Updater) CountAsRefused(line wire.Message) string {
	u.pause(args.Pause{Reason: "the last update did not finish.", Owed: u.config.Args.MentionedIn(line.Line(), u.toolName())})
	return "It counts as a refused update. " + u.howToResume()
}

// retry takes a modern client's return to the call that opened a page.
func (u *Updater) retry(r *client.Request, msg wire.Message, change *args.Change) {
	switch id, accepted := mcp.ReadLinkRetry(msg); {
	case r.IsCancelled():
		u.cancelled(change)
	case u.entry != nil && u.entry.id == id:
		u.config.Client.Replies.Keep(r, func() { u.cancelled(change) })
		u.entry.resume(r, accepted)
	case u.entry.isClosed():
		u.refuse(r, change.Names, errors.New("it continues an update that is no longer open"))
	default: // calls are paused already
		u.reply(r, report.Outcome{Failed: true, Summary: "A newer update has replaced this one."})
	}
}

func (u *Updater) switchTo(r *client.Request, change *args.Change, opensLinks bool) {
	u.supersede()
	u.config.Client.Replies.Keep(r, func() { u.cancelled(change) })
	u.profiles.lookUp(change.Profile, nil, func(from *args.Profile, err error) {
		if err != nil {
			u.refuse(r, change.Names, err)
		} else {
			u.propose(r, change, from, opensLinks)
		}
	})
}

func (u *Updater) propose(r *client.Request, change *args.Change, from *args.Profile, opensLinks bool) {
	c := &u.config
	p, err := c.Args.Propose(change, from)
	switch pause := c.Args.Paused(); {
	case err != nil:
		u.refuse(r, change.Names, err)
	case p.Ask != nil:
		u.pause(args.Pause{Owed: change.Names, ForPage: true})
		c.Client.Replies.Keep(r, func() { u.cancelled(change) })
		if u.entry, err = openEntry(u, p, r, opensLinks); err != nil {
			u.refuse(r, change.Names, fmt.Errorf("the page for %s can't be served: %w", report.List(p.Ask), err))
		}
	case change.IsEmpty() && pause != nil && pause.ForPage && !u.stray && c.Server.State() != upstream.Failed:
		u.supersede()
		c.Args.Resume()
		o := u.Outcome()
		o.Summary = "Calls go on with the values from before the page. " + o.Summary
		u.reply(r, o)
	default:
		if err := u.check(p.Next); err != nil {
			u.refuse(r, change.Names, err)
			return
		}
		u.supersede()
		c.Log.Printf("restarting; given: %s", cmp.Or(report.List(change.Names), "nothing"))
		restart := u.apply(r, p.Next)
		c.Client.Replies.Keep(r, func() {
			if u.restart == restart && c.Server.CancelRestart() {
				u.restart = nil
				c.Secrets.Use(c.Args.Present().Masked())
			}
			u.cancelled(change)
		})
	}
}

// check says why the system could not be given the command.
func (u *Updater) check(next args.Set) error {
	if err := child.Check(next.Command()); err != nil {
		return errors.New(u.config.Secrets.Text(err.Error()))
	}
	return nil
}

func (u *Updater) apply(r *client.Request, next args.Set) *upstream.Restart {
	return u.restartWith(next, func(restart *upstream.Restart) {
		pause := u.config.Args.Paused()
		if u.commit(next); r.IsCancelled() {
			u.config.Args.Pause(*pause)
		}
		o, willList := u.announce(restart)
		if !o.Running {
			o.Summary = "The new values are kept. " + o.Summary
		}
		u.replyAfterListing(r, o, willList)
	})
}

func (u *Updater) restartWith(next args.Set, done func(*upstream.Restart)) *upstream.Restart {
	tools := u.config.Client.Tools
	restart := &upstream.Restart{Plan: u.plan(next), ListTools: tools.WasListed() || tools.Own().ListCallTool}
	restart.Done = func() {
		u.restart, u.stray = nil, false
		done(restart)
	}
	u.restart = restart
	u.config.Server.Restart(restart)
	return restart
}

func (u *Updater) commit(next args.Set) {
	u.config.Args.Commit(next)
	u.config.Args.Resume()
}

// plan also has the values masked, before any process can print them.
func (u *Updater) plan(values args.Set) upstream.Plan {
	c := &u.config
	plan := upstream.Plan{Command: values.Command(), Incomplete: len(values.Unset()) > 0, HasPipe: c.Template.HasPipe(), Paths: values.Paths()}
	plan.Withheld = plan.Incomplete && (c.Wait || values.WouldFailLogin())
	plan.Command.Without = append(plan.Command.Without, u.profiles.variables...)
	c.Secrets.Use(values.Masked())
	return plan
}

func (u *Updater) refuse(r *client.Request, names []string, why error) {
	u.pause(args.Pause{Reason: "the last update did not finish.", Owed: names})
	u.config.Log.Printf("refused an update; calls are paused")
	u.reply(r, report.Outcome{Failed: true, Advice: u.howToResume(), Summary: fmt.Sprintf(
		"Update refused: %v. The valid names are: %s. No value has changed.", why, cmp.Or(report.List(u.config.Args.Names()), "(none)"))})
}

func (u *Updater) cancelled(change *args.Change) {
	u.pause(args.Pause{Reason: "the last update was cancelled.", Owed: change.Names})
	u.config.Client.Replies.NoteFailure(errors.New("an update was cancelled"))
}

func (u *Updater) pause(pause args.Pause) {
	u.supersede()
	u.config.Args.Pause(pause)
}

// supersede ends whatever an earlier update is still waiting for.
func (u *Updater) supersede() {
	u.profiles.stop()
	u.entry.giveUp("A newer update has replaced this one.")
}

// Advance goes back to the present values, if a page was given up after a try with others.
func (u *Updater) Advance() {
	if u.stray && u.entry.isClosed() && !u.IsBusy() && !u.closed {
		u.restartWith(u.config.Args.Present(), func(*upstream.Restart) { u.config.Client.Announce() })
	}
}

// Close gives up what is under way, and says whether an update is unfinished.
func (u *Updater) Close(why string) error {
	u.closed = true
	u.profiles.stop()
	u.entry.giveUp(why)
	if u.config.Args.Paused() != nil {
		return errors.New("the last update did not finish")
	}
	return nil
}

// Wait follows Close, outside the lock, and returns when no lookup is running.
func (u *Updater) Wait() { u.profiles.running.Wait() }
