package relay

import (
	"fmt"
	"strings"
)

// An outcome says how the child is doing. It never holds a value.
type outcome struct {
	summary string
	advice  string // for the model
	stderr  string
	failed  bool
}

func (o outcome) text() string {
	text := strings.TrimSpace(o.summary + " " + o.advice)
	if o.stderr != "" {
		text += "\n\nThe end of the server's stderr:\n" + o.stderr
	}
	return text
}

func (s *Session) status() outcome {
	o := outcome{stderr: s.ending.stderr, advice: fmt.Sprintf("Call %s to set or correct its arguments.", s.ToolName)}
	if s.run != nil {
		o.stderr = s.run.tail.String()
	}
	switch s.state {
	case running:
		o.summary, o.advice = "The server is running.", ""
	case overdue:
		o.summary = fmt.Sprintf("The server is still starting: it has not answered within %s (--start-timeout).", s.StartTimeout)
		o.advice = fmt.Sprintf("Its tools will be announced when it does. Try again shortly, or call %s to restart it.", s.ToolName)
	case failed:
		o.summary, o.failed = "The server is not running: "+s.ending.cause+".", true
	default:
		o.summary = "The server is waiting for its arguments."
		if s.ending.cause != "" {
			o.summary += " Without them " + s.ending.cause + "."
		}
	}
	o.summary += s.stillUnset()
	return o
}

// stillUnset is a sentence to append, or "" if every argument is set.
func (s *Session) stillUnset() string {
	if unset := s.unset(); len(unset) > 0 {
		return " Still unset: " + list(unset) + "."
	}
	return ""
}

// Status says how the child is doing, and whether it is down for good.
func (s *Session) Status() (text string, up, down bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status := s.status()
	status.advice = ""
	return status.text(), s.state == running, status.failed
}

func list(names []string) string { return strings.Join(names, ", ") }
