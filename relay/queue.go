package relay

import (
	"superargs/relay/client"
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
}

func (q *queue) isEmpty() bool { return len(q.items) == 0 }

func (q *queue) add(r *client.Request, msg wire.Message) {
	q.items = append(q.items, heldRequest{r, msg.Keep()})
	q.bytes += msg.Size() + requestOverhead
}

// release offers requests to route, in order, until one must wait.
func (q *queue) release(route func(*client.Request, wire.Message) (mustWait bool)) {
	for !q.isEmpty() && !route(q.items[0].request, q.items[0].message.Message()) {
		q.bytes -= q.items[0].message.Message().Size() + requestOverhead
		q.items[0] = heldRequest{}
		q.items = q.items[1:]
	}
}
