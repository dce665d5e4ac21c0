//go:build unix

package relay_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "superargs/relay/relaytest"
)

func TestLinesPassByteForByte(t *testing.T) {
	s := start(t)
	server := s.Open()
	for _, id := range []string{`0`, `"1"`, `-1`, `9007199254740993`, `1.5`, `""`, `"\u00e9"`} {
		s.Pass(server, Line(`{ "method":"not/invented" , "params":{"_meta":{"z":1.0,"a":"\u003c é"}},"id":`+id+`,"jsonrpc":"2.0","x":[]}`))
		s.PassBack(server, Line(`{"result":{"n":1e2, "id":7},"jsonrpc":"2.0","id":`+id+`}`))
		s.PassBack(server, Request(id, "sampling/createMessage", `{"b":1,"a":2}`))
		s.Pass(server, Failure(id, -1, "declined"))
	}
	s.Pass(server, Notification("notifications/roots/list_changed", "{}"), Request(1, "ping", "{}"))
	s.PassBack(server, Notification("notifications/progress", `{"progressToken":1,"progress":0.50}`), Result(1, "{}"))
	assert.Equal(t, 0, s.Finish(server))
}

func TestIDsThatAServerRespellsAreRestored(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(`9007199254740993`, "work", "{}"), Call(`"\u0061"`, "work", "{}"))
	server.Send(Result(`9007199254740992`, "{}"), Result(`"a"`, "{}"))
	s.Expect(Result(`9007199254740993`, "{}"), Result(`"\u0061"`, "{}"))
}

func TestAScriptMayReuseOneID(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"), Call(1, "work", "{}"))
	s.PassBack(server, Result(1, `{"n":1}`), Result(1, `{"n":2}`))
	assert.Equal(t, 0, s.Finish(server))
}

func TestLargeMessagesKeepTheirBytes(t *testing.T) {
	s := start(t)
	server := s.Open()
	sizes := []int{64 << 10, 10 << 20, 100 << 20}
	if Race() {
		sizes = sizes[:2]
	}
	for _, size := range sizes {
		const piece = `水\"\\é{[`
		object := `{"text":"` + strings.Repeat(piece, size/len(piece)) + `"}`
		s.Pass(server, Call(size, "work", object))
		s.PassBack(server, Result(size, object))
	}
}

func TestACharacterSplitAcrossReads(t *testing.T) {
	s := start(t)
	server := s.Open()
	first, second := Call(1, "work", "{}"), Call(2, "水", "{}")
	cut := strings.Index(string(second), "水") + 1
	s.SendRaw(string(first + "\n" + second[:cut]))
	server.Expect(first) // so the first byte has been read alone
	s.SendRaw(string(second[cut:] + "\n"))
	server.Expect(second)
}

func TestOnlyCleanMessagesReachTheClient(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	server.SendRaw("[dotenv] loaded\n" + `{"level":"info","id":1,"result":"started"}` + "\n\r\n" +
		string(Failure("null", -32700, "private words")) + "\n" + string(Result(77, `{"private":1}`)) + "\n" +
		"\uFEFF" + string(Result(1, "{}")) + "\r\n")
	s.Expect(Result(1, "{}"))
	assert.Equal(t, 0, s.Finish(server))
	assert.Contains(t, s.Log(), "[dotenv] loaded\n"+`{"level":"info"`)
	assert.Equal(t, 2, strings.Count(s.Log(), "no request was waiting"))
	assert.NotContains(t, s.Log(), "private")
}

func TestAGarbledReplyFailsItsRequest(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	server.Send(`{"jsonrpc":"2.0","id":1,"result":{"text":"a`)
	assert.Contains(t, s.ExpectReply("1").Text(), "not a valid JSON-RPC message")
}

func TestFramingIsForgivingOnBothSides(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.SendRaw("\uFEFF" + string(Call(1, "work", "{}")) + "\r\n\n  \n" + string(Call(2, "work", "{}")))
	s.EndInput()
	server.Expect(Call(1, "work", "{}"), Call(2, "work", "{}"))
	server.SendRaw(string(Result(1, "{}") + "\n" + Result(2, "{}")))
	server.Exit(0)
	s.Expect(Result(1, "{}"), Result(2, "{}"))
}

