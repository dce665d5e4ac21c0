package mcp

import (
	"strings"

	"superargs/relay/wire"
)

// In the modern era a server that needs input ends the request with an input_required
// result, and the client sends it again with the answers: a retry.

// Elicit is the method that asks the user for something.
const Elicit = "elicitation/create"

// linkKey names our one input request.
const linkKey = "entry"

func asksForInput(reply wire.Message) bool {
	return reply.Result().Get("resultType").Text() == "input_required"
}

// AsksForInput reports whether the reply is an input_required result.
func (r *Request) AsksForInput(reply wire.Message) bool {
	return r.Era == Modern && asksForInput(reply)
}

// IsRetry reports whether the request answers an input_required result.
func (r *Request) IsRetry(msg wire.Message) bool {
	return r.Era == Modern && (msg.Params().Get("requestState").Exists() || msg.Params().Get("inputResponses").Exists())
}

// StampState puts a stamp before the requestState of an input_required result, which a retry must echo.
func StampState(reply wire.Message, stamp string) wire.Message {
	if state := reply.Result().Get("requestState"); state.IsString() {
		return reply.Edited(state.Surround(stamp+":", "")...)
	}
	return reply.Edited(reply.Result().Set(wire.Text("requestState", stamp+"."))...)
}

// UnstampState undoes StampState in a retry. It reports false if that lacks the stamp.
func UnstampState(retry wire.Message, stamp string) (wire.Message, bool) {
	params := retry.Params()
	state := params.Get("requestState")
	if own, found := strings.CutPrefix(state.Text(), stamp+":"); found {
		return retry.Edited(state.Replace(wire.Encode(own))), true
	}
	if state.Text() == stamp+"." {
		return retry.Edited(params.Replace(params.Without(func(key string, _ wire.Value) bool { return key == "requestState" }))), true
	}
	return retry, false
}

// PutRootsFirstInRetry is PutRootsFirst for each answer that a retry carries.
func PutRootsFirstInRetry(retry wire.Message, folders []string) (edits []wire.Edit) {
	for _, answer := range retry.Params().Get("inputResponses").Members() {
		edits = append(edits, PutRootsFirst(answer, folders)...)
	}
	return edits
}

// OpensLinks reports whether the sender of a request takes URL-mode elicitation.
func (p Peer) OpensLinks(r *Request, msg wire.Message) bool {
	capabilities := p.Initialize.Value().Get("capabilities")
	if r.Era == Modern {
		capabilities = msg.Params().Get("_meta", metaCapabilities)
	}
	return capabilities.Get("elicitation", "url").Exists()
}

// LinkParams asks the client to open a page. Never in form mode, which the specification forbids
// for secrets. The modern era has no elicitationId, but Codex and Copilot CLI insist on it.
func LinkParams(id, url, message string) wire.JSON {
	return wire.Object(wire.Text("mode", "url"), wire.Text("url", url), wire.Text("message", message), wire.Text("elicitationId", id))
}

// LinkRequired returns the modern era's reply that asks the client to open a page.
func (r *Request) LinkRequired(id string, params wire.JSON) wire.Message {
	elicitation := wire.Object(wire.Text("method", Elicit), wire.Field{Key: "params", Value: params})
	return wire.Result(r.ID, wire.Object(wire.Text("resultType", "input_required"), wire.Text("requestState", id),
		wire.Field{Key: "inputRequests", Value: wire.Object(wire.Field{Key: linkKey, Value: elicitation})}))
}

// ReadLinkRetry reads a modern client's answer to LinkRequired.
func ReadLinkRetry(retry wire.Message) (id string, accepted bool) {
	return retry.Params().Get("requestState").Text(), AcceptsLink(retry.Params().Get("inputResponses", linkKey))
}

// AcceptsLink reads the result of an elicitation.
func AcceptsLink(answer wire.Value) bool { return answer.Get("action").Text() == "accept" }

// LinkComplete tells a legacy client that a page has closed.
func LinkComplete(id string) wire.Message {
	return wire.Request("", "notifications/elicitation/complete", wire.Object(wire.Text("elicitationId", id)))
}
