package template

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestShow(t *testing.T) {
	shown := parse(t, "A={{ secret }} server {{x...}} {{y:-a}}").Show(x("plain", "a b\u202e"))
	assert.Equal(t, []Segment{
		{Text: "A="}, {Text: "{{ secret }}", Name: "secret"},
		{Text: " server "}, {Text: `plain "a b\u202e"`, Name: "x", Filled: true},
		{Text: " "}, {Text: "{{y:-a}}", Name: "y"}, {},
	}, shown)
}

func TestWords(t *testing.T) {
	pretend(t, false)
	variables, plain := parse(t, "A={{x}} server 'a {{ y:-b }}'").Words()
	assert.Equal(t, words("A={{x}}"), variables)
	assert.Equal(t, words("server", "a {{ y:-b }}"), plain)
	_, plain = parse(t, "cd a && server").Words()
	assert.Nil(t, plain)
}

func TestShellProgram(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]string{
		"server $A": "server", "cd a && exec server": "server", "export A=1; B=2 server | tee": "server",
		"server": "", "PATH=$A server": "", ". ./env; server": "", "cd a; ./server": "", "f() { a; }; f": "", "exec -a b server": "", "{{x}} $A": "",
	} {
		assert.Equal(t, want, parse(t, text).ShellProgram(), text)
	}
}

func TestShowsInProcessList(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]bool{
		"A={{x}} server":                       false,
		"cd a && A={{x}} server":               false,
		"cd {{x}} && server":                   false,
		"cd a; sh -c 'export A={{x}}; server'": false,
		`A={{x}}; [ -n "$A" ] && server`:       false,
		"A={{x}} server '${A}'":                false,
		"server {{x}}":                         true,
		"sh -c 'server {{x}}'":                 true,
		"env A={{x}} server":                   true,
		`A={{x}}; server "$A"`:                 true,
		"sudo sh -c 'A={{x}} server'":          true,
	} {
		assert.Equal(t, want, parse(t, text).Arg("x").ShowsInProcessList(), text)
	}
}
