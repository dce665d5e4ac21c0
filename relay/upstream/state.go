package upstream

// A State is where the server stands.
type State int

// The states, and what moves a server on from each.
const (
	Idle     State = iota // no process; a request starts one
	Starting              // the answer to its handshake makes it Running or Probed, the start timeout Overdue
	Probed                // it declined the client's handshake; the next request brings another
	Overdue               // like Starting, but we stand in for it
	Running               // a restart or the end of input makes it Draining
	Draining              // Stopping when nothing is in flight, or at the drain timeout
	Stopping              // also entered when it dies; how it ended decides what follows
	Waiting               // no process until a restart: a value is unset
	Failed                // no process until a restart: it doesn't start
	Closed
)

// A Status says how the server is doing. Its texts are masked.
type Status struct {
	State     State
	Cause     string // of the last process's end, if there is none now
	Stderr    string // only its warnings while it runs
	Permanent bool   // no value would make it start
}
