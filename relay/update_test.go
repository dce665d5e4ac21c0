//go:build unix

package relay_test

import (
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

func TestAnUpdateDrainsRestartsReplaysAndAnnounces(t *testing.T) {
	s := start(t)
	old := s.OpenAs("mine", `{"roots":{}}`)
	for _, setUp := range []Line{
		Request(1, "logging/setLevel", `{"level":"debug"}`),
		Request(1, "resources/subscribe", `{"uri":"a:kept"}`),
		Request(1, "resources/subscribe", `{"uri":"a:left"}`),
		Request(1, "resources/unsubscribe", `{"uri":"a:left"}`),
	} {
		s.Pass(old, setUp)
		s.PassBack(old, Result(1, "{}"))
	}
	s.Pass(old, Request(1, "resources/subscribe", `{"uri":"a:refused"}`))
	s.PassBack(old, Failure(1, -32002, "not found"))

	s.Pass(old, Call(2, "slow", "{}"))
	s.Send(Update(3, `{"db":"second"}`), Call(4, "later", "{}"))
	settle(s)
	s.PassBack(old, Request(0, "roots/list", "{}"))
	s.Pass(old, Result(0, `{"roots":[]}`))
	s.PassBack(old, Result(2, "{}"))
	old.Leave()

	server := s.Server()
	assert.Equal(t, []string{"second"}, server.Args)
	server.Log("warning: read-only\n")
	assert.Equal(t, Initialize(0, "mine", `{"roots":{}}`).Get("params").Raw, server.Handshake().Get("params").Raw)
	assert.Equal(t, "debug", server.Answer("logging/setLevel", "{}").Get("params.level").Str)
	assert.Equal(t, "a:kept", server.Answer("resources/subscribe", "{}").Get("params.uri").Str)
	s.ExpectChanges()
	s.Expect(Notification("notifications/resources/updated", `{"uri":"a:kept"}`))
	assert.Regexp(t, `(?s)^Updated successfully\..*warning: read-only`, s.ExpectReply("3").Text())
	server.Expect(Call(4, "later", "{}"))
}

func TestValuesMergeAndAreTakenAsWritten(t *testing.T) {
	t.Parallel()
	s := Start(t, "--wait", "--", "server", "{{a}}", "{{b}}", "-{{list...:-}}")
	s.Each((*Server).Echo)
	update := func(arguments string) string {
		s.Send(Update(1, arguments))
		s.ExpectChanges()
		reply := s.ExpectReply("1")
		assert.False(t, reply.IsToolError(), reply)
		return reply.Text()
	}
	assert.Contains(t, update(`{"a":1.50}`), "Still unset: b.")
	for _, step := range [][2]string{
		{`{"a":null,"b":true}`, `["1.50","true"]`},
		{`{"list":["x",2]}`, `["1.50","true","-x","-2"]`},
		{`{}`, `["1.50","true","-x","-2"]`},
		{`"{\"list\":\"y\"}"`, `["1.50","true","-y"]`},
		{`{"list":[]}`, `["1.50","true"]`},
	} {
		update(step[0])
		assert.Equal(t, step[1], s.Ask(Call(2, "work", "{}")).Text())
	}
}

func TestAValueArrivesUnchangedAndShowsNowhere(t *testing.T) {
	const value = "pa$word&x=1 O'Brien \"$(touch x)\"\n`id` 中文 {{v}} \\"
	for _, command := range []string{"server {{v}}", `cd / && server "{{v}}"`, `sh -c 'server {{v}}'`} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			s := Start(t, "--stdio", command)
			s.Send(Update(1, `{"v":`+JSON(value)+`}`))
			server := s.Server()
			assert.Equal(t, []string{value}, server.Args)
			server.Send(Line("stdout " + JSON(value)))
			s.AwaitLog("stdout")
			server.Log("raw " + value[:9])
			server.Log(value[9:] + " url " + url.QueryEscape(value) + " json " + JSON(value) + "\n")
			server.Exit(1)
			s.ExpectChanges()
			reply := s.ExpectReply("1")
			assert.True(t, reply.IsToolError())
			assert.Equal(t, 1, s.Finish())
			for _, text := range []string{reply.Text(), s.Log()} {
				assert.Contains(t, text, `raw {{v}} url {{v}} json "{{v}}"`)
				assert.Contains(t, text, `stdout "{{v}}"`)
				assert.NotContains(t, text, "Brien")
			}
		})
	}
}

func TestAFailedUpdateKeepsItsValues(t *testing.T) {
	t.Parallel()
	s := Start(t, "--", "server", "{{host}}", "{{user}}")
	s.Send(Update(1, `{"host":"right","user":"wrong"}`))
	s.Server().Exit(1)
	s.ExpectChanges()
	assert.True(t, s.ExpectReply("1").IsToolError())
	s.Send(Update(2, `{"user":"me"}`))
	server := s.Updated("2")
	assert.Equal(t, []string{"right", "me"}, server.Args)
	assert.Equal(t, 1, s.Finish(server), "an earlier update failed")
}

