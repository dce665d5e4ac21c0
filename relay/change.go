package relay

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"superargs/child"
	"superargs/relay/wire"
	"superargs/template"
)

// askValue stands for a value that the user will type on a page.
const askValue = "<ask>"

var errNotAnObject = errors.New("must be an object")

// A change is what one call of our tool asks for.
type change struct {
	given    template.Values
	asked    []string
	names    []string // every valid name that it gave, even with a bad value
	problems []string // none of them quotes a value
}

func (s *Session) readChange(call wire.Message) change {
	object, err := argumentsOf(call.Params)
	if err != nil {
		return change{names: s.namesMentionedIn(call.Line), problems: []string{"arguments " + err.Error()}}
	}
	c := change{given: template.Values{}}
	members := maps.Collect(wire.Value{Raw: strings.Clone(object)}.Members())
	for _, arg := range s.Template.Args {
		value := members[arg.Name]
		delete(members, arg.Name)
		if !value.Exists() { // models send null for what they leave out
			continue
		}
		c.names = append(c.names, arg.Name)
		items, err := readItems(arg, value)
		switch asks := slices.ContainsFunc(items, func(item string) bool { return strings.TrimSpace(item) == askValue }); {
		case err != nil:
			c.problems = append(c.problems, err.Error())
		case asks && len(items) > 1:
			c.problems = append(c.problems, fmt.Sprintf("%s mixes %s with other items", arg.Name, askValue))
		case asks:
			c.asked = append(c.asked, arg.Name)
		default:
			c.given[arg.Name] = items
		}
	}
	for i, name := range slices.Sorted(maps.Keys(members)) {
		if i < 10 {
			c.problems = append(c.problems, fmt.Sprintf("there is no argument %.64q", name))
		}
	}
	c.problems = append(c.problems, s.checkValues(c.given)...)
	return c
}

// argumentsOf doesn't take a misspelt "arguments" for {}, which would report success on the old target.
func argumentsOf(params wire.Value) (string, error) {
	if arguments := params.Get("arguments"); arguments.Exists() {
		return objectOrItsText(arguments)
	}
	for key := range params.Members() {
		if !slices.Contains([]string{"name", "arguments", "_meta", "task"}, key) {
			return "", fmt.Errorf("is missing, and params has %.64q in its place", key)
		}
	}
	return "{}", nil
}

// readItems takes numbers and booleans as written, and a lone value as a list of one.
func readItems(arg *template.Arg, value wire.Value) ([]string, error) {
	values, wanted := []wire.Value{value}, "a string"
	if arg.List {
		if wanted = "an array of strings"; value.IsArray() {
			values = slices.Collect(value.Items())
		} else if value.Raw == `""` {
			values = nil
		}
	}
	items := make([]string, len(values))
	for i, v := range values {
		switch {
		case v.IsString():
			items[i] = v.Text()
		case v.IsObject() || v.IsArray() || !v.Exists():
			return nil, fmt.Errorf("%s must be %s", arg.Name, wanted)
		default:
			items[i] = v.Raw
		}
	}
	return items, nil
}

func (s *Session) checkValues(given template.Values) (problems []string) {
	for _, arg := range s.Template.Args {
		if items, ok := given[arg.Name]; ok {
			if err := arg.Check(items); err != nil {
				problems = append(problems, err.Error())
			}
		}
	}
	if problems == nil && len(given) > 0 {
		if err := child.Check(s.Template.Fill(merged(s.values, given))); err != nil {
			problems = append(problems, s.secrets.Text(err.Error()))
		}
	}
	return problems
}

func merged(old, given template.Values) template.Values {
	all := maps.Clone(old)
	maps.Copy(all, given)
	return all
}

// namesMentionedIn guesses which names a broken update gave.
func (s *Session) namesMentionedIn(line string) []string {
	if _, arguments, found := strings.Cut(line, "arguments"); found {
		line = arguments
	}
	line = strings.ReplaceAll(strings.ReplaceAll(line, `"name":"`+s.ToolName, ""), `\"`, `"`)
	return slices.DeleteFunc(s.Template.Names(), func(name string) bool { return !strings.Contains(line, `"`+name+`"`) })
}
