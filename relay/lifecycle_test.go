//go:build unix

package relay_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/child"
	. "superargs/relay/relaytest"
)

func TestAServerThatNeedsItsArgumentIsStoodInFor(t *testing.T) {
	s := startUnset(t)
	s.Send(Initialize(0, "test", "{}"))
	trial := s.Server()
	assert.Regexp(t, `^\{\{db\}\}(_unset){43}$`, trial.Args[0])
	trial.Log("can't open " + trial.Args[0] + "\n")
	trial.Exit(1)

	welcome := s.ExpectReply("0")
	assert.Equal(t, "2025-06-18", welcome.Get("result.protocolVersion").Str)
	assert.True(t, welcome.Get("result.capabilities.resources.subscribe").Bool())
	assert.Equal(t, []string{"update_args"}, s.Ask(Request(1, "tools/list", "{}")).Tools())
	for method, empty := range map[string]string{
		"prompts/list": `{"prompts":[]}`, "resources/list": `{"resources":[]}`, "resources/templates/list": `{"resourceTemplates":[]}`,
		"completion/complete": `{"completion":{"values":[]}}`, "logging/setLevel": `{}`, "ping": `{}`,
	} {
		assert.Equal(t, Result(2, empty), s.Ask(Request(2, method, "{}")))
	}
	call, read := s.Ask(Call(3, "work", "{}")), s.Ask(Request(4, "resources/read", `{"uri":"a:b"}`))
	assert.True(t, call.IsToolError())
	assert.Equal(t, -32603, read.Code())
	for _, reply := range []Line{call, read} {
		assert.Regexp(t, `unset: db\..*update_args`, reply.Text())
	}
	assert.Equal(t, 1, s.Finish(), "two requests were refused")
	assert.Contains(t, s.Log(), "can't open {{db}}\n")
}

func TestNoTrialStartWhereItWouldFailALogin(t *testing.T) {
	for name, args := range map[string][]string{
		"wait":   {"--wait", "--", "server", "{{x}}"},
		"url":    {"--", "server", "pg://me:{{x}}@host"},
		"bearer": {"--", "TOKEN={{x}}", "server", "--HEADER", "X"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := Start(t, args...)
			assert.Equal(t, "superargs", s.Ask(Initialize(0, "test", "{}")).Get("result.serverInfo.name").Str)
			s.Send(Update(1, `{"x":"given"}`))
			server := s.Updated("1")
			assert.Contains(t, JSON(server.Args)+JSON(server.Env), "given")
		})
	}
}

func TestAScriptNeedsNoHandshake(t *testing.T) {
	s := start(t)
	s.Send(Call(1, "work", "{}"))
	server := s.Server()
	assert.Equal(t, "superargs", server.Handshake().Get("params.clientInfo.name").Str)
	server.Expect(Call(1, "work", "{}"))
}

func TestACrashBetweenCallsRestartsOnTheNextRequest(t *testing.T) {
	s := start(t)
	s.Open().Exit(3)
	s.AwaitLog("exit status 3")
	s.Send(Call(1, "work", "{}"))
	server := s.Server()
	assert.Equal(t, "test", server.Handshake().Get("params.clientInfo.name").Str)
	assert.Equal(t, []string{"first"}, server.Args)
	server.Answer("tools/call", "{}")
	s.ExpectReply("1")
	assert.Equal(t, 0, s.Finish(server))
}

func TestACrashHalfwayThroughALineFailsEachCallOnce(t *testing.T) {
	s := start(t)
	old := s.Open()
	s.Pass(old, Call(1, "work", "{}"), Call(2, "work", "{}"), Call(3, "work", "{}"))
	old.Log("out of memory\n")
	old.SendRaw(string(Result(3, "{}")) + "\n" + `{"jsonrpc":"2.0","id":1,"result":{"content":[{"te`)
	old.Exit(3)
	s.Expect(Result(3, "{}"))
	for _, id := range []string{"1", "2"} {
		assert.Regexp(t, `(?s)exit status 3.*out of memory`, s.ExpectReply(id).Get("error.message").Str)
	}
	s.Send(Call(4, "work", "{}"))
	server := s.Server()
	server.Handshake()
	assert.Equal(t, "4", server.Answer("tools/call", "{}").ID(), "nothing is sent again")
	s.ExpectReply("4")
	assert.Equal(t, 1, s.Finish(server))
}

