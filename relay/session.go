// Package relay passes MCP messages between a client and a child server, adds
// the tool that sets the child's arguments, and hides the restarts.
//
// route.go follows a message there and back. lifecycle.go is the child's state
// machine. era.go has what differs between the revisions of the protocol.
package relay

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"superargs/child"
	"superargs/relay/wire"
	"superargs/template"
	"superargs/template/mask"
)

// DefaultToolName is the name of our tool unless it is renamed.
const DefaultToolName = "update_args"

// Config is what the command line decides.
type Config struct {
	Template     *template.Template
	Version      string
	ToolName     string
	Wait         bool // start no child until every value is set
	CallTool     CallToolMode
	Modern       bool // announce the modern era while the child can't answer
	StartTimeout Timeout
	DrainTimeout Timeout
}

// A Timeout that the user didn't choose is waived for a script; see setDeadline.
type Timeout struct {
	time.Duration
	Chosen bool
}

// A Session serves one client.
type Session struct {
	Config
	toClient *wire.Outbox
	log      *wire.Log
	secrets  *mask.Set
	guard    child.Guard
	hurry    chan struct{} // closed by Abort
	abort    sync.Once
	done     chan struct{}

	updateToolJSON func() string

	// mu guards the rest. Nothing under it waits for a pipe: lines are put in an
	// outbox, and written after it is released.
	mu sync.Mutex
	lifecycle
	client     client
	values     template.Values
	typed      map[string]bool // the values that were typed on a page
	update     *update         // under way; later requests are held
	unfinished *unfinished     // refused or awaiting a page; calls are paused
	entry      *entry          // the latest page

	held      []*request // in order of arrival
	heldBytes int
	ours      table // the client's requests that are held, or that we will answer
	listens   []*request
	questions map[wire.Key]question
	lastID    int

	listsCallTool bool
	childHasAsked bool // some child has sent the client a request
	inputEnded    bool
	closing       bool
	aborted       bool
	troubled      bool // the exit code is 1
}

// New returns a Session that writes messages to stdout and its log to stderr.
func New(config Config, stdout, stderr io.Writer) *Session {
	s := &Session{
		Config:        config,
		log:           wire.NewLog(stderr),
		secrets:       mask.NewSet(),
		hurry:         make(chan struct{}),
		done:          make(chan struct{}),
		client:        newClient(),
		values:        template.Values{},
		typed:         map[string]bool{},
		questions:     map[wire.Key]question{},
		listsCallTool: config.CallTool == CallToolAlways,
	}
	s.updateToolJSON = sync.OnceValue(func() string { return wire.Encode(s.updateTool()) })
	s.toClient = wire.NewOutbox(s.Abort)
	s.toClient.Attach(stdout)
	return s
}

// Serve relays until stdin has ended and all is answered, or until Abort. It
// reports whether all went well, and leaves no process behind.
func (s *Session) Serve(stdin io.Reader) (ok bool) {
	for _, warning := range s.Template.Warnings(os.Environ()) {
		s.log.Printf("warning: %s", warning)
	}
	go s.readClient(stdin)
	<-s.done
	s.guard.Close()
	select {
	case <-s.toClient.Emptied():
	case <-s.hurry:
		s.toClient.EmptiesWithin(100 * time.Millisecond)
	}
	err := s.toClient.Err()
	lostOutput := err != nil && !child.IsHangup(err)
	if lostOutput {
		s.log.Printf("replies were lost: %v", err)
	}
	s.log.Flush()
	s.mu.Lock()
	defer s.mu.Unlock()
	return !s.troubled && !lostOutput
}

// Abort stops the child at once, and ends Serve.
func (s *Session) Abort() {
	s.abort.Do(func() {
		s.do(s.closeNow)
		close(s.hurry)
	})
}

// do runs an event that comes from neither stream, and whatever follows from it.
func (s *Session) do(event func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	event()
	s.advance()
	s.toClient.FlushSoon()
	if s.run != nil {
		s.run.toChild.FlushSoon()
	}
}

// after runs an event later. The event must check that it still applies.
func (s *Session) after(delay time.Duration, event func()) *time.Timer {
	return time.AfterFunc(delay, func() { s.do(event) })
}

// newID returns an id that neither peer uses, even one that is superargs too.
func (s *Session) newID() string {
	s.lastID++
	return fmt.Sprintf(`"superargs-%d-%d"`, os.Getpid(), s.lastID)
}

func (s *Session) unset() []string { return s.Template.Unset(s.values) }
