package mcp

import (
	"fmt"

	"superargs/relay/wire"
)

// DefaultToolName is the name of our tool unless it is renamed.
const DefaultToolName = "update_args"

// OwnTools are the tools that superargs adds to the server's.
type OwnTools struct {
	Update       string // the name of the tool that sets arguments
	Arguments    []Property
	ListCallTool bool // the client may not list tools again, and reaches the server's through this one
}

// A Property is one argument of a tool. It uses only keywords that every model API accepts.
type Property struct {
	Name        string    `json:"-"`
	Type        string    `json:"type"`
	Items       *Property `json:"items,omitempty"`
	Enum        []string  `json:"enum,omitempty"`
	Description string    `json:"description,omitempty"`
}

// CallTool returns the name of call_tool.
func (o *OwnTools) CallTool() string {
	if o.Update == DefaultToolName {
		return "call_tool"
	}
	return o.Update + "_call_tool"
}

// Has reports whether one of the listed tools has this name.
func (o *OwnTools) Has(name string) bool {
	return name == o.Update || o.ListCallTool && name == o.CallTool()
}

// Instructions is our part of a handshake's instructions.
func (o *OwnTools) Instructions() string {
	return fmt.Sprintf("Call the %s tool to set or change the arguments that this server is started with.", o.Update)
}

// HowToReach is for a client that won't list the server's tools.
func (o *OwnTools) HowToReach() string {
	return fmt.Sprintf(`Reach its tools through %[1]s with {"name": …, "arguments": {…}}; %[1]s with {} gives their schemas.`, o.CallTool())
}

// JSON returns the items that join a list of tools.
func (o *OwnTools) JSON() wire.JSON {
	update := tool(o.Update, "Sets the arguments that this server is started with, and restarts it, which loses what it holds in memory. "+
		"Its tools may be missing or fail until they are set. Arguments that you leave out keep their values; {} only restarts. "+
		`For a secret such as a token, a password or a URL that holds one, prefer the value "<ask>" to asking for it in the chat: `+
		"the user then types it into a private page, and you never see it. Where the server repeats a secret, you see {{name}}.", o.Arguments, "")
	if !o.ListCallTool {
		return update
	}
	return update + "," + tool(o.CallTool(),
		fmt.Sprintf("Calls any tool of this server, including those that appear after %s and are not in your tool list. "+
			"Call it with {} to get their names, descriptions and input schemas.", o.Update),
		[]Property{
			{Name: "name", Type: "string", Description: "The tool to call. Leave it out to list the tools."},
			{Name: "arguments", Type: "object", Description: "That tool's arguments."},
			{Name: "describe", Type: "array", Items: &Property{Type: "string"}, Description: "The tools whose schemas you want, where {} gave only names."},
		}, `{"readOnlyHint":false,"destructiveHint":true}`)
}

func tool(name, description string, properties []Property, annotations wire.JSON) wire.JSON {
	fields := make([]wire.Field, len(properties))
	for i, p := range properties {
		fields[i] = wire.Field{Key: p.Name, Value: wire.Encode(p)}
	}
	return wire.Object(wire.Text("name", name), wire.Text("description", description),
		wire.Field{Key: "inputSchema", Value: `{"type":"object","properties":` + wire.Object(fields...) + `,"required":[]}`},
		wire.Field{Key: "annotations", Value: annotations},
		wire.Field{Key: "_meta", Value: `{"ui":{"visibility":["model"]}}`}) // an MCP App's page must not switch the target
}
