package mcp

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"superargs/relay/wire"
)

var changingLists = []string{"tools", "prompts", "resources"}

type toolResult struct {
	Content []textContent `json:"content"`
	IsError bool          `json:"isError,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// ToolResult returns the result of a call that we answer.
func ToolResult(text string, isError bool) wire.JSON {
	return wire.Encode(toolResult{[]textContent{{"text", text}}, isError})
}

// IsFailure reports whether a reply is an error, or a tool's result with isError.
func IsFailure(reply wire.Message) bool {
	return reply.Error().Exists() || reply.Result().Get("isError").Is("true")
}

// IsComplaint reports whether a message of the server's speaks of a failure or is a log message.
func IsComplaint(method string, msg wire.Message) bool {
	return method == LogMessage || IsFailure(msg) ||
		msg.Result().Get("status").Is(`"failed"`) || method == TaskStatus && msg.Params().Get("status").Is(`"failed"`)
}

// IsClientsAnswer reports whether a reply has the shape of one that only clients give: to roots, elicitation or sampling.
func IsClientsAnswer(reply wire.Message) bool {
	result := reply.Result()
	return result.Get("roots").Exists() || result.Get("action").Exists() || result.Get("role").Exists()
}

// EditResult returns the edits that give a server's result these fields, and keep it out of caches.
func (r *Request) EditResult(reply wire.Message, fields ...wire.Field) []wire.Edit {
	if fields = append(fields, r.uncached()...); len(fields) == 0 || !reply.Result().IsObject() || asksForInput(reply) {
		return nil
	}
	return reply.Result().Set(fields...)
}

// WithChangingLists returns the capabilities of a handshake's result, announcing that every list may change.
func WithChangingLists(result wire.Value) wire.JSON {
	capabilities := result.Get("capabilities")
	var lists []wire.Field
	for _, list := range changingLists {
		lists = append(lists, wire.Field{Key: list, Value: capabilities.Get(list).With(wire.Field{Key: "listChanged", Value: "true"})})
	}
	return capabilities.With(lists...)
}

// EditHandshake gives a handshake's result these capabilities, and puts our
// instructions first, since some clients cut them short.
func (r *Request) EditHandshake(reply wire.Message, capabilities wire.JSON, instructions string) []wire.Edit {
	field := wire.Field{Key: "capabilities", Value: capabilities}
	if own := reply.Result().Get("instructions"); own.Text() != "" {
		return append(r.EditResult(reply, field), own.Surround(instructions+"\n\n", "")...)
	}
	return r.EditResult(reply, field, wire.Text("instructions", instructions))
}

// AddToFailure returns the edits that add a sentence to an error's message or to a
// failed result's first text, which is all that some clients show.
func AddToFailure(reply wire.Message, sentence string) []wire.Edit {
	if message := reply.Error().Get("message"); message.IsString() {
		return message.Surround("", "\n\n"+sentence)
	}
	content := reply.Result().Get("content")
	for item := range content.Items() {
		if text := item.Get("text"); text.IsString() {
			return text.Surround("", "\n\n"+sentence)
		}
	}
	if content.IsArray() {
		return []wire.Edit{content.Append(wire.Encode(textContent{"text", sentence}))}
	}
	return nil
}

// PutRootsFirst returns the edit that puts these absolute folders before the roots of a roots/list result.
func PutRootsFirst(result wire.Value, folders []string) []wire.Edit {
	roots := result.Get("roots")
	if !roots.IsArray() || len(folders) == 0 {
		return nil
	}
	var all []wire.JSON
	var uris []string
	for _, folder := range folders {
		uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(folder), "/")} // C:/ needs the slash too
		uris = append(uris, uri.String())
		all = append(all, wire.Object(wire.Text("uri", uri.String()), wire.Text("name", filepath.Base(folder))))
	}
	for root := range roots.Items() {
		if !slices.Contains(uris, root.Get("uri").Text()) {
			all = append(all, root.JSON())
		}
	}
	return []wire.Edit{roots.Replace(wire.Encode(all))}
}

// A Task is what a message says of one (revision 2025-11-25).
type Task struct {
	ID           string
	Status       string
	PollInterval int64 // in milliseconds
}

// ReadTask reads a task, as it stands in a result or a notification.
func ReadTask(task wire.Value) Task {
	return Task{task.Get("taskId").Text(), task.Get("status").Text(), task.Get("pollInterval").Int()}
}

// IsFinal reports whether the task has stopped working.
func (t Task) IsFinal() bool {
	return t.Status == "completed" || t.Status == "failed" || t.Status == "cancelled"
}
