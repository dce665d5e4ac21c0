package client

import (
	"slices"
	"time"

	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// CallToolMode says which clients get call_tool.
type CallToolMode string

// The values of --call-tool.
const (
	CallToolAuto   CallToolMode = "auto"
	CallToolAlways CallToolMode = "always"
	CallToolNever  CallToolMode = "never"
)

// A client builds its next model request as soon as an update is answered, with the tools that it has then.
const (
	listPatience = time.Second
	listSettling = 50 * time.Millisecond // for the client to take in the list
)

// A ToolList is the list of tools as the client has seen it: ours, and the server's.
type ToolList struct {
	lock *event.Lock
	log  *wire.Log

	own     mcp.OwnTools
	ownJSON wire.JSON // made on first use
	auto    bool

	pages       []wire.JSON // the server's tools in the latest listing; nil before the first
	emptyCursor bool        // the server has given "" as a cursor
	heeded      bool        // the client has listed since the last notice

	waiter   func()
	onListed func()
	waiting  *event.Timer
}

// Own returns our tools, to be read only.
func (t *ToolList) Own() *mcp.OwnTools { return &t.own }

// SetArguments changes the schema of our tool.
func (t *ToolList) SetArguments(arguments []mcp.Property) { t.own.Arguments, t.ownJSON = arguments, "" }

// IsFirstPage reports whether r starts a listing. Some clients send "" for no cursor.
func (t *ToolList) IsFirstPage(r *Request) bool {
	return r.Target == "" || r.Target == `""` && !t.emptyCursor
}

// Edit adds our tools to the first page of a tools/list, and takes their namesakes off every page.
// A client that keeps its first list gets call_tool if the server may have more tools later.
func (t *ToolList) Edit(r *Request, reply wire.Message, keepsFirst, incomplete bool) []wire.Edit {
	tools, cursor := reply.Result().Get("tools"), reply.Result().Get("nextCursor")
	var own wire.JSON
	if t.IsFirstPage(r) {
		if mayGrow := incomplete && t.pages == nil || tools.IsEmpty() && !cursor.Exists(); mayGrow && keepsFirst && t.auto && !t.own.ListCallTool {
			t.own.ListCallTool, t.ownJSON = true, ""
		}
		if t.ownJSON == "" {
			t.ownJSON = t.own.JSON()
		}
		own = t.ownJSON
	}
	t.notePage(tools, cursor, own != "")

	switch {
	case tools.IsArray() && (tools.Contains(t.own.Update+`"`) || t.own.ListCallTool && tools.Contains(t.own.CallTool()+`"`)):
		rest := tools.Without(t.isHidden).Value()
		return append(r.EditResult(reply), tools.Replace(rest.Edited(rest.Append(own))))
	case tools.IsArray():
		return append(r.EditResult(reply), tools.Append(own))
	}
	return r.EditResult(reply, wire.Field{Key: "tools", Value: "[" + own + "]"})
}

func (t *ToolList) isHidden(_ string, tool wire.Value) bool {
	name := tool.Get("name").Text()
	if t.own.Has(name) {
		t.log.Printf("warning: our tool hides the server's own %s; rename ours with --update-args-tool-name", name)
	}
	return t.own.Has(name)
}

func (t *ToolList) notePage(tools, cursor wire.Value, isFirst bool) {
	switch {
	case isFirst && t.pages != nil && tools.Is(t.pages[0]): // spares the copy
		t.pages = t.pages[:1]
	case isFirst:
		t.pages = []wire.JSON{tools.JSON()}
	case !slices.ContainsFunc(t.pages, tools.Is):
		t.pages = append(t.pages, tools.JSON())
	}
	t.emptyCursor, t.heeded = t.emptyCursor || cursor.Is(`""`), true
	if t.waiter != nil && cursor.Text() == "" {
		t.lock.After(0, t.onListed) // behind the reply that is being edited
	}
}

// WasListed reports whether the client has ever asked for the tools.
func (t *ToolList) WasListed() bool { return t.pages != nil }

// Seen returns the server's tools that the client got last.
func (t *ToolList) Seen() *mcp.Catalog {
	seen := new(mcp.Catalog)
	for _, page := range t.pages {
		seen.Add(page.Value())
	}
	return seen
}

// ServerHas reports whether the client was shown such a tool of the server's.
func (t *ToolList) ServerHas(name string) bool { return t.Seen().Find(name).Name != "" }

// noteNotice reports whether the client has heeded the notice before this one.
func (t *ToolList) noteNotice() (heeded bool) {
	heeded, t.heeded = t.heeded, false
	return heeded
}

// await calls then a moment after the next listing and awaitDigest, or when patience runs out.
func (t *ToolList) await(then func(), awaitDigest func(digested func())) {
	t.stopWaiting()
	waiting := t.lock.After(listPatience, t.stopWaiting)
	settled := func() {
		if t.waiting == waiting {
			t.stopWaiting()
		}
	}
	t.waiter, t.waiting = then, waiting
	t.onListed = func() { awaitDigest(func() { t.lock.After(listSettling, settled) }) }
}

func (t *ToolList) stopWaiting() {
	if then := t.waiter; then != nil {
		t.waiter = nil
		t.waiting.Stop()
		then()
	}
}
