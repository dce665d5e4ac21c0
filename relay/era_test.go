//go:build unix

package relay_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"superargs/child"
	. "superargs/relay/relaytest"
)

var discover = Request(`"probe"`, "server/discover", "{}").Modern()

const subscriptionID = `_meta.io\.modelcontextprotocol/subscriptionId`

// probe returns a server that has read the client's discover, and not answered it.
func probe(s *Session) *Server {
	s.Send(discover)
	server := s.Server()
	server.Expect(discover)
	return server
}

func openModern(s *Session) *Server {
	server := probe(s)
	server.Send(Result(discover.ID(), ModernWelcome))
	s.ExpectReply(discover.ID())
	return server
}

func restartModern(s *Session, old *Server) *Server {
	s.Send(Update(`"update"`, "{}").Modern())
	old.Leave()
	server := s.Server()
	server.Answer("server/discover", ModernWelcome)
	return server
}

func assertOwnList(t *testing.T, reply Line) {
	t.Helper()
	assert.Equal(t, `["complete",0,"private"]`, reply.Get("result.[resultType,ttlMs,cacheScope]").Raw, reply)
}

func TestDiscoverGetsTheEditOfInitialize(t *testing.T) {
	s := start(t)
	server := probe(s)
	server.Send(Result(discover.ID(), ModernWelcome))
	reply := s.ExpectReply(discover.ID())
	assertOwnList(t, reply)
	assert.True(t, reply.Get("result.capabilities.prompts.listChanged").Bool())
	assert.Contains(t, reply.Get("result.instructions").Str, "update_args")
}

func TestAModernClientNeedsNoDiscover(t *testing.T) {
	s := start(t)
	read := Request(1, "resources/read", `{"uri":"a:b"}`).Modern()
	s.Send(read)
	server := s.Server()
	assert.Equal(t, ModernMeta, server.Answer("server/discover", ModernWelcome).Get("params._meta").Raw)
	server.Expect(read)
	server.Send(Result(1, `{"ttlMs":5000,"resultType":"complete","contents":[],"cacheScope":"public"}`))
	s.Expect(Result(1, `{"ttlMs":0,"resultType":"complete","contents":[],"cacheScope":"private"}`))

	server = restartModern(s, server)
	assert.Equal(t, "complete", s.ExpectReply(`"update"`).Get("result.resultType").Str, "with no listen, nothing is announced")
	assert.Equal(t, 0, s.Finish(server))
}

func TestARefusedDiscoverPassesAndTheSameChildIsInitialized(t *testing.T) {
	s := start(t)
	server := probe(s)
	s.PassBack(server, Failure(discover.ID(), -32601, "what?"))
	s.Pass(server, Initialize(0, "test", "{}"))
	server.Send(Result(0, Welcome))
	assert.Equal(t, "played", s.ExpectReply("0").Get("result.serverInfo.name").Str)
}

func TestInitializeOvertakesAnUnansweredDiscover(t *testing.T) {
	s := start(t)
	server := probe(s)
	s.Pass(server, Initialize(0, "test", "{}"))
	server.Send(Result(0, Welcome))
	assert.Equal(t, -32601, s.ExpectReply(discover.ID()).Code())
	s.ExpectReply("0")
	server.Send(Failure(discover.ID(), -32601, "late"))
	s.RoundTrip(server)
}

func TestAProbedChildGetsOneFreshStart(t *testing.T) {
	for name, spoil := range map[string]func(*Session, *Server){
		"it dies of the probe": func(s *Session, probed *Server) {
			probed.Exit(1)
			s.ExpectReply(discover.ID())
			s.Send(Initialize(0, "test", "{}"))
		},
		"it refuses initialize": func(s *Session, probed *Server) {
			s.PassBack(probed, Failure(discover.ID(), -32601, "what?"))
			s.Pass(probed, Initialize(0, "test", "{}"))
			probed.Send(Failure(0, -32600, "already talking"))
			probed.Leave()
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			spoil(s, probe(s))
			server := s.Server()
			server.Answer("initialize", Welcome)
			assert.Equal(t, "played", s.ExpectReply("0").Get("result.serverInfo.name").Str)
			assert.Equal(t, 0, s.Finish(server))
		})
	}
}

func TestWithoutAChildDiscoverSendsTheClientToLegacy(t *testing.T) {
	s := startUnset(t, "--wait")
	reply := s.Ask(discover)
	assert.Equal(t, -32601, reply.Code())
	assert.Contains(t, reply.Text(), "--era modern")
	s.AwaitLog("--era modern")
	s.Ask(Initialize(0, "test", "{}"))
	s.Send(Update(1, `{"db":"x"}`))
	s.Updated("1")
}

