package relay

import (
	"errors"
	"fmt"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/args"
	"superargs/relay/client"
	"superargs/relay/mcp"
	"superargs/relay/update"
	"superargs/relay/upstream"
	"superargs/relay/wire"
	"superargs/template/mask"
)

// maxBacklog is how many bytes of requests may wait for the server.
const maxBacklog = 256 << 20

// A router decides where each message goes. Its only state is the held requests.
// Read on for a message's way: fromClient and route take it to the server, and
// FromServer and Reply bring the answer back. All of it runs under the lock.
type router struct {
	config  Config
	client  *client.Client
	server  *upstream.Server
	args    *args.Store
	updater *update.Updater
	secrets *mask.Set
	log     *wire.Log
	held    queue
}

// fromClient handles at once what must flow even while requests are held. The rest takes its turn.
func (rt *router) fromClient(msg wire.Message) {
	r, conn := rt.client.SpareRequests.Get(), rt.server.Conn()
	if msg.Fault() == nil {
		r.Request = mcp.ReadRequest(msg)
	}
	isPing := r.Method == mcp.Ping && r.Era == mcp.Legacy
	switch {
	case msg.Fault() != nil && !rt.client.Tools.Own().IsMentioned(msg):
		rt.reject(msg, "")
	case msg.Fault() == nil && r.Method == "":
		rt.client.Requests.ForwardResponse(msg)
	case r.Method == mcp.Cancelled && r.ID == "":
		rt.cancel(conn, msg)
	case r.Method == mcp.Listen && r.ID != "" && r.Era == mcp.Modern:
		rt.listen(conn, r, msg)
	case isPing && rt.server.State() != upstream.Running:
		rt.client.Replies.Result(r, "{}")
	case rt.overflows(r, msg):
		rt.client.Replies.Error(r, wire.InternalError("The server is not taking requests, and those waiting for it have reached the limit of 256 MiB."))
	case isPing, conn != nil && r.ServesCallInFlight() && (rt.updater.IsBusy() || rt.server.State() == upstream.Draining):
		conn.Send(r, msg)
	case !rt.held.isEmpty() || rt.route(r, msg):
		rt.client.Replies.Keep(r, nil)
		rt.held.add(r, msg)
	}
}

// route takes a request whose turn has come. If it must wait, it is offered again after each event.
func (rt *router) route(r *client.Request, msg wire.Message) (mustWait bool) {
	if r.IsCancelled() && rt.readCall(r, msg).Kind != mcp.Update { // a cancelled update still pauses calls
		return false
	}
	if rt.updater.IsBusy() || !rt.server.Admits(r) {
		return true
	}
	if r.Era == mcp.Modern && !r.IsHandshake() {
		rt.client.Remember(r, msg)
	}
	switch call := rt.readCall(r, msg); {
	case msg.Fault() != nil:
		rt.reject(msg, " "+rt.updater.CountAsRefused(msg))
	case call.Kind == mcp.Update:
		rt.updater.Take(r, msg, call)
	case call.Err != nil:
		rt.client.Replies.Fail(r, call.Err.Error()+".")
	case r.ActsOnTarget() && rt.args.Paused() != nil:
		rt.client.Replies.Fail(r, rt.updater.WhyPaused())
	case r.Method == mcp.Initialized:
		rt.server.ForwardInitialized(msg)
	case rt.server.Prepare(r, msg): // it is the server's handshake
	case !rt.server.Admits(r): // it has started the server
		return true
	case rt.server.State() != upstream.Running:
		rt.StandIn(r, msg)
	case call.Kind == mcp.Describe:
		rt.describe(r, call.Arguments.JSON())
	case call.Tool != "" && (call.Wrapped || len(rt.args.Unset()) > 0):
		return rt.sendIfAllowed(r, msg, call)
	default:
		rt.server.Conn().Send(r, msg)
	}
	return false
}

func (rt *router) readCall(r *client.Request, msg wire.Message) mcp.Call {
	return rt.client.Tools.Own().ReadCall(&r.Request, msg, rt.client.Tools.ServerHas)
}

