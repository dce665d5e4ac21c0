package relay

import (
	"strings"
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
	*body // the parser's unless kept; noBody once forwarded or cancelled

	id string // as spelled; "" for a notification
	subject
	era        era
	laterPage  bool
	retry      bool // answers an input_required result
	listsTools bool // is call_tool with {}

	kept   bool     // body is a copy, and the request is in Session.ours
	closed bool     // answered or cancelled
	order  int      // in its table
	next   *request // in its table's list
	cost   int      // what it adds to heldBytes

	onReply  func(wire.Message) // of a request of our own
	parent   *request           // the client's request that ours serves
	onCancel func()
	event    func() // of a stand-in for something that must wait its turn
}

// A body is dropped when its request is forwarded, so that the thousands of a burst stay small.
type body struct {
	msg     wire.Message
	meta    wire.Value
	arrived time.Time // of one that was kept
}

var noBody = new(body)

// A subject is what a request is about.
type subject struct {
	method string
	target string // the name of a tool or prompt, a URI or a log level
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