func TestEraModernStandsInAndExplainsALegacyChild(t *testing.T) {
	s := startUnset(t, "--wait", "--era", "modern")
	assert.Equal(t, `["2026-07-28"]`, s.Ask(discover).Get("result.supportedVersions").Raw)
	assertOwnList(t, s.Ask(Request(1, "tools/list", "{}").Modern()))
	assertOwnList(t, s.Ask(Request(2, "prompts/list", "{}").Modern()))
	s.Send(Update(3, `{"db":"x"}`).Modern())
	s.Server().Refuse(-32601, "what?")
	reply := s.ExpectReply("3")
	assert.True(t, reply.IsToolError())
	assert.Regexp(t, `client speaks MCP 2026-07-28 and the server only 2025-11-25.*--era`, reply.Text())
}

func TestAModernOnlyChildIsExplainedToALegacyClient(t *testing.T) {
	s := start(t)
	s.Send(Call(1, "work", "{}"))
	s.Server().Refuse(-32022, "unsupported")
	assert.Regexp(t, `client speaks MCP 2025-11-25 or older and the server only 2026-07-28.*--era modern`, s.ExpectReply("1").Text())
}

func TestAListenOutlivesEachChild(t *testing.T) {
	s := start(t)
	server := openModern(s)
	listen := Request(7, "subscriptions/listen", `{"notifications":{"toolsListChanged":true,"resourceSubscriptions":["a:b"]}}`).Modern()
	tag := `{"_meta":{"io.modelcontextprotocol/subscriptionId":7}}`
	s.Send(listen)
	assert.Equal(t, "7", s.ExpectMethod("notifications/subscriptions/acknowledged").Get("params."+subscriptionID).Raw)
	for range 2 {
		server.Expect(listen)
		server.Send(Notification("notifications/subscriptions/acknowledged", tag))
		s.PassBack(server, Notification("notifications/tools/list_changed", tag))
		server.Send(Cancel(7), Result(7, tag))
		server = restartModern(s, server)
		s.Expect(Notification("notifications/tools/list_changed", tag))
		assert.Equal(t, "7", s.ExpectMethod("notifications/resources/updated").Get("params."+subscriptionID).Raw)
		s.ExpectReply(`"update"`)
	}
	server.Expect(listen)
	s.EndInput()
	server.Leave()
	assert.Equal(t, "7", s.ExpectReply("7").Get("result."+subscriptionID).Raw)
	assert.Equal(t, 0, s.Finish())
}

func TestACancelledListenIsForgotten(t *testing.T) {
	s := start(t)
	server := openModern(s)
	s.Pass(server, Request(7, "subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`).Modern(), Cancel(7))
	s.ExpectMethod("notifications/subscriptions/acknowledged")
	server = restartModern(s, server)
	s.ExpectReply(`"update"`)
	assert.Equal(t, 0, s.Finish(server))
}

func TestAConfirmationReachesOnlyTheServerThatAskedThatQuestion(t *testing.T) {
	for name, state := range map[string]string{"with a state": `"requestState":"s",`, "without": ""} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			server := openModern(s)
			question := Result(1, `{`+state+`"resultType":"input_required"}`)
			retry := func(state string) Line {
				return Request(2, "tools/call", `{"name":"drop",`+state+`"inputResponses":{}}`).Modern()
			}
			s.Pass(server, Call(1, "drop", "{}").Modern())
			s.PassBack(server, question)
			s.Pass(server, retry(state))
			s.PassBack(server, Result(2, `{"resultType":"complete"}`))

			server = restartModern(s, server)
			s.ExpectReply(`"update"`)
			s.Pass(server, Call(1, "drop", "{}").Modern())
			server.Send(question)
			echoed := `"requestState":` + s.ExpectReply("1").Get("result.requestState").Raw + ","
			assert.Equal(t, -32602, s.Ask(retry(state)).Code(), "the yes to the old server")
			s.Send(retry(echoed))
			server.Expect(retry(state))
		})
	}
}

func TestMethodsThatTheModernEraRemovedAreNotFaked(t *testing.T) {
	s := startUnset(t, "--wait", "--era", "modern")
	removed := []string{"initialize", "ping", "logging/setLevel", "resources/subscribe", "resources/unsubscribe"}
	for _, method := range removed {
		assert.Equal(t, -32601, s.Ask(Request(1, method, "{}").Modern()).Code(), method)
	}
	s.Send(Update(2, `{"db":"x"}`).Modern())
	server := s.Server()
	server.Answer("server/discover", ModernWelcome)
	s.ExpectReply("2")
	for _, method := range removed {
		s.Pass(server, Request(3, method, "{}").Modern())
		s.PassBack(server, Failure(3, -32601, "no"))
	}
	s.Pass(server, Initialize(4, "test", "{}"))
	s.PassBack(server, Failure(4, -32600, "modern only"))
	s.Pass(server, Call(5, "work", "{}").Modern())
}

