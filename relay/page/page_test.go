package page_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/relay/page"
	"superargs/relay/report"
	"superargs/template"
)

const neutral = "Nothing more to do here"

var (
	running = report.Outcome{Summary: "It runs.", Running: true}
	failed  = report.Outcome{Summary: "It exited.", Stderr: "<i>refused</i>", Advice: "for the model", Failed: true}
)

// A visit is one link, with a handler that does what the relay does.
type visit struct {
	server *page.Server
	link   *page.Link
	answer func() report.Outcome
	tries  []template.Values
	events []string
}

func (v *visit) Submit(typed template.Values) report.Outcome {
	v.tries = append(v.tries, typed)
	outcome := v.answer()
	if !outcome.Failed {
		v.link.Close(outcome)
	}
	return outcome
}

func (v *visit) Cancel() { v.end("Cancelled.") }
func (v *visit) Expire() { v.end("Expired.") }

func (v *visit) end(why string) {
	v.events = append(v.events, why)
	v.link.Close(report.Outcome{Summary: why})
}

// listening returns a server whose port is open. A goroutine that waits on a
// socket would stop synctest's clock, so it must start outside the bubble.
func listening(t *testing.T) *page.Server {
	server := &page.Server{}
	open(t, server, "server {{token}}", nil).link.Close(running)
	return server
}

// open asks for all of command's arguments. Each try fails, until answer is replaced.
func open(t *testing.T, server *page.Server, command string, kept template.Values) *visit {
	t.Helper()
	parsed, err := template.Parse(command)
	require.NoError(t, err)
	v := &visit{server: server, answer: func() report.Outcome { return failed }}
	v.link, err = server.Open(page.Form{Command: parsed.Show(nil), Fields: parsed.Args, Kept: kept}, v)
	require.NoError(t, err)
	return v
}

func (v *visit) send(method, body string, adjust func(*http.Request)) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, v.link.URL, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	adjust(request)
	response := httptest.NewRecorder()
	v.server.ServeHTTP(response, request)
	return response
}

func (v *visit) get() string { return v.send("GET", "", func(*http.Request) {}).Body.String() }

func (v *visit) post(body string) string {
	return v.send("POST", body, func(*http.Request) {}).Body.String()
}

func heading(t *testing.T, body string) string {
	t.Helper()
	require.Contains(t, body, "</html>", "the layout ran to its end")
	return regexp.MustCompile(`<h1>(.*)</h1>`).FindStringSubmatch(body)[1]
}

func TestLinksShareOnePortThatStaysOpen(t *testing.T) {
	server := &page.Server{}
	first := open(t, server, "server {{token}}", nil)
	first.link.Close(report.Outcome{Summary: "Replaced."})
	second := open(t, server, "server {{token}}", nil)
	assert.Regexp(t, `^http://127\.0\.0\.1:\d+/\w{26}$`, first.link.URL)
	assert.NotEqual(t, first.link.URL, second.link.URL)
	assert.True(t, strings.HasPrefix(second.link.URL, first.link.URL[:len(first.link.URL)-26]))

	response, err := http.Get(first.link.URL)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	assert.Contains(t, string(body), "Replaced.")
	assert.Equal(t, "no-store", response.Header.Get("Cache-Control"))
	assert.Contains(t, response.Header.Get("Content-Security-Policy"), "default-src 'none'")
}

func TestOnlyARunningServerIsDone(t *testing.T) {
	v := open(t, listening(t), "server {{token}}", nil)
	assert.Equal(t, "Private entry", heading(t, v.get()))

	body := v.post("token=wrong")
	assert.Equal(t, "That did not work", heading(t, body))
	assert.Contains(t, body, "&lt;i&gt;refused&lt;/i&gt;")
	assert.Contains(t, body, "<form")
	assert.NotContains(t, body, failed.Advice)
	assert.Equal(t, "That did not work", heading(t, v.get()), "a reload still shows why")

	v.answer = func() report.Outcome { return report.Outcome{Summary: "Still starting."} }
	assert.Equal(t, neutral, heading(t, v.post("token=right")))
	v.link.Close(running)
	assert.Equal(t, "Done", heading(t, v.get()))
	v.link.Close(failed)
	assert.Equal(t, "That did not work", heading(t, v.get()))
	assert.NotContains(t, v.get(), "try again below")
}

