// Command word is an MCP server on the Go SDK whose tools depend on its argument.
package main

import (
	"context"
	"flag"
	"log"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type listener struct {
	To string `json:"to"`
}

func main() {
	optional := flag.Bool("optional", false, "start even without a word")
	legacyOnly := flag.Bool("legacy-only", false, "speak no revision after 2025-11-25")
	flag.Parse()

	var options mcp.ServerOptions
	if *legacyOnly {
		options.SupportedProtocolVersions = []string{"2025-11-25", "2025-06-18"}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "word", Version: "1.0.0"}, &options)
	word := flag.Arg(0)
	say := func(_ context.Context, _ *mcp.CallToolRequest, in listener) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: word + ", " + in.To}}}, nil, nil
	}
	mcp.AddTool(server, &mcp.Tool{Name: "say"}, say)
	if regexp.MustCompile(`^[a-z]+$`).MatchString(word) {
		mcp.AddTool(server, &mcp.Tool{Name: "say_" + word}, say)
	} else if !*optional {
		log.Fatal("no word given")
	}
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}
