package relay

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sourcegraph/jsonrpc2"

	"superargs/relay/wire"
)

// An era is a family of MCP revisions. We never translate between the two.
type era int8

const (
	legacy era = iota // opens with initialize
	modern            // has no handshake: each request's _meta holds the version
)

const (
	newestLegacy = "2025-11-25"
	modernSince  = "2026-07-28"

	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaClientInfo   = "io.modelcontextprotocol/clientInfo"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaServerInfo   = "io.modelcontextprotocol/serverInfo"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"

	codeUnsupportedVersion = -32022
)

var (
	legacyVersions = []string{"2024-11-05", "2025-03-26", "2025-06-18", newestLegacy}
	changingLists  = []string{"tools", "prompts", "resources"}
	// Any update can outdate a result, and one may hold what a value unlocked.
	uncached = []wire.Field{{Key: "ttlMs", Raw: "0"}, {Key: "cacheScope", Raw: `"private"`}}
)

func (r *request) placeInEra() {
	if r.method == methodDiscover || r.method != methodInitialize && r.meta.Get(metaVersion).Text() >= modernSince {
		r.era = modern
	} else {
		r.retry = false // the legacy era has no input_required
	}
}

func (r *request) isListen() bool { return r.method == methodListen && r.id != "" && r.era == modern }

// noteWelcome learns from a request that was accepted in the modern era.
func (c *client) noteWelcome(r *request) {
	if r.era == modern {
		c.meta = strings.Clone(r.meta.Raw)
		c.name = strings.Clone(r.meta.Get(metaClientInfo, "name").Text())
	}
}

// era is the one in which a new child is greeted.
func (c *client) era() era {
	if c.initialize == "" && c.meta != "" {
		return modern
	}
	return legacy
}

// unknownID is the id of an error that answers no readable request. JSON-RPC
// makes it null; later revisions leave it out.
func (c *client) unknownID() string {
	if c.era() == modern || (wire.Value{Raw: c.initialize}).Get("protocolVersion").Text() >= newestLegacy {
		return ""
	}
	return "null"
}

// opensLinks reports whether the sender of r takes URL-mode elicitation.
func (c *client) opensLinks(r *request) bool {
	capabilities := wire.Value{Raw: c.initialize}.Get("capabilities")
	if r.era == modern {
		capabilities = r.meta.Get(metaCapabilities)
	}
	return capabilities.Get("elicitation", "url").Exists()
}

// params returns the params of a request of ours to the child.
func (c *client) params(fields ...wire.Field) string {
	if c.era() == modern {
		fields = append(fields, wire.Field{Key: "_meta", Raw: c.meta})
	}
	return wire.Object(fields...)
}

func isCacheable(method string) bool {
	return method == methodDiscover || method == methodListTools || method == methodRead ||
		method == "prompts/list" || method == "resources/list" || method == "resources/templates/list"
}

// dress adds what the era requires to a result of our own.
func (e era) dress(method, result string) string {
	if e == legacy {
		return result
	}
	fields := []wire.Field{{Key: "resultType", Raw: `"complete"`}}
	if isCacheable(method) {
		fields = append(fields, uncached...)
	}
	return wire.Value{Raw: result}.With(fields...)
}

// eraFields returns what to set in a result of the child's, and notes if it asks for input.
func (run *run) eraFields(r *request, result wire.Value) []wire.Field {
	switch {
	case r.era == legacy:
	case r.actsOnTarget() && result.Get("resultType").Text() == "input_required":
		run.inputRequired[r.subject] = true
	case isCacheable(r.method):
		return slices.Clip(uncached)
	}
	return nil
}

// isStaleRetry keeps what the user confirmed for one target from running on the next.
func (run *run) isStaleRetry(r *request) bool {
	return r.retry && r.actsOnTarget() && !run.inputRequired[r.subject]
}

func (s *Session) greetingEra() era {
	if opener := s.opener(); opener != nil && opener.method == methodDiscover {
		return modern
	}
	return s.client.era()
}

// isProbing reports whether the latest greeting was a discover.
func (s *Session) isProbing() bool { return s.greetedIn == modern }

// fallsBack reports whether a client that probed goes on, with r, in the legacy era.
func (s *Session) fallsBack(r *request) bool {
	return s.isProbing() && s.client.era() == legacy && r.method != methodDiscover
}

// ownGreeting repeats the client's, or makes one up for a script that sent none.
func (s *Session) ownGreeting() (method, params string) {
	switch {
	case s.greetedIn == modern:
		return methodDiscover, s.client.params()
	case s.client.initialize != "":
		return methodInitialize, s.client.initialize
	}
	return methodInitialize, wire.Object(wire.Text("protocolVersion", newestLegacy),
		wire.Field{Key: "capabilities", Raw: "{}"}, wire.Field{Key: "clientInfo", Raw: s.identity()})
}

// completeGreeting does the client's part after an answer that the client didn't see.
func (s *Session) completeGreeting() {
	if s.greetedIn == legacy {
		s.run.toChild.Put(wire.Request("", methodInitialized, ""))
		s.run.initialized = true
	}
}

func (s *Session) identity() string {
	return wire.Object(wire.Text("name", "superargs"), wire.Text("version", s.Version))
}

