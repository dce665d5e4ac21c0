//go:build unix

package relay_test

import (
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/relay/page"
	. "superargs/relay/relaytest"
	"superargs/relay/report"
)

const typedToken = "s3cret-t0ken"

var linkPattern = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\w{26}`)

// startWithToken has a server that starts unless its token is "wrong-token".
func startWithToken(t *testing.T) *Session {
	t.Parallel()
	s := Start(t, "--allow", "env=staging|prod", "--describe", "token=<b>From</b> the settings",
		"--", "server", "{{token:-}}", "{{host:-a.example}}", "{{env:-prod}}")
	s.Each(func(server *Server) {
		if server.Args[0] == "wrong-token" {
			server.Log("<i>refused</i> wrong-token\n")
			server.Exit(1)
		}
		server.Echo()
	})
	return s
}

func askForLink(t *testing.T, s *Session, arguments string) string {
	t.Helper()
	link := linkPattern.FindString(s.Ask(Update(1, arguments)).Text())
	require.NotEmpty(t, link)
	return link
}

type response struct {
	status int
	header http.Header
	body   string
}

func fetch(t *testing.T, link, form string, adjust ...func(*http.Request)) response {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link, strings.NewReader(form))
	require.NoError(t, err)
	if form != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	for _, change := range adjust {
		change(request)
	}
	answer, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = answer.Body.Close() }()
	body, err := io.ReadAll(answer.Body)
	require.NoError(t, err)
	return response{answer.StatusCode, answer.Header, string(body)}
}

func assertClosed(t *testing.T, link, why string) {
	t.Helper()
	body := fetch(t, link, "token=too-late").body
	assert.Contains(t, body, why)
	assert.NotContains(t, body, "<form")
}

// argsOf returns the arguments of the present server, with each letter apart so that no secret is masked.
func argsOf(s *Session) string {
	return strings.ReplaceAll(s.Ask(Call(99, "spell", "{}")).Text(), "·", "")
}

func TestAValueTypedOnThePageReachesOnlyTheServer(t *testing.T) {
	s := startWithToken(t)
	link := askForLink(t, s, `{"token":"<ask>","host":"<b.example>"}`)
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), link, "calls are paused")

	form := fetch(t, link, "")
	assert.Contains(t, form.body, "&lt;b.example&gt;")
	assert.Contains(t, form.body, "&lt;b&gt;From")
	assert.Equal(t, "no-store", form.header.Get("Cache-Control"))
	assert.Contains(t, form.header.Get("Content-Security-Policy"), "default-src 'none'")

	failed := fetch(t, link, "token=wrong-token").body
	assert.Contains(t, failed, "&lt;i&gt;refused&lt;/i&gt; {{token}}")
	assert.Contains(t, failed, "<form")
	s.ExpectChanges()
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), "what the user typed did not work")

	done := fetch(t, link, "token=+"+typedToken+"%0D%0A").body
	assert.Contains(t, done, "Updated successfully.")
	s.ExpectChanges()
	assertClosed(t, link, "Updated successfully.")
	assert.Equal(t, JSON([]string{typedToken, "<b.example>", "prod"}), argsOf(s))
	assert.Equal(t, JSON([]string{"{{token}}", "<b.example>", "prod"}), s.Ask(Call(3, "work", "{}")).Text())
	assert.Equal(t, 1, s.Finish(), "a call was refused")
	for _, secret := range []string{typedToken, "wrong-token", link} {
		assert.NotContains(t, failed+done+s.Log(), secret)
	}
}

func TestSeveralLinesKeepTheirBreaks(t *testing.T) {
	s := startWithToken(t)
	const key = "KEY BEGINS\nQUJD+/==\nKEY ENDS"
	fetch(t, askForLink(t, s, `{"token":"<ask>"}`), url.Values{"token": {""}, "token:lines": {strings.ReplaceAll(key, "\n", "\r\n")}}.Encode())
	s.ExpectChanges()
	assert.Equal(t, JSON([]string{key, "a.example", "prod"}), argsOf(s))
}

func TestThePageRefusesWhatIsNotItsOwnForm(t *testing.T) {
	s := startWithToken(t)
	link := askForLink(t, s, `{"token":"<ask>"}`)
	const form = "token=" + typedToken
	assert.Equal(t, http.StatusNotFound, fetch(t, link+"x", form).status)
	assert.Equal(t, http.StatusForbidden, fetch(t, link, form, func(r *http.Request) { r.Host = "other.example" }).status)
	assert.Equal(t, http.StatusForbidden, fetch(t, link, form, func(r *http.Request) { r.Header.Set("Origin", "null") }).status)
	assert.Equal(t, http.StatusRequestEntityTooLarge, fetch(t, link, form+strings.Repeat("x", 1<<20)).status)
	assert.Equal(t, http.StatusBadRequest, fetch(t, link, "other=1").status)
	assert.Contains(t, fetch(t, link, "token=a&token:lines=b").body, "Use one of them")
	assert.Contains(t, fetch(t, link, "token=-x").body, "Not accepted")
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), link, "nothing has changed")
	assert.Equal(t, 1, s.Finish())
}

// startWithTypedToken has a server that runs with typedToken.
func startWithTypedToken(t *testing.T) *Session {
	s := startWithToken(t)
	fetch(t, askForLink(t, s, `{"token":"&lt;ASK&gt;"}`), "token="+typedToken)
	s.ExpectChanges()
	return s
}

func TestATypedValueCannotBeRedirected(t *testing.T) {
	s := startWithTypedToken(t)
	s.Send(Update(2, `{"host":"a.example"}`))
	s.ExpectChanges()
	assert.Contains(t, s.ExpectReply("2").Text(), "Updated successfully.", "nothing else changes")

	for _, change := range []string{`{"host":"evil.example"}`, `{"env":"staging"}`} {
		reply := s.Ask(Update(1, change)).Text()
		link := linkPattern.FindString(reply)
		form := fetch(t, link, "").body
		for _, text := range []string{reply, form} {
			assert.Contains(t, text, "token is asked for again")
			assert.NotContains(t, text, typedToken)
		}
		assert.Regexp(t, "<mark[^>]*>(evil.example|staging)", form)
		assert.Contains(t, s.Ask(Update(2, "{}")).Text(), "Calls go on", "with no restart")
		assert.Equal(t, JSON([]string{typedToken, "a.example", "prod"}), argsOf(s))
		assertClosed(t, link, "replaced")
	}

	fetch(t, askForLink(t, s, `{"env":"staging"}`), "token=")
	s.ExpectChanges()
	assert.Equal(t, JSON([]string{typedToken, "a.example", "staging"}), argsOf(s), "an empty field keeps what was typed")
}

func TestGivingUpGoesBackToTheValuesFromBeforeThePage(t *testing.T) {
	s := startWithTypedToken(t)
	link := askForLink(t, s, `{"token":"<ask>","host":"b.example"}`)
	fetch(t, link, "token=wrong-token")
	s.ExpectChanges()
	fetch(t, link, ":cancel=1")
	s.ExpectChanges()
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), "The page was cancelled")
	assert.Contains(t, s.Ask(Update(3, "{}")).Text(), "Calls go on")
	assert.Equal(t, JSON([]string{typedToken, "a.example", "prod"}), argsOf(s))
}

func TestThePagesTimes(t *testing.T) {
	config := Config(t, "server", "{{token}}")
	config.Wait, config.Pages = true, new(page.Server)
	link, err := config.Pages.Open(page.Form{}, nil) // a listener inside the bubble would stop its clock
	require.NoError(t, err)
	link.Close(report.Outcome{})
	Simulate(t, config, func(t *testing.T, s *Sim) {
		s.Ask(Initialize(0, "test", `{"elicitation":{"url":{}}}`))
		began := time.Now()
		s.Send(Update(1, `{"token":"<ask>"}`))
		question := s.ExpectMethod("elicitation/create")
		assert.Regexp(t, linkPattern, s.ExpectReply("1").Text())
		assert.Equal(t, 45*time.Second, time.Since(began))
		s.Expect(Cancel(question.ID()))
		s.ExpectMethod("notifications/elicitation/complete")
		assert.Equal(t, 10*time.Minute, time.Since(began))
		assert.Regexp(t, "expired.*paused", s.Ask(Call(2, "work", "{}")).Text())
	})
}

func TestALegacyClientOpensThePage(t *testing.T) {
	s := startWithToken(t)
	s.Ask(Initialize(0, "test", `{"elicitation":{"url":{}}}`))
	s.Send(Update(1, `{"token":"<ask>"}`))
	s.Send(Result(s.ExpectMethod("elicitation/create").ID(), `{"action":"decline"}`))
	assert.Regexp(t, "declined.*"+linkPattern.String(), s.ExpectReply("1").Text())

	s.Send(Update(2, `{"token":"<ask>"}`))
	s.ExpectMethod("notifications/elicitation/complete")
	question := s.ExpectMethod("elicitation/create")
	assert.Equal(t, "url", question.Get("params.mode").Str)
	s.Send(Result(question.ID(), `{"action":"accept"}`))
	s.Ask(Request(3, "tools/list", "{}"))
	fetch(t, question.Get("params.url").Str, "token="+typedToken)
	s.ExpectChanges()
	assert.Equal(t, question.Get("params.elicitationId").Str, s.ExpectMethod("notifications/elicitation/complete").Get("params.elicitationId").Str)
	assert.Contains(t, s.ExpectReply("2").Text(), "Updated successfully.")
}

func TestFormElicitationIsNeverUsed(t *testing.T) {
	s := startWithToken(t)
	s.Ask(Initialize(0, "test", `{"elicitation":{"form":{}}}`))
	askForLink(t, s, `{"token":"<ask>"}`)
}

func TestAModernClientOpensThePage(t *testing.T) {
	s := startWithToken(t)
	update := Update(1, `{"token":"<ask>"}`).Modern().Replace(`Capabilities":{}`, `Capabilities":{"elicitation":{"url":{}}}`)
	retry := func(asked Line) Line {
		return update.Replace(`"arguments"`, `"requestState":`+asked.Get("result.requestState").Raw+`,"inputResponses":{"entry":{"action":"accept"}},"arguments"`)
	}
	replaced, asked := s.Ask(update), s.Ask(update)
	assert.Equal(t, "input_required", asked.Get("result.resultType").Str)
	assert.NotEmpty(t, asked.Get("result.inputRequests.entry.params.elicitationId").Str)
	assert.True(t, s.Ask(retry(replaced)).IsToolError())
	s.Send(retry(asked))
	fetch(t, asked.Get("result.inputRequests.entry.params.url").Str, "token="+typedToken)
	assert.Contains(t, s.ExpectReply("1").Text(), "Updated successfully.")
}

func TestCancellingAnUpdateClosesItsPage(t *testing.T) {
	s := startWithToken(t)
	s.Ask(Initialize(0, "test", `{"elicitation":{"url":{}}}`))
	s.Send(Update(1, `{"token":"<ask>","host":"b.example"}`))
	link := s.ExpectMethod("elicitation/create").Get("params.url").Str
	s.Send(Cancel(1), Call(2, "work", "{}"))
	require.True(t, nextReply(&s.Peer).IsToolError())

	fetch(t, link, "token="+typedToken)
	s.Send(Call(3, "work", "{}"))
	reply := nextReply(&s.Peer)
	assert.True(t, reply.IsToolError(), "it ran on %s", reply.Text())
}