func TestAnUnsupportedVersionReachesTheClientAndARetryWorks(t *testing.T) {
	s := start(t)
	list := Request(1, "tools/list", "{}").Modern()
	refusal := func(id string) Line {
		return Failure(id, -32022, "no").Replace(`"message"`, `"data":{"supported":["2026-07-28"]},"message"`)
	}
	s.Send(list.Replace("2026-07-28", "1900-01-01"))
	server := s.Server()
	server.Send(refusal(server.ExpectMethod("server/discover").ID()))
	server.ExpectMethod("tools/list")
	s.PassBack(server, refusal("1"))
	s.Pass(server, list)
	server.Send(Result(1, `{"tools":[]}`))
	assert.Equal(t, []string{"update_args"}, s.ExpectReply("1").Tools())
	s.Send(Update(2, "{}").Modern())
	assert.Equal(t, ModernMeta, s.Server().ExpectMethod("server/discover").Get("params._meta").Raw)
}

func TestASlowServerKeepsItsEra(t *testing.T) {
	s := start(t)
	server := probe(s)
	s.Pass(server, Initialize(0, "test", "{}"))
	server.Send(Result(discover.ID(), ModernWelcome))
	s.ExpectReply(discover.ID())
	s.PassBack(server, Failure(0, -32022, "modern only"))
	s.Pass(server, discover)
	server.Send(Result(discover.ID(), ModernWelcome))
	s.ExpectReply(discover.ID())
	s.Pass(server, Call(1, "work", "{}").Modern())
}

func TestARefusedListenEndsWithTheServersError(t *testing.T) {
	s := start(t)
	server := openModern(s)
	s.Pass(server, Request(7, "subscriptions/listen", `{"notifications":{"resourceSubscriptions":["a:b"]}}`).Modern())
	s.ExpectMethod("notifications/subscriptions/acknowledged")
	s.PassBack(server, Failure(7, -32602, "no such resource"))
	s.AwaitLog("no such resource")
	assert.Equal(t, 0, s.Finish(server))
}

func TestAModernClientsFirstMetaIsNotKeptForGood(t *testing.T) {
	simulateWithDefault(t, func(t *testing.T, s *Sim) {
		s.Send(Request(1, "tools/list", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28"}}`))
		server := s.Server()
		server.Send(Failure(server.Next().ID(), -32602, "missing clientCapabilities"))
		time.Sleep(time.Second)
		server.Exit(child.Exit{})
		s.ExpectReply("1")

		s.Send(Update(2, `{"db":"second"}`).Modern())
		assert.Contains(t, s.Server().ExpectMethod("server/discover"), "clientCapabilities")
	})
}

func TestAnUnsupportedVersionReachesTheClientWhileAnArgumentIsUnset(t *testing.T) {
	s := startUnset(t)
	s.Each(func(server *Server) {
		for line, err := server.TryNext(); err == nil; line, err = server.TryNext() {
			_ = server.TrySend(Failure(line.ID(), -32022, "unsupported").Replace(`"message"`, `"data":{"supported":["2026-07-28"]},"message"`))
		}
	})
	reply := s.Ask(Call(1, "work", "{}").Modern().Replace("2026-07-28", "2099-01-01"))
	assert.Equal(t, -32022, reply.Code(), "in %s", reply)
}

func TestAnIgnoredProbeIsAnsweredAfterInitializeIsCancelled(t *testing.T) {
	simulateWithDefault(t, func(_ *testing.T, s *Sim) {
		s.Send(Request(0, "server/discover", "{}").Modern(), Initialize(1, "test", "{}"), Cancel(1))
		server := s.Server()
		server.ExpectMethod("server/discover")
		server.Handshake()
		s.EndInput()
		s.ExpectReply("0")
	})
}

func TestAListenDoesNotTakeTheReplyOfANeighbouringID(t *testing.T) {
	const listen, call = "9007199254740992", "9007199254740993"
	s := start(t)
	s.Each((*Server).Echo)
	s.Send(Request(listen, "subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`).Modern(),
		Call(call, "work", "{}").Modern(), Call(3, "work", "{}").Modern())
	assert.Equal(t, call, nextReply(&s.Peer).ID())
}
