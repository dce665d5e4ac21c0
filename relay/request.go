package relay

import (
	"cmp"
	"maps"
	"slices"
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

	order  int  // in its table
	cost   int  // what it adds to heldBytes
	kept   bool // msg is a copy, and the request is in Session.ours
	closed bool // answered or cancelled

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
	*r = request{msg: msg, id: strings.Clone(msg.ID.Raw), subject: subject{method: strings.Clone(msg.Method)}}
	targetKey := "name"
	if strings.HasPrefix(r.method, "resources/") {
		targetKey = "uri"
	} else if r.method == methodSetLevel {
		targetKey = "level"
	}
	for key, value := range msg.Params.Members() {
		switch key {
		case targetKey:
			r.target = strings.Clone(value.Text())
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

// A table finds requests by id. Scripts reuse ids, so one may stand for several.
type table struct {
	byKey   map[wire.Key][]*request
	added   int
	awaited int // how many hold up a drain
}

func keyOf(id string) wire.Key { return wire.Value{Raw: id}.Key() }

func (t *table) add(r *request) {
	if t.byKey == nil {
		t.byKey = map[wire.Key][]*request{}
	}
	t.added++
	r.order = t.added
	key := keyOf(r.id)
	t.byKey[key] = append(t.byKey[key], r)
	if r.holdsDrain() {
		t.awaited++
	}
}

// find returns the oldest request whose id is spelled so, or else means the same.
func (t *table) find(id wire.Value) *request {
	if !id.IsString() && !id.IsNumber() {
		return nil
	}
	candidates := t.byKey[id.Key()]
	if len(candidates) == 0 {
		return nil
	}
	return candidates[max(0, slices.IndexFunc(candidates, func(r *request) bool { return r.id == id.Raw }))]
}

func (t *table) remove(r *request) {
	key := keyOf(r.id)
	candidates := t.byKey[key]
	switch i := slices.Index(candidates, r); {
	case i < 0:
		return
	case len(candidates) == 1:
		delete(t.byKey, key)
	case i == 0:
		t.byKey[key] = candidates[1:]
	default:
		t.byKey[key] = slices.Delete(candidates, i, i+1)
	}
	if r.holdsDrain() {
		t.awaited--
	}
}

// takeAll empties the table, and returns its requests in order.
func (t *table) takeAll() []*request {
	all := slices.Concat(slices.Collect(maps.Values(t.byKey))...)
	slices.SortFunc(all, func(a, b *request) int { return cmp.Compare(a.order, b.order) })
	*t = table{}
	return all
}
