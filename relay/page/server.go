// Package page serves the form on which the user types values that the model
// must not see. It owns the port, the links and their timers, and knows nothing
// of MCP. No typed value is ever written into a response.
package page

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"
)

const (
	// Lifetime is how long a link stays open.
	Lifetime = 10 * time.Minute
	// Patience is how long a call may wait for the page; clients give up after 60 s.
	Patience = 45 * time.Second

	maxBody  = 1 << 20
	maxLinks = 32 // past this, the oldest closed link is forgotten
)

// A Server owns the port and the latest links. The zero value is ready. It
// listens at the first Open and keeps that port, so that an old link can still
// say what became of it.
type Server struct {
	mu    sync.Mutex
	host  string
	links []*Link // oldest first
}

// Open serves form at a new link on the loopback address.
func (s *Server) Open(form Form, handler Handler) (*Link, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.host == "" {
		listener, err := net.Listen("tcp4", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		s.host = listener.Addr().String()
		server := &http.Server{Handler: s, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
		server.SetKeepAlivesEnabled(false)
		go func() { _ = server.Serve(listener) }() // until the process exits
	}
	if i := slices.IndexFunc(s.links, (*Link).isClosed); i >= 0 && len(s.links) >= maxLinks {
		s.links = slices.Delete(s.links, i, i+1)
	}
	link := newLink("http://"+s.host+"/"+rand.Text(), form, handler) // 130 random bits
	s.links = append(s.links, link)
	return link, nil
}

// find returns the link at path, or nil, and the only host that is ours.
func (s *Server) find(path string) (link *Link, host string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	url := []byte("http://" + s.host + path)
	for _, link := range s.links {
		if subtle.ConstantTimeCompare(url, []byte(link.URL)) == 1 {
			return link, s.host
		}
	}
	return nil, s.host
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Cache-Control", "no-store")
	link, host := s.find(r.URL.Path)
	switch origin := r.Header.Get("Origin"); {
	case r.Host != host: // DNS rebinding
		http.Error(w, "Wrong host. Open the link exactly as it was given.", http.StatusForbidden)
	case origin != "" && origin != "http://"+host:
		http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
	case link == nil:
		view{Unknown: true}.render(w, http.StatusNotFound)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		link.view().render(w, http.StatusOK)
	case r.Method == http.MethodPost:
		post(w, r, link)
	default:
		http.Error(w, "Only GET and POST are served.", http.StatusMethodNotAllowed)
	}
}

func post(w http.ResponseWriter, r *http.Request, link *Link) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > maxBody {
		http.Error(w, "The form is over the limit of 1 MiB.", http.StatusRequestEntityTooLarge)
		return
	}
	unused := false
	switch {
	case r.PostForm.Has(":cancel"):
		link.tell(Handler.Cancel)
	case err != nil || !link.view().matches(r.PostForm):
		http.Error(w, "This is not the page's form.", http.StatusBadRequest)
		return
	default:
		unused = !link.submit(r.PostForm)
	}
	shown := link.view()
	shown.Unused = unused
	shown.render(w, http.StatusOK)
}
