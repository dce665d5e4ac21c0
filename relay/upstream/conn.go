package upstream

import (
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/client"
	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

const (
	doubtPatience = 250 * time.Millisecond // for a clean reply, after one that may only have been quoted in a log
	nudgeAfter    = 2 * time.Second
)

// A Conn is the conversation with one server process. Each request that is sent
// through it gets the reply of that process, or an error when it ends.
type Conn struct {
	Tools        Tools
	Capabilities wire.JSON
	Instructions string

	config  *Config
	process *process
	calls   calls
	spare   event.Spares[call]
	tasks   tasks
	stamp   string // marks its input_required results, if an earlier server has given one
	asked   bool   // it has given one
	heard   bool   // it has sent something since the last nudge was due
	nudging *event.Timer
}

func newConn(config *Config, p *process, stamp string) *Conn {
	c := &Conn{config: config, process: p, stamp: stamp, calls: calls{byKey: map[wire.Key]*call{}}}
	c.Tools.conn, c.tasks.lock = c, config.Lock
	return c
}

// Send passes on a request or notification of the client's.
func (c *Conn) Send(r *client.Request, msg wire.Message, edits ...wire.Edit) {
	replies := c.config.Client.Replies
	if r.ActsOnTarget() && r.IsRetry(msg) {
		var stamped bool
		if msg = msg.Edited(edits...); c.stamp != "" {
			if msg, stamped = mcp.UnstampState(msg, c.stamp); !stamped {
				replies.Error(r, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams,
					Message: "This continues a request that the present server did not ask input for; it has restarted. Send the request anew."})
				return
			}
		}
		edits = mcp.PutRootsFirstInRetry(msg, c.process.roots)
	}
	if r.ID != "" {
		sent := c.spare.Get()
		sent.id, sent.request = r.ID, r
		c.calls.add(sent)
		if c.calls.await(sent); sent.id == r.ID {
			replies.Release(r)
		} else {
			edits = append(edits, msg.WithID(sent.id)...)
			replies.Keep(r, func() { c.cancel(sent, mcp.Cancellation(sent.id)) })
		}
		c.config.Client.Subscriptions.NoteSent(r)
	}
	c.process.out.Put(msg, edits...)
}

// Put sends a message to which no reply is due.
func (c *Conn) Put(msg wire.Message) { c.process.out.Put(msg) }

// ask sends a request whose reply is for us.
func (c *Conn) ask(request wire.Message, onReply func(reply wire.Message)) *call {
	sent := &call{id: request.ID(), onReply: onReply}
	c.calls.add(sent)
	c.process.out.Put(request, request.WithID(sent.id)...)
	return sent
}

func (c *Conn) request(method string, params wire.JSON) wire.Message {
	return wire.Request(c.calls.newID(), method, params)
}

// replay gives a new server what the client has set up. It may lack the feature.
func (c *Conn) replay(era mcp.Era) {
	c.config.Client.Subscriptions.Replay(era, c.Put, func(method string, params wire.JSON) {
		c.ask(c.request(method, params), func(reply wire.Message) {
			if reply.Error().Exists() && !c.process.stopping {
				c.config.Log.Printf("the server answered %s with %s", method, mcp.DescribeError(reply, c.config.Secrets.Text))
			}
		})
	})
}

// Cancel takes the client's cancellation of a request that is in flight under its own id, and reports whether it was one.
func (c *Conn) Cancel(id wire.ID, notice wire.Message) bool {
	sent := c.calls.find(id)
	if sent == nil || sent.request == nil || sent.request.ID != id {
		return false
	}
	c.cancel(sent, notice)
	return true
}

func (c *Conn) cancel(sent *call, notice wire.Message) {
	if c.calls.find(sent.id) != sent {
		return
	}
	c.Put(notice)
	if !sent.id.MayBeRounded() || sent.next != nil {
		c.calls.remove(sent)
		return
	}
	// A late reply must not be taken for that of a neighbouring id.
	c.calls.stopAwaiting(sent)
	sent.request, sent.onReply = nil, func(wire.Message) {}
}

// Receive matches a reply of the server's with its request.
func (c *Conn) Receive(reply wire.Message) {
	sent := c.calls.find(reply.ID())
	switch {
	case sent == nil:
		c.config.Log.Printf("dropped a reply of the server that no request was waiting for")
	case !reply.Doubtful():
		c.deliver(sent, reply)
	case mcp.IsClientsAnswer(reply): // the server has logged it, and its own ids may equal the client's
	case sent.doubtful != nil && sent.next != nil: // this one is for the next call of that id
		sent.doubtful()
		c.Receive(reply)
	default:
		kept := reply.Keep()
		sent.doubtful = func() {
			if c.calls.find(sent.id) == sent {
				c.deliver(sent, kept.Message())
			}
		}
		c.config.Lock.After(doubtPatience, func() { sent.doubtful() })
	}
}

func (c *Conn) deliver(sent *call, reply wire.Message) {
	c.calls.remove(sent)
	r := sent.request
	if r == nil {
		sent.onReply(reply)
		return
	}
	if r.AsksForInput(reply) {
		if c.asked = true; c.stamp != "" {
			reply = mcp.StampState(reply, c.stamp)
		}
	}
	c.tasks.noteReply(&r.Request, reply)
	isPlain := sent.doubtful == nil && sent.id == r.ID // so no timer or cancellation knows of it
	if c.config.Handler.Reply(c, r, reply); isPlain {
		c.spare.Put(sent)
		c.config.Client.SpareRequests.Put(r)
	}
}

// ForwardRequest passes on a request of the server's, and later the client's answer.
func (c *Conn) ForwardRequest(request wire.Message) {
	id, asksForRoots := request.ID(), request.Method() == mcp.ListRoots
	c.config.Client.Requests.Forward(request, func(reply wire.Message) {
		edits := reply.WithID(id)
		if asksForRoots {
			edits = append(edits, mcp.PutRootsFirst(reply.Result(), c.process.roots)...)
		}
		c.process.out.Put(reply, edits...)
	})
}

// Note learns from a notification of the server's.
func (c *Conn) Note(method string, notification wire.Message) {
	switch method {
	case mcp.ToolsChanged:
		c.Tools.catalog = nil
	case mcp.TaskStatus:
		c.tasks.noteStatus(mcp.ReadTask(notification.Params()))
	}
}

// nudge pings a server that is silent while a reply is due. In `tee log | server`
// the shell outlives a crashed server until tee has something to write.
func (c *Conn) nudge(delay time.Duration) {
	c.nudging = c.config.Lock.After(delay, func() {
		if c.heard || len(c.calls.byKey) == 0 {
			c.heard = false
			c.nudge(nudgeAfter)
			return
		}
		c.ask(c.request(mcp.Ping, c.config.Client.Params()), func(wire.Message) {})
		c.nudge(2 * delay)
	})
}

// failAll gives each call an error, and returns how many tasks were still working.
func (c *Conn) failAll(why string) (tasksCut int) {
	c.nudging.Stop()
	c.Tools.retrying.Stop()
	for _, sent := range c.calls.all() {
		if sent.doubtful != nil {
			sent.doubtful()
			continue
		}
		if c.calls.remove(sent); sent.request != nil {
			c.config.Client.Replies.Error(sent.request, wire.InternalError(why))
		} else {
			sent.onReply(wire.Failure(sent.id, wire.InternalError(why)))
		}
	}
	return c.tasks.dropAll()
}
