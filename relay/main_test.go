//go:build unix

package relay_test

import (
	"testing"

	. "superargs/relay/relaytest"
)

func TestMain(m *testing.M) { Main(m) }

// start runs superargs around the played server, with one argument, in parallel with other tests.
func start(t *testing.T, flags ...string) *Session {
	t.Parallel()
	return Start(t, append(flags, "--", "server", "{{db:-first}}")...)
}

// startUnset is start with an argument that has no default.
func startUnset(t *testing.T, flags ...string) *Session {
	t.Parallel()
	return Start(t, append(flags, "--", "server", "{{db}}")...)
}

// settle returns once superargs has read all that was sent. Only a child that is
// not running lets a ping be answered by superargs itself.
func settle(s *Session) { s.Ask(Request(`"settle"`, "ping", "{}")) }

func simulateWithDefault(t *testing.T, test func(*testing.T, *Sim)) {
	Simulate(t, Config(t, "server", "{{db:-first}}"), test)
}

// nextReply skips notifications.
func nextReply(p *Peer) Line {
	for {
		if line := p.Next(); line.Method() == "" {
			return line
		}
	}
}