// sendIfAllowed is for a call that depends on what the server says of its tool.
func (rt *router) sendIfAllowed(r *client.Request, msg wire.Message, call mcp.Call) (mustWait bool) {
	conn, incomplete := rt.server.Conn(), len(rt.args.Unset()) > 0
	tools, err := conn.Tools.Known()
	if first := rt.held.awaitsToolsOf(r, conn); first != conn {
		err = errors.New("the server ended when it was asked for its tools") // and would end again
	}
	switch {
	case tools == nil && err == nil:
		return true
	case errors.Is(err, upstream.ErrVersion): // the call will get that error too, which its client must see
		conn.Send(r, msg, call.Edits...)
	case err != nil && incomplete:
		rt.client.Replies.Fail(r, fmt.Sprintf("Not run: %v. %s", err, rt.updater.UnsetHint()))
	case err != nil:
		rt.client.Replies.Fail(r, fmt.Sprintf("Not run: %v.", err))
	case call.Wrapped && tools.Find(call.Tool).AppOnly:
		rt.client.Replies.Fail(r, "Not run: that tool is only for the server's own app, and not for the model.")
	case incomplete && tools.MayChange(call.Tool): // it could run on the server's default target
		rt.client.Replies.Fail(r, rt.updater.WhyReadOnly())
	default:
		conn.Send(r, msg, call.Edits...)
	}
	return false
}

// FromServer takes each message of the present server.
func (rt *router) FromServer(conn *upstream.Conn, msg wire.Message) {
	method := msg.Method()
	if hasSecrets := rt.secrets.HasSecrets(); hasSecrets || len(rt.args.Unset()) > 0 {
		// A short secret may be part of any result by chance.
		if isComplaint := mcp.IsComplaint(method, msg); hasSecrets || isComplaint {
			msg = msg.Masked(rt.secrets, isComplaint)
		}
	}
	switch {
	case rt.client.Subscriptions.Intercept(msg, method, rt.secrets.Text):
	case method == "":
		conn.Receive(msg)
	case msg.ID() != "":
		conn.ForwardRequest(msg)
	case method == mcp.Cancelled:
		rt.client.Requests.ForwardCancel(msg)
	default:
		conn.Note(method, msg)
		rt.client.Out.Put(msg)
	}
}

// Reply passes on the server's reply to r, with the few edits that replies get.
func (rt *router) Reply(conn *upstream.Conn, r *client.Request, reply wire.Message) {
	c, refused := rt.client, reply.Error().Exists()
	edits := reply.WithID(r.ID)
	switch {
	case refused && r.OnlyWeAnnounced(reply, c.Announced, conn.Capabilities):
		rt.log.Printf("the server lacks %s, so superargs gave the empty answer", r.Method)
		rt.replyEmpty(r)
		return
	case refused && r.Method == mcp.ListTools && c.Tools.IsFirstPage(r) && !r.IsClientsFault(reply): // our tool must stay in reach
		rt.log.Printf("the server answered tools/list with %s", mcp.DescribeError(reply, rt.secrets.Text))
		if mcp.Code(reply) != jsonrpc2.CodeMethodNotFound {
			rt.noteServerFailure(r, reply)
			conn.Tools.WhenListable(func() { c.Announce() })
		}
		rt.listOwnTools(r)
		return
	case r.IsHandshake():
		if reply.Result().IsObject() {
			c.Announced = mcp.WithChangingLists(reply.Result())
			edits = append(edits, r.EditHandshake(reply, c.Announced, rt.updater.Instructions())...)
		}
	case (refused || rt.config.Fail || len(rt.args.Unset()) > 0) && mcp.IsFailure(reply):
		if rt.noteServerFailure(r, reply); len(rt.args.Unset()) > 0 {
			edits = append(edits, mcp.AddToFailure(reply, rt.updater.UnsetHint())...)
		}
	case r.Method == mcp.ListTools && reply.Result().IsObject():
		edits = append(edits, rt.editToolList(r, reply)...)
	default:
		edits = append(edits, r.EditResult(reply)...)
	}
	c.Subscriptions.NoteAnswer(r, !refused)
	c.Replies.Send(r, reply, edits...)
}

