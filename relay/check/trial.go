package check

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay"
)

// trial opens a session as a client would, and lists the tools.
func trial(ctx context.Context, config relay.Config) (text string, ok bool) {
	config.CallTool = relay.CallToolNever
	ours, theirs := net.Pipe()
	session := relay.New(config, theirs, io.Discard)
	served := make(chan struct{})
	go func() {
		session.Serve(theirs)
		close(served)
	}()
	refuse := jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "This is only a trial start."}
	}).SuppressErrClosed()
	ctx, cancel := context.WithCancel(ctx)
	conn := jsonrpc2.NewConn(ctx, jsonrpc2.NewPlainObjectStream(ours), refuse, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	defer func() {
		cancel()
		session.Abort()
		<-served
	}()

	// The session greets the child itself, and answers within the start timeout if that fails.
	listing, stop := context.WithTimeout(ctx, 2*config.StartTimeout.Duration)
	defer stop()
	var result struct {
		Tools []struct{ Name string }
	}
	if err := conn.Call(listing, "tools/list", json.RawMessage(config.BareParams()), &result); err != nil {
		return fmt.Sprintf("The server did not list its tools: %v", err), false
	}
	text, up, down := session.Status()
	if up {
		var names []string
		for _, tool := range result.Tools {
			names = append(names, tool.Name)
		}
		text = "Tools: " + strings.Join(names, ", ") + "\n" + text
	}
	return text, up || !down && len(config.Template.Unset(nil)) > 0
}