func TestAClosedLinkTakesNoValue(t *testing.T) {
	v := open(t, listening(t), "server {{token}}", nil)
	v.link.Close(running)
	body := v.post("token=late")
	for _, text := range []string{"was not used", running.Summary, "new link"} {
		assert.Contains(t, body, text)
	}
	assert.NotContains(t, body, "<form")
	assert.Equal(t, "Done", heading(t, v.post(":cancel=")))
	assert.Empty(t, v.tries)
	assert.Empty(t, v.events)
}

func TestOldClosedLinksAreForgotten(t *testing.T) {
	server := listening(t)
	stillOpen, old := open(t, server, "server {{token}}", nil), open(t, server, "server {{token}}", nil)
	old.link.Close(running)
	for range 32 {
		open(t, server, "server {{token}}", nil).link.Close(running)
	}
	assert.Equal(t, "Private entry", heading(t, stillOpen.get()))
	assert.Equal(t, "Unknown link", heading(t, old.get()))
	assert.Contains(t, old.post("token=x"), "ask for a new one")
}

func TestCancel(t *testing.T) {
	v := open(t, listening(t), "server {{token}}", nil)
	body := v.post("token=x&%3Acancel=")
	assert.Equal(t, neutral, heading(t, body))
	assert.Contains(t, body, "Cancelled.")
	assert.Empty(t, v.tries)
}

func TestOnlyAnOpenLinkExpires(t *testing.T) {
	server := listening(t)
	synctest.Test(t, func(t *testing.T) {
		left, used := open(t, server, "server {{token}}", nil), open(t, server, "server {{token}}", nil)
		used.link.Close(running)
		time.Sleep(page.Lifetime - time.Second)
		assert.Equal(t, "Private entry", heading(t, left.get()))
		time.Sleep(time.Second)
		synctest.Wait()
		assert.Contains(t, left.get(), "Expired.")
		assert.Empty(t, used.events)
	})
}

func TestTwoSubmissionsAtOnceRunOnce(t *testing.T) {
	server := listening(t)
	for want, outcome := range map[string]report.Outcome{"Done": running, "That did not work": failed} {
		synctest.Test(t, func(t *testing.T) {
			v := open(t, server, "server {{token}}", nil)
			v.answer = func() report.Outcome { time.Sleep(time.Second); return outcome }
			first := make(chan string)
			go func() { first <- v.post("token=first") }()
			synctest.Wait()
			assert.Contains(t, v.get(), "The server is starting.")

			second := v.post("token=second")
			assert.Equal(t, want, heading(t, second))
			assert.Contains(t, second, "was not used")
			assert.NotContains(t, <-first, "was not used")
			assert.Equal(t, []template.Values{{"token": {"first"}}}, v.tries)
		})
	}
}

func TestCancelDoesNotWaitForATry(t *testing.T) {
	server := listening(t)
	synctest.Test(t, func(t *testing.T) {
		v := open(t, server, "server {{token}}", nil)
		release, try := make(chan struct{}), make(chan string)
		v.answer = func() report.Outcome { <-release; return failed }
		go func() { try <- v.post("token=x") }()
		synctest.Wait()
		assert.Contains(t, v.post(":cancel="), "Cancelled.")
		close(release)
		assert.Contains(t, <-try, "Cancelled.", "the try's outcome does not replace the closing one")
	})
}

func TestHowTextArrives(t *testing.T) {
	server := listening(t)
	for _, c := range []struct {
		box, text string
		want      []string
	}{
		{"a", " s3same & 芝麻=+%41\t", []string{"s3same & 芝麻=+%41"}},
		{"a:lines", "\r\n one line \r\n", []string{"one line"}},
		{"a:lines", " \r\n \r\n", []string{""}},
		{"a:lines", "BEGIN\r\nQUJD\r\nEND\r\n", []string{"BEGIN\nQUJD\nEND\n"}},
		{"a:lines", "\r\n  indented:\r\n\r\n    text ", []string{"\n  indented:\n\n    text "}},
		{"list:lines", "/a, b\r\n\r\n /c d \r\n", []string{"/a, b", "/c d"}},
		{"list:lines", "\r\n", []string{}},
	} {
		v := open(t, server, "server {{a}} {{list...}}", nil)
		posted := url.Values{"a": {""}, "list:lines": {""}}
		posted.Set(c.box, c.text)
		v.post(posted.Encode())
		assert.Equal(t, c.want, v.tries[0][strings.TrimSuffix(c.box, ":lines")], "%q", c.text)
	}
}

