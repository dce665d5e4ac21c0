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
	In, Out *os.File

	t     testing.TB
	lines *bufio.Reader
}

func newPeer(t testing.TB, in, out *os.File) Peer {
	return Peer{In: in, Out: out, t: t, lines: bufio.NewReaderSize(in, 1<<16)}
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
	_ = p.Out.SetWriteDeadline(time.Now().Add(Patience))
	_, err := io.WriteString(p.Out, text)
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
	_ = p.In.SetReadDeadline(time.Now().Add(Patience))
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
