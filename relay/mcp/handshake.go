package mcp

import (
	"fmt"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// A Peer is what the client has said of itself, so that a new server can be told.
type Peer struct {
	Initialize wire.JSON // the params of its initialize, once that is accepted

	meta    wire.JSON // of its modern requests, less what belongs to just one
	sound   bool      // that has all that a server requires
	version string
	name    string
}

// After returns the peer as it is known once it has gone on with this request.
func (p Peer) After(r *Request, msg wire.Message) Peer {
	switch {
	case r.Era == Modern:
		meta := msg.Params().Get("_meta")
		if version := meta.Get(metaVersion).Text(); version != p.version || !p.sound {
			p.version, p.name, p.sound = version, meta.Get(metaClientInfo, "name").Text(), meta.Get(metaCapabilities).Exists()
			p.meta = meta.Without(func(key string, _ wire.Value) bool {
				return key != metaVersion && key != metaClientInfo && key != metaCapabilities
			})
		}
	case r.Method == Initialize:
		p.Initialize, p.name = msg.Params().With(), msg.Params().Get("clientInfo", "name").Text()
	}
	return p
}

// Era is the one in which the client has settled.
func (p Peer) Era() Era {
	if p.Initialize == "" && p.meta != "" {
		return Modern
	}
	return Legacy
}

// KeepsFirstToolList reports whether the client is known to ignore list_changed.
func (p Peer) KeepsFirstToolList() bool {
	name := strings.ToLower(p.name)
	return name == "claude-ai" || name == "codex-mcp-client" ||
		strings.HasPrefix(name, "local-agent-mode-") || strings.HasPrefix(name, "cursor")
}

// ListsAfterReply reports whether the client is known to list tools only once its call is answered, and to wait for that list.
func (p Peer) ListsAfterReply() bool { return p.name == "copilot-cli" }

// DigestsListsSlowly reports whether the client is known to be busy with a list of tools for long after it has come.
func (p Peer) DigestsListsSlowly() bool { return p.name == "gemini-cli-mcp-client" }

// UnknownID is the id of an error that answers no readable request. JSON-RPC
// makes it null; later revisions leave it out.
func (p Peer) UnknownID() wire.ID {
	if p.Era() == Modern || p.Initialize.Value().Get("protocolVersion").Text() >= NewestLegacy {
		return ""
	}
	return "null"
}

// Params returns the params of a request of ours to the server.
func (p Peer) Params(fields ...wire.Field) wire.JSON {
	if p.Era() == Modern {
		fields = append(fields, wire.Field{Key: "_meta", Value: p.meta})
	}
	return wire.Object(fields...)
}

// Handshake repeats the client's, or makes one up for a script that sent none.
func (p Peer) Handshake(ourVersion string) (method string, params wire.JSON) {
	switch {
	case p.Era() == Modern:
		return Discover, p.Params()
	case p.Initialize != "":
		return Initialize, p.Initialize
	}
	return Initialize, wire.Object(wire.Text("protocolVersion", NewestLegacy),
		wire.Field{Key: "capabilities", Value: "{}"}, wire.Field{Key: "clientInfo", Value: implementation(ourVersion)})
}

// BarePeer returns a client of that era which has no name and no capability.
func BarePeer(era Era) Peer {
	if era == Legacy {
		return Peer{}
	}
	return Peer{meta: wire.Object(wire.Text(metaVersion, OldestModern), wire.Field{Key: metaCapabilities, Value: "{}"})}
}

func implementation(version string) wire.JSON {
	return wire.Object(wire.Text("name", "superargs"), wire.Text("version", version))
}

// Code returns the code of an error reply, and 0 for a result.
func Code(reply wire.Message) int64 { return reply.Error().Get("code").Int() }

// RefusesVersion reports whether the reply is the modern era's "unsupported protocol version".
func RefusesVersion(reply wire.Message) bool { return Code(reply) == codeUnsupportedVersion }

// OffersModernVersion reports whether the reply refuses a version, and names a modern one in its place.
func OffersModernVersion(reply wire.Message) bool {
	for version := range reply.Error().Get("data", "supported").Items() {
		if version.Text() >= OldestModern {
			return RefusesVersion(reply)
		}
	}
	return false
}

// DescribeError quotes a reply that should have been a success, through mask.
func DescribeError(reply wire.Message, mask func(string) string) string {
	for item := range reply.Result().Get("content").Items() {
		return fmt.Sprintf("isError, %.500q", mask(item.Get("text").Text()))
	}
	if !reply.Error().Exists() {
		return "no result"
	}
	return fmt.Sprintf("error %d, %.500q", Code(reply), mask(reply.Error().Get("message").Text()))
}

// ExplainMismatch says who speaks what, if the eras are the likely cause of a refused handshake, and is "" otherwise.
func (p Peer) ExplainMismatch(era Era, refusal wire.Message) string {
	switch {
	case era == Modern && RefusesVersion(refusal):
		return fmt.Sprintf("the client speaks MCP %s and the server %.200s, so use a client that speaks one of those, without --era modern",
			p.version, refusal.Error().Get("data", "supported").JSON())
	case Code(refusal) == jsonrpc2.CodeInternalError:
	case era == Modern:
		return fmt.Sprintf("the client speaks MCP %s and the server only %s or older, so the client must open with initialize, without --era modern",
			OldestModern, NewestLegacy)
	case RefusesVersion(refusal) || Code(refusal) == jsonrpc2.CodeMethodNotFound || refusal.Error().Contains(OldestModern):
		return fmt.Sprintf("the client speaks MCP %s or older and the server only %s or later, so use a client that speaks that, with --era modern",
			NewestLegacy, OldestModern)
	}
	return ""
}
