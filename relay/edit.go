package relay

import (
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// relayReply passes on the child's reply to r, with the few edits that replies get.
func (s *Session) relayReply(r *request, reply wire.Message) {
	if reply.Error.Exists() && s.replaceError(r, reply.Error) {
		return
	}
	s.client.noteAnswer(r, !reply.Error.Exists())
	var edits []wire.Edit
	if reply.ID.Raw != r.id { // the child decoded it and spelled it anew
		edits = append(edits, reply.ID.Replace(r.id))
	}
	if result := reply.Result; result.IsObject() {
		fields := s.run.eraFields(r, result)
		switch r.method {
		case methodInitialize, methodDiscover:
			fields = append(fields, s.greetingFields(result)...)
		case methodListTools:
			if tools := result.Get("tools"); tools.IsArray() {
				edits = append(edits, s.toolListEdits(r, result, tools)...)
			} else if !r.laterPage {
				fields = append(fields, wire.Field{Key: "tools", Raw: "[" + s.ownTools(true) + "]"})
			}
		}
		edits = append(edits, result.Set(fields...)...)
	}
	s.answer(r, reply.Line, edits...)
}

// replaceError gives the client what we announced, where the child can't.
func (s *Session) replaceError(r *request, failure wire.Value) (replaced bool) {
	if r.method == methodListTools && !r.laterPage {
		s.log.Printf("the server answered tools/list with %s", s.describeError(failure))
		s.listOwnTools(r)
		return true
	}
	f, optional := features[r.method]
	if !optional || !f.in(s.client.promised) || f.in(s.run.capabilities) && errorCode(failure) != jsonrpc2.CodeMethodNotFound {
		return false
	}
	s.replyEmpty(r)
	return true
}

// greetingFields announce that every list may change, and point to our tool.
func (s *Session) greetingFields(result wire.Value) []wire.Field {
	capabilities := result.Get("capabilities")
	var lists []wire.Field
	for _, list := range changingLists {
		lists = append(lists, wire.Field{Key: list, Raw: capabilities.Get(list).With(wire.Field{Key: "listChanged", Raw: "true"})})
	}
	s.client.promised = wire.Value{Raw: strings.Clone(capabilities.With(lists...))}

	instructions := wire.Encode(s.instructions())
	if own := result.Get("instructions"); own.Text() != "" {
		instructions = strings.TrimSuffix(own.Raw, `"`) + `\n\n` + instructions[1:]
	}
	return []wire.Field{{Key: "capabilities", Raw: s.client.promised.Raw}, {Key: "instructions", Raw: instructions}}
}

// toolListEdits add our tools to the first page, and take their namesakes off every page.
func (s *Session) toolListEdits(r *request, result, tools wire.Value) []wire.Edit {
	own := ""
	if !r.laterPage {
		own = s.ownTools(tools.IsEmpty() && !result.Get("nextCursor").Exists())
	}
	if slices.ContainsFunc(s.ownToolNames(), func(name string) bool { return strings.Contains(tools.Raw, name+`"`) }) {
		rest := wire.Value{Raw: tools.Without(s.isShadowed)}
		if own != "" {
			rest.Raw = wire.Splice(rest.Raw, rest.Append(own))
		}
		return []wire.Edit{tools.Replace(rest.Raw)}
	}
	if own == "" {
		return nil
	}
	return []wire.Edit{tools.Append(own)}
}

func (s *Session) isShadowed(tool wire.Value) bool {
	name := tool.Get("name").Text()
	if !slices.Contains(s.ownToolNames(), name) {
		return false
	}
	s.log.Printf("warning: our tool hides the server's own %s; rename ours with --update-args-tool-name", name)
	return true
}
