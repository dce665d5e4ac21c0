package relay

import (
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// spareRequests spare a burst of calls most of its garbage collections.
var spareRequests = sync.Pool{New: func() any { return new(request) }}

// A parser makes requests of the client's lines. Each has the parser's body until it is kept.
type parser struct {
	body   body
	params paramNotes
}

// paramNotes are the members of params that routing needs.
type paramNotes struct {
	name, uri, level, meta wire.Value
	laterPage, retry       bool
}

func (n *paramNotes) Clear() { *n = paramNotes{} }

func (n *paramNotes) Note(key string, value wire.Value) {
	switch key {
	case "name":
		n.name = value
	case "uri":
		n.uri = value
	case "level":
		n.level = value
	case "_meta":
		n.meta = value
	case "cursor":
		n.laterPage = value.Exists() && value.Raw != `""`
	case "inputResponses", "requestState":
		n.retry = n.retry || value.Exists()
	}
}

func (n *paramNotes) target(method string) string {
	switch {
	case strings.HasPrefix(method, "resources/"):
		return n.uri.Text()
	case method == methodSetLevel:
		return n.level.Text()
	}
	return n.name.Text()
}

// parse returns a request also with a fault, for what could be read of its message.
func (p *parser) parse(line string) (r *request, fault *jsonrpc2.Error) {
	p.body.msg, fault = wire.ParseClient(line, &p.params)
	p.body.meta = p.params.meta

	r = spareRequests.Get().(*request)
	last := r.subject
	*r = request{}
	r.body, r.id, r.laterPage, r.retry = &p.body, strings.Clone(p.body.msg.ID.Raw), p.params.laterPage, p.params.retry
	r.method = cloneUnless(last.method, r.msg.Method)
	r.target = cloneUnless(last.target, p.params.target(r.method))
	r.placeInEra()
	return r, fault
}

// cloneUnless clones text, unless owned is already a copy of it.
func cloneUnless(owned, text string) string {
	if owned == text {
		return owned
	}
	return strings.Clone(text)
}
