// Command record is the Go SDK client that transcripts are recorded from. Each
// argument is a step: "list", or a tool's name, a space and its arguments.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	ctx := context.Background()
	// With a handler, the client subscribes to changes.
	options := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {}}
	client := mcp.NewClient(&mcp.Implementation{Name: "go-client", Version: "1.0.0"}, options)
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: exec.CommandContext(ctx, "server")}, nil)
	for _, step := range os.Args[1:] {
		if tool, arguments, isCall := strings.Cut(step, " "); err == nil && isCall {
			_, err = session.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
		} else if err == nil {
			_, err = session.ListTools(ctx, nil)
		}
	}
	if err == nil {
		err = session.Close()
	}
	if err != nil {
		log.Fatal(err)
	}
}
