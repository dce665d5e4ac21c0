//go:build unix

package relay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	. "superargs/relay/relaytest"
)

// A request gets its own reply or an error, however the server writes.

func TestALoggedAnswerOfTheClientIsNoReplyToItsCall(t *testing.T) {
	simulateWithDefault(t, func(_ *testing.T, s *Sim) {
		server := s.Open()
		s.Send(Call(1, "work", "{}"))
		server.Next()
		server.Send(Request(1, "elicitation/create", "{}")) // both sides count from 1
		s.Next()
		s.Send(Result(1, `{"action":"accept"}`))
		server.Send("received: " + server.Next())
		time.Sleep(time.Second)
		server.Send(Result(1, `{"content":[]}`))
		s.Expect(Result(1, `{"content":[]}`))
	})
}

func TestALoggedReplyIsNotTheNextCallsWhenIDsAreReused(t *testing.T) {
	simulateWithDefault(t, func(_ *testing.T, s *Sim) {
		server := s.Open()
		s.Send(Call(1, "first", "{}"), Call(1, "second", "{}"))
		server.Expect(Call(1, "first", "{}"), Call(1, "second", "{}"))
		first, second := Result(1, `{"of":"first"}`), Result(1, `{"of":"second"}`)
		server.Send("sending: "+first, first, "sending: "+second, second)
		s.Expect(first, second)
	})
}

func TestAReplyIsAnsweredHoweverItIsWritten(t *testing.T) {
	reply := string(Result(1, `{"content":[]}`))
	for name, text := range map[string]string{
		"with a null method":                 `{"jsonrpc":"2.0","id":1,"method":null,"result":{}}` + "\n",
		"with an empty method":               `{"jsonrpc":"2.0","id":1,"method":"","result":{}}` + "\n",
		"with the request's method":          `{"jsonrpc":"2.0","id":1,"method":"tools/call","result":{}}` + "\n",
		"behind a log record that is cut":    `{"level":"info","msg":"bus` + reply + "\n",
		"behind text, after a stray brace":   "loading {\nbusy..." + reply + "\n",
		"behind text, with no line break":    "busy..." + reply,
		"pretty-printed, with no line break": "{\n \"jsonrpc\": \"2.0\",\n \"id\": 1,\n \"result\": {}\n}",
	} {
		t.Run(name, func(t *testing.T) {
			simulateWithDefault(t, func(_ *testing.T, s *Sim) {
				server := s.Open()
				s.Send(Call(1, "work", "{}"))
				server.Next()
				server.SendRaw(text)
				s.ExpectReply("1")
			})
		})
	}
}

func TestTheServersOwnErrorBehindTextIsNoFailureOfOurs(t *testing.T) {
	simulateWithDefault(t, func(t *testing.T, s *Sim) {
		server := s.Open()
		s.Send(Call(1, "work", "{}"))
		server.Next()
		server.Send("busy..." + Failure(1, -32602, "no such table"))
		s.Expect(Failure(1, -32602, "no such table"))
		s.EndInput()
		assert.NoError(t, s.Err())
	})
}

func TestOddRepliesAndAnOddHandshakeGiveTheirResults(t *testing.T) {
	s := start(t)
	s.Send(Initialize(0, "test", "{}"))
	server := s.Server()
	server.ExpectMethod("initialize")
	server.Send("busy..." + Result(0, Welcome))
	s.ExpectReply("0")
	for _, written := range []string{
		"{\n  \"jsonrpc\": \"2.0\",\n  \"id\": 7,\n  \"result\": {\n    \"n\": 1\n  }\n}\n",
		string(Result(`"7"`, `{"n":1}`)) + "\n",
		`{"level":"debug","id":7,"sent":{"jsonrpc":"2.0"}}` + "\n" + string(Result(7, `{"n":1}`)) + "\n",
		string(Result(7, `{"n":1}`)),
	} {
		s.Pass(server, Call(7, "work", "{}"))
		server.SendRaw(written)
		assert.EqualValues(t, 1, s.ExpectReply("7").Get("result.n").Int(), written)
	}
	assert.Equal(t, 0, s.Finish(server))
}
