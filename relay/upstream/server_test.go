//go:build unix

package upstream_test

import (
	"io"
	"os"
	"testing"
	"testing/iotest"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/child"
	"superargs/relay"
	. "superargs/relay/relaytest"
)

func simulate(t *testing.T, placeholder string, test func(t *testing.T, s *Sim, elapsed func() time.Duration)) {
	Simulate(t, Config(t, "server", placeholder), func(t *testing.T, s *Sim) {
		began := time.Now()
		test(t, s, func() time.Duration { return time.Since(began) })
	})
}

var discover = Request(`"probe"`, "server/discover", "{}").Modern()

func TestAProbeAndTheInitializeAfterItShareOneDeadline(t *testing.T) {
	simulate(t, "{{db}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
		s.Send(discover)
		first := s.Server()
		first.Expect(discover)
		time.Sleep(15 * time.Second)
		first.Exit(child.Exit{Code: 1})
		assert.Equal(t, -32601, s.ExpectReply(discover.ID()).Code())
		assert.Equal(t, "superargs", s.Ask(Initialize(0, "test", "{}")).Get("result.serverInfo.name").Str)
		assert.Equal(t, 20*time.Second, elapsed())
		assert.Equal(t, 1, s.Starts(), "it may have died of the probe")
	})
}

func TestAServerThatNeverReadTheProbeGetsOneTrial(t *testing.T) {
	for name, clientWaits := range map[string]bool{"the client waits": true, "it gives up its probe": false} {
		t.Run(name, func(t *testing.T) {
			simulate(t, "{{db}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
				if s.Send(discover); !clientWaits {
					s.Send(Initialize(0, "test", "{}"))
				}
				time.Sleep(15 * time.Second)
				s.Server().Exit(child.Exit{Code: 1, NeverRead: true})
				if s.ExpectReply(discover.ID()); clientWaits {
					s.Send(Initialize(0, "test", "{}"))
				}
				assert.True(t, s.ExpectReply("0").Get("result").Exists())
				assert.Equal(t, 15*time.Second, elapsed())
				assert.Zero(t, s.Starts())
				s.EndInput()
				assert.NoError(t, s.Err(), "sending a client to initialize is no failure")
			})
		})
	}
}

func TestDefaultTimeoutsDoNotApplyToAFinishedScript(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, _ func() time.Duration) {
		s.Send(Call(1, "work", "{}"))
		s.EndInput()
		server := s.Server()
		time.Sleep(5 * time.Minute)
		server.Handshake()
		server.ExpectMethod("tools/call")
		time.Sleep(5 * time.Minute)
		server.Send(Result(1, "{}"))
		s.Expect(Result(1, "{}"))
		server.ExpectMethod("ping") // which would end a pipeline whose server had crashed
		assert.NoError(t, s.Err())
	})
}

func TestTheDrainTimeoutIsExact(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
		s.Open()
		s.Send(Call(1, "work", "{}"), Update(2, "{}"))
		assert.Contains(t, s.ExpectReply("1").Text(), "--drain-timeout")
		assert.Equal(t, 30*time.Second, elapsed())
	})
}

func TestASlowClientSlowsTheServerAndCostsNoResult(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, _ func() time.Duration) {
		old := s.Open()
		const calls = 20
		for id := range calls {
			s.Send(Call(id, "work", "{}"))
			old.ExpectMethod("tools/call")
		}
		s.Send(Update(`"update"`, "{}"))
		written := make(chan int, calls)
		go func() {
			for id := range calls {
				_ = old.TrySend(Result(id, "{}")) // a failure shows as a wrong reply
				written <- id
			}
		}()
		for id := range calls {
			time.Sleep(time.Minute)
			assert.LessOrEqual(t, len(written), id+1, "the server is read no faster than the client reads")
			s.Expect(Result(id, "{}"))
		}
		s.Server().Handshake()
	})
}

func TestCrashesAreForgottenAfterTenSeconds(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, _ func() time.Duration) {
		for range 20 {
			s.Send(Call(1, "work", "{}"))
			server := s.Server()
			server.Handshake()
			server.ExpectMethod("tools/call")
			server.Exit(child.Exit{Code: 3})
			assert.Contains(t, s.ExpectReply("1").Text(), "did not answer")
			time.Sleep(3 * time.Second)
		}
	})
}

// startTask returns a server on which the task "t" works, and which an update is draining.
func startTask(s *Sim) *SimServer {
	server := s.Open()
	s.Send(Request(1, "tools/call", `{"name":"slow","task":{}}`))
	server.Answer("tools/call", `{"task":{"taskId":"t","status":"working"}}`)
	s.ExpectReply("1")
	s.Send(Update(2, "{}"))
	return server
}

