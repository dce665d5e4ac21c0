package relay

import (
	"strings"

	"superargs/relay/wire"
)

// A client is what we remember of ours, so that a new child can be told.
type client struct {
	initialize string // the params of its initialize
	meta       string // the _meta of its modern requests
	name       string
	promised   wire.Value // the capabilities that it was told of

	logLevel      string
	subscriptions map[string]bool // by URI
}

func newClient() client {
	return client{promised: wire.Value{Raw: `{"prompts":{},"resources":{}}`}, subscriptions: map[string]bool{}}
}

// note learns from a request whose turn has come. A discover commits the client to nothing.
func (c *client) note(r *request) {
	switch {
	case r.method == methodInitialize && r.id != "":
		c.initialize = strings.Clone(r.msg.Params.With())
		c.name = strings.Clone(r.msg.Params.Get("clientInfo", "name").Text())
	case r.method == methodUnsubscribe:
		delete(c.subscriptions, r.target)
	case r.method != methodDiscover && c.meta == "":
		c.noteWelcome(r)
	}
}

// noteSent counts a subscription from now, since an unsubscribe may be answered first.
func (c *client) noteSent(r *request) {
	if r.method == methodSubscribe {
		c.subscriptions[r.target] = true
	}
}

// noteAnswer undoes or confirms what r asked for.
func (c *client) noteAnswer(r *request, accepted bool) {
	switch {
	case r.method == methodSubscribe && !accepted:
		delete(c.subscriptions, r.target)
	case r.method == methodSetLevel && accepted:
		c.logLevel = r.target
	}
}

// keepsFirstToolList reports whether the client is known to ignore list_changed.
func (c *client) keepsFirstToolList() bool {
	name := strings.ToLower(c.name)
	return name == "claude-ai" || name == "codex-mcp-client" ||
		strings.HasPrefix(name, "local-agent-mode-") || strings.HasPrefix(name, "cursor")
}
