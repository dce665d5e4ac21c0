package relay

import "time"

const (
	maxBacklog      = 256 << 20 // of requests not yet written to the child
	requestOverhead = 256       // so that a flood of tiny requests meets the limit too
)

// overflows reports whether r is past the limit. An update never is: it is the way out.
func (s *Session) overflows(r *request) bool {
	backlog := s.heldBytes
	if s.run != nil {
		backlog += s.run.toChild.Size()
	}
	return backlog > 0 && backlog+len(r.msg.Line) > maxBacklog && !s.isUpdate(r) && !s.wrapsUpdate(r)
}

// submit dispatches r, or holds it behind whatever came earlier.
func (s *Session) submit(r *request) {
	if len(s.held) > 0 || !s.dispatch(r) {
		s.keep(r)
		r.cost = len(r.msg.Line) + requestOverhead
		s.held = append(s.held, r)
		s.heldBytes += r.cost
	}
}

// inTurn runs event after the requests that came earlier.
func (s *Session) inTurn(event func()) { s.submit(&request{body: noBody, event: event}) }

// dispatchHeld lets held requests go, in order, until one must wait.
func (s *Session) dispatchHeld() {
	for len(s.held) > 0 && (s.held[0].closed || s.dispatch(s.held[0])) {
		s.heldBytes -= s.held[0].cost
		s.held[0].cost, s.held[0] = 0, nil
		s.held = s.held[1:]
	}
}

// keep makes r outlive its line, and lets a cancellation find it.
func (s *Session) keep(r *request) {
	if r.kept {
		return
	}
	msg := r.msg.Clone()
	r.kept, r.body = true, &body{msg, r.meta.In(msg.Line), time.Now()}
	if r.id != "" {
		s.ours.add(r)
	}
}

func (s *Session) release(r *request) {
	if r.kept {
		s.ours.remove(r)
	}
}

// cancel makes sure that the request gets no reply and, if held, never runs.
func (s *Session) cancel(notice *request) {
	id := notice.msg.Params.Get("requestId")
	if s.run != nil {
		if r := s.run.sent.find(id); r != nil && r.onReply == nil {
			s.run.sent.remove(r)
			s.forward(notice)
			return
		}
	}
	r := s.ours.find(id)
	if r != nil {
		r.closed = true
		s.release(r)
		s.heldBytes -= r.cost
		r.cost, r.body = 0, noBody
		if r.onCancel != nil {
			r.onCancel()
		}
	}
	if (r == nil || r.method == methodListen) && (s.state == running || s.state == draining) {
		s.forward(notice)
	}
}
