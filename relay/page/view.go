package page

import (
	"crypto/rand"
	_ "embed"
	"fmt"
	"net/http"
	"slices"

	g "maragu.dev/gomponents"
	h "maragu.dev/gomponents/html"

	"superargs/relay/report"
	"superargs/template"
)

// gomponents escapes every text and attribute. html/template would too, but its use of
// reflection keeps the linker from dropping unused methods, which costs 1.8 MB of memory.

var (
	//go:embed page.css
	styles string
	//go:embed page.js
	script string
)

// A view is what one response shows.
type view struct {
	Form
	report.Outcome
	Closed  bool
	Unknown bool // there is no such link
	Unused  bool // the values that this request sent were not tried
}

func (v view) render(w http.ResponseWriter, status int) {
	nonce := rand.Text()
	header := w.Header()
	header.Set("Content-Security-Policy", "default-src 'none'; style-src 'nonce-"+nonce+"'; script-src 'nonce-"+nonce+
		"'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'")
	header.Set("Referrer-Policy", "same-origin") // with no-referrer, our own form's Origin would be null
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_ = h.Doctype(h.HTML(h.Lang("en"), // fails only if the browser has gone
		h.Meta(h.Charset("utf-8")),
		h.Meta(h.Name("viewport"), h.Content("width=device-width, initial-scale=1")),
		h.TitleEl(g.Text(v.heading()+" · superargs")),
		h.StyleEl(g.Attr("nonce", nonce), g.Raw(styles)),
		h.Main(h.H1(g.Text(v.heading())), g.If(v.Summary != "" || v.Unused, v.outcome()), v.body()),
		h.Script(g.Attr("nonce", nonce), g.Raw(script)),
	)).Render(w)
}

func (v view) heading() string {
	switch {
	case v.Unknown:
		return "Unknown link"
	case v.Failed:
		return "That did not work"
	case v.Running:
		return "Done"
	case v.Closed:
		return "Nothing more to do here"
	}
	return "Private entry"
}

func (v view) outcome() g.Node {
	class, role, whyUnused := "outcome", "status", " an earlier try was under way."
	if v.Failed {
		class, role = "outcome failed", "alert"
	} else if v.Running {
		class = "outcome running"
	}
	if v.Closed {
		whyUnused = " this link is closed."
	}
	return h.Div(h.Class(class), h.Role(role),
		g.If(v.Unused, h.P(h.Strong(g.Text("What you just sent was not used:")), g.Text(whyUnused))),
		h.P(g.Text(v.Summary)),
		g.If(v.Stderr != "", g.Group{
			soft(h.ID("stderr"), g.Text("From the server's stderr. "+v.Legend())),
			h.Pre(h.TabIndex("0"), h.Role("region"), h.Aria("labelledby", "stderr"), g.Text(v.Stderr)),
		}),
		g.If(v.Failed && !v.Closed, h.P(g.Text("You can try again below."))),
	)
}

func (v view) body() g.Node {
	switch {
	case v.Unknown:
		return h.P(g.Text("This link is incomplete or too old, and takes no value. Open it exactly as it was given, or ask for a new one in your conversation."))
	case v.Closed:
		return h.P(g.Text("You can close this tab and go back to your conversation. To type a value again, ask there for a new link."))
	}
	var fields g.Group
	for i, arg := range v.Fields {
		fields = append(fields, v.field(i, arg))
	}
	return g.Group{
		g.If(v.Summary == "", h.P(g.Text("What you type here goes to the command below. The model does not see it."))),
		g.If(v.Summary == "" && v.Why != "", h.P(h.Class("outcome"), g.Text(v.Why))),
		h.H2(g.Text("The command")),
		h.Pre(h.ID("command"), g.Map(v.Command, segment)),
		g.If(slices.ContainsFunc(v.Command, func(s template.Segment) bool { return s.Filled }),
			soft(g.Text("The "), h.Mark(g.Text("highlighted")), g.Text(" parts were chosen in the conversation. Go on only if they are what you expect."))),
		h.Form(h.Method("post"), g.Attr("accept-charset", "utf-8"), fields, h.Div(h.Class("row actions"),
			h.Button(h.Type("submit"), h.ID("start"), g.Text("Start the server")),
			h.Button(h.Type("submit"), h.FormAttr("cancel"), h.Name(":cancel"), g.Text("Cancel")),
		)),
		h.Form(h.Method("post"), h.ID("cancel")), // a form of its own, so that Cancel sends no value
		soft(g.Text("superargs serves this page from your own computer, for up to ten minutes. It saves nothing to disk.")),
	}
}

func segment(s template.Segment) g.Node {
	switch {
	case s.Filled:
		return h.Mark(h.Title(s.Name), g.Text(s.Text))
	case s.Name != "":
		return h.B(g.Text(s.Text))
	}
	return g.Text(s.Text)
}

func (v view) field(i int, arg *template.Arg) g.Node {
	id, about := fmt.Sprint("value-", i), fmt.Sprint("about-", i)
	labelled := g.Group{h.ID(id), h.Aria("describedby", about)}
	verbatim := g.Group{g.Attr("autocapitalize", "off"), g.Attr("spellcheck", "false")}
	lines := g.Group{h.Name(arg.Name + ":lines"), h.AutoComplete("off"), verbatim}
	return g.Group{
		h.Label(h.Class("name"), h.For(id), g.Text(arg.Name)),
		soft(h.ID(about), g.Text(arg.Description),
			g.If(arg.List, g.Text(" One item on each line (not masked).")),
			g.If(v.keeps(arg), h.Strong(g.Text(" Leave it empty to keep what you typed before."))),
			g.If(!v.keeps(arg) && arg.HasDefault, g.Text(" Leave it empty for the default."))),
		g.If(arg.List, h.Textarea(labelled, lines, h.Rows("4"))),
		g.If(!arg.List, h.Div(h.Class("single"),
			h.Div(h.Class("row"),
				h.Input(h.Type("password"), labelled, h.Name(arg.Name), h.AutoComplete("current-password"), verbatim),
				h.Button(h.Type("button"), h.Aria("label", "Show "+arg.Name), h.Aria("pressed", "false"), g.Attr("hidden"), g.Text("Show"))),
			h.Details(
				h.Summary(h.Class("soft"), g.Text("Several lines, such as a PEM key (not masked)")),
				h.Textarea(lines, h.Aria("label", arg.Name+", on several lines"), h.Rows("6"))))),
		g.If(v.keeps(arg) && v.optional(arg), h.Label(h.Class("soft"), h.Input(h.Type("checkbox"), h.Name(arg.Name+":clear")), g.Text(" Clear "+arg.Name))),
	}
}

func soft(children ...g.Node) g.Node { return h.P(h.Class("soft"), g.Group(children)) }
