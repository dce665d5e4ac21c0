package relay

import (
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// answer sends r's one reply, unless it needs none or has had it.
func (s *Session) answer(r *request, line string, edits ...wire.Edit) {
	if r.id == "" || r.closed {
		return
	}
	r.closed = true
	s.release(r)
	s.toClient.Put(line, edits...)
}

// reply answers with a result of our own.
func (s *Session) reply(r *request, result string) {
	s.answer(r, wire.Result(r.id, r.era.dress(r.method, result)))
}

func (s *Session) replyError(r *request, code int64, message string) {
	if r.id == "" {
		s.log.Printf("dropped a %.60q notification. %s", r.method, message)
	}
	s.answer(r, wire.Failure(r.id, code, message))
}

type toolResult struct {
	Content []textContent `json:"content"`
	IsError bool          `json:"isError,omitempty"`
}

type textContent struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (s *Session) replyText(r *request, text string, isError bool) {
	s.reply(r, wire.Encode(toolResult{[]textContent{{"text", text}}, isError}))
}

func (s *Session) replyOutcome(r *request, o outcome) { s.replyText(r, o.text(), o.failed) }

// fail tells why r can't run: for a tool in a result, which the model gets to read.
func (s *Session) fail(r *request, why string) {
	if r.method == methodCallTool && r.id != "" {
		s.replyText(r, why, true)
	} else {
		s.failHard(r, why)
	}
}

func (s *Session) failHard(r *request, why string) { s.replyError(r, jsonrpc2.CodeInternalError, why) }

// reject answers a line that is not a message.
func (s *Session) reject(msg wire.Message, fault *jsonrpc2.Error) {
	id := s.client.unknownID()
	// The id of a broken reply is the child's, and may equal one of the client's own.
	isRequest := msg.Method != "" || !strings.Contains(msg.Line, `"result"`) && !strings.Contains(msg.Line, `"error"`)
	if isRequest && msg.ID.IsID() {
		id = msg.ID.Raw
	}
	text := "The line was not accepted: " + fault.Message + "."
	if line := strings.ReplaceAll(msg.Line, "\x00", ""); strings.Contains(line, s.ToolName) { // UTF-16 has NULs between its letters
		names := s.namesMentionedIn(line)
		text += " It counts as a refused update. " + s.howToResume(names)
		s.inTurn(func() { s.pause(names) })
	}
	s.log.Printf("rejected a line from the client: %s", fault.Message)
	s.toClient.Put(wire.Failure(id, fault.Code, text))
}