func TestATaskHoldsUpAnUpdateUntilItsResultHasPassed(t *testing.T) {
	for name, steps := range map[string][][2]string{
		"completed": {{"tasks/get", `{"taskId":"t","status":"completed"}`}, {"tasks/result", `{"content":[]}`}},
		"cancelled": {{"tasks/get", `{"taskId":"t","status":"working"}`}, {"tasks/cancel", `{"taskId":"t","status":"cancelled"}`}},
	} {
		t.Run(name, func(t *testing.T) {
			simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
				old := startTask(s)
				time.Sleep(10 * time.Second)
				for _, step := range steps {
					require.Zero(t, s.Starts())
					s.Send(Request(3, step[0], `{"taskId":"t"}`))
					old.Answer(step[0], step[1])
					s.Expect(Result(3, step[1]))
				}
				s.Server().Handshake()
				s.ExpectChanges()
				assert.NotContains(t, s.ExpectReply("2").Text(), "cut short")
				assert.Equal(t, 10*time.Second, elapsed())
			})
		})
	}
}

func TestATaskThatIsCutShortIsNamed(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
		startTask(s)
		s.Server().Handshake()
		s.ExpectChanges()
		assert.Contains(t, s.ExpectReply("2").Text(), "cut short")
		assert.Equal(t, 30*time.Second, elapsed())
	})
}

func TestAFailedToolListIsAnnouncedOnceItWorks(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
		server := s.Open()
		s.Send(Request(1, "tools/list", "{}"))
		for range 3 {
			server.Send(Failure(server.ExpectMethod("tools/list").ID(), -32603, "not yet"))
			if elapsed() == 0 {
				assert.Equal(t, []string{"update_args"}, s.ExpectReply("1").Tools())
			}
		}
		server.Answer("tools/list", `{"tools":[{"name":"a"}]}`)
		s.ExpectChanges()
		assert.Equal(t, 7*time.Second, elapsed())
	})
}

func TestAReplyBehindTextCountsUnlessACleanOneFollows(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, _ func() time.Duration) {
		server := s.Open()
		s.Send(Call(1, "work", "{}"), Call(2, "work", "{}"))
		server.Expect(Call(1, "work", "{}"), Call(2, "work", "{}"))
		server.Send("upstream said: "+Result(1, `{"wrong":1}`), "busy..."+Result(2, "{}"), Result(1, "{}"))
		s.Expect(Result(1, "{}"), Result(2, "{}"))
	})
}

func TestAnUpdatesReplyWaitsForTheClientToListNewTools(t *testing.T) {
	simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, _ func() time.Duration) {
		server, tools := s.Open(), ""
		list := func() {
			s.Send(Request(1, "tools/list", "{}"))
			server.Answer("tools/list", `{"tools":[`+tools+`]}`)
			s.ExpectReply("1")
		}
		update := func(newTools string, relist bool) (reply string, waited time.Duration) {
			s.Send(Update(2, "{}"))
			server, tools = s.Server(), newTools
			server.Handshake()
			server.Answer("tools/list", `{"tools":[`+tools+`]}`)
			s.ExpectChanges()
			began := time.Now()
			if relist {
				list()
			}
			return s.ExpectReply("2").Text(), time.Since(began)
		}
		list()
		reply, waited := update(`{"name":"a"},{"name":"b"}`, true)
		assert.Contains(t, reply, "New tools: a, b.")
		assert.Equal(t, 50*time.Millisecond, waited)

		reply, waited = update(tools, false)
		assert.NotContains(t, reply, "New tools")
		assert.Zero(t, waited, "the list is unchanged")

		list()
		_, waited = update(`{"name":"c"}`, false)
		assert.Equal(t, time.Second, waited)
		_, waited = update(`{"name":"d"}`, false)
		assert.Zero(t, waited, "the client ignored the last notice")
	})
}

func TestAReadErrorIsNotTheEndOfInput(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		err := relay.New(Config(t, "server"), io.Discard, io.Discard).Serve(iotest.ErrReader(os.ErrPermission))
		assert.ErrorIs(t, err, os.ErrPermission)
	})
}

func TestTheWaitFitsClientsThatAreKnownToDiffer(t *testing.T) {
	for name, wait := range map[string]time.Duration{"copilot-cli": 0, "gemini-cli-mcp-client": 350 * time.Millisecond} {
		simulate(t, "{{db:-a}}", func(t *testing.T, s *Sim, elapsed func() time.Duration) {
			s.Send(Initialize(0, name, "{}"), Request(1, "tools/list", "{}"))
			old := s.Server()
			old.Answer("initialize", Welcome)
			s.ExpectReply("0")
			old.Answer("tools/list", `{"tools":[]}`)
			s.ExpectReply("1")
			s.Send(Update(2, "{}"))
			server := s.Server()
			server.Handshake()
			server.Answer("tools/list", `{"tools":[{"name":"a"}]}`)
			if s.ExpectChanges(); wait > 0 {
				s.Send(Request(3, "tools/list", "{}"))
				server.Answer("tools/list", `{"tools":[{"name":"a"}]}`)
				s.ExpectReply("3")
				ping := s.ExpectMethod("ping")
				time.Sleep(300 * time.Millisecond)
				s.Send(Result(ping.ID(), "{}"))
			}
			s.ExpectReply("2")
			assert.Equal(t, wait, elapsed(), name)
		})
	}
}