func TestACrashLoopEndsInFailedUntilAnUpdate(t *testing.T) {
	s := start(t)
	s.Each((*Server).Echo)
	for range 2 {
		for range 6 { // the first start, and five restarts
			assert.Contains(t, s.Ask(Call(1, "crash", "{}")).Text(), "did not answer")
		}
		assert.Regexp(t, `not running.*exit status 3.*5 restarts`, s.Ask(Call(2, "work", "{}")).Text())
		s.Send(Update(3, "{}"))
		s.ExpectChanges()
		assert.Contains(t, s.ExpectReply("3").Text(), "Updated successfully.")
	}
}

func TestAServerThatDiesAtStartIsFailed(t *testing.T) {
	s := start(t)
	s.Send(Call(1, "work", "{}"))
	server := s.Server()
	server.Log("bad licence\n")
	server.Exit(7)
	assert.Regexp(t, `(?s)exit status 7.*bad licence`, s.ExpectReply("1").Text())
	assert.Equal(t, []string{"update_args"}, s.Ask(Request(2, "tools/list", "{}")).Tools())
	assert.Equal(t, 1, s.Finish())
}

func TestARefusedHandshakeIsTheCause(t *testing.T) {
	s := start(t)
	s.Send(Initialize(0, "test", "{}"))
	s.Server().Refuse(-32000, "login refused")
	assert.True(t, s.ExpectReply("0").Get("result").Exists())
	assert.Contains(t, s.Ask(Call(1, "work", "{}")).Text(), "login refused")
}

func TestALateServerIsStoodInForAndThenAnnounced(t *testing.T) {
	s := start(t, "--start-timeout", "50ms")
	assert.Equal(t, "superargs", s.Ask(Initialize(0, "test", "{}")).Get("result.serverInfo.name").Str)
	s.Send(Notification("notifications/initialized", "{}"))
	assert.Equal(t, []string{"update_args"}, s.Ask(Request(1, "tools/list", "{}")).Tools())
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), "still starting")
	server := s.Server()
	server.Handshake()
	s.ExpectChanges()
	s.RoundTrip(server)
	assert.Equal(t, 1, s.Finish(server), "the timeout cost a call its result")
}

func TestAnUpdateInterruptsAServerThatNeverAnswers(t *testing.T) {
	s := start(t, "--start-timeout", "50ms")
	for _, db := range []string{"a", "b"} {
		s.Send(Update(1, `{"db":"`+db+`"}`))
		assert.Equal(t, []string{db}, s.Server().Args)
		s.ExpectChanges()
		reply := s.ExpectReply("1")
		assert.Contains(t, reply.Text(), "still starting")
		assert.False(t, reply.IsToolError())
	}
}

func TestAMissingProgramNamesThePath(t *testing.T) {
	for _, command := range []string{"no-such-server {{db}}", "cd / && no-such-server"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := Start(t, "--stdio", command)
			text := s.Ask(Call(1, "work", "{}")).Text()
			assert.Contains(t, text, "no-such-server")
			assert.Contains(t, text, os.Getenv("PATH"))
			assert.Equal(t, 1, s.Finish())
		})
	}
}

func TestAServerThatClosesAPipeCountsAsCrashed(t *testing.T) {
	// Not parallel: a fork in another test would keep the pipe open until its exec.
	s := Start(t, "--", "server")
	server := s.Open()
	require.NoError(t, server.In.Close())
	assert.Contains(t, s.Ask(Call(1, "work", "{}")).Text(), "did not answer")

	s.Send(Call(2, "work", "{}"))
	server = s.Server()
	server.Handshake()
	server.ExpectMethod("tools/call")
	require.NoError(t, server.Out.Close())
	assert.Contains(t, s.ExpectReply("2").Text(), "did not answer")
}

