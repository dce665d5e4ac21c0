package args

import (
	"cmp"
	"slices"
	"strings"

	"superargs/relay/mcp"
	"superargs/relay/report"
	"superargs/template"
	"superargs/template/mask"
	"superargs/template/profile"
)

// Schema returns the arguments of our tool. It says nothing of the present values, since clients cache it.
func Schema(t *template.Template, profiles *profile.File) (all []mcp.Property) {
	if profiles != nil {
		all = append(all, profileProperty(profiles))
	}
	for _, arg := range t.Args {
		all = append(all, argProperty(arg))
	}
	if t.Arg(statusKey) == nil {
		all = append(all, mcp.Property{Name: statusKey, Type: "boolean",
			Description: "Alone and true, changes nothing and says how the server is doing and which arguments are set."})
	}
	return all
}

func profileProperty(file *profile.File) mcp.Property {
	p := mcp.Property{Name: ProfileKey, Type: "string"}
	lines := []string{"Switches to a saved target, which replaces every value and brings its own secrets."}
	for _, profile := range file.Profiles {
		if p.Enum = append(p.Enum, profile.Name); profile.Description != "" {
			lines = append(lines, profile.Name+": "+profile.Description)
		}
	}
	p.Description = strings.Join(lines, "\n")
	return p
}

func argProperty(arg *template.Arg) mcp.Property {
	item, hasShownDefault := mcp.Property{Type: "string"}, arg.Default != "" && showsDefault(arg)
	var notes []string
	if hasShownDefault {
		notes = append(notes, "default: "+arg.Default)
	} else if arg.HasDefault {
		notes = append(notes, "optional")
	}
	switch choices := arg.Choices(); {
	case choices != nil && (arg.Secret || slices.ContainsFunc(choices, mask.HasPassword)): // they would give the secrets away
	case choices != nil:
		if item.Enum = choices; hasShownDefault && !slices.Contains(choices, arg.Default) {
			item.Enum = append(item.Enum, arg.Default)
		}
	case arg.Pattern != "" && !mask.HasPassword(arg.Pattern):
		notes = append(notes, "must match: "+arg.Pattern)
	}
	if arg.Secret {
		notes = append(notes, `a secret: pass "`+template.Ask+`"`)
	}
	p := item
	if arg.List {
		p = mcp.Property{Type: "array", Items: &item}
	}
	fills, note := "", ""
	if arg.Fills() != "" {
		fills = "Fills " + arg.Fills() + "."
	}
	if notes != nil {
		note = "(" + strings.Join(notes, "; ") + ")"
	}
	p.Name, p.Description = arg.Name, report.Sentences(cmp.Or(arg.Description, fills, "An argument of the server."), note)
	return p
}