func TestAListHasOnlyABox(t *testing.T) {
	body := open(t, listening(t), "server {{folders...}}", nil).get()
	assert.Regexp(t, `<textarea [^>]*name="folders:lines"`, body)
	assert.NotContains(t, body, "<input")
}

func TestAnEmptyFieldKeepsWhatWasTyped(t *testing.T) {
	const keeps = "keep what you typed before"
	kept := template.Values{"token": {"s3cret-0"}, "other": {"s3cret-not-asked-for"}}
	v := open(t, listening(t), "server {{token}} {{org:-}}", kept)
	before := v.get()
	assert.Equal(t, 1, strings.Count(before, keeps))

	after := v.post("token=&org=s3cret-1")
	assert.Equal(t, 2, strings.Count(after, keeps))
	assert.Contains(t, after, "Clear org")
	assert.NotContains(t, after, "Clear token")
	assert.NotContains(t, before+after, "s3cret")

	v.post("token=s3cret-2&org=")
	assert.Equal(t, 1, strings.Count(v.post("token=&org=&org:clear=on"), keeps))
	assert.Equal(t, []template.Values{
		{"token": {"s3cret-0"}, "org": {"s3cret-1"}},
		{"token": {"s3cret-2"}, "org": {"s3cret-1"}},
		{"token": {"s3cret-2"}, "org": {""}},
	}, v.tries)
	assert.Equal(t, []string{"s3cret-0"}, kept["token"], "the caller's values are its own")
}

func TestBothBoxesAreRefusedAndOtherFieldsKept(t *testing.T) {
	v := open(t, listening(t), "server {{token}} {{org}}", nil)
	assert.Contains(t, v.post("token=a&token:lines=b&org=acme"), "Both boxes of token")
	v.post("token=a&org=")
	assert.Equal(t, []template.Values{{"token": {"a"}, "org": {"acme"}}}, v.tries)
}

func TestMarkupStaysText(t *testing.T) {
	v := &visit{server: listening(t)}
	var err error
	v.link, err = v.server.Open(page.Form{
		Command: []template.Segment{{Text: "<em>"}, {Text: "<em>", Name: "a", Filled: true}},
		Fields:  []*template.Arg{{Name: "b", Description: "<em>"}},
		Why:     "<em>",
	}, v)
	require.NoError(t, err)
	assert.Equal(t, 4, strings.Count(v.get(), "&lt;em&gt;"))
}

func TestWhatIsNotThePagesOwnFormIsRefused(t *testing.T) {
	v := open(t, listening(t), "server {{token}}", nil)
	asIs := func(*http.Request) {}
	for _, body := range []string{"token=x", ":cancel="} {
		assert.Equal(t, http.StatusNotFound, v.send("POST", body, func(r *http.Request) { r.URL.Path += "x" }).Code)
		assert.Equal(t, http.StatusForbidden, v.send("POST", body, func(r *http.Request) { r.Host = "other.example" }).Code)
		assert.Equal(t, http.StatusForbidden, v.send("POST", body, func(r *http.Request) { r.Header.Set("Origin", "null") }).Code)
		assert.Equal(t, http.StatusRequestEntityTooLarge, v.send("POST", body+strings.Repeat("x", 1<<20), asIs).Code)
		assert.Equal(t, http.StatusMethodNotAllowed, v.send("PUT", body, asIs).Code)
	}
	assert.Equal(t, http.StatusBadRequest, v.send("POST", "other=1", asIs).Code)
	assert.Equal(t, http.StatusBadRequest, v.send("POST", "token=x&%zz", asIs).Code)
	assert.Empty(t, v.tries)
	assert.Empty(t, v.events)
}
