package mcp

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"superargs/relay/wire"
)

// A Kind says whom a message is for.
type Kind int8

// The kinds of call.
const (
	ForServer Kind = iota // also every message that calls no tool
	Update                // calls our tool, or was meant to
	Describe              // asks call_tool for the server's tools
)

// A Call is a message as it is meant, with call_tool unwrapped.
type Call struct {
	Kind      Kind
	Tool      string      // "" if it calls none
	Wrapped   bool        // it came through call_tool
	Edits     []wire.Edit // make it a plain call of Tool
	Arguments wire.Value  // of an Update, the object; of a Describe, the names
	Err       error       // why it can't be carried out
}

var errNotAnObject = errors.New("must be an object")

// AddedByClients reports whether a client puts this key into any call's arguments: Gemini CLI and n8n do.
func AddedByClients(key string) bool { return key == "wait_for_previous" || key == "toolCallId" }

// ReadCall finds out what a message means. Whatever may have been meant as an update
// is one, with an error if need be: ignoring it would leave the next call on the old
// target. serverHas says whether the server is known to have a tool of some name.
func (o *OwnTools) ReadCall(r *Request, msg wire.Message, serverHas func(string) bool) Call {
	name := msg.Params().Get("name").Text()
	switch {
	case r.Method != CallTool && (o.resembles(r.Method) || r.Method != GetPrompt && o.resembles(name)):
		return Call{Kind: Update, Err: fmt.Errorf(`the method must be %q, with the params {"name": %q, "arguments": {…}}`, CallTool, o.Update)}
	case r.Method != CallTool:
		return Call{}
	case name == o.Update:
		return readUpdate(msg.Params())
	case name == o.CallTool() && (o.ListCallTool || o.IsMentioned(msg) && !serverHas(name)):
		call := o.unwrap(msg.Params())
		if call.Kind == Update || call.Err != nil && o.IsMentioned(msg) || o.resembles(call.Tool) && !serverHas(call.Tool) {
			return o.asUpdate(call)
		} else if o.ListCallTool {
			return call
		}
	case name == "" && msg.Params().Contains(o.Update), o.resembles(name) && !serverHas(name):
		return o.asUpdate(Call{})
	}
	return Call{Tool: name}
}

func (o *OwnTools) asUpdate(call Call) Call {
	if call.Kind != Update && call.Err == nil {
		call.Err = fmt.Errorf("the tool's name must be %q", o.Update)
	}
	call.Kind = Update
	return call
}

// IsMentioned reports whether a line holds the name of our tool anywhere, in UTF-8 or UTF-16, or with hyphens.
func (o *OwnTools) IsMentioned(msg wire.Message) bool {
	return msg.Contains(o.Update) || msg.Contains(strings.ReplaceAll(o.Update, "_", "-")) ||
		msg.Contains(strings.Join(strings.Split(o.Update, ""), "\x00"))
}

// resembles reports whether name is that of our tool but for letter case and
// punctuation, or behind the prefix that a client gives it.
func (o *OwnTools) resembles(name string) bool {
	isFiller := func(c byte) bool { return c < '0' || c == '_' }
	trim := func(text string) string {
		for text != "" && isFiller(text[len(text)-1]) {
			text = text[:len(text)-1]
		}
		return text
	}
	for ours := trim(o.Update); ours != ""; ours = trim(ours[:len(ours)-1]) { // from the end, where most names differ at once
		if name = trim(name); name == "" || name[len(name)-1]|0x20 != ours[len(ours)-1]|0x20 {
			return false
		}
		name = name[:len(name)-1]
	}
	return trim(o.Update) != "" && (trim(name) == "" || strings.HasSuffix(name, "__"))
}

// readUpdate doesn't take a misspelt "arguments" for {}, which would report success on the old target.
func readUpdate(params wire.Value) Call {
	arguments, err := objectOrItsText(params.Get("arguments"))
	for key := range params.Members() {
		if err == nil && arguments.IsEmpty() && !slices.Contains([]string{"name", "arguments", "_meta", "task", "requestState", "inputResponses"}, key) {
			err = fmt.Errorf("is missing or empty, and params has %.64q in its place", key)
		}
	}
	if err != nil {
		err = fmt.Errorf("arguments %w", err)
	}
	return Call{Kind: Update, Arguments: arguments, Err: err}
}

// unwrap reads a call of call_tool.
func (o *OwnTools) unwrap(params wire.Value) Call {
	refuse := func(problem string) Call {
		return Call{Err: fmt.Errorf(`%s takes {"name": …, "arguments": {…}}, or {} to list the tools: %s`, o.CallTool(), problem)}
	}
	given := params.Get("arguments")
	outer, err := objectOrItsText(given)
	if err != nil {
		return refuse("its own arguments " + err.Error())
	}
	var name, inner, describe wire.Value
	for key, value := range outer.Members() {
		switch {
		case key == "name":
			name = value
		case key == "arguments":
			inner = value
		case key == "describe":
			describe = value
		case !AddedByClients(key):
			return refuse(fmt.Sprintf("%.60q belongs inside arguments", key))
		}
	}
	call := Call{Tool: name.Text(), Wrapped: true}
	switch call.Arguments, err = objectOrItsText(inner); {
	case err != nil:
		return refuse("arguments " + err.Error())
	case name.Exists() && !name.IsString():
		return refuse("name must be a string")
	case call.Tool == "" && !call.Arguments.IsEmpty():
		return refuse("name is missing")
	case call.Tool == "" || call.Tool == o.CallTool():
		return Call{Kind: Describe, Arguments: describe}
	case call.Tool == o.Update:
		call.Kind = Update
	case given.IsObject() && inner.IsObject():
		call.Edits = append(given.Unwrap(inner), params.Get("name").Replace(name.JSON()))
	default:
		call.Edits = []wire.Edit{given.Replace(call.Arguments.With()), params.Get("name").Replace(name.JSON())}
	}
	return call
}

// objectOrItsText also takes an object written as a JSON string, as models often send it.
func objectOrItsText(v wire.Value) (wire.Value, error) {
	if text := strings.TrimSpace(v.Text()); text != "" {
		if err := wire.CheckJSON(text); err != nil {
			return v, fmt.Errorf("is a string that holds %w", err)
		}
		v = wire.OneLine(text).Value()
	} else if v.IsString() {
		v = wire.Value{}
	}
	if v.Exists() && !v.IsObject() {
		return v, errNotAnObject
	}
	return v, nil
}
