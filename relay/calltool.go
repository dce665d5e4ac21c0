package relay

import (
	"fmt"
	"slices"
	"strings"

	"superargs/relay/wire"
)

// CallToolMode says which clients get call_tool, through which one that never
// lists tools again can reach those of a child that starts later.
type CallToolMode string

// The values of --call-tool.
const (
	CallToolAuto   CallToolMode = "auto"
	CallToolAlways CallToolMode = "always"
	CallToolNever  CallToolMode = "never"
)

// maxToolPages stops a child whose cursors never end.
const maxToolPages = 10000

func (s *Session) callToolName() string {
	if s.ToolName == DefaultToolName {
		return "call_tool"
	}
	return s.ToolName + "_call_tool"
}

func (s *Session) callsCallTool(r *request) bool {
	return s.listsCallTool && r.method == methodCallTool && r.target == s.callToolName()
}

// isCallTool reports whether r is a call_tool that is still to be unwrapped.
func (s *Session) isCallTool(r *request) bool { return s.callsCallTool(r) && !r.listsTools }

func (s *Session) wrapsUpdate(r *request) bool {
	return s.callsCallTool(r) && r.msg.Params.Get("arguments", "name").Text() == s.ToolName
}

// unwrapCallTool turns r into the call that it stands for, or refuses it and reports true.
func (s *Session) unwrapCallTool(r *request) (refused bool) {
	outer := r.msg.Params.Get("arguments")
	var name, inner wire.Value
	problem := ""
	for key, value := range outer.Members() {
		switch key {
		case "name":
			name = value
		case "arguments":
			inner = value
		default:
			problem = fmt.Sprintf("%.60q belongs inside arguments", key)
		}
	}
	arguments, err := objectOrItsText(inner)
	switch {
	case problem != "":
	case err != nil:
		problem = "arguments " + err.Error()
	case outer.Exists() && !outer.IsObject(), name.Exists() && !name.IsString():
		problem = "name must be a string"
	case name.Text() == "" && !(wire.Value{Raw: arguments}).IsEmpty():
		problem = "name is missing"
	case name.Text() == "" || name.Text() == s.callToolName():
		r.listsTools = true
		return false
	default:
		r.rewrite(r.msg.Params.Set(wire.Field{Key: "name", Raw: name.Raw}, wire.Field{Key: "arguments", Raw: arguments}), name.Text())
		return false
	}
	why := fmt.Sprintf(`%s takes {"name": …, "arguments": {…}}, or {} to list the tools: %s.`, s.callToolName(), problem)
	if name.Text() == s.ToolName {
		s.refuseUpdate(r, s.namesMentionedIn(r.msg.Line), why)
	} else {
		s.fail(r, why)
	}
	return true
}

// objectOrItsText also takes an object written as a JSON string, as models often send it.
func objectOrItsText(v wire.Value) (string, error) {
	if text := strings.TrimSpace(v.Text()); text != "" {
		if err := wire.CheckJSON(text); err != nil {
			return "", fmt.Errorf("is a string that holds %w", err)
		}
		v = wire.Value{Raw: strings.NewReplacer("\n", " ", "\r", " ").Replace(text)} // valid JSON has them only between tokens
	} else if v.IsString() {
		v = wire.Value{}
	}
	if v.Exists() && !v.IsObject() {
		return "", errNotAnObject
	}
	return v.With(), nil
}

func (s *Session) answerWithToolList(r *request) {
	s.keep(r)
	s.fetchTools(r, func(tools []string, problem string) {
		if problem != "" {
			s.fail(r, "The server answered tools/list with "+problem+".")
		} else {
			s.replyText(r, `{"tools":[`+strings.Join(tools, ",")+`]}`, false)
		}
	})
}

// fetchTools collects the child's tools from all pages, on behalf of parent if that is not nil.
func (s *Session) fetchTools(parent *request, done func(tools []string, problem string)) {
	var tools []string
	seen := map[string]bool{}
	var fetch func(cursor ...wire.Field)
	fetch = func(cursor ...wire.Field) {
		page := s.ask(methodListTools, s.client.params(cursor...), parent, func(reply wire.Message) {
			if reply.Error.Exists() {
				done(nil, s.describeError(reply.Error))
				return
			}
			for tool := range reply.Result.Get("tools").Items() {
				if !slices.Contains(s.ownToolNames(), tool.Get("name").Text()) {
					tools = append(tools, strings.Clone(tool.Raw))
				}
			}
			next := strings.Clone(reply.Result.Get("nextCursor").Text())
			if next == "" || seen[next] || len(seen) == maxToolPages {
				done(tools, "")
				return
			}
			seen[next] = true
			fetch(wire.Text("cursor", next))
		})
		if parent != nil {
			parent.onCancel = func() { s.dropFromChild(page) }
		}
	}
	fetch()
}

func (s *Session) dropFromChild(r *request) {
	if s.run != nil {
		s.run.sent.remove(r)
	}
}

// howToReach names the child's tools, for a client that won't list them.
func (s *Session) howToReach(tools []string) string {
	names := make([]string, len(tools))
	for i, tool := range tools {
		names[i] = wire.Value{Raw: tool}.Get("name").Text()
	}
	text := fmt.Sprintf(`Reach its tools through %[1]s with {"name": …, "arguments": {…}}; %[1]s with {} gives their schemas.`, s.callToolName())
	if len(names) > 0 {
		text = "Its tools are: " + list(names) + ". " + text
	}
	return text
}
