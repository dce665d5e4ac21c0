// Package args owns the arguments: their values, which of those are secret, the
// profile in use, and the pause after an update that did not finish. It does no I/O.
package args

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"superargs/relay/report"
	"superargs/template"
	"superargs/template/profile"
)

// A Store has the values that the server runs with. They change only by Commit.
type Store struct {
	template    *template.Template
	hasProfiles bool

	present    Set
	unset      []string
	pause      *Pause
	remembered map[string]template.Values // what was typed for each profile
}

// A Pause follows an update that was refused, was cancelled, or waits for the user. Until
// another makes up for it, no call runs on the target that the user tried to leave.
type Pause struct {
	Reason  string   // whole sentences, to follow a colon
	Owed    []string // the names that such updates gave
	Link    string   // of the page, while that is open
	ForPage bool     // going on with the present values needs no restart
}

// A Proposal is a change that has passed the checks.
type Proposal struct {
	Next Set
	Ask  []string // the user must still type these
	Why  string   // some of them are asked for again
}

// A Profile is one that has been read, with the results of its lookups.
type Profile struct {
	*profile.Profile
	LookedUp template.Values
}

// NewStore returns a Store in which nothing is given.
func NewStore(t *template.Template, hasProfiles bool) *Store {
	s := &Store{template: t, hasProfiles: hasProfiles, remembered: map[string]template.Values{}}
	s.Commit(newSet(t))
	return s
}

// Present returns the values in use.
func (s *Store) Present() Set { return s.present }

// Unset lists the arguments that have neither a value nor a default.
func (s *Store) Unset() []string { return s.unset }

// Commit makes next the present values.
func (s *Store) Commit(next Set) {
	s.present, s.unset = next, next.Unset()
	if next.profile != nil {
		s.remembered[next.profile.Name] = next.Typed(next.profile.Asked)
	}
}

// Paused returns the pause, or nil.
func (s *Store) Paused() *Pause { return s.pause }

// Pause stops calls until an update gives these names too.
func (s *Store) Pause(pause Pause) {
	pause.Owed = slices.Concat(s.missingNames(pause.Owed), pause.Owed)
	isFixed := func(name string) bool { return name == ProfileKey || s.present.isFixedByProfile(name) }
	if s.hasProfiles && slices.ContainsFunc(pause.Owed, isFixed) { // a profile makes up for everything, and nothing else can
		pause.Owed = []string{ProfileKey}
	}
	s.pause = &pause
}

// Resume ends the pause.
func (s *Store) Resume() { s.pause = nil }

// missingNames lists what the pause is owed, and names doesn't give.
func (s *Store) missingNames(names []string) []string {
	if s.pause == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(s.pause.Owed), func(name string) bool { return slices.Contains(names, name) })
}

// Propose checks a change against the present values, or against the profile that it names.
func (s *Store) Propose(c *Change, from *Profile) (Proposal, error) {
	base := s.present
	if from != nil {
		base = setOf(s.template, from, s.remembered[from.Name])
	}
	p := Proposal{Next: base.clone()}
	var problems, changed []string
	for _, arg := range s.template.Args {
		items, isGiven := c.given[arg.Name]
		asked := slices.Contains(c.asked, arg.Name)
		// Models send "" for what they leave out, and beside a profile that can undo nothing.
		if !asked && (!isGiven || from != nil && template.IsEmpty(items) || base.repeats(arg, items)) {
			continue
		}
		if err := p.Next.give(arg, items, asked); err != nil {
			problems = append(problems, err.Error())
		}
		changed = append(changed, arg.Name)
	}
	if missing := s.missingNames(c.Names); problems == nil && from == nil && !c.IsEmpty() && len(missing) > 0 {
		problems = []string{"an earlier update that did not finish also gave " + report.List(missing)}
	}
	if problems != nil {
		return Proposal{}, errors.New(strings.Join(problems, "; "))
	}
	var again []string
	for _, name := range s.template.Names() {
		_, has := p.Next.values[name]
		switch {
		case slices.Contains(c.asked, name), from != nil && !has && slices.Contains(from.Asked, name):
			p.Ask = append(p.Ask, name)
		case changed != nil && p.Next.origins[name] == typed: // or a model could send a token to a host of its choice
			p.Ask, again = append(p.Ask, name), append(again, name)
		}
	}
	if again != nil {
		p.Why = fmt.Sprintf("With the change to %s, %s is asked for again: a typed value goes to a new target only once that is confirmed on the page.",
			report.List(changed), report.List(again))
	}
	return p, nil
}

// With returns the proposed values with those that the user has typed.
func (p Proposal) With(values template.Values) (Set, error) {
	next := p.Next.clone()
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		arg := next.template.Arg(name)
		check := arg.Check
		if next.profileSets(name) {
			check = arg.CheckTrusted
		}
		if err := check(values[name]); err != nil {
			problems = append(problems, err.Error())
		}
		next.values[name], next.origins[name] = values[name], typed
	}
	if problems != nil {
		return Set{}, errors.New(strings.Join(problems, "; "))
	}
	return next, nil
}