func TestABadClientLineGetsItsCauseAndServiceGoesOn(t *testing.T) {
	s := start(t)
	server := s.Open()
	for _, bad := range []struct {
		line      Line
		code      int
		id, cause string
	}{
		{`{"jsonrpc":"2.0","id":1,"method":"a","params":{"x":"hunter2`, -32700, "1", "cut short"},
		{`{"jsonrpc":"2.0","id":2,"method":"a","params":{"x":"hunter2",}}`, -32700, "2", "trailing comma"},
		{`{"jsonrpc":"2.0","id":3,"method":"a","params":{"x":"C:\hunter2"}}`, -32700, "3", "bad escape"},
		{"{\"jsonrpc\":\"2.0\",\"id\":4,\"method\":\"caf\xe9\"}", -32700, "4", "not UTF-8"},
		{"[" + Call(5, "work", "{}") + "]", -32600, "null", "batch"},
		{Line(strings.Repeat("[", 3_000_000)), -32700, "null", "nesting"},
		{`{`, -32700, "null", "pretty-printed"},
		{`{"id":6,"method":"a"}`, -32600, "6", `"jsonrpc":"2.0"`},
		{`{"jsonrpc":"2.0","id":null,"method":"a"}`, -32600, "null", `"id" must be`},
		{Request(7, "tools/list", "null"), -32600, "7", `"params" must be an object`},
	} {
		s.Send(bad.line)
		reply := s.ExpectReply(bad.id)
		assert.Equal(t, bad.code, reply.Code(), bad.cause)
		assert.Contains(t, reply.Text(), bad.cause)
		assert.NotContains(t, reply, "hunter2")
		s.RoundTrip(server)
	}
	assert.Equal(t, 1, s.Finish(server))
	assert.NotContains(t, s.Log(), "hunter2")
}

func TestALateAnswerNeverReachesAnotherChild(t *testing.T) {
	s := start(t)
	old := s.Open()
	s.PassBack(old, Request(0, "roots/list", "{}"))
	s.Send(Update(1, "{}"))
	old.Leave()
	assert.Equal(t, "0", s.ExpectMethod("notifications/cancelled").Get("params.requestId").Raw)
	server := s.Updated("1")

	server.Send(Request(0, "roots/list", "{}"), Request(1, "roots/list", "{}"), Cancel(1))
	kept, withdrawn := s.ExpectMethod("roots/list"), s.ExpectMethod("roots/list")
	s.Expect(Cancel(withdrawn.ID()))
	s.Send(Result(0, `{"for":"old"}`), Result(kept.ID(), `{"for":"new"}`))
	server.Expect(Result(0, `{"for":"new"}`))
}

func TestACancelledCallInFlightBlocksNothing(t *testing.T) {
	s := start(t)
	old := s.Open()
	s.Pass(old, Call(1, "work", "{}"), Cancel(1))
	old.Send(Result(1, "{}"))
	s.Pass(old, Call(2, "work", "{}"), Cancel(2))
	s.Send(Update(3, "{}"))
	old.Leave()
	server := s.Updated("3")
	s.Pass(server, Call(4, "work", "{}"), Cancel(4))
	assert.Equal(t, 0, s.Finish(server))
}

func TestACancelledHeldCallNeverRuns(t *testing.T) {
	s := start(t)
	s.Send(Call(1, "work", "{}"), Call(2, "work", "{}"), Cancel(1))
	settle(s)
	server := s.Server()
	server.Handshake()
	server.Expect(Call(2, "work", "{}"))
	s.PassBack(server, Result(2, "{}"))
	assert.Equal(t, 0, s.Finish(server))
}

func TestOurOwnIDsAreIntegersThatNeverClashWithTheClients(t *testing.T) {
	s := start(t, "--call-tool", "always")
	server := s.Open()
	s.Send(Call(1, "call_tool", "{}"))
	ours := server.ExpectMethod("tools/list").ID()
	assert.Regexp(t, `^\d+$`, ours)
	s.Send(Request(ours, "ping", "{}"))
	assert.NotEqual(t, ours, server.Answer("ping", "{}").ID())
	s.Expect(Result(ours, "{}"))
}
