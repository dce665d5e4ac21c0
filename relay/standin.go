package relay

import (
	"fmt"
	"strings"

	"superargs/relay/wire"
)

// standInCapabilities has all that a later child may offer: a client asks only once.
const standInCapabilities = `{"tools":{"listChanged":true},"prompts":{"listChanged":true},` +
	`"resources":{"listChanged":true,"subscribe":true},"logging":{},"completions":{}}`

// A feature is a method that we may have announced and a child may lack.
type feature struct {
	capability []string // a path in the capabilities
	empty      string   // the result that says "nothing"
}

var features = map[string]feature{
	"prompts/list":             {[]string{"prompts"}, `{"prompts":[]}`},
	"resources/list":           {[]string{"resources"}, `{"resources":[]}`},
	"resources/templates/list": {[]string{"resources"}, `{"resourceTemplates":[]}`},
	"completion/complete":      {[]string{"completions"}, `{"completion":{"values":[]}}`},
	methodSetLevel:             {[]string{"logging"}, `{}`},
	methodSubscribe:            {[]string{"resources", "subscribe"}, `{}`},
	methodUnsubscribe:          {[]string{"resources", "subscribe"}, `{}`},
}

func (f feature) in(capabilities wire.Value) bool {
	value := capabilities.Get(f.capability...)
	return value.Exists() && value.Raw != "false"
}

// standIn answers for a child that is not running.
func (s *Session) standIn(r *request) {
	_, hasEmpty := features[r.method]
	switch {
	case r.method == methodInitialize || r.method == methodDiscover:
		s.answerOpener(r)
		return
	case r.method == methodSetLevel: // the child gets it later
		s.replyEmpty(r)
		return
	case r.method == methodListTools:
		s.listOwnTools(r)
	case hasEmpty && r.method != methodSubscribe && r.method != methodUnsubscribe:
		s.replyEmpty(r)
	default:
		status := s.status()
		if s.state == waiting || r.id == "" {
			status.stderr = "" // a trial's complaint about an unset value explains nothing
		}
		s.fail(r, status.text())
	}
	// The timeout has cost the request its result.
	s.troubled = s.troubled || s.state == overdue && r.id != "" && len(s.unset()) == 0
}

func (s *Session) replyEmpty(r *request) {
	s.client.noteAnswer(r, true)
	s.reply(r, features[r.method].empty)
}

func (s *Session) listOwnTools(r *request) {
	tools := ""
	if !r.laterPage {
		tools = s.ownTools(true)
	}
	s.reply(r, `{"tools":[`+tools+`]}`)
}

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
	if unset := s.unset(); len(unset) > 0 {
		o.summary += " Still unset: " + list(unset) + "."
	}
	return o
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
