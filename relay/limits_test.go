//go:build unix

package relay_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

var mebibyte = strings.Repeat("x", 1<<20)

func skipIfHeavy(t *testing.T) {
	if Race() || testing.Short() {
		t.Skip("moves hundreds of MiB")
	}
}

func TestALinePastTheLimitIsSkippedWithoutBeingHeld(t *testing.T) {
	skipIfHeavy(t)
	// Linux enforces the cap, which is less than the line.
	s := StartCommand(t, exec.Command("sh", "-c", `ulimit -d 750000 && exec superargs -- server`))
	server := s.Open()
	s.SendRaw(`{"jsonrpc":"2.0","id":1,"method":"a","params":{"text":"`)
	for range 1024 {
		s.SendRaw(mebibyte)
	}
	s.SendRaw("\"}}\n")
	reply := s.ExpectReply("1")
	assert.Equal(t, -32600, reply.Code())
	assert.Contains(t, reply.Text(), "256 MiB")
	s.RoundTrip(server)
}

func TestAServerLinePastTheLimitIsACrash(t *testing.T) {
	skipIfHeavy(t)
	s := Start(t, "--", "server")
	server := s.Open()
	s.Pass(server, Call(1, "work", "{}"))
	go func() {
		for err := error(nil); err == nil; {
			_, err = server.Out.WriteString(mebibyte)
		}
	}()
	assert.Contains(t, s.ExpectReply("1").Text(), "256 MiB")
}

func TestTheMemoryOfLongLinesGoesBack(t *testing.T) {
	if skipIfHeavy(t); runtime.GOOS != "linux" {
		t.Skip("other systems count returned pages as resident until they need them")
	}
	t.Parallel()
	const mebibytes = 64
	text := `{"text":"` + strings.Repeat(mebibyte, mebibytes) + `"}`
	s := Start(t, "--", "server")
	server := s.Open()
	s.Pass(server, Call(1, "work", text).Modern())
	s.PassBack(server, Result(1, text))
	assert.EventuallyWithT(t, func(c *assert.CollectT) {
		figures, err := os.ReadFile(fmt.Sprintf("/proc/%d/statm", s.Cmd.Process.Pid))
		require.NoError(c, err)
		pages, err := strconv.Atoi(strings.Fields(string(figures))[1])
		require.NoError(c, err)
		assert.Less(c, pages*os.Getpagesize()>>20, mebibytes/2)
	}, Patience, 50*time.Millisecond)
}

func TestAServerThatStopsReadingLocksNothingOut(t *testing.T) {
	s := start(t, "--drain-timeout", "10ms")
	old := s.Open()
	s.Send(Call(1, "work", `{"text":"`+strings.Repeat(mebibyte, 3)+`"}`))
	s.PassBack(old, Notification("notifications/message", "{}"))
	s.Send(Update(2, "{}"))
	assert.Contains(t, s.ExpectReply("1").Text(), "--drain-timeout")
	s.RoundTrip(s.Updated("2"))
}

func TestTheBacklogIsCapped(t *testing.T) {
	skipIfHeavy(t)
	s := Start(t, "--drain-timeout", "10ms", "--", "server")
	s.Open()
	arguments := `{"text":"` + strings.Repeat(mebibyte, 90) + `"}`
	s.Send(Call(1, "work", arguments))
	s.Send(Call(2, "work", arguments))
	assert.Contains(t, s.Ask(Call(3, "work", arguments)).Text(), "256 MiB")
	assert.Contains(t, s.Ask(Request(4, "ping", arguments)).Text(), "256 MiB")
	s.Send(Update(5, "{}"))
	s.ExpectReply("1")
	s.ExpectReply("2")
	s.RoundTrip(s.Updated("5"))
}

func TestALargeMessageFitsInLittleAddressSpace(t *testing.T) {
	if skipIfHeavy(t); runtime.GOOS != "linux" {
		t.Skip("other systems don't enforce the limit")
	}
	s := StartCommand(t, exec.Command("sh", "-c", `ulimit -v 2097152 && exec superargs -- server`))
	server := s.Open()
	text := `{"text":"` + strings.Repeat(mebibyte, 100) + `"}`
	s.Pass(server, Call(1, "work", text))
	s.PassBack(server, Result(1, text))
}

func TestAnUnreadStderrStallsNothing(t *testing.T) {
	t.Parallel()
	unread, stderr, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = unread.Close(), stderr.Close() })
	cmd := exec.Command(Binary(), "--", "server")
	cmd.Stderr = stderr
	s := StartCommand(t, cmd)
	old := s.Open()
	old.Log(strings.Repeat(mebibyte, 4))
	s.Send(Update(1, "{}"))
	old.Leave()
	assert.Equal(t, 0, s.Finish(s.Updated("1")))
}
