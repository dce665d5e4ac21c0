package upstream

import (
	"slices"

	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// A handshake is the first request to a server: initialize, or server/discover, which
// is also called the probe. It is the client's own if one is waiting, and otherwise ours.
type handshake struct {
	config  *Config
	waiting []clientHandshake // oldest first: initialize may overtake a probe
	era     mcp.Era           // of the latest that was sent

	// Of the present process.
	latest      *call
	probed      bool
	accepted    bool // it has accepted the latest
	initialized bool // we have sent it notifications/initialized
	refusal     string
	mismatch    bool // the eras are the cause of that
}

type clientHandshake struct {
	request *client.Request
	message wire.Kept
}

// A verdict is what a server has made of the latest handshake.
type verdict int

const (
	accepted verdict = iota
	declined         // the client has the error, and will try something else
	refused
)

func (h *handshake) add(r *client.Request, msg wire.Message) {
	h.config.Client.Replies.Keep(r, nil)
	h.waiting = append(h.waiting, clientHandshake{r, msg.Keep()})
}

func (h *handshake) isAwaited() bool {
	h.waiting = slices.DeleteFunc(h.waiting, func(c clientHandshake) bool { return !c.request.IsOpen() })
	return len(h.waiting) > 0
}

// standIn answers those that a server has not.
func (h *handshake) standIn() {
	for h.isAwaited() {
		h.config.Handler.StandIn(h.waiting[0].request, h.waiting[0].message.Message())
	}
}

func (h *handshake) newProcess() { *h = handshake{config: h.config, waiting: h.waiting, era: h.era} }

// send opens a session with the server. decided is called unless a later handshake overtakes this one.
func (h *handshake) send(conn *Conn, decided func(verdict)) {
	var own clientHandshake
	var request wire.Message
	if h.isAwaited() {
		own = h.waiting[len(h.waiting)-1]
		request, h.era = own.message.Message(), own.request.Era
	} else {
		request, h.era = conn.request(h.config.Client.Handshake(h.config.Version)), h.config.Client.Era()
	}
	wasModern := h.accepted
	h.probed, h.accepted = h.probed || h.era == mcp.Modern, false
	var sent *call
	sent = conn.ask(request, func(reply wire.Message) {
		switch {
		case conn.process.stopping:
		case sent == h.latest:
			decided(h.judge(conn, own, reply, wasModern))
		case own.request != nil:
			h.relay(conn, own, reply)
		}
	})
	h.latest = sent
}

// judge acts on the reply to the latest handshake. wasModern says that the server had accepted a probe before.
func (h *handshake) judge(conn *Conn, own clientHandshake, reply wire.Message, wasModern bool) verdict {
	isClients := own.request != nil && own.request.IsOpen()
	switch {
	case reply.Result().IsObject():
		conn.Capabilities, h.accepted = reply.Result().Get("capabilities").JSON(), true
		conn.Instructions = reply.Result().Get("instructions").Text()
		if isClients {
			h.waiting = slices.DeleteFunc(h.waiting, func(other clientHandshake) bool { return other == own })
		}
		if h.standIn(); isClients { // for a probe that the server has ignored
			h.relay(conn, own, reply)
		} else if h.initialized = h.era == mcp.Legacy; h.initialized {
			conn.Put(wire.Request("", mcp.Initialized, ""))
		}
	case own.request == nil && h.era == mcp.Modern && mcp.OffersModernVersion(reply):
		h.accepted = true // each request will get that error for itself, and the client can correct it
	case isClients && wasModern:
		h.relay(conn, own, reply)
		h.era, h.accepted = mcp.Modern, true
		return declined
	// A client that gave up on its probe learns the server's era from an unsupported version.
	case own.request != nil && h.era == mcp.Modern, isClients && h.probed && mcp.RefusesVersion(reply):
		h.relay(conn, own, reply)
		return declined
	default:
		h.refusal = "it answered the handshake with " + mcp.DescribeError(reply, h.config.Secrets.Text)
		if mismatch := h.config.Client.ExplainMismatch(h.era, reply); mismatch != "" {
			h.refusal, h.mismatch = h.refusal+"; "+h.config.Secrets.Text(mismatch), true
		}
		return refused
	}
	return accepted
}

func (h *handshake) relay(conn *Conn, own clientHandshake, reply wire.Message) {
	if own.request.IsOpen() {
		if reply.Result().IsObject() {
			h.config.Client.Remember(own.request, own.message.Message())
		}
		h.config.Handler.Reply(conn, own.request, reply)
	}
}
