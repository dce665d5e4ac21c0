package relay

import (
	"strings"
	"sync"
	"time"

	"superargs/relay/wire"
)

const (
	methodInitialize  = "initialize"
	methodInitialized = "notifications/initialized"
	methodDiscover    = "server/discover"
	methodListen      = "subscriptions/listen"
	methodPing        = "ping"
	methodCancelled   = "notifications/cancelled"
	methodProgress    = "notifications/progress"
	methodListTools   = "tools/list"
	methodCallTool    = "tools/call"
	methodRead        = "resources/read"
	methodGetPrompt   = "prompts/get"
	methodSubscribe   = "resources/subscribe"
	methodUnsubscribe = "resources/unsubscribe"
	methodSetLevel    = "logging/setLevel"
)

// A request is a request or notification on its way to the child, or to us.
type request struct {
	msg  wire.Message // shares the reader's memory unless kept; empty once forwarded
	meta wire.Value

	id string // as spelled; "" for a notification
	subject
	era        era
	laterPage  bool
	retry      bool      // answers an input_required result
	listsTools bool      // is call_tool with {}
	arrived    time.Time // of one that was kept

	order  int      // in its table
	next   *request // in its table's list
	cost   int      // what it adds to heldBytes
	kept   bool     // msg is a copy, and the request is in Session.ours
	closed bool     // answered or cancelled

	onReply  func(wire.Message) // of a request of our own
	parent   *request           // the client's request that ours serves
	onCancel func()
	event    func() // of a stand-in for something that must wait its turn
}

// A subject is what a request is about.
type subject struct {
	method string
	target string // the name of a tool or prompt, a URI or a log level
}

// spareRequests spare a burst of calls most of its garbage collections.
var spareRequests = sync.Pool{New: func() any { return new(request) }}

func newRequest(msg wire.Message) *request {
	r := spareRequests.Get().(*request)
	last := r.subject
	*r = request{}
	r.msg, r.id, r.method = msg, strings.Clone(msg.ID.Raw), cloneUnless(last.method, msg.Method)
	targetKey := "name"
	if strings.HasPrefix(r.method, "resources/") {
		targetKey = "uri"
	} else if r.method == methodSetLevel {
		targetKey = "level"
	}
	for key, value := range msg.Params.Members() {
		switch key {
		case targetKey:
			r.target = cloneUnless(last.target, value.Text())
		case "_meta":
			r.meta = value
		case "cursor":
			r.laterPage = value.Exists() && value.Raw != `""`
		case "inputResponses", "requestState":
			r.retry = r.retry || value.Exists()
		}
	}
	r.placeInEra()
	return r
}

// cloneUnless clones text, unless owned is already a copy of it.
func cloneUnless(owned, text string) string {
	if owned == text {
		return owned
	}
	return strings.Clone(text)
}

// rewrite makes r a call of another tool.
func (r *request) rewrite(edits []wire.Edit, tool string) {
	r.target = strings.Clone(tool)
	r.msg, _ = wire.Parse(wire.Splice(r.msg.Line, edits...)) // splices keep a line valid
	if r.meta.Raw != "" {
		r.meta = r.msg.Params.Get("_meta")
	}
}

// actsOnTarget reports whether the request reads or changes what the child is connected to.
func (r *request) actsOnTarget() bool {
	return r.method == methodCallTool || r.method == methodRead || r.method == methodGetPrompt
}

// holdsDrain reports whether the client is waiting for the child's reply.
func (r *request) holdsDrain() bool { return r.onReply == nil || r.parent != nil }
