package update

import (
	"fmt"
	"slices"
	"strings"

	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/report"
	"superargs/relay/upstream"
)

// maxNamed is how many new tools a reply names.
const maxNamed = 40

// A Reporter tells the model where things stand. It changes no value, and its texts hold none.
type Reporter struct {
	config *Config
	// OwesInstructions says that we stood in for the handshake, so the server's instructions have not reached the model.
	OwesInstructions bool
}

func (rp *Reporter) toolName() string { return rp.config.Client.Tools.Own().Update }

// Instructions is our part of a handshake's instructions.
func (rp *Reporter) Instructions() string {
	return report.Sentences(rp.config.Client.Tools.Own().Instructions(), atStart(rp.config.Args.Present().Status()), rp.pauseNote())
}

func atStart(status string) string {
	if status == "" {
		return ""
	}
	return "At the start: " + status
}

func (rp *Reporter) pauseNote() string {
	if pause := rp.config.Args.Paused(); pause != nil {
		return "Calls are paused: " + pause.Reason
	}
	return ""
}

// Outcome says how the server is doing.
func (rp *Reporter) Outcome() report.Outcome {
	status := rp.config.Server.Status()
	o := report.Outcome{Stderr: status.Stderr, Advice: fmt.Sprintf("Call %s to set or correct its arguments.", rp.toolName())}
	switch status.State {
	case upstream.Running:
		return report.Outcome{Summary: "The server is running.", Stderr: status.Stderr, Running: true}
	case upstream.Overdue:
		o.Summary = "The server is still starting: it has not answered in time (--start-timeout)."
		o.Advice = fmt.Sprintf("Its tools will be announced when it does. Try again shortly, or call %s to restart it. "+
			"If it never answers, its command in the client's config may lack the option that makes it speak MCP on stdio.", rp.toolName())
	case upstream.Failed:
		o.Summary, o.Failed = "The server is not running: "+status.Cause+".", true
		if status.Permanent || len(rp.config.Template.Args) == 0 {
			o.Advice = "No argument can fix that. The user must correct the server's entry in the client's config, " +
				"and restart the client; running that command with superargs --check shows what is wrong."
		}
		return o
	case upstream.Waiting:
		o.Summary = "The server is waiting for its arguments."
		if status.Cause != "" {
			o.Summary += " Without them " + status.Cause + "."
		}
	default:
		return report.Outcome{Summary: "The server starts with the next request."}
	}
	o.Summary = report.Sentences(o.Summary, rp.stillUnset())
	return o
}

func (rp *Reporter) stillUnset() string {
	if unset := rp.config.Args.Unset(); len(unset) > 0 {
		return "Still unset: " + report.List(unset) + "."
	}
	return ""
}

// standing answers {"status":true}, which can't fail.
func (rp *Reporter) standing() report.Outcome {
	o := rp.Outcome()
	o.Failed, o.Summary = false, report.Sentences(o.Summary, rp.pauseNote())
	return o
}

// WhyPaused is for a call that must not run.
func (rp *Reporter) WhyPaused() string {
	pause := rp.config.Args.Paused()
	if pause.Link == "" {
		return report.Sentences("Not run:", pause.Reason, rp.stillUnset(), rp.howToResume())
	}
	o := report.Outcome{Summary: "Not run: " + pause.Reason, Advice: "Until then calls are paused; " + rp.toolName() + " with {} gives up."}
	if tried := rp.Outcome(); tried.Failed {
		o.Stderr = tried.Stderr
	}
	return o.Text()
}

func (rp *Reporter) howToResume() string {
	again := "with valid values"
	if pause := rp.config.Args.Paused(); pause.ForPage {
		again = "giving " + report.List(pause.Owed) + ` ("<ask>" opens a new page)`
	} else if len(pause.Owed) > 0 {
		again = "giving " + report.List(pause.Owed)
	}
	return fmt.Sprintf("So that nothing runs on the old target, calls are paused. Call %s again %s, or with {} to go on with the present values.",
		rp.toolName(), again)
}

// UnsetHint is added to the server's errors while an argument is unset.
func (rp *Reporter) UnsetHint() string {
	return fmt.Sprintf("The server was started without a value for %s. Call %s to set that.", report.List(rp.config.Args.Unset()), rp.toolName())
}

// WhyReadOnly is for a call that might change something on a default target.
func (rp *Reporter) WhyReadOnly() string {
	return fmt.Sprintf("Not run: only read-only tools run until every argument is set. %s Call %s to set that. "+
		"If the server can do without it, the user can make it optional by writing {{%s:-}} in the command.",
		rp.stillUnset(), rp.toolName(), rp.config.Args.Unset()[0])
}

// announce tells the client of a restart. It returns what to tell the model, and
// whether the client is about to list tools that have changed.
func (rp *Reporter) announce(restart *upstream.Restart) (o report.Outcome, willList bool) {
	tools := rp.config.Client.Tools
	if o = rp.Outcome(); o.Running {
		o.Summary = "Updated successfully. " + o.Summary
	}
	if restart.Killed {
		o.Summary += " " + report.Killed
	}
	if restart.TasksCut > 0 {
		o.Summary += fmt.Sprintf(" Tasks that were cut short by the restart (--drain-timeout): %d.", restart.TasksCut)
	}
	willList = rp.config.Client.Announce()
	if restart.Tools == nil {
		return o, false
	}
	seen, own := tools.Seen(), tools.Own()
	var added []string
	for _, tool := range restart.Tools.ForModel(own) {
		if own.ListCallTool || seen.Find(tool.Name).Name == "" {
			added = append(added, tool.Name)
		}
	}
	if len(added) > maxNamed {
		added = append(added[:maxNamed], fmt.Sprintf("and %d more", len(added)-maxNamed))
	}
	switch {
	case own.ListCallTool && added != nil:
		o.Advice = "Its tools are: " + report.List(added) + "."
	case added != nil:
		o.Advice = "New tools: " + report.List(added) + "."
	}
	same := slices.EqualFunc(seen.Tools, restart.Tools.Tools, func(a, b mcp.Tool) bool { return a.JSON == b.JSON })
	return o, willList && !same
}

// replyAfterListing keeps the reply from a client until it has the new tools. Its
// next request to the model would otherwise show success and nothing new to call.
func (rp *Reporter) replyAfterListing(r *client.Request, o report.Outcome, willList bool) {
	status := rp.config.Args.Present().Status()
	if willList && r.IsOpen() {
		rp.config.Client.AwaitListing(func() { rp.send(r, o, status) })
	} else {
		rp.send(r, o, status)
	}
}

// reply answers a call of our tool.
func (rp *Reporter) reply(r *client.Request, o report.Outcome) { rp.replyAfterListing(r, o, false) }

func (rp *Reporter) send(r *client.Request, o report.Outcome, status string) {
	c := rp.config
	if own := c.Client.Tools.Own(); o.Running && own.ListCallTool {
		o.Advice = report.Sentences(o.Advice, own.HowToReach())
	}
	text := o.Text()
	if conn := c.Server.Conn(); o.Running && conn != nil && rp.OwesInstructions && r.IsOpen() {
		if rp.OwesInstructions = false; conn.Instructions != "" {
			text += "\n\nThe server's instructions:\n" + conn.Instructions
		}
	}
	if strings.Contains(text, "\n") { // or the status would read as the server's own words
		text += "\n"
	}
	if text = strings.TrimSpace(text + "\n" + status); o.Failed {
		c.Client.Replies.Fail(r, text)
	} else {
		c.Client.Replies.Text(r, text)
	}
}