// answerOpener answers initialize or discover for a child that can't.
func (s *Session) answerOpener(r *request) {
	var fields []wire.Field
	switch {
	case r.era == legacy:
		version := r.msg.Params.Get("protocolVersion").Text()
		if !slices.Contains(legacyVersions, version) {
			version = newestLegacy
		}
		fields = []wire.Field{wire.Text("protocolVersion", version), {Key: "serverInfo", Raw: s.identity()}}
	case s.Modern || s.client.era() == modern:
		s.client.noteWelcome(r)
		fields = []wire.Field{
			{Key: "supportedVersions", Raw: `["` + modernSince + `"]`},
			{Key: "_meta", Raw: wire.Object(wire.Field{Key: metaServerInfo, Raw: s.identity()})},
		}
	default: // sends a client of both eras to the one that nearly every server speaks
		// A client that can't fall back may show its own words in place of ours.
		s.log.Printf("sent the client to initialize; one that speaks only MCP %s needs --era modern", modernSince)
		s.replyError(r, jsonrpc2.CodeMethodNotFound, fmt.Sprintf(
			"The client speaks MCP %[1]s. Until its server is up, superargs speaks %[2]s and older: send initialize. "+
				"If the client or the server speaks only %[1]s, start superargs with --era modern.", modernSince, newestLegacy))
		return
	}
	s.client.promised = wire.Value{Raw: standInCapabilities}
	s.reply(r, wire.Object(append(fields, wire.Field{Key: "capabilities", Raw: standInCapabilities}, wire.Text("instructions", s.instructions()))...))
}

// explainMismatch adds to a refused greeting, if the eras are the likely cause.
func (s *Session) explainMismatch(failure wire.Value) string {
	code := errorCode(failure)
	switch {
	case s.greetedIn == modern && code == codeUnsupportedVersion:
		return fmt.Sprintf("; the client speaks MCP %s and the server %.200s, so use a client that speaks one of those, without --era modern",
			wire.Value{Raw: s.client.meta}.Get(metaVersion).Text(), s.secrets.Text(failure.Get("data", "supported").Raw))
	case s.greetedIn == modern:
		return fmt.Sprintf("; the client speaks MCP %s and the server only %s or older, so the client must open with initialize, without --era modern",
			modernSince, newestLegacy)
	case code == codeUnsupportedVersion || code == jsonrpc2.CodeMethodNotFound || strings.Contains(failure.Raw, modernSince):
		return fmt.Sprintf("; the client speaks MCP %s or older and the server only %s or later, so use a client that speaks that, with --era modern",
			newestLegacy, modernSince)
	}
	return ""
}

// replay gives a new child what the client has set up.
func (s *Session) replay() {
	if s.greetedIn == modern {
		for _, r := range s.listens {
			s.run.toChild.Put(r.msg.Line)
		}
		return
	}
	ignore := func(wire.Message) {} // this child may lack the feature
	if s.client.logLevel != "" {
		s.ask(methodSetLevel, wire.Object(wire.Text("level", s.client.logLevel)), nil, ignore)
	}
	for _, uri := range slices.Sorted(maps.Keys(s.client.subscriptions)) {
		s.ask(methodSubscribe, wire.Object(wire.Text("uri", uri)), nil, ignore)
	}
}

// announceChanges tells the client that every list and subscribed resource may have changed.
func (s *Session) announceChanges() {
	if s.greetedIn == legacy {
		s.announce(changingLists, slices.Sorted(maps.Keys(s.client.subscriptions)))
	}
	for _, r := range s.listens {
		lists, uris := listenFilter(r)
		s.announce(lists, uris, subscriptionTag(r))
	}
}

func (s *Session) announce(lists, uris []string, tag ...wire.Field) {
	params := ""
	if tag != nil {
		params = wire.Object(tag...)
	}
	for _, list := range lists {
		s.toClient.Put(wire.Request("", "notifications/"+list+"/list_changed", params))
	}
	for _, uri := range uris {
		s.toClient.Put(wire.Request("", "notifications/resources/updated", wire.Object(append(tag, wire.Text("uri", uri))...)))
	}
}

// elicitLink asks the client to open the entry's page. Never in form mode,
// which the specification forbids for secrets.
func (s *Session) elicitLink(e *entry, r *request) {
	const method = "elicitation/create"
	params := []wire.Field{wire.Text("mode", "url"), wire.Text("url", e.page.URL),
		wire.Text("message", "Type "+list(e.asked)+" into a page on this computer. The model will not see it.")}
	if r.era == modern {
		elicitation := wire.Object(wire.Text("method", method), wire.Field{Key: "params", Raw: wire.Object(params...)})
		s.answer(r, wire.Result(r.id, wire.Object(wire.Text("resultType", "input_required"), wire.Text("requestState", e.id),
			wire.Field{Key: "inputRequests", Raw: wire.Object(wire.Field{Key: "entry", Raw: elicitation})})))
		return
	}
	s.awaitEntry(e, r)
	id := s.askClient(method, wire.Object(append(params, wire.Text("elicitationId", e.id))...), func(reply wire.Message) {
		s.linkAnswered(e, reply.Result)
	})
	e.onClose = func() {
		s.withdraw(id)
		s.toClient.Put(wire.Request("", "notifications/elicitation/complete", wire.Object(wire.Text("elicitationId", e.id))))
	}
}

// retryOf reads a modern client's answer to elicitLink.
func retryOf(r *request) (entryID string, answer wire.Value) {
	return r.msg.Params.Get("requestState").Text(), r.msg.Params.Get("inputResponses", "entry")
}

// BareParams returns the params of a request that needs no handshake, in the configured era.
func (c Config) BareParams() string {
	if !c.Modern {
		return "{}"
	}
	return wire.Object(wire.Field{Key: "_meta", Raw: wire.Object(wire.Text(metaVersion, modernSince), wire.Field{Key: metaCapabilities, Raw: "{}"})})
}