func TestTheEndOfInputWaitsForReplies(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	s.PassBack(server, Request(5, "roots/list", "{}"))
	s.EndInput()
	assert.Contains(t, server.ExpectReply("5").Text(), "input has ended")
	assert.Contains(t, server.Ask(Request(6, "roots/list", "{}")).Text(), "input has ended")
	s.PassBack(server, Result(1, "{}"))
	assert.Equal(t, 0, s.Finish(server))
}

func TestAChosenDrainTimeoutAlsoBoundsTheEnd(t *testing.T) {
	s := start(t, "--drain-timeout", "10ms")
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	s.EndInput()
	assert.Contains(t, s.ExpectReply("1").Text(), "--drain-timeout")
	assert.Equal(t, 1, s.Finish(server))
}

func TestInitializeAfterAnotherRequestGetsAFreshServer(t *testing.T) {
	s := start(t)
	s.Send(Request(1, "prompts/list", "{}"), Initialize(0, "late", `{"roots":{}}`))
	first := s.Server()
	first.Handshake()
	first.Answer("prompts/list", "{}")
	s.ExpectReply("1")
	first.Leave()
	server := s.Server()
	assert.Equal(t, Initialize(0, "late", `{"roots":{}}`), server.Answer("initialize", Welcome))
	s.ExpectReply("0")
	s.Pass(server, Notification("notifications/initialized", "{}"))
	assert.Equal(t, 0, s.Finish(server))
}

func TestAMistakeInTheConfigGetsAdviceThatFixesIt(t *testing.T) {
	for command, isConfig := range map[string]bool{
		"no-such-server {{db}}":                         true,
		"cd / && no-such-server {{db}}":                 true,
		"echo npm error 404 Not Found >&2; false {{a}}": true,
		"{{program}} serve":                             false,
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			text := Start(t, "--stdio", command).Ask(Call(1, "work", "{}")).Text()
			assert.Equal(t, isConfig, strings.Contains(text, "client's config"), text)
			assert.Equal(t, !isConfig, strings.Contains(text, "update_args"), text)
		})
	}
}

func TestAServerThatDiesOfOurListingIsNotRestartedForEver(t *testing.T) {
	Simulate(t, Config(t, "server", "{{db}}"), func(t *testing.T, s *Sim) {
		s.Send(Call(1, "work", "{}"), Update(2, `{"db":"orders"}`))
		server := s.Server()
		time.Sleep(3 * time.Second) // so that no limit on crashes ends it
		server.Handshake()
		server.ExpectMethod("tools/list")
		server.Exit(child.Exit{Code: 1})
		s.Server().Handshake()
		assert.Contains(t, s.ExpectReply("1").Text(), "ended when it was asked for its tools")
		assert.Equal(t, []string{"orders"}, s.Server().Args)
	})
}

func TestAWrongValueIsNotBlamedOnTheConfig(t *testing.T) {
	t.Run("a warning of an optional module", func(t *testing.T) {
		s := startUnset(t)
		s.Send(Update(1, `{"db":"orders"}`))
		server := s.Server()
		server.Log("warning: No module named 'uvloop', using asyncio\npassword authentication failed\n")
		server.Exit(1)
		assert.NotContains(t, nextReply(&s.Peer).Text(), "No argument can fix that")
	})
	t.Run("a modern server's own refusal", func(t *testing.T) {
		s := startUnset(t)
		s.Send(Update(1, `{"db":"orders"}`).Modern())
		s.Server().Refuse(-32603, "can't connect to orders")
		assert.NotContains(t, nextReply(&s.Peer).Text(), "No argument can fix that")
	})
}
