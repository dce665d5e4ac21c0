package client

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"slices"

	"superargs/relay/mcp"
	"superargs/relay/wire"
)

// ServerRequests are the requests that the client has yet to answer: the present
// server's, and ours. An answer only ever reaches the one who asked.
type ServerRequests struct {
	out  *wire.Outbox
	log  *wire.Log
	open map[wire.Key]serverRequest

	lastID     int
	asked      bool // some server has sent a request
	renames    bool // one that is gone has, so its ids are spent
	inputEnded bool
}

type serverRequest struct {
	id       wire.ID // as the client knows it
	serverID wire.ID // as the server spelled it; "" for one of ours
	answer   func(reply wire.Message)
}

// newID returns an id that no server uses, even one that is superargs too.
func (s *ServerRequests) newID() wire.ID {
	s.lastID++
	return wire.ID(fmt.Sprintf(`"superargs-%d-%d"`, os.Getpid(), s.lastID))
}

// Forward passes on a request of the server's. answer gets the reply, under whatever id.
func (s *ServerRequests) Forward(request wire.Message, answer func(reply wire.Message)) {
	r := serverRequest{id: request.ID(), serverID: request.ID(), answer: answer}
	if s.inputEnded {
		r.fail()
		return
	}
	if _, taken := s.open[r.id.Key()]; taken || s.renames {
		r.id = s.newID()
	}
	s.asked, s.open[r.id.Key()] = true, r
	s.out.Put(request, request.WithID(r.id)...)
}

// Ask sends a request of our own, and returns its id.
func (s *ServerRequests) Ask(method string, params wire.JSON, answer func(reply wire.Message)) wire.ID {
	id := s.newID()
	s.open[id.Key()] = serverRequest{id: id, answer: answer}
	s.out.Put(wire.Request(id, method, params))
	return id
}

// ForwardResponse hands a reply of the client's to whoever asked.
func (s *ServerRequests) ForwardResponse(reply wire.Message) {
	key := reply.ID().Key()
	r, open := s.open[key]
	if !open || reply.ID() == "" {
		s.log.Printf("dropped a reply of the client that no request was waiting for")
		return
	}
	delete(s.open, key)
	r.answer(reply)
}

// ForwardCancel passes on the server's cancellation of its own request.
func (s *ServerRequests) ForwardCancel(notice wire.Message) {
	id := mcp.CancelledID(notice)
	var edits []wire.Edit
	for key, r := range s.open {
		if r.serverID != "" && r.serverID == id.ID() {
			delete(s.open, key)
			edits = []wire.Edit{id.Replace(wire.JSON(r.id))}
			break
		}
	}
	s.out.Put(notice, edits...)
}

// Withdraw cancels a request that is still open, so that the client closes its dialog.
func (s *ServerRequests) Withdraw(id wire.ID) {
	if _, open := s.open[id.Key()]; open {
		delete(s.open, id.Key())
		s.out.Put(mcp.Cancellation(id))
	}
}

// ServerEnded withdraws its requests. Those of later servers get new ids, so that
// a late answer can't be taken for the answer to one of them.
func (s *ServerRequests) ServerEnded() {
	s.renames = s.asked
	for _, r := range s.ofServer() {
		s.Withdraw(r.id)
	}
}

func (s *ServerRequests) endInput() {
	s.inputEnded = true
	for _, r := range s.ofServer() {
		delete(s.open, r.id.Key())
		r.fail()
	}
}

func (s *ServerRequests) ofServer() []serverRequest {
	all := slices.SortedFunc(maps.Values(s.open), func(a, b serverRequest) int { return cmp.Compare(a.id, b.id) })
	return slices.DeleteFunc(all, func(r serverRequest) bool { return r.serverID == "" })
}

func (r serverRequest) fail() {
	r.answer(wire.Failure(r.serverID, wire.InternalError("The client's input has ended, so it can't answer.")))
}
