//go:build unix

package relay_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

// No call may run on another target than the one that was asked for.

func TestFoldersComeFirstInTheClientsRoots(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "my notes")
	require.NoError(t, os.Mkdir(folder, 0o700))
	s := Start(t, "--", "server", "{{folders...:-}}", "{{key:-/}}")
	s.Send(Update(1, `{"folders":`+JSON([]string{folder, "page", filepath.Join(folder, "missing")})+`}`)) // ./page exists
	server := s.Updated("1")
	ours := `{"uri":"` + (&url.URL{Scheme: "file", Path: folder}).String() + `","name":"my notes"}`
	s.PassBack(server, Request(5, "roots/list", "{}"))
	s.Send(Result(5, `{"roots":[{"uri":"file:///project"}]}`))
	server.Expect(Result(5, `{"roots":[`+ours+`,{"uri":"file:///project"}]}`))

	s.Send(Request(6, "tools/call", `{"name":"read","inputResponses":{"r":{"roots":[]}}}`).Modern())
	assert.Equal(t, "["+ours+"]", server.ExpectMethod("tools/call").Get("params.inputResponses.r.roots").Raw)
}

func TestOnlyReadOnlyToolsRunWhileAnArgumentIsUnset(t *testing.T) {
	s := startUnset(t)
	s.Send(Call(1, "delete", "{}"), Call(2, "unlisted", "{}"), Call(3, "get", "{}"))
	server := s.Server()
	server.Handshake()
	server.Answer("tools/list", `{"tools":[{"name":"delete"}],"nextCursor":"2"}`)
	server.Answer("tools/list", `{"tools":[{"name":"get","annotations":{"readOnlyHint":true}}]}`)
	for _, id := range []string{"1", "2"} {
		assert.Regexp(t, `only read-only.*unset: db.*update_args.*\{\{db:-\}\}`, s.ExpectReply(id).Text())
	}
	server.Expect(Call(3, "get", "{}"))
	server.Send(Result(3, "{}"))
	s.ExpectReply("3")

	s.Send(Update(4, `{"db":"x"}`))
	server.Leave()
	s.Pass(s.Updated("4"), Call(5, "delete", "{}"))
}

func TestTheServersErrorsPointToWhatIsUnset(t *testing.T) {
	s := startUnset(t)
	server := s.Open()
	s.Send(Call(1, "work", "{}"), Call(2, "work", "{}"), Call(3, "work", "{}"))
	server.Answer("tools/list", `{"tools":[{"name":"work"}]}`)
	complaint := "can't open " + server.Args[0]
	server.Answer("tools/call", `{"content":[{"type":"text","text":"`+complaint+`"}],"isError":true}`)
	server.Send(Failure(server.Next().ID(), -32000, complaint))
	for _, id := range []string{"1", "2"} {
		assert.Equal(t, "can't open {{db}}\n\nThe server was started without a value for db. Call update_args to set that.", s.ExpectReply(id).Text())
	}
	server.Next()
	s.PassBack(server, Result(3, `{"content":[]}`))
	assert.Equal(t, 0, s.Finish(server))
}

func TestACancelledUpdateDoesNotSwitchAndPausesCalls(t *testing.T) {
	s := start(t)
	old := s.Open()
	s.Pass(old, Call(1, "slow", "{}"))
	s.Send(Update(2, `{"db":"second"}`), Update(3, `{"db":"third"}`), Cancel(3), Cancel(2))
	assert.Regexp(t, "cancelled.*giving db", s.Ask(Call(4, "work", "{}")).Text())
	s.PassBack(old, Result(1, "{}"))
	assert.Regexp(t, `(?s)running.*paused.*Default: db \(first\)\.$`, s.Ask(Update(5, `{"status":true}`)).Text())
	assert.Equal(t, 1, s.Finish(old))
}

func TestAnUpdateThatIsCancelledTooLateStillPausesCalls(t *testing.T) {
	s := start(t)
	old := s.Open()
	s.Send(Update(1, `{"db":"second"}`))
	old.Leave()
	server := s.Server()
	s.Send(Cancel(1))
	settle(s)
	server.Handshake()
	s.ExpectChanges()
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), "cancelled")

	s.Send(Update(3, "{}"))
	server.Leave()
	server = s.Updated("3")
	s.Send(Cancel(3)) // opencode cancels what has been answered
	s.RoundTrip(server)
}

