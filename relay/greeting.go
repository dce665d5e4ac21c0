package relay

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"superargs/relay/wire"
)

// A greeting is the first request to a child: initialize, or server/discover. It
// is the client's own opener if one is waiting, and otherwise ours.

// isOpener reports whether r is a greeting that the child can answer for itself.
func (s *Session) isOpener(r *request) bool {
	return r.id != "" && (r.method == methodInitialize || r.method == methodDiscover && s.client.initialize == "")
}

// needsGreeting reports whether r must wait for a greeting, or is one.
func (s *Session) needsGreeting(r *request) bool {
	return s.state == idle || s.state == probed || s.fallsBack(r)
}

// startFor starts the child, and reports whether r was its greeting.
func (s *Session) startFor(r *request) bool {
	opens := s.isOpener(r)
	if opens {
		s.keep(r)
		s.openers = append(s.openers, r)
	}
	s.start()
	return opens
}

func (s *Session) opener() *request {
	if last := len(s.openers) - 1; last >= 0 && !s.openers[last].closed {
		return s.openers[last]
	}
	return nil
}

func (s *Session) greet() {
	run, opener := s.run, s.opener()
	var greeting *request
	onReply := func(reply wire.Message) { s.greetingAnswered(greeting == run.greeting, opener, reply) }
	if opener != nil {
		greeting = &request{id: opener.id, onReply: onReply}
		run.sent.add(greeting)
		run.toChild.Put(opener.msg.Line)
	} else {
		method, params := s.ownGreeting()
		greeting = s.ask(method, params, nil, onReply)
	}
	run.greeting, run.wasReady = greeting, false
	run.wasProbed = run.wasProbed || s.isProbing()
}

func (s *Session) greetingAnswered(isLatest bool, opener *request, reply wire.Message) {
	accepted := reply.Result.IsObject()
	isProbe := opener != nil && opener.method == methodDiscover
	switch {
	case !isLatest: // a probe that initialize has overtaken
		if opener != nil {
			s.relayReply(opener, reply)
		}
	case !accepted && isProbe:
		s.relayReply(opener, reply) // the client falls back, or tries another version
		if s.openers = nil; s.state != stopping {
			s.enter(probed)
		}
	case !accepted:
		s.run.fault = "it answered the handshake with " + s.describeError(reply.Error) + s.explainMismatch(reply.Error)
		s.stopChild()
	case s.state != stopping:
		s.run.capabilities = wire.Value{Raw: strings.Clone(reply.Result.Get("capabilities").Raw)}
		if opener != nil && !opener.closed {
			s.openers = slices.DeleteFunc(s.openers, func(r *request) bool { return r == opener })
			s.answerOpeners()
			s.client.noteWelcome(opener)
			s.relayReply(opener, reply)
		} else {
			s.completeGreeting()
		}
		s.childReady()
	}
}

// answerOpeners stands in for a child that has not answered them.
func (s *Session) answerOpeners() {
	for _, r := range s.openers {
		if !r.closed {
			s.standIn(r)
		}
	}
	s.openers = nil
}

func errorCode(failure wire.Value) int64 {
	code, _ := strconv.ParseInt(failure.Get("code").Raw, 10, 64) // 0 is no code that we look for
	return code
}

// describeError quotes an error of the child's, masked.
func (s *Session) describeError(failure wire.Value) string {
	if !failure.Exists() {
		return "no result"
	}
	return fmt.Sprintf("error %d, %.500q", errorCode(failure), s.secrets.Text(failure.Get("message").Text()))
}
