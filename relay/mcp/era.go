// Package mcp is the protocol: our results, schemas and edits, in both eras. Its
// functions are pure, and it is the only package that knows how messages are shaped.
package mcp

import (
	"slices"
	"strings"

	"superargs/relay/wire"
)

// The methods that superargs treats specially.
const (
	Initialize   = "initialize"
	Initialized  = "notifications/initialized"
	Discover     = "server/discover"
	Listen       = "subscriptions/listen"
	Acknowledged = "notifications/subscriptions/acknowledged"
	Ping         = "ping"
	Cancelled    = "notifications/cancelled"
	Progress     = "notifications/progress"
	LogMessage   = "notifications/message"
	ToolsChanged = "notifications/tools/list_changed"
	TaskStatus   = "notifications/tasks/status"
	ListTools    = "tools/list"
	CallTool     = "tools/call"
	ReadResource = "resources/read"
	GetPrompt    = "prompts/get"
	Subscribe    = "resources/subscribe"
	Unsubscribe  = "resources/unsubscribe"
	SetLevel     = "logging/setLevel"
	ListRoots    = "roots/list"
	TaskResult   = "tasks/result"
)

// An Era is a family of revisions. We never translate between the two.
type Era int8

// The eras.
const (
	Legacy Era = iota // opens with initialize
	Modern            // has no handshake: each request's _meta holds the version
)

// The revisions at which the eras meet.
const (
	NewestLegacy = "2025-11-25"
	OldestModern = "2026-07-28"
)

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaServerInfo   = "io.modelcontextprotocol/serverInfo"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"

	codeMissingCapability  = -32021
	codeUnsupportedVersion = -32022
)

var legacyVersions = []string{"2024-11-05", "2025-03-26", "2025-06-18", NewestLegacy}

// A Request is what must be remembered of a client's request or notification until it is answered.
type Request struct {
	ID     wire.ID // "" for a notification
	Method string
	Target string // the URI of a subscription, a log level, a cursor as JSON, or a task's id
	Era    Era
	IsTask bool
}

// ReadRequest takes note of a message with a method.
func ReadRequest(msg wire.Message) Request {
	r, params := Request{ID: msg.ID(), Method: msg.Method()}, msg.Params()
	if version := params.Get("_meta", metaVersion).Text(); r.Method == Discover || version != "" && !slices.Contains(legacyVersions, version) {
		r.Era = Modern
	}
	switch r.Method {
	case CallTool:
		r.IsTask = params.Get("task").Exists()
	case Subscribe, Unsubscribe:
		r.Target = params.Get("uri").Text()
	case SetLevel:
		r.Target = params.Get("level").Text()
	case TaskResult:
		r.Target = params.Get("taskId").Text()
	case ListTools:
		if cursor := params.Get("cursor"); cursor.Exists() {
			r.Target = string(cursor.JSON())
		}
	}
	return r
}

// IsHandshake reports whether the request opens a session. In the modern era initialize is just an unknown method.
func (r *Request) IsHandshake() bool {
	return r.ID != "" && (r.Method == Initialize && r.Era == Legacy || r.Method == Discover)
}

// ActsOnTarget reports whether the request reads or changes what the server is connected to.
func (r *Request) ActsOnTarget() bool {
	return r.Method == CallTool || r.Method == ReadResource || r.Method == GetPrompt
}

// ServesCallInFlight reports whether an earlier call may need this message in order to finish.
func (r *Request) ServesCallInFlight() bool {
	return r.Method == Progress || strings.HasPrefix(r.Method, "tasks/") || r.Method == TaskStatus
}

// isRemoved reports whether the method is one that its era no longer has.
func (r *Request) isRemoved() bool {
	return r.Era == Modern && slices.Contains([]string{Initialize, Ping, SetLevel, Subscribe, Unsubscribe, "tasks/list"}, r.Method)
}

// uncached returns the fields that keep a client from reusing a result. Any update
// can outdate one, and it may hold what a value unlocked.
func (r *Request) uncached() []wire.Field {
	if r.Era == Modern && (r.Method == Discover || r.Method == ReadResource || strings.HasSuffix(r.Method, "/list")) {
		return []wire.Field{{Key: "ttlMs", Value: "0"}, {Key: "cacheScope", Value: `"private"`}}
	}
	return nil
}

// Result returns our own reply to the request, with the fields that its era requires.
func (r *Request) Result(result wire.JSON) wire.Message {
	if r.Era == Modern {
		result = result.Value().With(append([]wire.Field{wire.Text("resultType", "complete")}, r.uncached()...)...)
	}
	return wire.Result(r.ID, result)
}
