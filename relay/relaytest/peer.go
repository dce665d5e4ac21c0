//go:build unix

package relaytest

import (
	"bufio"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// A Peer is one end of a conversation with superargs. It reads only when told
// to, so a test that doesn't ask plays a peer that has stopped reading.
type Peer struct {
	In, Out *os.File // nil in a Sim

	t        testing.TB
	in, out  stream
	patience time.Duration
	lines    *bufio.Reader
}

type stream interface {
	io.ReadWriteCloser
	SetReadDeadline(time.Time) error
	SetWriteDeadline(time.Time) error
}

func newPeer(t testing.TB, in, out stream) Peer {
	p := Peer{t: t, in: in, out: out, patience: time.Hour, lines: bufio.NewReaderSize(in, 1<<16)}
	if file, isReal := in.(*os.File); isReal {
		p.In, p.Out, p.patience = file, out.(*os.File), Patience
	}
	return p
}

// TrySend writes lines in one burst.
func (p *Peer) TrySend(lines ...Line) error {
	var burst strings.Builder
	for _, line := range lines {
		burst.WriteString(string(line))
		burst.WriteByte('\n')
	}
	return p.write(burst.String())
}

func (p *Peer) write(text string) error {
	_ = p.out.SetWriteDeadline(time.Now().Add(p.patience))
	_, err := io.WriteString(p.out, text)
	return err
}

// Send is TrySend that must succeed.
func (p *Peer) Send(lines ...Line) {
	p.t.Helper()
	require.NoError(p.t, p.TrySend(lines...))
}

// SendRaw writes text as it is.
func (p *Peer) SendRaw(text string) {
	p.t.Helper()
	require.NoError(p.t, p.write(text))
}

// TryNext returns the next line, or why there is none.
func (p *Peer) TryNext() (Line, error) {
	_ = p.in.SetReadDeadline(time.Now().Add(p.patience))
	line, err := p.lines.ReadString('\n')
	return Line(strings.TrimSuffix(line, "\n")), err
}

// Next is TryNext that must succeed.
func (p *Peer) Next() Line {
	p.t.Helper()
	line, err := p.TryNext()
	require.NoError(p.t, err, "waiting for a line")
	return line
}

// Expect reads exactly these lines.
func (p *Peer) Expect(lines ...Line) {
	p.t.Helper()
	for _, line := range lines {
		if got := p.Next(); len(line) < 1<<16 {
			require.Equal(p.t, line, got)
		} else {
			require.True(p.t, line == got, "a line of %d bytes arrived changed, as %d: %.200s", len(line), len(got), got)
		}
	}
}

// ExpectMethod reads a request or notification.
func (p *Peer) ExpectMethod(method string) Line {
	p.t.Helper()
	line := p.Next()
	require.Equal(p.t, method, line.Method(), "in %.300s", line)
	return line
}

// ExpectReply reads the reply to a request.
func (p *Peer) ExpectReply(id string) Line {
	p.t.Helper()
	line := p.ExpectMethod("")
	require.Equal(p.t, id, line.ID(), "in %.300s", line)
	return line
}

// Ask sends a request and reads its reply.
func (p *Peer) Ask(request Line) Line {
	p.t.Helper()
	p.Send(request)
	return p.ExpectReply(request.ID())
}

// ExpectEnd reads the end of the stream, with nothing before it.
func (p *Peer) ExpectEnd() {
	p.t.Helper()
	line, err := p.TryNext()
	require.Empty(p.t, line)
	require.ErrorIs(p.t, err, io.EOF)
}

// Handshake answers an initialize that superargs replays or makes up, and returns it.
func (p *Peer) Handshake() Line {
	p.t.Helper()
	initialize := p.ExpectMethod("initialize")
	p.Send(Result(initialize.ID(), Welcome))
	p.ExpectMethod("notifications/initialized")
	return initialize
}

// Answer reads a request and replies to it.
func (p *Peer) Answer(method, result string) Line {
	p.t.Helper()
	request := p.ExpectMethod(method)
	p.Send(Result(request.ID(), result))
	return request
}

// ExpectChanges reads the three announcements of a restart.
func (p *Peer) ExpectChanges() {
	p.t.Helper()
	for _, list := range []string{"tools", "prompts", "resources"} {
		p.ExpectMethod("notifications/" + list + "/list_changed")
	}
}
