package page

import (
	"crypto/rand"
	_ "embed"
	html "html/template"
	"net/http"
	"sync"

	"superargs/relay/report"
)

//go:embed page.html
var source string

// Parsed on first use: most sessions never open a page.
var layout = sync.OnceValue(func() *html.Template { return html.Must(html.New("page").Parse(source)) })

// A view is what one response shows.
type view struct {
	Form
	report.Outcome
	Closed  bool
	Unknown bool // there is no such link
	Unused  bool // the values that this request sent were not tried
	Nonce   string
}

func (v view) render(w http.ResponseWriter, status int) {
	v.Nonce = rand.Text()
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+v.Nonce+"'; script-src 'nonce-"+v.Nonce+
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, our own form's Origin would be null
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = layout().Execute(w, v) // fails only if the browser has gone
}
