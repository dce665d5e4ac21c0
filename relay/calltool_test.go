//go:build unix

package relay_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	. "superargs/relay/relaytest"
)

func TestWhoGetsCallTool(t *testing.T) {
	for _, c := range []struct {
		client, flag string
		want         []string
	}{
		{"claude-ai", "--call-tool=auto", []string{"update_args", "call_tool"}},
		{"local-agent-mode-x", "--call-tool=auto", []string{"update_args", "call_tool"}},
		{"codex-mcp-client", "--call-tool=auto", []string{"update_args", "call_tool"}},
		{"cursor-vscode", "--update-args-tool-name=db", []string{"db", "db_call_tool"}},
		{"claude-code", "--call-tool=auto", []string{"update_args"}},
		{"claude-code", "--call-tool=always", []string{"update_args", "call_tool"}},
		{"claude-ai", "--call-tool=never", []string{"update_args"}},
	} {
		t.Run(c.client+c.flag, func(t *testing.T) {
			s := startUnset(t, "--wait", c.flag)
			s.Ask(Initialize(0, c.client, "{}"))
			assert.Equal(t, c.want, s.Ask(Request(1, "tools/list", "{}")).Tools())
		})
	}
}

func TestAnUnlistedCallToolIsTheServers(t *testing.T) {
	s := start(t)
	server := s.OpenAs("claude-ai", "{}")
	s.Send(Request(1, "tools/list", "{}"))
	server.Answer("tools/list", `{"tools":[{"name":"call_tool"}]}`)
	assert.Equal(t, []string{"call_tool", "update_args"}, s.ExpectReply("1").Tools())
	s.Pass(server, Call(2, "call_tool", `{"name":"x"}`))
}

func TestCallToolBecomesAnOrdinaryCall(t *testing.T) {
	s := start(t, "--call-tool", "always")
	server := s.Open()
	s.Send(Call(0, "call_tool", `{"name":"widget"}`))
	server.Answer("tools/list", `{"tools":[{"name":"widget","_meta":{"ui":{"visibility":["app"]}}}]}`)
	assert.Contains(t, s.ExpectReply("0").Text(), "only for the server's own app")
	for _, arguments := range []string{`{"n":1.0}`, `"{\"n\":1.0}"`} {
		s.Send(Request(1, "tools/call", `{"_meta":{"progressToken":5},"name":"call_tool","arguments":{"arguments":`+arguments+`,"name":"work","toolCallId":"x"}}`))
		server.Expect(Request(1, "tools/call", `{"_meta":{"progressToken":5},"name":"work","arguments":{"n":1.0}}`))
		s.PassBack(server, Notification("notifications/progress", `{"progressToken":5,"progress":1}`))
		s.Pass(server, Cancel(1))
	}
	for arguments, cause := range map[string]string{
		`{"name":"work","n":1}`:           "belongs inside arguments",
		`{"name":"work","arguments":"{"}`: "invalid JSON",
		`{"name":"work","arguments":[]}`:  "must be an object",
		`{"arguments":{"n":1}}`:           "name is missing",
		`{"name":5}`:                      "must be a string",
	} {
		assert.Contains(t, s.Ask(Call(2, "call_tool", arguments)).Text(), cause)
	}
	assert.Equal(t, 1, s.Finish(server))
}

func TestCallToolListsEveryPageOnce(t *testing.T) {
	s := start(t, "--call-tool", "always")
	server := s.Open()
	s.Send(Call(1, "call_tool", "{}"))
	server.Answer("tools/list", `{"tools":[{"name":"a","inputSchema":{}}],"nextCursor":"2"}`)
	assert.Equal(t, "2", server.Answer("tools/list", `{"tools":[{"name":"b"}],"nextCursor":"2"}`).Get("params.cursor").Str)
	assert.JSONEq(t, `{"tools":[{"name":"a","inputSchema":{}},{"name":"b"}]}`, s.ExpectReply("1").Text())

	s.Send(Call(2, "call_tool", "{}"), Cancel(2))
	server.ExpectMethod("tools/list")
	assert.Equal(t, 0, s.Finish(server))
}

func TestAnUpdateNamesTheToolsThatCallToolReaches(t *testing.T) {
	s := start(t, "--call-tool", "always")
	s.Each((*Server).Echo)
	s.Send(Call(1, "call_tool", `{"name":"update_args","arguments":{"db":"second"}}`))
	s.ExpectChanges()
	assert.Regexp(t, `^Updated successfully\..*tools are: echo\..*call_tool`, s.ExpectReply("1").Text())
	assert.Equal(t, `["second"]`, s.Ask(Call(2, "call_tool", `{"name":"echo"}`)).Text())

	s.Ask(Call(3, "call_tool", `{"name":"update_args","db":"third"}`))
	assert.Contains(t, s.Ask(Call(4, "call_tool", `{"name":"echo"}`)).Text(), "paused")
}

func TestAClientThatKeepsItsListGetsCallToolWhileAnArgumentIsUnset(t *testing.T) {
	s := startUnset(t)
	s.Each((*Server).Echo)
	s.Ask(Initialize(0, "codex-mcp-client", "{}"))
	assert.Equal(t, []string{"echo", "update_args", "call_tool"}, s.Ask(Request(1, "tools/list", "{}")).Tools())
}

func TestALargeCatalogIsGivenByNameAndThenOnRequest(t *testing.T) {
	s := start(t, "--call-tool", "always")
	server := s.Open()
	big := `{"name":"big","description":"First line.\n` + strings.Repeat("More. ", 3000) + `"}`
	describe := func(arguments string) Line {
		s.Send(Call(1, "call_tool", arguments))
		server.Answer("tools/list", `{"tools":[`+big+`,{"name":"widget","_meta":{"ui":{"visibility":["app"]}}}],"nextCursor":""}`)
		server.Answer("tools/list", `{"tools":[{"name":"small","inputSchema":{}}]}`)
		return Line(s.ExpectReply("1").Text())
	}
	brief := describe("{}")
	assert.Equal(t, `[{"name":"big","description":"First line."},{"name":"small","description":""}]`, brief.Get("tools").Raw)
	assert.Contains(t, brief.Get("note").Str, "describe")
	assert.Equal(t, Line(`{"tools":[`+big+`]}`), describe(`{"describe":["big"]}`))
	assert.Equal(t, "[]", describe(`{"describe":["widget"]}`).Get("tools").Raw)
}
