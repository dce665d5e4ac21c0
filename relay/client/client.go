// Package client owns our side of the conversation with the client: what it has
// said of itself, the replies that we owe it, the requests that it owes an answer,
// what it has subscribed to, and which tools it has seen.
//
// Everything here runs under the relay's lock.
package client

import (
	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// A Client is the one peer that superargs serves.
type Client struct {
	Out *wire.Outbox
	mcp.Peer
	// Announced is the capabilities that it was told of. A client that skipped the handshake may try any list.
	Announced wire.JSON

	SpareRequests event.Spares[Request]

	Replies       *Replies
	Requests      *ServerRequests
	Subscriptions *Subscriptions
	Tools         *ToolList
}

// New returns a client that has said nothing yet.
func New(lock *event.Lock, out *wire.Outbox, log *wire.Log, own mcp.OwnTools, callTool CallToolMode) *Client {
	c := &Client{Out: out, Announced: `{"prompts":{},"resources":{}}`}
	c.Replies = &Replies{out: out, log: log, open: map[wire.ID][]*Request{}}
	c.Requests = &ServerRequests{out: out, log: log, open: map[wire.Key]serverRequest{}}
	c.Subscriptions = &Subscriptions{replies: c.Replies, log: log, uris: map[string]bool{}}
	own.ListCallTool = callTool == CallToolAlways
	c.Tools = &ToolList{own: own, auto: callTool == CallToolAuto, lock: lock, log: log}
	return c
}

// Remember learns from a request with which the client has gone on: a handshake that was accepted, or any modern request.
func (c *Client) Remember(r *Request, msg wire.Message) { c.Peer = c.After(&r.Request, msg) }

// Announce tells the client that every list and subscribed resource may have changed.
// It reports whether the client can be expected to list its tools again.
func (c *Client) Announce() (willList bool) {
	told := c.Subscriptions.announce(c.Era())
	isScript := c.Requests.inputEnded || c.Era() == mcp.Legacy && c.Initialize == ""
	return told && c.Tools.noteNotice() && !isScript && !c.KeepsFirstToolList() && !c.ListsAfterReply()
}

// AwaitListing calls then once the client has had time to list the tools again.
func (c *Client) AwaitListing(then func()) {
	c.Tools.await(then, func(digested func()) {
		if c.DigestsListsSlowly() {
			c.Requests.Ask(mcp.Ping, "", func(wire.Message) { digested() })
		} else {
			digested()
		}
	})
}

// EndInput follows the last line of the client's: it will answer and ask nothing more.
func (c *Client) EndInput() {
	c.Requests.endInput()
	c.Tools.stopWaiting()
}

// InputEnded reports whether EndInput has been called.
func (c *Client) InputEnded() bool { return c.Requests.inputEnded }
