//go:build unix

package relay_test

import (
	"flag"
	"io"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/relay"
	. "superargs/relay/relaytest"
	"superargs/template"
)

// These tests need what the command line can't reach: default timeouts that are
// short, a page's clock, and a count of goroutines.

var soak = flag.Bool("soak", false, "run a million calls and 2,000 restarts")

func serveHere(t *testing.T, defaultTimeout time.Duration, words ...string) (s *Session, ok <-chan bool) {
	s, stdin, stdout := NewSession(t)
	command, err := template.ParseWords(append([]string{SocketVariable + "=" + s.Path(), "server"}, words...))
	require.NoError(t, err)
	timeout := relay.Timeout{Duration: defaultTimeout}
	session := relay.New(relay.Config{Template: command, ToolName: relay.DefaultToolName, StartTimeout: timeout, DrainTimeout: timeout}, stdout, io.Discard)
	result := make(chan bool, 1)
	go func() {
		result <- session.Serve(stdin)
		close(result)
	}()
	t.Cleanup(func() {
		session.Abort()
		<-result
		_, _ = stdin.Close(), stdout.Close()
	})
	return s, result
}

func TestDefaultTimeoutsDoNotApplyToAFinishedScript(t *testing.T) {
	t.Parallel()
	const timeout = 500 * time.Millisecond
	s, ok := serveHere(t, timeout)
	s.Send(Call(1, "work", "{}"))
	s.EndInput()
	// The passing of a timeout is the event here: a session with open input shows it.
	outlastTimeout := func() {
		clock, _ := serveHere(t, timeout+timeout/2)
		assert.Contains(t, clock.Ask(Call(1, "work", "{}")).Text(), "--start-timeout")
	}
	server := s.Server()
	outlastTimeout()
	server.Handshake()
	server.ExpectMethod("tools/call")
	outlastTimeout()
	s.PassBack(server, Result(1, "{}"))
	server.Leave()
	assert.True(t, <-ok)
}

// elicitToken opens a page with these times, and returns the request that asks the client to show it.
func elicitToken(t *testing.T, patience, lifetime time.Duration) (*Session, Line) {
	t.Cleanup(relay.ShortenEntries(patience, lifetime))
	s, _ := serveHere(t, Patience, "{{token}}")
	s.Each((*Server).Echo)
	s.Ask(Initialize(0, "test", `{"elicitation":{"url":{}}}`))
	s.Send(Update(1, `{"token":"<ask>"}`))
	return s, s.ExpectMethod("elicitation/create")
}

func TestACallStopsWaitingForThePage(t *testing.T) {
	s, _ := elicitToken(t, time.Millisecond, time.Hour)
	link := linkPattern.FindString(s.ExpectReply("1").Text())
	assert.Contains(t, fetch(t, link, "token="+typedToken).body, "Updated successfully.")
}

func TestAPageExpires(t *testing.T) {
	s, question := elicitToken(t, time.Hour, time.Millisecond)
	s.Expect(Cancel(question.ID()))
	s.ExpectMethod("notifications/elicitation/complete")
	assert.Contains(t, s.ExpectReply("1").Text(), "expired")
	assertPortClosed(t, question.Get("params.url").Str)
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), "paused")
}

func TestSoak(t *testing.T) {
	if !*soak {
		t.Skip("needs -soak")
	}
	s, _ := serveHere(t, Patience, "{{db}}")
	s.Each((*Server).Echo)
	calls := make([]Line, 500)
	for i := range calls {
		calls[i] = Call(i, "work", "{}")
	}
	run := func(restarts int) (goroutines, descriptors int, heap uint64) {
		for i := range restarts {
			s.Send(Update(`"update"`, `{"db":"`+[]string{"staging", "production"}[i%2]+`"}`))
			s.ExpectChanges()
			s.ExpectReply(`"update"`)
			s.Send(calls...)
			for _, call := range calls {
				s.ExpectReply(call.ID())
			}
		}
		open, err := os.ReadDir("/dev/fd")
		require.NoError(t, err)
		debug.FreeOSMemory()
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		t.Logf("after %d restarts: %d goroutines, %d descriptors, %d KiB of heap", restarts, runtime.NumGoroutine(), len(open), memory.HeapAlloc>>10)
		return runtime.NumGoroutine(), len(open), memory.HeapAlloc
	}
	goroutines, descriptors, heap := run(2)
	goroutinesAfter, descriptorsAfter, heapAfter := run(2000)
	assert.InDelta(t, goroutines, goroutinesAfter, 2) // a writer may be just finishing
	assert.Equal(t, descriptors, descriptorsAfter)
	assert.InDelta(t, heap, heapAfter, 512<<10)
	zombie, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	assert.Zero(t, zombie)
}