func TestANearMissIsCarriedOutOrCountsAsRefused(t *testing.T) {
	const second = `{"db":"second"}`
	for update, carriedOut := range map[Line]bool{
		Call(1, "call_tool", JSON(`{"name":"update_args","arguments":`+second+`}`)): true,
		Call(1, "call_tool", `{"name":"update_args","arguments":`+JSON(second)+`}`): true,
		Update(1, `{"db":"second\r\n","wait_for_previous":true,"toolCallId":"x"}`):  true,

		Call(1, "call_tool", `{"name":"update_args","arguments":"{\"db\":"}`): false,
		Call(1, "call_tool", `{"tool":"update_args","arguments":`+second+`}`): false,
		Call(1, "update-args", second):                                        false,
		Call(1, "updateArgs", second):                                         false,
		Call(1, "mcp__db__update_args", second):                               false,
		Request(1, "update_args", second):                                     false,
		Update(1, second).Replace("tools/call", "tool/call"):                  false,
		Update(1, second).Replace(`"name"`, `"tool"`):                         false,
		Update(1, `{"db":"second","status":true}`):                            false,
		Update(1, `{"db":null}`):                                              false,
	} {
		t.Run("", func(t *testing.T) {
			s := start(t)
			s.Each((*Server).Echo)
			if s.Send(update, Call(2, "work", "{}")); carriedOut {
				s.ExpectChanges()
				s.ExpectReply("1")
				assert.Equal(t, `["second"]`, s.ExpectReply("2").Text(), update)
				return
			}
			assert.Contains(t, s.ExpectReply("1").Text(), "Update refused", update)
			assert.Regexp(t, "paused.*giving db", s.ExpectReply("2").Text(), update)
			assert.Equal(t, 1, s.Finish())
		})
	}
}

func TestAToolOfTheServersMayResembleOurs(t *testing.T) {
	s := start(t)
	server := s.Open()
	s.Send(Request(1, "tools/list", "{}"))
	server.Answer("tools/list", `{"tools":[{"name":"updateArgs"}]}`)
	s.ExpectReply("1")
	s.Pass(server, Call(2, "updateArgs", "{}"))
}

func TestValuesAreTakenAsMeantOrRefused(t *testing.T) {
	t.Parallel()
	s := Start(t, "--wait", "--allow", "env=staging", "--", "server", "{{env:-prod}}", "{{text:-}}", "{{dirs...:-}}")
	s.Each((*Server).Echo)
	for _, step := range [][2]string{
		{`{"env":"","dirs":"[\"/a\",\"/b c\"]"}`, `["prod","/a","/b c"]`},
		{`{"env":"staging","text":"one\ntwo\n","dirs":[]}`, `["staging","one\ntwo\n"]`},
		{`{"env":"","text":"x"}`, "would undo"},
		{`{"env":"prod","text":""}`, `["prod"]`},
	} {
		if s.Send(Update(1, step[0])); !strings.HasPrefix(step[1], "[") {
			assert.Contains(t, s.ExpectReply("1").Text(), step[1])
			continue
		}
		s.ExpectChanges()
		s.ExpectReply("1")
		assert.Equal(t, step[1], s.Ask(Call(2, "work", "{}")).Text())
	}
}

func TestNeighbouringLargeIDsStayApart(t *testing.T) {
	const a, b = "9007199254740992", "9007199254740993"
	s := start(t)
	server := s.Open()
	s.Pass(server, Call(b, "work", "{}"), Cancel(b))
	s.Send(Call(a, "work", "{}"), Call(b, "work", "{}"), Cancel(b))
	renamed, other := server.Next(), server.Next()
	server.Expect(Cancel(other.ID()))
	server.Send(Result(a, `{"for":"the cancelled one, rounded"}`), Result(renamed.ID(), `{"for":"a"}`))
	s.Expect(Result(a, `{"for":"a"}`))
	assert.Equal(t, 0, s.Finish(server))
}

func TestAPausedTaskGetsAnError(t *testing.T) {
	s := start(t)
	s.Ask(Update(1, `{"bd":"x"}`))
	assert.Contains(t, s.Ask(Request(2, "tools/call", `{"name":"slow","task":{}}`)).Get("error.message").Str, "paused")
}

func TestNoCallRunsOnTheOldTargetAfterANearMiss(t *testing.T) {
	for name, update := range map[string]Line{
		"a retry of a page that is gone": Request(1, "tools/call", `{"name":"update_args","arguments":{"db":"second"},"requestState":"GONE"}`),
		"values beside empty arguments":  Request(1, "tools/call", `{"name":"update_args","arguments":{},"db":"second"}`),
		"a misspelt name in call_tool":   Call(1, "call_tool", `{"name":"update-args","db":"second"}`),
		"a misspelt name in broken JSON": Call(1, "update-args", `{"db":"second",}`),
	} {
		t.Run(name, func(t *testing.T) {
			s := start(t, "--call-tool", "always")
			s.Each((*Server).Echo)
			s.Send(update.Modern(), Call(2, "work", "{}").Modern())
			nextReply(&s.Peer)
			assert.NotEqual(t, `["first"]`, nextReply(&s.Peer).Text())
		})
	}
}
