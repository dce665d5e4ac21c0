package relay

import (
	"fmt"
	"strings"

	"superargs/relay/wire"
	"superargs/template"
)

// The texts and schemas here never change, since clients cache them, and use
// only keywords that every model API accepts.

type tool struct {
	Name        string       `json:"name"`
	Description string       `json:"description"`
	InputSchema objectSchema `json:"inputSchema"`
	Annotations *annotations `json:"annotations,omitempty"`
}

type objectSchema struct {
	Type       string    `json:"type"`
	Properties rawObject `json:"properties"`
	Required   []string  `json:"required"`
}

// A rawObject keeps its members in order, which a map would not.
type rawObject []wire.Field

func (o rawObject) MarshalJSON() ([]byte, error) { return []byte(wire.Object(o...)), nil }

type property struct {
	Type        string    `json:"type"`
	Items       *property `json:"items,omitempty"`
	Description string    `json:"description,omitempty"`
}

type annotations struct {
	ReadOnlyHint    bool `json:"readOnlyHint"`
	DestructiveHint bool `json:"destructiveHint"`
}

func (s *Session) instructions() string {
	return fmt.Sprintf("Call the %s tool to set or change the arguments that this server is started with.", s.ToolName)
}

func (s *Session) ownToolNames() []string {
	if s.listsCallTool {
		return []string{s.ToolName, s.callToolName()}
	}
	return []string{s.ToolName}
}

// ownTools returns our entries for a first page of tools. If they are alone on
// it, a client that never lists again needs call_tool from now on.
func (s *Session) ownTools(alone bool) string {
	if alone && s.CallTool == CallToolAuto && s.client.keepsFirstToolList() {
		s.listsCallTool = true
	}
	tools := s.updateToolJSON()
	if s.listsCallTool {
		tools += "," + wire.Encode(s.callTool())
	}
	return tools
}

func (s *Session) updateTool() tool {
	var properties rawObject
	for _, arg := range s.Template.Args {
		p := property{Type: "string", Description: describeArg(arg)}
		if arg.List {
			p.Type, p.Items = "array", &property{Type: "string"}
		}
		properties = append(properties, wire.Field{Key: arg.Name, Raw: wire.Encode(p)})
	}
	return tool{
		Name: s.ToolName,
		Description: "Sets the arguments that this server is started with, and restarts it. Its tools may be missing or fail until they are set. " +
			"Arguments that you leave out keep their values; {} only restarts. " +
			`For a secret such as a token, a password or a URL that holds one, prefer the value "` + askValue + `" to asking for it in the chat: ` +
			"the user then types it into a private page, and you never see it.",
		InputSchema: objectSchema{"object", properties, []string{}},
	}
}

func describeArg(arg *template.Arg) string {
	text := arg.Description
	if text == "" {
		text = fmt.Sprintf("Fills {{%s}} in the server's command.", arg.Name)
	}
	var notes []string
	if arg.Default != "" {
		notes = append(notes, "default: "+arg.Default)
	} else if arg.HasDefault {
		notes = append(notes, "optional")
	}
	if arg.Pattern != "" {
		notes = append(notes, "must match: "+arg.Pattern)
	}
	if notes != nil {
		text += " (" + strings.Join(notes, "; ") + ")"
	}
	return text
}

func (s *Session) callTool() tool {
	return tool{
		Name: s.callToolName(),
		Description: fmt.Sprintf("Calls any tool of this server, including those that appear after %s and are not in your tool list. "+
			"Call it with {} to get their names, descriptions and input schemas.", s.ToolName),
		InputSchema: objectSchema{"object", rawObject{
			{Key: "name", Raw: wire.Encode(property{Type: "string", Description: "The tool to call. Leave it out to list the tools."})},
			{Key: "arguments", Raw: wire.Encode(property{Type: "object", Description: "That tool's arguments."})},
		}, []string{}},
		Annotations: &annotations{DestructiveHint: true},
	}
}
