// Package page serves the one-time form on which the user types values that the
// model must not see.
package page

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	_ "embed"
	"errors"
	html "html/template"
	"io"
	"log"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"superargs/template"
)

const maxBody = 1 << 20

//go:embed page.html
var source string

// Parsed on first use: most sessions never open a page.
var layout = sync.OnceValue(func() *html.Template { return html.Must(html.New("page").Parse(source)) })

// A Form is what the page asks for, and for which command.
type Form struct {
	Command []template.Segment
	Fields  []*template.Arg
}

// An Outcome is what became of a submission.
type Outcome struct {
	Text   string
	Stderr string
	Failed bool
	Closed bool // there is no trying again
}

// A Page is a form on a port of its own.
type Page struct {
	URL string

	form     Form
	submit   func(template.Values) Outcome
	path     string
	listener net.Listener
	server   *http.Server
}

// Open serves form on the loopback address. submit may take as long as it needs.
func Open(form Form, submit func(template.Values) Outcome) (*Page, error) {
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	p := &Page{form: form, submit: submit, path: "/" + rand.Text(), listener: listener} // 130 random bits
	p.URL = "http://" + listener.Addr().String() + p.path
	p.server = &http.Server{Handler: p, ReadHeaderTimeout: 10 * time.Second, ErrorLog: log.New(io.Discard, "", 0)}
	p.server.SetKeepAlivesEnabled(false)         // so that closing the port closes the page
	go func() { _ = p.server.Serve(listener) }() // ends when the listener is closed
	return p, nil
}

// Close closes the port at once. A response under way is still delivered.
func (p *Page) Close() {
	_ = p.listener.Close()
	go func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		_ = p.server.Shutdown(ctx)
		_ = p.server.Close()
	}()
}

func (p *Page) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+nonce+"'; script-src 'nonce-"+nonce+
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Cache-Control", "no-store")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, our own form's Origin would be null
	header.Set("X-Content-Type-Options", "nosniff")

	host, origin := p.listener.Addr().String(), r.Header.Get("Origin")
	switch {
	case r.Host != host: // DNS rebinding
		http.Error(w, "Wrong host. Open the link exactly as it was given.", http.StatusForbidden)
	case origin != "" && origin != "http://"+host:
		http.Error(w, "Requests from other sites are refused.", http.StatusForbidden)
	case subtle.ConstantTimeCompare([]byte(r.URL.Path), []byte(p.path)) != 1:
		http.Error(w, "Wrong link. Open it exactly as it was given.", http.StatusNotFound)
	case r.Method == http.MethodGet || r.Method == http.MethodHead:
		p.render(w, nonce, nil)
	case r.Method == http.MethodPost:
		p.take(w, r, nonce)
	default:
		http.Error(w, "Only GET and POST are served.", http.StatusMethodNotAllowed)
	}
}

func (p *Page) take(w http.ResponseWriter, r *http.Request, nonce string) {
	r.Body = http.MaxBytesReader(w, r.Body, maxBody)
	err := r.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge || r.ContentLength > maxBody {
		http.Error(w, "The form is over the limit of 1 MiB.", http.StatusRequestEntityTooLarge)
		return
	}
	typed := template.Values{}
	for _, field := range p.form.Fields {
		oneLine, severalLines := field.Name, field.Name+":lines"
		if err != nil || !r.PostForm.Has(oneLine) && !r.PostForm.Has(severalLines) {
			http.Error(w, "This is not the page's form.", http.StatusBadRequest)
			return
		}
		short, long := strings.TrimSpace(r.PostForm.Get(oneLine)), strings.TrimSpace(r.PostForm.Get(severalLines))
		if short != "" && long != "" {
			p.render(w, nonce, &Outcome{Text: "Both boxes of " + field.Name + " were filled in. Use one of them.", Failed: true})
			return
		}
		typed[field.Name] = items(field, short+long)
	}
	outcome := p.submit(typed)
	p.render(w, nonce, &outcome)
}

// items undoes the CRLF that browsers send, and makes each line of a list an item.
func items(field *template.Arg, text string) []string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if !field.List {
		return []string{text}
	}
	list := []string{}
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			list = append(list, line)
		}
	}
	return list
}

func (p *Page) render(w http.ResponseWriter, nonce string, outcome *Outcome) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_ = layout().Execute(w, struct { // fails only if the browser has gone
		Form
		Nonce   string
		Outcome *Outcome
	}{p.form, nonce, outcome})
}
