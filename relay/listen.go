package relay

import (
	"slices"

	"superargs/relay/wire"
)

// A subscriptions/listen request stays open across restarts, so it is ours to
// acknowledge and close. Each child gets it under the client's id, and so tags
// its notifications as the client expects.

const methodAcknowledged = "notifications/subscriptions/acknowledged"

func (s *Session) listen(r *request) {
	s.keep(r)
	s.listens = append(s.listens, r)
	r.onCancel = func() { s.listens = slices.DeleteFunc(s.listens, func(l *request) bool { return l == r }) }
	filter := wire.Field{Key: "notifications", Raw: r.msg.Params.Get("notifications").With()}
	s.toClient.Put(wire.Request("", methodAcknowledged, wire.Object(subscriptionTag(r), filter)))
	s.client.note(r)
	switch {
	case s.state == running || s.state == draining:
		s.run.toChild.Put(r.msg.Line)
	case s.state == idle && !s.closing:
		s.start()
	}
}

func subscriptionTag(r *request) wire.Field {
	return wire.Field{Key: "_meta", Raw: wire.Object(wire.Field{Key: metaSubscription, Raw: r.id})}
}

// listenFilter returns the lists and resources that r asks about.
func listenFilter(r *request) (lists, uris []string) {
	filter := r.msg.Params.Get("notifications")
	for _, list := range changingLists {
		if filter.Get(list+"ListChanged").Raw == "true" {
			lists = append(lists, list)
		}
	}
	for uri := range filter.Get("resourceSubscriptions").Items() {
		uris = append(uris, uri.Text())
	}
	return lists, uris
}

// hidesFromListener picks out a child's acknowledgement, cancellation or closing reply.
func (s *Session) hidesFromListener(msg wire.Message) bool {
	id := msg.ID
	switch {
	case msg.Method == methodAcknowledged:
		return true
	case len(s.listens) == 0:
		return false
	case msg.Method == methodCancelled:
		id = msg.Params.Get("requestId")
	case msg.Method != "":
		return false
	}
	return id.Exists() && slices.ContainsFunc(s.listens, func(r *request) bool { return keyOf(r.id) == id.Key() })
}

func (s *Session) closeListens() {
	for _, r := range s.listens {
		s.reply(r, wire.Object(subscriptionTag(r)))
	}
}
