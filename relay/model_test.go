//go:build unix

package relay_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

// A model sends random traffic, and knows what may come back for each request.
type model struct {
	*Session
	t      *testing.T
	random *rand.Rand
	modern bool
	gentle bool

	db      string
	paused  bool
	failed  bool // the client has seen superargs refuse or fail a request
	crashed bool // a crash may have reached the present child or its successors
	sent    []*expectation
}

type expectation struct {
	line      Line
	text      string // of a result that is not an error; "" for any
	mayFail   bool
	mustFail  bool
	cancelled bool
	replies   int
}

func TestEveryRequestGetsOneReplyFromItsOwnChild(t *testing.T) {
	for seed := range uint64(40) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &model{Session: start(t), t: t, random: rand.New(rand.NewPCG(seed, 0)), modern: seed%2 == 1, gentle: seed%4 < 2, db: "first"}
			m.Each((*Server).Echo)
			m.open()
			for range 10 + m.random.IntN(60) {
				m.step()
			}
			m.EndInput()
			for line, err := m.TryNext(); err == nil; line, err = m.TryNext() {
				m.check(line)
			}
			for _, e := range m.sent {
				assert.True(t, e.replies == 1 || e.cancelled, "no reply to %s", e.line)
			}
			if code := m.ExitCode(); m.failed {
				assert.Equal(t, 1, code)
			} else {
				assert.Equal(t, 0, code)
			}
		})
	}
}

func (m *model) open() {
	switch {
	case m.random.IntN(3) == 0: // a script
	case m.modern:
		m.request("server/discover", "{}", expectation{})
	default:
		m.request("initialize", Initialize(0, "test", "{}").Get("params").Raw, expectation{})
		m.Send(Notification("notifications/initialized", "{}"))
	}
}

func (m *model) request(method, params string, e expectation) *expectation {
	if e.line = Request(len(m.sent), method, params); m.modern {
		e.line = e.line.Modern()
	}
	m.sent = append(m.sent, &e)
	m.Send(e.line)
	return &e
}

func (m *model) call(tool, arguments string, e expectation) *expectation {
	return m.request("tools/call", `{"name":"`+tool+`","arguments":`+arguments+`}`, e)
}

func (m *model) cancel(e *expectation) {
	e.cancelled = true
	m.Send(Cancel(e.line.ID()))
}

func (m *model) step() {
	// The server answers in order, so only what follows a crash can be lost to it.
	work := expectation{text: `["` + m.db + `"]`, mayFail: m.crashed, mustFail: m.paused}
	switch n := m.random.IntN(20); {
	case m.gentle && (n == 13 || n == 14 || n == 15 && m.modern): // some sessions must end well
	case n < 7:
		m.call("work", "{}", work)
	case n < 9:
		m.cancel(m.call("work", "{}", work))
	case n < 10:
		m.cancel(m.call("hang", "{}", expectation{mustFail: true}))
	case n < 13:
		m.db, m.paused, m.crashed = fmt.Sprint("v", len(m.sent)), false, false
		m.call("update_args", `{"db":"`+m.db+`"}`, expectation{})
	case n < 14:
		m.paused = true
		m.call("update_args", `{"db":{}}`, expectation{mustFail: true})
	case n < 15:
		m.crashed = m.crashed || !m.paused
		m.call("crash", "{}", expectation{mustFail: true})
	case n < 16:
		m.request("ping", "{}", expectation{mayFail: true}) // it may overtake an update
	case n < 17 && m.modern:
		m.request("subscriptions/listen", `{"notifications":{"toolsListChanged":true}}`, expectation{})
	case n < 18:
		m.request("tools/list", "{}", expectation{mayFail: m.crashed})
	default: // waits, so that what follows meets another state
		for last := m.call("work", "{}", work); last.replies == 0; {
			m.check(m.Next())
		}
	}
}

func (m *model) check(line Line) {
	if line.Method() != "" {
		return
	}
	e := m.sent[line.Get("id").Int()]
	e.replies++
	require.Equal(m.t, 1, e.replies, "a second reply to %s: %s", e.line, line)
	switch failed := line.IsToolError() || line.Code() != 0; {
	case failed:
		m.failed = true
		require.True(m.t, e.mayFail || e.mustFail, "%s got %s", e.line, line)
	case e.mustFail:
		require.Fail(m.t, "it should not have run", "%s got %s", e.line, line)
	case e.text != "":
		require.Equal(m.t, e.text, line.Text(), "for %s", e.line)
	}
}
