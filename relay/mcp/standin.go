package mcp

import (
	"fmt"
	"slices"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// StandInCapabilities has all that a later server may offer: a client asks only once.
func StandInCapabilities(era Era) wire.JSON {
	const common = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
		`"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}`
	if era == Modern {
		return common + "}"
	}
	return common + `,"tasks":{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}}`
}

// StandInHandshake is the result of initialize or discover, for a server that can't give its own.
func StandInHandshake(r *Request, msg wire.Message, ourVersion, instructions string) wire.JSON {
	fields := []wire.Field{
		{Key: "supportedVersions", Value: wire.Encode([]string{OldestModern})},
		{Key: "_meta", Value: wire.Object(wire.Field{Key: metaServerInfo, Value: implementation(ourVersion)})},
	}
	if r.Era == Legacy {
		version := msg.Params().Get("protocolVersion").Text()
		if !slices.Contains(legacyVersions, version) {
			version = NewestLegacy
		}
		fields = []wire.Field{wire.Text("protocolVersion", version), {Key: "serverInfo", Value: implementation(ourVersion)}}
	}
	return wire.Object(append(fields, wire.Field{Key: "capabilities", Value: StandInCapabilities(r.Era)}, wire.Text("instructions", instructions))...)
}

// SendToLegacy answers a discover so that a client of both eras goes on in the one that nearly every server speaks.
func SendToLegacy() *jsonrpc2.Error {
	return &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf(
		"The client speaks MCP %[1]s. Until its server is up, superargs speaks %[2]s and older: send initialize. "+
			"If the client or the server speaks only %[1]s, start superargs with --era modern.", OldestModern, NewestLegacy)}
}

// StandInRefusal returns the error with which any server of our revision would answer, or nil.
func StandInRefusal(r *Request, msg wire.Message) *jsonrpc2.Error {
	if r.isRemoved() {
		return &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: fmt.Sprintf("MCP %s has no method %s.", OldestModern, r.Method)}
	}
	version := msg.Params().Get("_meta", metaVersion).Text()
	if r.Era == Legacy || version == OldestModern {
		return nil
	}
	refusal := &jsonrpc2.Error{Code: codeUnsupportedVersion, Message: "Unsupported protocol version"}
	refusal.SetError(struct {
		Supported []string `json:"supported"`
		Requested string   `json:"requested"`
	}{append([]string{OldestModern}, legacyVersions...), version})
	return refusal
}

// A feature is a method that we may have announced and a server may lack.
type feature struct {
	method     string
	capability []string // a path in the capabilities
	empty      wire.JSON
}

var features = []feature{
	{"prompts/list", []string{"prompts"}, `{"prompts":[]}`},
	{"resources/list", []string{"resources"}, `{"resources":[]}`},
	{"resources/templates/list", []string{"resources"}, `{"resourceTemplates":[]}`},
	{"completion/complete", []string{"completions"}, `{"completion":{"values":[]}}`},
	{"tasks/list", []string{"tasks", "list"}, `{"tasks":[]}`},
	{SetLevel, []string{"logging"}, `{}`},
	{Subscribe, []string{"resources", "subscribe"}, `{}`},
	{Unsubscribe, []string{"resources", "subscribe"}, `{}`},
}

func (r *Request) feature() feature {
	if i := slices.IndexFunc(features, func(f feature) bool { return f.method == r.Method }); i >= 0 && !r.isRemoved() {
		return features[i]
	}
	return feature{}
}

func (f feature) in(capabilities wire.JSON) bool {
	value := capabilities.Value().Get(f.capability...)
	return value.Exists() && !value.Is("false")
}

// EmptyResult returns the result that says "nothing", or "" if the method has none.
func (r *Request) EmptyResult() wire.JSON { return r.feature().empty }

// OnlyWeAnnounced reports whether the server refused a request for a feature that it lacks and that we told the client of.
func (r *Request) OnlyWeAnnounced(refusal wire.Message, announced, offered wire.JSON) bool {
	f := r.feature()
	return f.empty != "" && f.in(announced) && (!f.in(offered) || Code(refusal) == jsonrpc2.CodeMethodNotFound)
}

// IsClientsFault reports whether an error tells a modern client how to correct its request, which it must get to see.
func (r *Request) IsClientsFault(refusal wire.Message) bool {
	code := Code(refusal)
	return code == codeUnsupportedVersion || r.Era == Modern && (code == codeMissingCapability || code == jsonrpc2.CodeInvalidParams)
}
