package args

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"superargs/child"
	"superargs/relay/report"
	"superargs/template"
	"superargs/template/mask"
)

// An origin says who gave a value.
type origin int

const (
	given origin = iota // the model or a script, or a profile in so many words
	typed               // the user, on a page
	lookedUp
)

// A Set is the values for one start of the server. Only a clone is ever changed.
type Set struct {
	template *template.Template
	values   template.Values
	origins  map[string]origin
	profile  *Profile // nil if none is in use
}

func newSet(t *template.Template) Set {
	return Set{template: t, values: template.Values{}, origins: map[string]origin{}}
}

// setOf has only the profile's values, so that nothing crosses from one target to the next.
func setOf(t *template.Template, p *Profile, remembered template.Values) Set {
	s := newSet(t)
	s.profile = p
	maps.Copy(s.values, p.Values)
	for name, items := range p.LookedUp {
		s.values[name], s.origins[name] = items, lookedUp
	}
	for _, name := range p.Asked {
		if items, ok := remembered[name]; ok {
			s.values[name], s.origins[name] = items, typed
		}
	}
	return s
}

func (s Set) clone() Set {
	return Set{s.template, maps.Clone(s.values), maps.Clone(s.origins), s.profile}
}

func (s Set) profileSets(name string) bool {
	if s.profile == nil {
		return false
	}
	_, literal := s.profile.Values[name]
	return literal || s.profile.LookedUp[name] != nil || slices.Contains(s.profile.Asked, name)
}

func (s Set) holdsProfilesSecret() bool {
	return s.profile != nil && (len(s.profile.Asked) > 0 ||
		slices.ContainsFunc(s.template.Args, func(arg *template.Arg) bool { return s.profileSets(arg.Name) && s.hides(arg) }))
}

// isFixedByProfile reports whether only another profile can change the argument.
func (s Set) isFixedByProfile(name string) bool {
	return s.profileSets(name) && !slices.Contains(s.profile.Asked, name) && s.holdsProfilesSecret()
}

func (s Set) isSecret(arg *template.Arg) bool { return arg.Secret || s.origins[arg.Name] != given }

// hides reports whether the argument's value is a secret, or holds one.
func (s Set) hides(arg *template.Arg) bool {
	items, _ := s.values.Items(arg)
	return s.isSecret(arg) || slices.ContainsFunc(items, mask.HasPassword)
}

// repeats reports whether giving items would change nothing. For a secret that
// the model has not given itself, saying so would confirm a guess.
func (s Set) repeats(arg *template.Arg, items []string) bool {
	unseen := s.origins[arg.Name] != given || s.profileSets(arg.Name) && s.hides(arg)
	return !unseen && !s.values.Changes(arg, items)
}

// give sets a value that the model has chosen, or checks that the user may be asked for it.
func (s *Set) give(arg *template.Arg, items []string, asked bool) error {
	const why = "holds a secret that must not go elsewhere"
	isDefault := arg.HasDefault && (template.IsEmpty(items) || showsDefault(arg) && slices.Equal(items, []string{arg.Default}))
	switch sets := s.profileSets(arg.Name); {
	case asked && sets && slices.Contains(s.profile.Asked, arg.Name): // the user corrects it
	case sets && s.holdsProfilesSecret():
		return fmt.Errorf("%s can't be changed: the profile %s sets it, and %s; switch to another profile", arg.Name, s.profile.Name, why)
	case s.holdsProfilesSecret() && (asked && arg.Pattern == "" || !asked && !isDefault && !arg.Allows(items)):
		return fmt.Errorf("%s takes only its default or what --allow permits, since the profile %s %s", arg.Name, s.profile.Name, why)
	case sets:
		s.profile = nil // it would no longer say where the server stands
	}
	switch {
	case asked:
		return nil
	case template.IsEmpty(items) && arg.Default != "":
		return fmt.Errorf("%s is empty, which would undo its value and bring back the default; leave it out to keep the value, or give the default itself", arg.Name)
	case isDefault:
		delete(s.values, arg.Name)
	default:
		s.values[arg.Name] = items
		if err := arg.Check(items); err != nil {
			return err
		}
	}
	delete(s.origins, arg.Name)
	return nil
}

