package check

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"strings"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay"
	"superargs/relay/args"
	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// A trial is a session with the relay, as a script would have it.
type trial struct {
	relay *relay.Relay
	conn  *jsonrpc2.Conn
	peer  mcp.Peer
}

// try starts the server and lists its tools. With a profile it tells say of a page that the user must fill in.
func try(ctx context.Context, config relay.Config, say func(string)) (text string, err error) {
	profile := config.Profile
	config.CallTool, config.Profile = client.CallToolNever, ""
	ours, theirs := net.Pipe()
	t := trial{relay: relay.New(config, theirs, io.Discard), peer: mcp.BarePeer(config.Era)}
	served := make(chan error)
	go func() { served <- t.relay.Serve(theirs) }()
	refuse := jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "This is only a trial start."}
	}).SuppressErrClosed()
	ctx, cancel := context.WithCancel(ctx)
	t.conn = jsonrpc2.NewConn(ctx, jsonrpc2.NewPlainObjectStream(ours), refuse, jsonrpc2.SetLogger(log.New(io.Discard, "", 0)))
	defer func() {
		cancel()
		t.relay.Abort()
		<-served
	}()

	if profile != "" {
		if err := t.switchTo(ctx, config.ToolName, profile, say); err != nil {
			return "", err
		}
	}
	// The relay does the handshake itself, and answers within the start timeout if that fails.
	listing, stop := context.WithTimeout(ctx, 2*config.Start.Duration)
	defer stop()
	var result struct{ Tools []struct{ Name string } }
	if err := t.call(listing, mcp.ListTools, &result); err != nil {
		return "", fmt.Errorf("the server did not list its tools: %w", err)
	}
	o := t.relay.Outcome()
	o.Advice = ""
	switch {
	case o.Failed || !o.Running && (profile != "" || len(config.Template.Unset(nil)) == 0):
		return "", errors.New(o.Text())
	case !o.Running:
		return o.Text(), nil
	case profile != "": // some servers log in only when they are first asked for something
		if err := t.call(listing, "resources/list", nil); err != nil {
			return "", fmt.Errorf("the server started, but did not list its resources: %w", err)
		}
	}
	var names []string
	for _, tool := range result.Tools {
		names = append(names, tool.Name)
	}
	return "Tools: " + strings.Join(names, ", ") + "\n" + o.Text(), nil
}

func (t trial) call(ctx context.Context, method string, result any, params ...wire.Field) error {
	return t.conn.Call(ctx, method, json.RawMessage(t.peer.Params(params...)), result)
}

func (t trial) switchTo(ctx context.Context, tool, profile string, say func(string)) error {
	var result struct {
		Content []struct{ Text string }
		IsError bool
	}
	arguments := wire.Field{Key: "arguments", Value: wire.Object(wire.Text(args.ProfileKey, profile))}
	if err := t.call(ctx, mcp.CallTool, &result, wire.Text("name", tool), arguments); err != nil {
		return err
	}
	if result.IsError {
		return errors.New(result.Content[0].Text)
	}
	for said := false; ; said = true {
		pause := t.relay.Paused()
		switch {
		case pause == nil:
			return nil
		case pause.Link == "":
			return errors.New(pause.Reason)
		case !said:
			say("This profile has a value to type in. Open " + pause.Link)
		}
		select {
		case <-ctx.Done():
			return errors.New("nothing was typed in")
		case <-time.After(100 * time.Millisecond):
		}
	}
}
