package relay

import "superargs/relay/wire"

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
