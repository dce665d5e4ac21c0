package client

import (
	"maps"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// Subscriptions is what the client has set up on the server, and expects to outlast a restart.
//
// A subscriptions/listen is ours to acknowledge and close. Each server gets it under
// the client's id, and so tags its notifications as the client expects.
type Subscriptions struct {
	replies *Replies
	log     *wire.Log

	logLevel string
	uris     map[string]bool
	listens  []*listen
}

type listen struct {
	mcp.Subscription
	request  *Request
	message  wire.Kept
	outlasts bool // it has met an update, so no one server can end it
}

// NoteSent follows a legacy request on its way to the server. A subscription counts
// from now, since an unsubscribe may be answered first.
func (s *Subscriptions) NoteSent(r *Request) {
	switch r.Method {
	case mcp.Subscribe:
		s.uris[r.Target] = true
	case mcp.Unsubscribe:
		delete(s.uris, r.Target)
	}
}

// NoteAnswer undoes or confirms what r asked for.
func (s *Subscriptions) NoteAnswer(r *Request, accepted bool) {
	switch {
	case r.Method == mcp.Subscribe && !accepted:
		delete(s.uris, r.Target)
	case r.Method == mcp.SetLevel && accepted:
		s.logLevel = r.Target
	}
}

// Listen acknowledges a subscriptions/listen, and keeps it until it is cancelled.
func (s *Subscriptions) Listen(r *Request, msg wire.Message) {
	subscription, acknowledgement := mcp.ReadListen(msg)
	l := &listen{Subscription: subscription, request: r, message: msg.Keep()}
	s.listens = append(s.listens, l)
	s.replies.Keep(r, func() { s.forget(l) })
	s.replies.out.Put(acknowledgement)
}

func (s *Subscriptions) forget(l *listen) {
	s.listens = slices.DeleteFunc(s.listens, func(other *listen) bool { return other == l })
}

// Intercept takes the server's acknowledgement, cancellation or reply of a listen, and reports whether msg was one.
func (s *Subscriptions) Intercept(msg wire.Message, method string, mask func(string) string) bool {
	var id wire.ID
	switch {
	case len(s.listens) == 0:
		return method == mcp.Acknowledged
	case method == "":
		id = msg.ID()
	case method == mcp.Cancelled:
		id = mcp.CancelledID(msg).ID()
	}
	i := slices.IndexFunc(s.listens, func(l *listen) bool { return l.ID == id || id != "" && !id.MayBeRounded() && l.ID.Key() == id.Key() })
	if i < 0 || !msg.Error().Exists() {
		return i >= 0 || method == mcp.Acknowledged
	}
	s.log.Printf("the server answered %s with %s", mcp.Listen, mcp.DescribeError(msg, mask))
	// We announce the lists ourselves, and a client that has relied on that must go on hearing of updates.
	if l := s.listens[i]; !l.outlasts && (mcp.Code(msg) != jsonrpc2.CodeMethodNotFound || l.URIs != nil) {
		s.forget(l)
		s.replies.Send(l.request, msg, msg.WithID(l.ID)...)
	}
	return true
}

// Replay gives a new server what the client has set up: listens as they came, the rest as requests of ours.
func (s *Subscriptions) Replay(era mcp.Era, send func(wire.Message), ask func(method string, params wire.JSON)) {
	if era == mcp.Modern {
		for _, l := range s.listens {
			send(l.message.Message())
		}
		return
	}
	if s.logLevel != "" {
		ask(mcp.SetLevel, wire.Object(wire.Text("level", s.logLevel)))
	}
	for _, uri := range slices.Sorted(maps.Keys(s.uris)) {
		ask(mcp.Subscribe, wire.Object(wire.Text("uri", uri)))
	}
}

// KeepListens is called before an update, so that the new server can't end the listen that is to announce it.
func (s *Subscriptions) KeepListens() {
	for _, l := range s.listens {
		l.outlasts = true
	}
}

// announce reports whether the client has been told of the tools.
func (s *Subscriptions) announce(era mcp.Era) (told bool) {
	var all []mcp.Subscription
	if era == mcp.Legacy {
		all = append(all, mcp.LegacySubscription(slices.Sorted(maps.Keys(s.uris))))
	}
	for _, l := range s.listens {
		all = append(all, l.Subscription)
	}
	for _, subscription := range all {
		told = told || slices.Contains(subscription.Lists, "tools")
		for _, notice := range subscription.Changes() {
			s.replies.out.Put(notice)
		}
	}
	return told
}

// Close ends each listen in good order.
func (s *Subscriptions) Close() {
	for _, l := range s.listens {
		s.replies.Result(l.request, l.Tagged())
	}
}
