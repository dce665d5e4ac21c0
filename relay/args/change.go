package args

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"superargs/relay/mcp"
	"superargs/relay/report"
	"superargs/relay/wire"
	"superargs/template"
)

// The arguments of our tool that fill no placeholder. A placeholder of that name wins.
const (
	ProfileKey = "profile"
	statusKey  = "status"
)

// A Change is what one call of our tool asks for.
type Change struct {
	Profile string
	Status  bool     // it only asks where things stand
	Names   []string // every valid name that it gave, even with a bad value

	given template.Values
	asked []string
}

// IsEmpty reports whether the change is {}.
func (c *Change) IsEmpty() bool { return c.Names == nil }

// Read takes the arguments of a call as they were meant. Its error quotes no value.
func (s *Store) Read(arguments wire.Value) (*Change, error) {
	c, members := &Change{given: template.Values{}}, maps.Collect(arguments.Members())
	var problems, blank []string
	take := func(name string) wire.Value {
		value := members[name]
		if delete(members, name); value.Is("null") { // models send it for what they leave out
			blank = append(blank, name)
		}
		return value
	}
	givesText := false
	for _, arg := range s.template.Args {
		if value := take(arg.Name); value.Exists() {
			if err := c.readValue(arg, value); err != nil {
				problems = append(problems, err.Error())
			}
			givesText = givesText || !template.IsEmpty(c.given[arg.Name])
		}
	}
	if s.hasProfiles {
		switch value := take(ProfileKey); {
		case value.Is(`""`):
			blank = append(blank, ProfileKey)
		case value.Exists():
			c.Profile, c.Names = cmp.Or(strings.TrimSpace(value.Text()), string(value.JSON())), append(c.Names, ProfileKey)
		}
	}
	status := take(statusKey)
	for i, name := range slices.Sorted(maps.Keys(members)) {
		if i < 10 && !mcp.AddedByClients(name) {
			problems = append(problems, fmt.Sprintf("there is no argument %.64q", name))
		}
	}
	switch {
	case problems != nil:
		return c, errors.New(strings.Join(problems, "; "))
	case status.Is("true") || status.Is(`"true"`):
		if c.Status = c.Profile == "" && c.asked == nil && !givesText; !c.Status {
			return c, errors.New("status changes nothing, and so must come alone; each reply to an update ends with it anyway")
		}
	case status.Exists() && !status.Is("false") && !status.Is(`"false"`):
		return c, errors.New("status must be true or false")
	case c.IsEmpty() && blank != nil: // as from jq with an unset variable
		if len(blank) == 1 && slices.Contains(s.Names(), blank[0]) {
			c.Names = blank
		}
		return c, fmt.Errorf("no value was given for %s; only {} restarts with the present values", report.List(blank))
	}
	return c, nil
}

func (c *Change) readValue(arg *template.Arg, value wire.Value) error {
	c.Names = append(c.Names, arg.Name)
	items, err := readItems(arg, value)
	switch asks := slices.ContainsFunc(items, isAsk); {
	case err != nil:
		return err
	case asks && len(items) > 1:
		return fmt.Errorf("%s mixes %s with other items", arg.Name, template.Ask)
	case asks:
		c.asked = append(c.asked, arg.Name)
	default:
		c.given[arg.Name] = items
	}
	return nil
}

func isAsk(item string) bool {
	item = strings.TrimSpace(item)
	return strings.EqualFold(item, template.Ask) || strings.EqualFold(item, "&lt;ask&gt;")
}

// readItems takes numbers and booleans as written, and a lone value as a list of one.
func readItems(arg *template.Arg, value wire.Value) ([]string, error) {
	values, wanted := []wire.Value{value}, "a string"
	if arg.List {
		if text := strings.TrimSpace(value.Text()); strings.HasPrefix(text, "[") && wire.CheckJSON(text) == nil {
			value = wire.JSON(text).Value()
		}
		if wanted = "an array of strings"; value.IsArray() || value.Is(`""`) {
			values = slices.Collect(value.Items())
		}
	}
	items := make([]string, len(values))
	for i, v := range values {
		switch {
		case v.IsString():
			items[i] = v.Text()
			if line := strings.TrimRight(items[i], "\r\n"); !strings.ContainsAny(line, "\r\n") { // as read from a file
				items[i] = line
			}
		case v.IsObject() || v.IsArray() || !v.Exists():
			return nil, fmt.Errorf("%s must be %s", arg.Name, wanted)
		default:
			items[i] = string(v.JSON())
		}
	}
	return items, nil
}

// Names lists what a change may give.
func (s *Store) Names() []string {
	if s.hasProfiles {
		return append(s.template.Names(), ProfileKey)
	}
	return s.template.Names()
}

// MentionedIn guesses which names a broken update gave.
func (s *Store) MentionedIn(line, toolName string) []string {
	line = strings.NewReplacer("\x00", "", `\"`, `"`).Replace(line) // UTF-16 has NULs between its letters
	if _, arguments, found := strings.Cut(line, "arguments"); found {
		line = arguments
	}
	line = strings.ReplaceAll(line, `"name":"`+toolName, "")
	return slices.DeleteFunc(s.Names(), func(name string) bool { return !strings.Contains(line, `"`+name+`"`) })
}
