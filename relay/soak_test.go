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

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"superargs/relay"
	. "superargs/relay/relaytest"
)

var soak = flag.Bool("soak", false, "run a million calls and 2,000 restarts")

// serveHere runs the relay in the test's process, where its goroutines can be counted.
func serveHere(t *testing.T) *Session {
	s, stdin, stdout := NewSession(t)
	r := relay.New(Config(t, SocketVariable+"="+s.Path(), "server", "{{db}}"), stdout, io.Discard)
	served := make(chan error)
	go func() { served <- r.Serve(stdin) }()
	t.Cleanup(func() {
		r.Abort()
		assert.NoError(t, <-served)
		_, _ = stdin.Close(), stdout.Close()
	})
	return s
}

func TestSoak(t *testing.T) {
	if !*soak {
		t.Skip("needs -soak")
	}
	s := serveHere(t)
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
