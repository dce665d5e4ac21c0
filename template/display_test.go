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

func TestFills(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]string{
		"NOTION_TOKEN={{x}} server":       "the variable NOTION_TOKEN",
		"export a={{x}}; server":          "the variable a",
		"docker run -e PW={{x}} image":    "the variable PW",
		"AUTH='Bearer {{x}}' server":      "part of the variable AUTH",
		"server {{x}} --db {{x}}":         "the option --db",
		"server --db={{x}}":               "the option --db",
		"cd a; server -p {{x}}":           "the option -p",
		"server --header 'sesame: {{x}}'": "part of the option --header",
		"server pg://u:{{x|url}}@h":       "the password of a URL",
		"server {{x}}":                    "",
		"npx -y {{x}}":                    "",
		"cd {{x}} && server":              "",
		"server -psesame {{x}}":           "",
		"server --a=sesame {{x}}":         "",
		"server sesame={{x}}":             "",
		"server 'UID=a;PWD={{x}}'":        "",
	} {
		assert.Equal(t, want, parse(t, text).Arg("x").Fills(), text)
	}
}

func TestSecretByName(t *testing.T) {
	pretend(t, false)
	for want, texts := range map[bool][]string{
		true: {
			"server {{githubToken}}", "DB_PASSWORD={{x}} server", "cd a; export API_KEY=a{{x}}; server", "server --api-key {{x}}", "server --api-key={{x}}",
			"docker run -e DB_PASSWORD={{x}} image", "docker run --env=DB_PASSWORD={{x}} image", "server {{x}} --token {{x}}", "bash -lc 'server --token {{x}}'",
			"server -H 'Authorization: Bearer {{x}}'", "server -H 'Authorization: Basic {{x}}'", "server '--header=Authorization: Basic {{x}}'",
			"server -H X-Api-Key:{{x}}", "A='Bearer {{x}}' server", `A='{"X-Api-Key":"{{x}}"}' server`, `A='{"a": 1, "token": "{{x|json}}"}' server`,
			"server 'Uid=a;Pwd={{x}};'", "server 'UID=a;PWD={{x}}'", "server 'host=a password={{x}}'", "server 'pg://h/db?password={{x}}'",
			"server pg://u:{{x|url}}@h", "server redis://:{{x}}@h", "ssh host 'server --token {{x}}'",
		},
		false: {
			"server {{keyFile}}", "server --key-file {{x}}", "TOKEN=a server {{x}}", "server --token a {{x}}", "server --no-auth {{x}}", "cd {{x}} && server",
			"server pg://{{x}}:a@h", "server pg://u:a@h:{{x}}/db", "server pg://h:{{x}}", "server /etc/secret/{{x}}",
			"server 'Pwd=a;Server={{x}}'", "server 'password=a host={{x}}'", `A='{"token":"a","org":"{{x}}"}' server`,
		},
	} {
		for _, text := range texts {
			assert.Equal(t, want, parse(t, text).Args[0].Secret, text)
		}
	}
}

func TestHasPipe(t *testing.T) {
	pretend(t, false)
	for text, want := range map[string]bool{
		"tee log | server": true, `cd a; bash -c "sh -c 'a |& b'"`: true, "server > >(a | b)": true, "cmd /c 'a | b'": true,
		"server 'a | b'": false, "a || b": false, "cmd /c 'a || b'": false, "server {{x|url}}": false,
	} {
		assert.Equal(t, want, parse(t, text).HasPipe(), text)
	}
}
