// Command example is a small MCP server for a folder of notes. It can't start
// without that folder, which makes it a server for superargs to wrap.
package main

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type notes struct{ files fs.FS }

type searchInput struct {
	Text string `json:"text" jsonschema:"what to look for, in any letter case"`
}

type readInput struct {
	Name string `json:"name" jsonschema:"the note's path, as search_notes gives it"`
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: example FOLDER")
	}
	root, err := os.OpenRoot(os.Args[1]) // keeps every read inside the folder
	if err != nil {
		log.Fatal(err)
	}
	n := notes{root.FS()}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1.0.0"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "search_notes", Description: "Finds the lines of Markdown notes that hold a text."}, n.search)
	mcp.AddTool(server, &mcp.Tool{Name: "read_note", Description: "Returns one note."}, n.read)
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func (n notes) search(_ context.Context, _ *mcp.CallToolRequest, in searchInput) (*mcp.CallToolResult, any, error) {
	var found []string
	err := fs.WalkDir(n.files, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !strings.HasSuffix(path, ".md") {
			return err
		}
		note, err := fs.ReadFile(n.files, path)
		for line := range strings.Lines(string(note)) {
			if strings.Contains(strings.ToLower(line), strings.ToLower(in.Text)) {
				found = append(found, fmt.Sprintf("%s: %s", path, strings.TrimSpace(line)))
			}
		}
		return err
	})
	if found == nil {
		found = []string{"No note holds that text."}
	}
	return text(strings.Join(found, "\n")), nil, err
}

func (n notes) read(_ context.Context, _ *mcp.CallToolRequest, in readInput) (*mcp.CallToolResult, any, error) {
	note, err := fs.ReadFile(n.files, in.Name)
	return text(string(note)), nil, err
}

func text(s string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: s}}}
}
