package client

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// A Request is a request or notification of the client's. It holds none of its line.
type Request struct {
	mcp.Request
	closed    bool // answered or cancelled
	cancelled bool
	kept      *kept // nil for most, which go straight to the server
}

type kept struct {
	since    time.Time
	order    int
	onCancel func()
}

// IsOpen reports whether the client still waits for a reply.
func (r *Request) IsOpen() bool { return r.ID != "" && !r.closed }

// IsCancelled reports whether the client cancelled the request while it was kept.
func (r *Request) IsCancelled() bool { return r.cancelled }

// Age is the time since the request was first kept.
func (r *Request) Age() time.Duration { return time.Since(r.kept.since) }

// Replies sees to it that each request gets at most one reply, and remembers the
// first that superargs itself refused or failed.
type Replies struct {
	out  *wire.Outbox
	log  *wire.Log
	open map[wire.ID][]*Request // those that are kept; scripts reuse ids
	kept int
	err  error
}

// Keep notes a request that is not simply passed on, so that a cancellation finds
// it. onCancel may be nil, and replaces that of an earlier Keep.
func (rs *Replies) Keep(r *Request, onCancel func()) {
	if r.kept == nil {
		rs.kept++
		r.kept = &kept{since: time.Now(), order: rs.kept}
		if r.IsOpen() {
			rs.open[r.ID] = append(rs.open[r.ID], r)
		}
	}
	r.kept.onCancel = onCancel
}

// Release undoes Keep.
func (rs *Replies) Release(r *Request) {
	if r.kept == nil {
		return
	}
	switch i := slices.Index(rs.open[r.ID], r); {
	case i < 0:
	case len(rs.open[r.ID]) == 1:
		delete(rs.open, r.ID)
	case i == 0:
		rs.open[r.ID] = rs.open[r.ID][1:]
	default:
		rs.open[r.ID] = slices.Delete(rs.open[r.ID], i, i+1)
	}
	r.kept = nil
}

// Cancel closes the oldest kept request of that id, and returns it. It returns nil if there is none.
func (rs *Replies) Cancel(id wire.ID) *Request {
	if len(rs.open[id]) == 0 {
		return nil
	}
	r := rs.open[id][0]
	onCancel := r.kept.onCancel
	r.closed, r.cancelled = true, true
	if rs.Release(r); onCancel != nil {
		onCancel()
	}
	return r
}

// Send gives r its one reply, unless it needs none or has had it.
func (rs *Replies) Send(r *Request, reply wire.Message, edits ...wire.Edit) {
	if r.IsOpen() {
		r.closed = true
		rs.Release(r)
		rs.out.Put(reply, edits...)
	}
}

// Result answers with a result of our own.
func (rs *Replies) Result(r *Request, result wire.JSON) { rs.Send(r, r.Result(result)) }

// Text answers a call of one of our tools.
func (rs *Replies) Text(r *Request, text string) { rs.Result(r, mcp.ToolResult(text, false)) }

// Fail says why r can't run. A tool's call gets that as a result, which the model gets
// to read. A call that asks for a task has no such result.
func (rs *Replies) Fail(r *Request, why string) {
	if r.Method != mcp.CallTool || r.IsTask || r.ID == "" {
		rs.Error(r, wire.InternalError(why))
		return
	}
	rs.Blame(r)
	rs.Result(r, mcp.ToolResult(why, true))
}

// Error answers with an error of our own.
func (rs *Replies) Error(r *Request, failure *jsonrpc2.Error) {
	if r.ID == "" {
		rs.log.Printf("dropped a %.60q notification", r.Method)
	}
	rs.Blame(r)
	rs.Send(r, wire.Failure(r.ID, failure))
}

// Blame notes that r has not had the result that it asked for.
func (rs *Replies) Blame(r *Request) {
	if r.IsOpen() || r.ID == "" && r.ActsOnTarget() {
		rs.NoteFailure(fmt.Errorf("the request %.60s (%.60q) was refused or failed", r.ID, r.Method))
	}
}

// NoteFailure notes a failure that has no request to blame.
func (rs *Replies) NoteFailure(err error) { rs.err = cmp.Or(rs.err, err) }

// Err returns the first failure.
func (rs *Replies) Err() error { return rs.err }

// FailAll gives each request that is still kept an error, in order.
func (rs *Replies) FailAll(why string) {
	all := slices.Concat(slices.Collect(maps.Values(rs.open))...)
	slices.SortFunc(all, func(a, b *Request) int { return a.kept.order - b.kept.order })
	for _, r := range all {
		rs.Error(r, wire.InternalError(why))
	}
}
