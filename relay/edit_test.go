//go:build unix

package relay_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	. "superargs/relay/relaytest"
)

func TestTheHandshakeGainsOnlyListsAndASentence(t *testing.T) {
	s := start(t)
	s.Send(Initialize(`"a"`, "test", "{}"))
	server := s.Server()
	server.Expect(Initialize(`"a"`, "test", "{}"))
	server.Send(Result(`"a"`, `{"instructions":"Be \u0062rief.", "capabilities":{"x":{"y":1.0},"resources":{"subscribe":true,"listChanged":false}},"serverInfo":{"name":"n"}}`))
	s.Expect(Result(`"a"`, `{"instructions":"Call the update_args tool to set or change the arguments that this server is started with. `+
		`At the start: Default: db (first).\n\nBe \u0062rief.", `+
		`"capabilities":{"x":{"y":1.0},"resources":{"subscribe":true,"listChanged":true},"tools":{"listChanged":true},"prompts":{"listChanged":true}},"serverInfo":{"name":"n"}}`))
}

func TestOurToolJoinsTheFirstPage(t *testing.T) {
	s := start(t)
	server := s.Open()
	for result, want := range map[string][]string{
		`{"tools":[{"name":"a"}],"nextCursor":"2"}`: {"a", "update_args"},
		`{"tools":[ ]}`:  {"update_args"},
		`{"tools":null}`: {"update_args"},
		`{"tools":[{"name":"update_args","x":1},{"name":"b"}]}`: {"b", "update_args"},
	} {
		s.Send(Request(1, "tools/list", "{}"))
		server.Answer("tools/list", result)
		assert.Equal(t, want, s.ExpectReply("1").Tools(), result)
	}
	s.AwaitLog("--update-args-tool-name")
	s.Pass(server, Request(2, "tools/list", `{"cursor":"2"}`))
	s.PassBack(server, Result(2, `{"tools":[{"name":"c"}]}`))
}

func TestAFailedToolListStillHasOurTool(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Request(1, "tools/list", "{}"), Request(2, "tools/list", `{"cursor":"x"}`))
	server.Send(Failure(1, -32603, "no login"))
	assert.Equal(t, []string{"update_args"}, s.ExpectReply("1").Tools())
	s.PassBack(server, Failure(2, -32602, "bad cursor"))
	s.AwaitLog("no login")
}

func TestAFeatureThatOnlyWeAnnouncedIsEmpty(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Pass(server, Request(1, "prompts/list", "{}"), Request(2, "resources/list", "{}"), Request(3, "completion/complete", "{}"))
	server.Send(Failure(1, -32601, "no such method"))
	s.Expect(Result(1, `{"prompts":[]}`))
	s.PassBack(server, Failure(2, -32603, "a real failure"), Failure(3, -32601, "never announced"))
}

func TestTheSchemaIsFlatAndInOrder(t *testing.T) {
	t.Parallel()
	s := Start(t, "--wait", "--updateArgsToolName", "set", "--describe", "z=The <zone>, a=b", "--allow", "z=eu|us|", "--allow", `a=\d+`, "--secret", "b",
		"--", "API_KEY={{k:-sesame}}", "server", "{{z}}", "--dir={{dirs...}}", "{{a:-5}}", "{{z}}", "{{b}}", "{{url:-redis://:sesame@host}}", "{{status}}")
	tool := s.Ask(Request(1, "tools/list", "{}")).Get("result.tools.0")
	assert.Equal(t, "set", tool.Get("name").Str)
	assert.Contains(t, tool.Get("description").Str, "loses what it holds in memory")
	assert.Equal(t, `["model"]`, tool.Get("_meta.ui.visibility").Raw)
	assert.Equal(t, `{"type":"object","properties":{`+
		`"k":{"type":"string","description":"Fills the variable API_KEY. (optional; a secret: pass \"<ask>\")"},`+
		`"z":{"type":"string","enum":["eu","us"],"description":"The <zone>, a=b"},`+
		`"dirs":{"type":"array","items":{"type":"string"},"description":"Fills the option --dir."},`+
		`"a":{"type":"string","description":"An argument of the server. (default: 5; must match: \\d+)"},`+
		`"b":{"type":"string","description":"An argument of the server. (a secret: pass \"<ask>\")"},`+
		`"url":{"type":"string","description":"An argument of the server. (optional)"},`+
		`"status":{"type":"string","description":"An argument of the server."}},"required":[]}`, tool.Get("inputSchema").Raw)
}

func TestAnEmptyCursorIsACursorOnceTheServerHasGivenIt(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Send(Request(1, "tools/list", `{"cursor":""}`))
	server.Answer("tools/list", `{"tools":[{"name":"a"}],"nextCursor":""}`)
	assert.Equal(t, []string{"a", "update_args"}, s.ExpectReply("1").Tools())
	s.Pass(server, Request(2, "tools/list", `{"cursor":""}`))
	s.PassBack(server, Result(2, `{"tools":[{"name":"b"}]}`))
}

func TestTheFirstSuccessCarriesInstructionsThatWeStoodInFor(t *testing.T) {
	s := startUnset(t, "--wait")
	assert.True(t, s.Ask(Initialize(0, "test", "{}")).Get("result.capabilities.tasks.requests.tools.call").Exists())
	for _, want := range []string{"\n\nThe server's instructions:\nBe brief.\n\nSet: db.", "\nSet: db."} {
		s.Send(Update(1, `{"db":"x"}`))
		server := s.Server()
		server.Answer("initialize", `{"capabilities":{},"instructions":"Be brief."}`)
		s.ExpectChanges()
		assert.Equal(t, "Updated successfully. The server is running."+want, s.ExpectReply("1").Text())
		go server.Echo()
	}
}
