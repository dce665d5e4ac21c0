//go:build unix

package relaytest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// ModernMeta is the _meta of a request in the 2026-07-28 revision.
const ModernMeta = `{"io.modelcontextprotocol/protocolVersion":"2026-07-28",` +
	`"io.modelcontextprotocol/clientInfo":{"name":"test","version":"1"},"io.modelcontextprotocol/clientCapabilities":{}}`

// A Line is one message, without its line ending.
type Line string

// Get follows a gjson path.
func (l Line) Get(path string) gjson.Result { return gjson.Get(string(l), path) }

// ID returns the id as it is spelled.
func (l Line) ID() string { return l.Get("id").Raw }

// Method is "" in a reply.
func (l Line) Method() string { return l.Get("method").Str }

// Text returns the text of a tool's result, or the message of an error.
func (l Line) Text() string { return l.Get("result.content.0.text").Str + l.Get("error.message").Str }

// IsToolError reports whether the line is a result with isError.
func (l Line) IsToolError() bool { return l.Get("result.isError").Bool() }

// Code returns the code of an error, and 0 for anything else.
func (l Line) Code() int { return int(l.Get("error.code").Int()) }

// Tools returns the names in a list of tools.
func (l Line) Tools() (names []string) {
	for _, name := range l.Get("result.tools.#.name").Array() {
		names = append(names, name.Str)
	}
	return names
}

// Replace returns the line with the first old replaced.
func (l Line) Replace(old, with string) Line { return Line(strings.Replace(string(l), old, with, 1)) }

// Modern returns a request with ModernMeta in its params.
func (l Line) Modern() Line {
	return l.Replace(`"params":{`, `"params":{"_meta":`+ModernMeta+`,`).Replace(ModernMeta+",}", ModernMeta+"}")
}

// Request returns a request. An id is a number or raw JSON.
func Request(id any, method, params string) Line {
	return Line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"method":%q,"params":%s}`, id, method, params))
}

// Notification returns a notification.
func Notification(method, params string) Line {
	return Line(fmt.Sprintf(`{"jsonrpc":"2.0","method":%q,"params":%s}`, method, params))
}

// Result returns a reply.
func Result(id any, result string) Line {
	return Line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"result":%s}`, id, result))
}

// Failure returns an error reply.
func Failure(id any, code int, message string) Line {
	return Line(fmt.Sprintf(`{"jsonrpc":"2.0","id":%v,"error":{"code":%d,"message":%s}}`, id, code, JSON(message)))
}

// Initialize returns the opening request of a legacy client.
func Initialize(id any, client, capabilities string) Line {
	return Request(id, "initialize", `{"protocolVersion":"2025-06-18","capabilities":`+capabilities+`,"clientInfo":{"name":"`+client+`","version":"1"}}`)
}

// Call returns a call of a tool.
func Call(id any, tool, arguments string) Line {
	return Request(id, "tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`)
}

// Update returns a call of update_args.
func Update(id any, arguments string) Line { return Call(id, "update_args", arguments) }

// Cancel returns the cancellation of a request.
func Cancel(id any) Line {
	return Notification("notifications/cancelled", fmt.Sprintf(`{"requestId":%v}`, id))
}

// JSON encodes a value.
func JSON(value any) string { return string(must(json.Marshal(value))) }
