package upstream

import (
	"maps"
	"slices"
	"strconv"

	"superargs/relay/client"
	"superargs/relay/wire"
)

// A call is a request that the server has yet to answer.
type call struct {
	key      wire.Key
	id       wire.ID                  // as the server knows it
	request  *client.Request          // whose reply is relayed, or
	onReply  func(reply wire.Message) // who else gets it
	doubtful func()                   // delivers a reply that may only have been quoted in a log

	awaited    bool // the client waits for it, so a drain does too
	order      int32
	next, last *call // of those with the same id, which scripts reuse; last is kept by the first
}

// calls finds a call by its id, however the server spells that. The calls of one
// key all have the same id, and are answered in order.
type calls struct {
	byKey   map[wire.Key]*call
	added   int32
	awaited int
	lastID  int
}

// newID returns an id of our own: a 32-bit integer, since some servers take no other, and far from a client's.
func (cs *calls) newID() wire.ID {
	const base = 2_000_000_000
	for {
		cs.lastID++
		if id := wire.ID(strconv.Itoa(base + cs.lastID)); cs.find(id) == nil {
			return id
		}
	}
}

// add gives c a new id if a reply to it could be taken for the reply to another.
func (cs *calls) add(c *call) {
	c.key = c.id.Key()
	first := cs.byKey[c.key]
	if first != nil && (first.id != c.id || first.request == nil || c.request == nil || first.request.ID != first.id) {
		c.id, first = cs.newID(), nil
		c.key = c.id.Key()
	}
	if first == nil {
		cs.byKey[c.key], c.last = c, c
	} else {
		first.last.next, first.last = c, c
	}
	cs.added++
	c.order = cs.added
}

// find returns the oldest call that a reply with this id may be for.
func (cs *calls) find(id wire.ID) *call {
	if id == "" {
		return nil
	}
	return cs.byKey[id.Key()]
}

// remove takes a call that find has returned.
func (cs *calls) remove(c *call) {
	if c.next == nil {
		delete(cs.byKey, c.key)
	} else {
		cs.byKey[c.key], c.next.last = c.next, c.last
	}
	cs.stopAwaiting(c)
}

func (cs *calls) await(c *call) {
	c.awaited = true
	cs.awaited++
}

func (cs *calls) stopAwaiting(c *call) {
	if c.awaited {
		c.awaited = false
		cs.awaited--
	}
}

// all returns the calls in the order in which they were sent.
func (cs *calls) all() (all []*call) {
	for c := range maps.Values(cs.byKey) {
		for ; c != nil; c = c.next {
			all = append(all, c)
		}
	}
	slices.SortFunc(all, func(a, b *call) int { return int(a.order - b.order) })
	return all
}
