package relay

import (
	"errors"
	"io"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// A message's way: readClient, fromClient, dispatch and forward take it to the
// child; readChild, fromChild and passReply bring the answer back. Each
// direction is one goroutine, which also does the writing.

// maxOwnBacklog is how many bytes of our own replies may pile up before a client
// that doesn't read them is no longer read either.
const maxOwnBacklog = 64 << 20

// A burst is read no further ahead of a quick child than this, so that it stays in the processor's cache.
const (
	maxLead      = 64 << 10
	leadPatience = 10 * time.Millisecond
)

func (s *Session) readClient(stdin io.Reader) {
	var requests parser
	flush := func() {
		requests = parser{} // or it would hold on to a long line while the client is quiet
		if run := s.presentRun(); run != nil {
			run.toChild.Offer()
			run.toChild.Pace(maxLead, leadPatience)
		}
		if s.toClient.Size() > maxOwnBacklog {
			s.toClient.Flush()
		}
		s.toClient.FlushSoon()
	}
	lines := wire.NewReader(stdin, flush, s.childIsBehind)
	for {
		line, err := lines.Next()
		if err != nil && !errors.Is(err, wire.ErrTooLong) {
			s.do(s.endInput)
			return
		}
		r, fault := requests.parse(line)
		if err != nil {
			fault = &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: err.Error()}
		}

		s.mu.Lock()
		if fault != nil {
			s.reject(r.msg, fault)
		} else {
			s.fromClient(r)
		}
		s.advance()
		s.mu.Unlock()
	}
}

// fromClient handles at once what must flow even while requests are held.
func (s *Session) fromClient(r *request) {
	switch {
	case r.method == "":
		s.passAnswer(r.msg)
	case r.method == methodCancelled && r.id == "":
		s.cancel(r)
	case r.isListen():
		s.listen(r)
	case r.method == methodPing && s.state != running:
		s.reply(r, "{}")
	case s.overflows(r):
		s.troubled = true
		s.failHard(r, "The server is not taking requests, and those waiting for it have reached the limit of 256 MiB.")
	case r.method == methodPing, r.method == methodProgress && s.state == draining:
		s.forward(r)
	default:
		s.submit(r)
	}
}

// dispatch takes a request whose turn has come. It reports false if it must wait.
func (s *Session) dispatch(r *request) bool {
	if !s.admits(r) {
		return false
	}
	s.client.note(r)
	switch {
	case r.event != nil:
		r.event()
	case s.isCallTool(r):
		return s.unwrapCallTool(r) || s.dispatch(r)
	case s.isUpdate(r):
		s.takeUpdate(r)
	case s.unfinished != nil && r.actsOnTarget():
		s.fail(r, s.whyPaused())
	case r.method == methodInitialized && (s.state != running || s.run.initialized):
		// We send each child its own, except the one that answered the client.
	case s.needsGreeting(r):
		return s.startFor(r) || s.dispatch(r)
	case s.state != running:
		s.standIn(r)
	case r.listsTools:
		s.answerWithToolList(r)
	case s.run.isStaleRetry(r):
		s.replyError(r, jsonrpc2.CodeInvalidParams,
			"This continues a request that the present server did not ask input for; it may have restarted. Send the request anew.")
	default:
		s.forward(r)
	}
	return true
}

func (s *Session) forward(r *request) {
	s.run.toChild.Put(r.msg.Line)
	r.body = noBody
	if r.id != "" {
		s.release(r)
		s.run.sent.add(r)
		s.client.noteSent(r)
	}
}

func (s *Session) readChild(run *run, done chan<- struct{}) {
	defer close(done)
	defer s.toClient.Flush()
	flush := func() {
		s.offerToChild()
		s.toClient.Flush() // waits for a slow client, which slows the child
	}
	lines := wire.NewReader(run.process, flush, func() bool { return false })
	lines.StopAtLimit = true
	for {
		line, err := lines.Next()
		if errors.Is(err, wire.ErrTooLong) {
			s.do(func() { run.fault = "it wrote a line longer than the limit of 256 MiB" })
		}
		if err != nil {
			return
		}
		msg, fault := wire.Parse(line)
		if fault != nil {
			s.logNoise(run, line)
			if msg.Method != "" || !msg.ID.Exists() || !strings.Contains(line, `"jsonrpc"`) || lines.Ended() {
				continue
			}
			// A garbled reply: its request would wait for ever.
			msg, _ = wire.Parse(wire.Failure(msg.ID.Raw, jsonrpc2.CodeInternalError, "The server's reply is not a valid JSON-RPC message."))
		}

		s.mu.Lock()
		if s.run == run { // a replaced child must not touch its successor
			s.fromChild(msg)
			s.advance()
		}
		s.mu.Unlock()
	}
}

func (s *Session) fromChild(msg wire.Message) {
	switch {
	case s.hidesFromListener(msg):
	case msg.Method == "":
		s.passReply(msg)
	case msg.ID.Raw != "":
		s.passQuestion(msg)
	case msg.Method == methodCancelled:
		s.passWithdrawal(msg)
	default:
		s.toClient.Put(msg.Line)
	}
}

func (s *Session) passReply(reply wire.Message) {
	r := s.run.sent.find(reply.ID)
	if r == nil {
		s.log.Printf("dropped a reply of the server that no request was waiting for")
		return
	}
	s.run.sent.remove(r)
	if r.onReply != nil {
		r.onReply(reply)
		return
	}
	s.relayReply(r, reply)
	if !r.kept { // so only the table knew of it
		spareRequests.Put(r)
	}
}

// logNoise sends to stderr what the child wrote to stdout that is no message.
func (s *Session) logNoise(run *run, line string) {
	const most = 1 << 20
	_, _ = io.WriteString(run.stderr, s.secrets.Text(line[:min(len(line), most)])+"\n")
}

func (s *Session) presentRun() *run {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.run
}

func (s *Session) offerToChild() {
	if run := s.presentRun(); run != nil {
		run.toChild.Offer()
	}
}

func (s *Session) childIsBehind() bool {
	run := s.presentRun()
	return run != nil && run.toChild.Size() > 0
}
