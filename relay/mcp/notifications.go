package mcp

import "superargs/relay/wire"

// Cancellation returns the notice that a request is no longer wanted.
func Cancellation(id wire.ID) wire.Message {
	return wire.Request("", Cancelled, wire.Object(wire.Field{Key: "requestId", Value: wire.JSON(id)}))
}

// CancelledID returns the member of a cancellation that names its request.
func CancelledID(notice wire.Message) wire.Value { return notice.Params().Get("requestId") }

// A Subscription is the lists and resources whose changes a client wants to hear of.
type Subscription struct {
	ID    wire.ID // of a modern client's subscriptions/listen
	Lists []string
	URIs  []string
}

// LegacySubscription returns that of a legacy client, which hears of every list.
func LegacySubscription(uris []string) Subscription {
	return Subscription{Lists: changingLists, URIs: uris}
}

// ReadListen reads a subscriptions/listen, and returns its acknowledgement too.
func ReadListen(listen wire.Message) (s Subscription, acknowledgement wire.Message) {
	s.ID = listen.ID()
	filter := listen.Params().Get("notifications")
	for _, list := range changingLists {
		if filter.Get(list + "ListChanged").Is("true") {
			s.Lists = append(s.Lists, list)
		}
	}
	for uri := range filter.Get("resourceSubscriptions").Items() {
		s.URIs = append(s.URIs, uri.Text())
	}
	return s, wire.Request("", Acknowledged, s.Tagged(wire.Field{Key: "notifications", Value: filter.With()}))
}

// Tagged returns params or a result that belongs to the subscription; "" if that needs none.
func (s Subscription) Tagged(fields ...wire.Field) wire.JSON {
	if s.ID != "" {
		tag := wire.Object(wire.Field{Key: metaSubscription, Value: wire.JSON(s.ID)})
		fields = append([]wire.Field{{Key: "_meta", Value: tag}}, fields...)
	}
	if fields == nil {
		return ""
	}
	return wire.Object(fields...)
}

// Changes returns the notifications that say that all of it may have changed.
func (s Subscription) Changes() (notices []wire.Message) {
	for _, list := range s.Lists {
		notices = append(notices, wire.Request("", "notifications/"+list+"/list_changed", s.Tagged()))
	}
	for _, uri := range s.URIs {
		notices = append(notices, wire.Request("", "notifications/resources/updated", s.Tagged(wire.Text("uri", uri))))
	}
	return notices
}
