package upstream

import (
	"errors"
	"fmt"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/event"
	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// maxToolPages stops a server whose cursors never end.
const maxToolPages = 10000

// ErrVersion says that the server refuses the revision in the client's latest request.
var ErrVersion = errors.New("the server does not speak the client's revision of MCP")

// Tools finds out, by requests of our own, which tools one server has.
type Tools struct {
	conn *Conn

	catalog *mcp.Catalog // nil until it is fetched, and after the server's list_changed
	err     error        // of the fetch for Known, until Known has returned it
	pending bool

	retrying   *event.Timer
	retryDelay time.Duration
}

// A listing is one walk through the pages of tools/list.
type listing struct {
	conn    *Conn
	catalog mcp.Catalog
	cursors map[wire.JSON]bool
	page    *call
	awaited bool
	timeout *event.Timer
	done    func(*mcp.Catalog, error) // nil once it has been called
}

// Fetch lists the tools anew. A drain waits for it if the client does. After cancel, done is not called.
func (t *Tools) Fetch(awaited bool, done func(*mcp.Catalog, error)) (cancel func()) {
	l := &listing{conn: t.conn, cursors: map[wire.JSON]bool{}, awaited: awaited}
	l.done = func(catalog *mcp.Catalog, err error) {
		t.catalog = catalog
		done(catalog, err)
	}
	limit := t.conn.config.Start.Duration
	l.timeout = t.conn.config.Lock.After(limit, func() { l.end(nil, fmt.Errorf("the server did not answer tools/list within %s", limit)) })
	l.ask("")
	return func() {
		l.done = nil
		l.end(nil, nil)
	}
}

func (l *listing) ask(cursor wire.JSON) {
	params := l.conn.config.Client.Params(wire.Field{Key: "cursor", Value: cursor})
	if l.page = l.conn.ask(l.conn.request(mcp.ListTools, params), l.take); l.awaited {
		l.conn.calls.await(l.page)
	}
}

func (l *listing) take(reply wire.Message) {
	l.catalog.Add(reply.Result().Get("tools"))
	switch cursor := reply.Result().Get("nextCursor"); {
	case l.done == nil:
	case mcp.RefusesVersion(reply):
		l.end(nil, ErrVersion)
	// Some servers say "" for no next page, and then refuse it as a cursor.
	case reply.Error().Exists() && mcp.Code(reply) != jsonrpc2.CodeMethodNotFound && !l.cursors[`""`]:
		l.end(nil, errors.New("tools/list failed with "+mcp.DescribeError(reply, l.conn.config.Secrets.Text)))
	case !cursor.IsString() || l.cursors[cursor.JSON()] || len(l.cursors) == maxToolPages:
		l.end(&l.catalog, nil)
	default:
		l.cursors[cursor.JSON()] = true
		l.ask(cursor.JSON())
	}
}

func (l *listing) end(catalog *mcp.Catalog, err error) {
	l.timeout.Stop()
	l.conn.calls.stopAwaiting(l.page)
	if done := l.done; done != nil {
		l.done = nil
		done(catalog, err)
	}
}

// Known returns the catalog, or why there is none. Both are nil while it is being fetched.
func (t *Tools) Known() (catalog *mcp.Catalog, err error) {
	if catalog, err, t.err = t.catalog, t.err, nil; catalog != nil {
		return catalog, nil
	}
	if err == nil && !t.pending {
		t.pending = true
		t.Fetch(false, func(_ *mcp.Catalog, err error) { t.pending, t.err = false, err })
	}
	return nil, err
}

// WhenListable follows a tools/list that failed. It tries again, ever more rarely, and calls then once that works.
func (t *Tools) WhenListable(then func()) {
	if t.retrying != nil || t.conn.process.stopping {
		return
	}
	t.retryDelay = max(2*t.retryDelay, time.Second)
	t.retrying = t.conn.config.Lock.After(t.retryDelay, func() {
		t.Fetch(false, func(_ *mcp.Catalog, err error) {
			if t.retrying = nil; err == nil {
				then()
			} else {
				t.WhenListable(then)
			}
		})
	})
}