func TestNoCallRunsAfterARefusedUpdate(t *testing.T) {
	for cause, update := range map[string]Line{
		`no argument "bd"`: Update(1, `{"bd":"hunter2"}`),
		"must be a string": Update(1, `{"db":["hunter2"]}`),
		"--allow":          Update(1, `{"db":"-hunter2"}`),
		"NUL":              Update(1, `{"db":"hunter2\u0000"}`),
		"100 KiB":          Update(1, `{"db":"`+strings.Repeat("hunter2", 15000)+`"}`),
		"an object":        Update(1, `7`),
		"trailing comma":   Update(1, `{"db":"hunter2",}`),
		`has "args"`:       Update(1, `{"db":"hunter2"}`).Replace("arguments", "args"),
	} {
		t.Run(cause, func(t *testing.T) {
			s := start(t)
			server := s.Open()
			refusal := s.Ask(update)
			assert.True(t, refusal.IsToolError() || refusal.Code() != 0)
			assert.Contains(t, refusal.Text(), cause)
			assert.Contains(t, refusal.Text(), "{}")
			assert.True(t, s.Ask(Call(2, "drop_table", "{}")).IsToolError())
			assert.Contains(t, s.Ask(Request(3, "resources/read", `{"uri":"a:b"}`)).Get("error.message").Str, "paused")
			assert.Contains(t, s.Ask(Request(4, "prompts/get", `{"name":"p"}`)).Get("error.message").Str, "paused")
			s.Pass(server, Request(5, "resources/list", "{}"))
			s.PassBack(server, Result(5, "{}"))
			assert.Equal(t, 1, s.Finish(server))
			assert.NotContains(t, string(refusal)+s.Log(), "hunter2")
		})
	}
}

func TestAnUpdateInUTF16CountsAsRefused(t *testing.T) {
	s := start(t)
	s.Send(Line("\xff\xfe" + strings.Join(strings.Split(string(Update(1, `{"db":"x"}`)), ""), "\x00") + "\x00"))
	assert.Regexp(t, "UTF-16.*refused update.*giving db", s.Next().Text())
	assert.Equal(t, 1, s.Finish())
}

func TestAWordThatEncodingMakesTooLongIsRefused(t *testing.T) {
	t.Parallel()
	s := Start(t, "--", "server", "{{v|url}}")
	assert.Regexp(t, "^Update refused.*128 KiB", s.Ask(Update(1, `{"v":"`+strings.Repeat("&", 50<<10)+`"}`)).Text())
}

func TestResumingNeedsEveryNameAgainOrNone(t *testing.T) {
	t.Parallel()
	s := Start(t, "--", "server", "{{host:-prod}}", "{{user:-me}}")
	server := s.Open()
	for _, resume := range []string{`{}`, `{"host":"staging","user":"you"}`} {
		assert.Contains(t, s.Ask(Update(1, `{"host":"staging","usr":"you"}`)).Text(), "host, user")
		assert.Contains(t, s.Ask(Update(2, `{"user":"you"}`)).Text(), "also gave host")
		s.Send(Update(3, resume))
		server.Leave()
		server = s.Updated("3")
		s.RoundTrip(server)
	}
	assert.Equal(t, []string{"staging", "you"}, server.Args)
	assert.Equal(t, 1, s.Finish(server), "an earlier update failed")
}

func TestAnUpdateWithoutAnIDStillRuns(t *testing.T) {
	s := start(t)
	s.Each((*Server).Echo)
	s.Send(Update(1, `{"db":"second"}`).Replace(`"id":1,`, ""), Call(2, "work", "{}"))
	s.ExpectChanges()
	assert.Equal(t, `["second"]`, s.ExpectReply("2").Text())
}

func TestOfTwoParamsTheLastSaysWhoseCallItIs(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Update(1, "{}").Replace(`"arguments":{}}`, `"arguments":{}},"params":{}`))
	s.PassBack(server, Result(1, "{}"))
	s.Send(Update(2, "{}").Replace(`"params"`, `"params":{"name":"work"},"p\u0061rams"`))
	server.Leave()
	s.Updated("2")
}

func TestTheDrainTimeoutFailsWhatIsLeft(t *testing.T) {
	s := start(t, "--drain-timeout", "10ms")
	old := s.Open()
	s.Pass(old, Call(1, "work", "{}"))
	s.Send(Update(2, "{}"))
	assert.Contains(t, s.ExpectReply("1").Text(), "--drain-timeout")
	_ = old.TrySend(Result(1, "{}")) // too late, if it is still there at all
	old.Leave()
	assert.Equal(t, 1, s.Finish(s.Updated("2")))
}

func TestEachCallOfABurstRunsOnTheValuesOfItsTime(t *testing.T) {
	s := start(t)
	s.Each((*Server).Echo)
	var burst []Line
	want := map[string]string{}
	for update := range 25 {
		burst = append(burst, Update(`"update"`, fmt.Sprintf(`{"db":"v%d"}`, update)))
		for range 8 {
			want[fmt.Sprint(len(burst))] = fmt.Sprintf(`["v%d"]`, update)
			burst = append(burst, Call(len(burst), "work", "{}"))
		}
	}
	s.Send(burst...)
	s.EndInput()
	got := map[string]string{}
	for len(got) < len(want) {
		if line := s.Next(); line.Method() == "" && line.ID() != `"update"` {
			require.NotContains(t, got, line.ID())
			got[line.ID()] = line.Text()
		}
	}
	assert.Equal(t, want, got)
	assert.Equal(t, 0, s.Finish())
}
