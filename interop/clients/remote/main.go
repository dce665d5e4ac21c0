// Command remote is the Go SDK's client, worked through its stdin and stdout as
// support/clients.js describes. Its arguments are the server's command.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"os/exec"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	client := mcp.NewClient(&mcp.Implementation{Name: "go-sdk", Version: "1.0.0"}, &mcp.ClientOptions{
		Capabilities:           &mcp.ClientCapabilities{Elicitation: &mcp.ElicitationCapabilities{URL: &mcp.URLElicitationCapabilities{}}},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { emit("toolsChanged", nil) },
		ElicitationHandler: func(_ context.Context, r *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			emit("link", r.Params.URL)
			return &mcp.ElicitResult{Action: "accept"}, nil
		},
	})
	server := exec.Command(os.Args[1], os.Args[2:]...)
	server.Stderr = os.Stderr
	ctx := context.Background()
	session, err := client.Connect(ctx, &mcp.CommandTransport{Command: server}, nil)
	if err != nil {
		reply(nil, err)
		return
	}
	reply(session.InitializeResult().ProtocolVersion, nil)

	for orders := json.NewDecoder(os.Stdin); orders.More(); {
		var call mcp.CallToolParams
		if err := orders.Decode(&call); err != nil {
			log.Fatal(err)
		}
		if call.Name == "" {
			reply(session.ListTools(ctx, nil))
		} else {
			reply(session.CallTool(ctx, &call))
		}
	}
	if err := session.Close(); err != nil {
		log.Print(err)
	}
}

func reply(result any, err error) {
	if err != nil {
		emit("error", err.Error())
	} else {
		emit("reply", result)
	}
}

func emit(event string, data any) {
	if err := json.NewEncoder(os.Stdout).Encode([]any{event, data}); err != nil {
		log.Fatal(err)
	}
}
