package relay

import (
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// A question is a request to the client: the present child's, or ours.
type question struct {
	id       string // as the client knows it
	childID  string // as the child spelled it
	onAnswer func(wire.Message)
}

// respell returns the edit that gives id the other side's spelling, if q was renamed.
func (q question) respell(id wire.Value, spelling string) []wire.Edit {
	if q.id == q.childID {
		return nil
	}
	return []wire.Edit{id.Replace(spelling)}
}

// passQuestion renames a later child's request, so that a late answer to an
// earlier child can't be taken for the answer to this one.
func (s *Session) passQuestion(msg wire.Message) {
	q := question{childID: strings.Clone(msg.ID.Raw)}
	if s.inputEnded {
		s.failQuestion(q)
		return
	}
	if q.id = q.childID; s.run.renamesIDs {
		q.id = s.newID()
	}
	s.childHasAsked = true
	s.questions[keyOf(q.id)] = q
	s.toClient.Put(msg.Line, q.respell(msg.ID, q.id)...)
}

func (s *Session) passAnswer(msg wire.Message) {
	q, asked := s.questions[msg.ID.Key()]
	if !asked || !msg.ID.Exists() {
		s.log.Printf("dropped a reply of the client that no request was waiting for")
		return
	}
	delete(s.questions, msg.ID.Key())
	if q.onAnswer != nil {
		q.onAnswer(msg)
	} else {
		s.run.toChild.Put(msg.Line, q.respell(msg.ID, q.childID)...)
	}
}

// passWithdrawal passes on the child's cancellation of its own request.
func (s *Session) passWithdrawal(msg wire.Message) {
	id := msg.Params.Get("requestId")
	var edits []wire.Edit
	for key, q := range s.questions {
		if q.onAnswer == nil && id.Exists() && keyOf(q.childID) == id.Key() {
			delete(s.questions, key)
			edits = q.respell(id, q.id)
			break
		}
	}
	s.toClient.Put(msg.Line, edits...)
}

// askClient sends a request of our own, and returns its id.
func (s *Session) askClient(method, params string, onAnswer func(wire.Message)) string {
	id := s.newID()
	s.questions[keyOf(id)] = question{id: id, onAnswer: onAnswer}
	s.toClient.Put(wire.Request(id, method, params))
	return id
}

// withdraw cancels a question that is still open, so that the client closes its dialog.
func (s *Session) withdraw(id string) {
	if _, open := s.questions[keyOf(id)]; open {
		delete(s.questions, keyOf(id))
		s.toClient.Put(wire.Request("", methodCancelled, wire.Object(wire.Field{Key: "requestId", Raw: id})))
	}
}

func (s *Session) childQuestions() []question {
	all := slices.SortedFunc(maps.Values(s.questions), func(a, b question) int { return strings.Compare(a.id, b.id) })
	return slices.DeleteFunc(all, func(q question) bool { return q.onAnswer != nil })
}

// withdrawQuestions follows the end of the child that asked them.
func (s *Session) withdrawQuestions() {
	for _, q := range s.childQuestions() {
		s.withdraw(q.id)
	}
}

// failQuestions follows the end of input: no answer can come.
func (s *Session) failQuestions() {
	for _, q := range s.childQuestions() {
		delete(s.questions, keyOf(q.id))
		s.failQuestion(q)
	}
}

func (s *Session) failQuestion(q question) {
	s.run.toChild.Put(wire.Failure(q.childID, jsonrpc2.CodeInternalError, "The client's input has ended, so it can't answer."))
}