// StandIn answers for a server that is not running.
func (rt *router) StandIn(r *client.Request, msg wire.Message) {
	c, refusal := rt.client, mcp.StandInRefusal(&r.Request, msg)
	switch {
	case r.Method == mcp.Discover && rt.config.Era == mcp.Legacy && c.Era() == mcp.Legacy:
		// A client that can't fall back may show its own words in place of ours.
		rt.log.Printf("sent the client to initialize; one that speaks only MCP %s needs --era modern", mcp.OldestModern)
		c.Replies.Send(r, wire.Failure(r.ID, mcp.SendToLegacy()))
	case refusal != nil:
		c.Replies.Error(r, refusal)
	case r.IsHandshake():
		c.Remember(r, msg)
		c.Announced, rt.updater.OwesInstructions = mcp.StandInCapabilities(r.Era), true
		c.Replies.Result(r, mcp.StandInHandshake(&r.Request, msg, rt.config.Version, rt.updater.Instructions()))
	case r.Method == mcp.SetLevel, r.Method == mcp.Unsubscribe: // the next server gets the outcome
		c.Subscriptions.NoteSent(r)
		rt.replyEmpty(r)
	case r.Method == mcp.ListTools, r.EmptyResult() != "" && r.Method != mcp.Subscribe:
		if len(rt.args.Unset()) == 0 { // a failure or timeout has cost it the real list
			c.Replies.Blame(r)
		}
		if r.Method == mcp.ListTools {
			rt.listOwnTools(r)
		} else {
			rt.replyEmpty(r)
		}
	default:
		o := rt.updater.Outcome()
		if rt.server.State() == upstream.Waiting {
			o.Stderr = "" // a trial's complaint about an unset value explains nothing
		}
		c.Replies.Fail(r, o.Text())
	}
}

// reject answers a line that is not a message.
func (rt *router) reject(msg wire.Message, note string) {
	id, fault := rt.client.UnknownID(), msg.Fault()
	// The id of a broken reply is the server's, and may equal one of the client's own.
	if isReply := msg.Method() == "" && (msg.Contains(`"result"`) || msg.Contains(`"error"`)); !isReply && msg.ID() != "" {
		id = msg.ID()
	}
	rt.log.Printf("rejected a line from the client: %s", fault.Message)
	rt.client.Replies.NoteFailure(errors.New("a line was not accepted"))
	rt.client.Out.Put(wire.Failure(id, &jsonrpc2.Error{Code: fault.Code, Message: "The line was not accepted: " + fault.Message + "." + note}))
}

// cancel makes sure that the request gets no reply and, if held, never runs.
func (rt *router) cancel(conn *upstream.Conn, notice wire.Message) {
	id := mcp.CancelledID(notice).ID()
	if conn != nil && conn.Cancel(id, notice) {
		return
	}
	if r := rt.client.Replies.Cancel(id); r != nil && r.Method == mcp.Listen && conn != nil {
		conn.Put(notice)
	}
}

func (rt *router) listen(conn *upstream.Conn, r *client.Request, msg wire.Message) {
	rt.client.Remember(r, msg)
	rt.client.Subscriptions.Listen(r, msg)
	if conn != nil {
		conn.Put(msg)
	} else if !rt.updater.IsBusy() && rt.server.Admits(r) {
		rt.server.Prepare(r, msg)
	}
}

// overflows reports whether r is past the limit. An update never is: it is the way out.
func (rt *router) overflows(r *client.Request, msg wire.Message) bool {
	backlog := rt.held.bytes
	if out := rt.server.Outbox(); out != nil && rt.server.Conn() != nil {
		backlog += out.Size()
	}
	return backlog > 0 && backlog+msg.Size() > maxBacklog && msg.Fault() == nil && rt.readCall(r, msg).Kind != mcp.Update
}

// describe answers call_tool with the server's tools.
func (rt *router) describe(r *client.Request, names wire.JSON) {
	cancel := rt.server.Conn().Tools.Fetch(true, func(tools *mcp.Catalog, err error) {
		if err != nil {
			rt.client.Replies.Fail(r, fmt.Sprintf("Not run: %v.", err))
		} else {
			rt.client.Replies.Text(r, tools.Describe(rt.client.Tools.Own(), names.Value()))
		}
	})
	rt.client.Replies.Keep(r, cancel)
}

// noteServerFailure counts an error or isError result if --fail says so, or if it stands for a reply that could not be read.
func (rt *router) noteServerFailure(r *client.Request, reply wire.Message) {
	if rt.config.Fail || reply.Garbled() {
		// The script's own filter may well drop the reply.
		rt.log.Printf("the server answered the request %.60s with %s", r.ID, mcp.DescribeError(reply, rt.secrets.Text))
		rt.client.Replies.Blame(r)
	}
}

func (rt *router) editToolList(r *client.Request, reply wire.Message) []wire.Edit {
	return rt.client.Tools.Edit(r, reply, rt.client.KeepsFirstToolList(), len(rt.args.Unset()) > 0)
}

func (rt *router) listOwnTools(r *client.Request) {
	empty := r.Result(`{"tools":[]}`)
	rt.client.Replies.Send(r, empty, rt.editToolList(r, empty)...)
}

func (rt *router) replyEmpty(r *client.Request) {
	rt.client.Subscriptions.NoteAnswer(r, true)
	rt.client.Replies.Result(r, r.EmptyResult())
}
