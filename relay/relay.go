// Package relay passes MCP messages between a client and a server, adds the tool
// that sets the server's arguments, and hides the restarts.
//
// It only wires the owners of the state together, and routes: route.go follows a
// message there and back. docs/contributing.md draws the packages below it.
package relay

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"superargs/child"
	"superargs/relay/args"
	"superargs/relay/client"
	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/page"
	"superargs/relay/report"
	"superargs/relay/update"
	"superargs/relay/upstream"
	"superargs/relay/wire"
	"superargs/template"
	"superargs/template/mask"
	"superargs/template/profile"
)

// maxOwnBacklog is how many bytes of our own replies may pile up before a client
// that doesn't read them is no longer read either.
const maxOwnBacklog = 64 << 20

// A burst is read no further ahead of a quick server than this, so that it stays in the processor's cache.
const (
	maxLead      = 64 << 10
	leadPatience = 10 * time.Millisecond
)

// Config is what the command line decides.
type Config struct {
	upstream.Timeouts
	Template *template.Template
	Profiles *profile.File // nil if there are none
	Profile  string        // to start on
	Version  string
	ToolName string
	Wait     bool // start no server until every value is set
	Fail     bool // the server's own errors count as failures
	CallTool client.CallToolMode
	Era      mcp.Era // to announce while the server can't answer

	Launch upstream.Launcher // nil for real processes
	Pages  *page.Server      // nil for one of its own
}

// A Relay serves one client, from its first line to the end of the last server.
type Relay struct {
	lock     event.Lock
	router   router
	guard    child.Guard
	abort    chan struct{}
	aborting sync.Once
	done     chan struct{}

	// Guarded by lock.
	closing, closed bool
	err             error
}

// New returns a Relay that writes messages to stdout and its log to stderr.
func New(config Config, stdout, stderr io.Writer) *Relay {
	r := &Relay{abort: make(chan struct{}), done: make(chan struct{})}
	r.lock.Advance, r.lock.Offer, r.guard.StopTimeout = r.advance, r.offer, config.Stop
	if config.Launch == nil {
		config.Launch = upstream.LaunchUnder(&r.guard)
		go r.guard.Prepare()
	}
	out := wire.NewOutbox(r.Abort)
	out.Attach(stdout)
	rt := &r.router
	*rt = router{config: config, log: wire.NewLog(stderr), secrets: mask.NewSet(), args: args.NewStore(config.Template, config.Profiles != nil)}
	rt.client = client.New(&r.lock, out, rt.log, mcp.OwnTools{Update: config.ToolName}, config.CallTool)
	rt.server = upstream.New(upstream.Config{
		Timeouts: config.Timeouts, Version: config.Version, Launch: config.Launch, Handler: rt,
		Client: rt.client, Lock: &r.lock, Log: rt.log, Secrets: rt.secrets, Abort: r.abort,
	})
	rt.updater = update.New(update.Config{
		Template: config.Template, Wait: config.Wait, Args: rt.args, Server: rt.server,
		Client: rt.client, Lock: &r.lock, Log: rt.log, Secrets: rt.secrets, Done: r.done, Pages: cmp.Or(config.Pages, new(page.Server)),
	}, config.Profiles)
	return r
}

// Warnings lists what works but is probably not what the user meant.
func (c Config) Warnings() []string {
	warnings := c.Template.Warnings()
	if c.Profiles != nil {
		if warning := c.Profiles.Warning(c.Template); warning != "" {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// Serve relays until stdin has ended and all is answered, or until Abort, and leaves no
// process behind. Its error is the first thing that superargs itself refused, failed or lost.
func (r *Relay) Serve(stdin io.Reader) (err error) {
	rt := &r.router
	for _, warning := range rt.config.Warnings() {
		rt.log.Printf("warning: %s", warning)
	}
	if rt.config.Profile != "" {
		r.lock.Do(func() { rt.updater.StartOn(rt.config.Profile, rt.config.Start) })
	}
	go r.readClient(stdin)
	<-r.done
	rt.updater.Wait()
	r.guard.Close()
	select {
	case <-rt.client.Out.Emptied():
	case <-r.abort:
		rt.client.Out.Pace(0, 100*time.Millisecond)
	}
	if lost := rt.client.Out.Err(); lost != nil && !child.IsHangup(lost) {
		err = fmt.Errorf("replies were lost: %w", lost)
	}
	r.lock.Run(func() { err = cmp.Or(err, r.err, rt.client.Replies.Err()) })
	if err != nil {
		rt.log.Printf("failed: %v", err)
	}
	rt.log.Flush()
	return err
}

// readClient is the goroutine that carries the client's messages to the server.
func (r *Relay) readClient(stdin io.Reader) {
	lines, out := wire.NewClientReader(stdin), r.router.client.Out
	take := func() {
		for msg := range lines.Messages() {
			r.router.fromClient(msg)
		}
	}
	var err error
	for err == nil {
		err = lines.Fill()
		if r.lock.Do(take); out.Size() > maxOwnBacklog {
			out.Flush()
		}
		if toServer := r.router.server.Outbox(); toServer != nil {
			toServer.Pace(maxLead, leadPatience)
		}
	}
	r.lock.Do(func() {
		if !errors.Is(err, io.EOF) && !child.IsHangup(err) && !r.closing {
			r.err = fmt.Errorf("stdin can't be read: %w", err)
		}
		r.router.client.EndInput()
	})
}

// Abort stops the server at once, and ends Serve.
func (r *Relay) Abort() {
	r.aborting.Do(func() {
		r.lock.Do(func() { r.close(false, "superargs was told to stop.") })
		close(r.abort)
	})
}

// Outcome says how the server is doing.
func (r *Relay) Outcome() (o report.Outcome) {
	r.lock.Do(func() { o = r.router.updater.Outcome() })
	return o
}

// Paused returns the pause, or nil.
func (r *Relay) Paused() (pause *args.Pause) {
	r.lock.Do(func() { pause = r.router.args.Paused() })
	return pause
}

// advance does whatever the last event has made possible.
func (r *Relay) advance() {
	rt := &r.router
	rt.held.release(rt.route)
	rt.updater.Advance()
	if !r.closing && rt.client.InputEnded() && rt.held.isEmpty() && !rt.updater.IsBusy() && rt.server.IsSettled() {
		r.close(true, "The client's input ended before the values were typed in.")
	}
	rt.server.Advance()
	if rt.server.State() == upstream.Closed && !r.closed {
		r.closed = true
		rt.client.Subscriptions.Close()
		rt.client.Replies.FailAll("superargs was told to stop.")
		close(r.done)
	}
}

func (r *Relay) close(drain bool, why string) {
	updateErr, serverErr := r.router.updater.Close(why), r.router.server.Close(drain)
	if !r.closing {
		r.closing, r.err = true, cmp.Or(r.err, r.router.client.Replies.Err(), updateErr, serverErr)
	}
}

func (r *Relay) offer() {
	if out := r.router.server.Outbox(); out != nil {
		out.Offer()
	}
	r.router.client.Out.Offer()
}
