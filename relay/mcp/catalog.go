package mcp

import (
	"fmt"
	"slices"
	"strings"

	"superargs/relay/wire"
)

// maxDescribed is the size past which call_tool gives only names and first lines.
const maxDescribed = 16_000

// A Tool is one of the server's.
type Tool struct {
	Name     string
	JSON     wire.JSON
	ReadOnly bool
	Marked   bool // it says whether it is read-only or destructive
	AppOnly  bool // MCP Apps hides it from the model
}

// A Catalog is the server's tools, from all pages.
type Catalog struct {
	Tools []Tool

	byName map[string]int
	marked bool
}

// Add takes in the array of one page. A name counts once.
func (c *Catalog) Add(tools wire.Value) {
	if c.byName == nil {
		c.byName = map[string]int{}
	}
	for item := range tools.Items() {
		readOnly, visibility := item.Get("annotations", "readOnlyHint"), item.Get("_meta", "ui", "visibility")
		tool := Tool{
			Name:     item.Get("name").Text(),
			JSON:     item.JSON(),
			ReadOnly: readOnly.Is("true"),
			Marked:   readOnly.Exists() || item.Get("annotations", "destructiveHint").Exists(),
			AppOnly:  visibility.IsArray() && !visibility.Contains(`"model"`),
		}
		if _, known := c.byName[tool.Name]; !known {
			c.byName[tool.Name], c.Tools, c.marked = len(c.Tools), append(c.Tools, tool), c.marked || tool.Marked
		}
	}
}

// Find returns the tool of that name; the zero Tool if there is none.
func (c *Catalog) Find(name string) Tool {
	if i, known := c.byName[name]; known {
		return c.Tools[i]
	}
	return Tool{}
}

// MayChange reports whether the server tells its read-only tools from the others, and this is not one of them.
func (c *Catalog) MayChange(name string) bool { return c.marked && !c.Find(name).ReadOnly }

// ForModel returns the tools that the model may use, less those that ours hide.
func (c *Catalog) ForModel(own *OwnTools) []Tool {
	return slices.DeleteFunc(slices.Clone(c.Tools), func(tool Tool) bool { return tool.AppOnly || own.Has(tool.Name) })
}

// Describe answers call_tool with {}, or with the names of the tools that it is to describe.
func (c *Catalog) Describe(own *OwnTools, names wire.Value) string {
	wanted := []string{names.Text()}
	for name := range names.Items() {
		wanted = append(wanted, name.Text())
	}
	wanted = slices.DeleteFunc(wanted, func(name string) bool { return name == "" })
	answer := struct {
		Note  string      `json:"note,omitempty"`
		Tools []wire.JSON `json:"tools"`
	}{Tools: []wire.JSON{}}
	tools, size := c.ForModel(own), 0
	for _, tool := range tools {
		if len(wanted) == 0 || slices.Contains(wanted, tool.Name) {
			answer.Tools, size = append(answer.Tools, tool.JSON), size+len(tool.JSON)
		}
	}
	switch {
	case len(answer.Tools) < len(wanted):
		answer.Note = fmt.Sprintf("The server lacks some of those tools. %s with {} names them all.", own.CallTool())
	case len(wanted) == 0 && size > maxDescribed:
		answer.Note = fmt.Sprintf(`For a tool's input schema, call %s with {"describe": ["name"]}.`, own.CallTool())
		for i, tool := range tools {
			firstLine, _, _ := strings.Cut(strings.TrimSpace(tool.JSON.Value().Get("description").Text()), "\n")
			answer.Tools[i] = wire.Object(wire.Text("name", tool.Name), wire.Text("description", fmt.Sprintf("%.120s", firstLine)))
		}
	}
	return string(wire.Encode(answer))
}
