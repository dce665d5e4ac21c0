package relay

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"superargs/template"
)

// An update is a restart under way: drain, stop, start, announce, report.
type update struct {
	values  template.Values
	applied bool // the old child is gone, and values are the session's
	report  func(outcome)
}

// unfinished stands for the updates that were refused or wait for a page. Until
// one makes up for them, no call runs on the target that the user tried to leave.
type unfinished struct{ names []string }

func (s *Session) isUpdate(r *request) bool {
	return r.method == methodCallTool && r.target == s.ToolName
}

func (s *Session) takeUpdate(r *request) {
	s.keep(r)
	s.client.noteWelcome(r)
	if r.retry {
		s.resumeEntry(r)
		return
	}
	c := s.readChange(r.msg)
	if missing := s.owedBeyond(c.names); c.problems == nil && c.names != nil && missing != nil {
		c.problems = []string{"an earlier update that did not finish also gave " + list(missing)}
	}
	if c.problems != nil {
		s.refuseUpdate(r, c.names, fmt.Sprintf("Update refused: %s. The valid names are: %s.",
			strings.Join(c.problems, "; "), cmp.Or(list(s.Template.Names()), "(none)")))
		return
	}
	s.closeEntry("A newer update has replaced this one.")
	if c.asked = s.toAskFor(c); c.asked != nil {
		s.openEntry(r, c)
		return
	}
	s.beginUpdate(c.given, nil, func(o outcome) { s.replyOutcome(r, o) })
}

// beginUpdate restarts the child with values that have passed validation.
func (s *Session) beginUpdate(given, typed template.Values, report func(outcome)) {
	all := merged(given, typed)
	for name, items := range all {
		_, s.typed[name] = typed[name]
		for _, text := range s.Template.Arg(name).Spellings(items) {
			s.secrets.Add(name, text)
		}
	}
	s.log.Printf("restarting; values given: %s", cmp.Or(list(slices.Sorted(maps.Keys(all))), "none"))
	s.unfinished = nil
	s.update = &update{values: merged(s.values, all), report: report}
	s.retire()
}

// confirmUpdate follows the new child's answer to its greeting.
func (s *Session) confirmUpdate() {
	run, u := s.run, s.update
	confirm := func(advice string) {
		go func() {
			run.process.SyncStderr() // servers often only warn of a bad value
			s.do(func() {
				if s.update == u && s.state == running {
					o := s.status()
					o.summary, o.advice = "Updated successfully. "+o.summary, advice
					s.finishUpdate(o)
				}
			})
		}()
	}
	if !s.listsCallTool {
		confirm("")
		return
	}
	s.setDeadline(Timeout{s.StartTimeout.Duration, true}, func() { confirm(s.howToReach(nil)) })
	s.fetchTools(nil, func(tools []string, _ string) { confirm(s.howToReach(tools)) })
}

// finishUpdate reports on the update, if one is under way, and so releases the held requests.
func (s *Session) finishUpdate(o outcome) {
	u := s.update
	if u == nil {
		return
	}
	s.update = nil
	if s.state != running {
		o.summary = "The values are kept. " + o.summary
	}
	s.announceChanges()
	u.report(o)
}

func (s *Session) refuseUpdate(r *request, names []string, why string) {
	s.pause(names)
	s.log.Printf("refused an update; calls are paused")
	s.fail(r, why+" No value has changed. "+s.howToResume(s.unfinished.names))
}

// pause stops calls until an update gives these names too.
func (s *Session) pause(names []string) {
	s.closeEntry("A newer update has replaced this one.")
	s.unfinished = &unfinished{slices.Concat(s.owedBeyond(names), names)}
}

// owedBeyond lists what unfinished updates gave, and names doesn't.
func (s *Session) owedBeyond(names []string) (owed []string) {
	if s.unfinished != nil {
		for _, name := range s.unfinished.names {
			if !slices.Contains(names, name) {
				owed = append(owed, name)
			}
		}
	}
	return owed
}

func (s *Session) whyPaused() string {
	why := "Not run: the last update did not finish."
	if s.entry != nil && !s.entry.closed {
		why = fmt.Sprintf("Not run: the user has yet to type %s at %s . Calls resume when that is done.", list(s.entry.asked), s.entry.page.URL)
	}
	return why + s.stillUnset() + " " + s.howToResume(s.unfinished.names)
}

func (s *Session) howToResume(owed []string) string {
	again := "with valid values"
	if len(owed) > 0 {
		again = "giving " + list(owed)
	}
	return fmt.Sprintf("So that nothing runs on the old target, calls are paused. Call %s again %s, or with {} to go on with the present values.",
		s.ToolName, again)
}