func showsDefault(arg *template.Arg) bool { return !arg.Secret && !mask.HasPassword(arg.Default) }

// Unset lists the arguments that have neither a value nor a default.
func (s Set) Unset() []string { return s.template.Unset(s.values) }

// Command returns what to run.
func (s Set) Command() child.Command { return s.template.Fill(s.values) }

// WouldFailLogin reports whether a start would send an unset placeholder to some service.
func (s Set) WouldFailLogin() bool { return s.template.WouldFailLogin(s.values) }

// Typed returns those of the named values that the user has typed.
func (s Set) Typed(names []string) template.Values {
	values := template.Values{}
	for _, name := range names {
		if s.origins[name] == typed {
			values[name] = s.values[name]
		}
	}
	return values
}

// Show returns the command for a page, where the user sees the target that the asked values go to.
func (s Set) Show(asked []string) []template.Segment {
	shown := maps.Clone(s.values)
	maps.DeleteFunc(shown, func(name string, _ []string) bool {
		arg := s.template.Arg(name)
		return s.isSecret(arg) || s.profileSets(name) && s.hides(arg) || slices.Contains(asked, name)
	})
	segments := s.template.Show(shown)
	for i, segment := range segments {
		if arg := s.template.Arg(segment.Name); arg != nil && !segment.Filled && !showsDefault(arg) {
			segments[i].Text = "{{" + arg.Name + "}}"
		}
	}
	return segments
}

// Masked lists what is to be hidden, in each spelling that the command gets.
func (s Set) Masked() (all []mask.Value) {
	for _, arg := range s.template.Args {
		items, _ := s.values.Items(arg)
		if template.IsEmpty(s.values[arg.Name]) && showsDefault(arg) {
			continue
		}
		for _, text := range arg.Spellings(items) {
			all = append(all, mask.Value{Name: arg.Name, Text: text, Secret: s.isSecret(arg)})
		}
	}
	return all
}

// Paths lists the values that are spelled as paths and are no secret. A bare word may name a folder by chance.
func (s Set) Paths() (paths []string) {
	for _, arg := range s.template.Args {
		for _, path := range s.template.Paths(s.values, arg) {
			if !s.isSecret(arg) && (strings.ContainsAny(path, "/"+string(os.PathSeparator)) || path == "." || path == "..") {
				paths = append(paths, path)
			}
		}
	}
	return paths
}

// Status says in one line where the arguments stand. It shows only values that the schema shows too.
func (s Set) Status() string {
	var inUse, set, defaults []string
	if s.profile != nil {
		inUse = []string{s.profile.Name}
	}
	for _, arg := range s.template.Args {
		items, has := s.values[arg.Name]
		switch {
		case template.IsEmpty(items) && arg.Default != "" && !showsDefault(arg):
			defaults = append(defaults, arg.Name+" (hidden)")
		case template.IsEmpty(items) && arg.HasDefault:
			defaults = append(defaults, fmt.Sprintf("%s (%s)", arg.Name, cmp.Or(arg.Default, "empty")))
		case !template.IsEmpty(items) && !s.hides(arg) && arg.Choices() != nil && arg.Allows(items):
			set = append(set, fmt.Sprintf("%s (%s)", arg.Name, report.List(items)))
		case has:
			set = append(set, arg.Name)
		}
	}
	part := func(label string, names []string) string {
		if len(names) == 0 {
			return ""
		}
		return label + ": " + strings.ReplaceAll(report.List(names), "\n", " ") + "."
	}
	return report.Sentences(part("Profile", inUse), part("Set", set), part("Default", defaults), part("Unset", s.Unset()))
}
