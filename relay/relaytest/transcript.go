//go:build unix

package relaytest

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// A Transcript is a conversation on file: a header of "key: value" lines and
// comments, a blank line, and one event on each line.
type Transcript struct {
	path   string
	header string
	events []event
}

// An event is a line, or one of "start ARGS", "EOF" and "exit CODE", on a stream.
type event struct{ stream, text string }

// The streams. An arrow that points right goes into superargs.
const (
	fromClient   = "client>"
	toClient     = "client<"
	fromServer   = "server>"
	toServer     = "server<"
	serverStderr = "stderr>"
)

// ReadTranscript loads a file, whose events may be still to record.
func ReadTranscript(t testing.TB, path string) *Transcript {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	header, body, _ := strings.Cut(string(text), "\n\n")
	transcript := &Transcript{path: path, header: strings.TrimSpace(header)}
	for line := range strings.Lines(body) {
		stream, text, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		transcript.events = append(transcript.events, event{stream, text})
	}
	return transcript
}

func (tr *Transcript) setting(key string) string {
	_, rest, _ := strings.Cut("\n"+tr.header, "\n"+key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

// A player is a Session that events are sent to and read from.
type player struct {
	*Session
	server          *Server
	shorten, expand *strings.Replacer // what differs between runs, or is long
}

func (tr *Transcript) start(t testing.TB) *player {
	s := Start(t, strings.Fields(tr.setting("superargs"))...)
	id, padding := fmt.Sprintf(`"superargs-%d-`, s.Cmd.Process.Pid), strings.Repeat("_unset", 43)
	return &player{
		Session: s,
		shorten: strings.NewReplacer(id, `"superargs-PID-`, padding, "_unset…"),
		expand:  strings.NewReplacer(`"superargs-PID-`, id, "_unset…", padding),
	}
}

// send plays an event that goes into superargs.
func (p *player) send(e event) {
	text := p.expand.Replace(e.text)
	code, exits := strings.CutPrefix(text, "exit ")
	switch {
	case e.stream == serverStderr:
		p.server.Log(text + "\n")
	case e.stream == fromServer && exits:
		p.server.Exit(byte(must(strconv.Atoi(code))))
	case e.stream == fromServer:
		p.server.Send(Line(text))
	case text == "EOF":
		p.EndInput()
	default:
		p.Send(Line(text))
	}
}

// receive waits for the next event on a stream.
func (p *player) receive(want event) string {
	if want.stream == toServer && strings.HasPrefix(want.text, "start ") {
		p.server = p.Server()
		return "start " + JSON(p.server.Args)
	}
	peer := &p.Peer
	if want.stream == toServer {
		peer = &p.server.Peer
	}
	line, err := peer.TryNext()
	switch {
	case err == nil:
		return string(line)
	case os.IsTimeout(err):
		return "(nothing)"
	case want.stream == toClient:
		return fmt.Sprint("exit ", p.ExitCode())
	}
	return "EOF"
}

// Replay plays both peers, and fails at the first event in which superargs differs.
func (tr *Transcript) Replay(t testing.TB) {
	require.NotEmpty(t, tr.events)
	p := tr.start(t)
	for i, e := range tr.events {
		if !slices.Contains([]string{toClient, toServer}, e.stream) {
			p.send(e)
		} else if got := p.shorten.Replace(p.receive(e)); got != e.text {
			t.Fatalf("%s:%d: %s %s", tr.path, strings.Count(tr.header, "\n")+3+i, e.stream, difference(e.text, got))
		}
	}
}

// difference shows two long lines around the place where they part.
func difference(want, got string) string {
	same := 0
	for same < min(len(want), len(got)) && want[same] == got[same] {
		same++
	}
	from := max(0, same-40)
	return fmt.Sprintf("differs at byte %d\n- %.140s\n+ %.140s\n  %s^", same, want[from:], got[from:], strings.Repeat(" ", same-from))
}
