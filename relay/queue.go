package relay

import (
	"cmp"

	"superargs/relay/client"
	"superargs/relay/upstream"
	"superargs/relay/wire"
)

// requestOverhead is counted for each held request, so that a flood of tiny ones meets the limit too.
const requestOverhead = 512

// A queue holds the client's requests that must wait, in order of arrival.
type queue struct {
	items []heldRequest
	bytes int
}

type heldRequest struct {
	request *client.Request
	message wire.Kept
	toolsOf *upstream.Conn // the first server whose tools it has waited for
}

func (q *queue) isEmpty() bool { return len(q.items) == 0 }

func (q *queue) add(r *client.Request, msg wire.Message) {
	q.items = append(q.items, heldRequest{request: r, message: msg.Keep()})
	q.bytes += msg.Size() + requestOverhead
}

// awaitsToolsOf notes that r needs the tools of conn, and returns the first server of which it has.
func (q *queue) awaitsToolsOf(r *client.Request, conn *upstream.Conn) *upstream.Conn {
	if q.isEmpty() || q.items[0].request != r {
		return conn
	}
	q.items[0].toolsOf = cmp.Or(q.items[0].toolsOf, conn)
	return q.items[0].toolsOf
}

// release offers requests to route, in order, until one must wait.
func (q *queue) release(route func(*client.Request, wire.Message) (mustWait bool)) {
	for !q.isEmpty() && !route(q.items[0].request, q.items[0].message.Message()) {
		q.bytes -= q.items[0].message.Message().Size() + requestOverhead
		q.items[0] = heldRequest{}
		q.items = q.items[1:]
	}
}
