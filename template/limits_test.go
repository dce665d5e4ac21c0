package template

import (
	"os"
	"regexp"
	"testing"

	"github.com/mattn/go-shellwords"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// None of these commands is run.
func TestOnlyHarmlessValuesReachCode(t *testing.T) {
	pretend(t, false)
	for kind, texts := range map[string][]string{
		"a shell behind another program": {
			"docker run image sh -c 'server {{x}}'",
			"docker run --entrypoint sh image -c 'server {{x}}'",
			"docker run --entrypoint=/bin/bash image -c 'server {{x}}'",
			"sudo bash -exo pipefail -c 'server {{x}}'",
			"env -i sh -c 'server {{x}}'",
			`cd a && sudo sh -c "sh -c 'server {{x}}'"`,
			"{{wrapper:-}} sh -c {{x}}",
		},
		"whose options aren't known":  {"bash {{options...:-}} -c 'server {{x}}'"},
		"that exports every variable": {"sh -ac 'server {{x}}'", "bash -o allexport -c 'server {{x}}'"},
		"may be an interpreter":       {"$SHELL -lc 'server {{x}}'", "bash $OPTIONS -c 'server {{x}}'", `env "$SHELL" -c 'server {{x}}'`, "{{node}} -e 'f({{x}})'"},
		"text that eval runs": {
			"eval server {{x}}", `eval "$(echo {{x}})"`, "command -p eval {{x}}", "{{y:-}} eval {{x}}; true",
			"A={{x}}; eval $A", "A={{x}}; B=$A; eval $B", "A=$(echo {{x}}); eval $A", `export "A={{x}}"; eval $A`, ": ${B:=$A}; A={{x}}; eval $B",
			"for a in {{x}}; do eval $a; done", `set -- {{x}}; eval "$@"`, "f() { eval $1; }; f {{x}}",
			"A={{x}} sh -c 'eval $A'", "cd a; A={{x}} sh -c 'eval $A'", "env A={{x}} sh -c 'eval $A'", "sh -c 'eval $1' sh {{x}}",
		},
		"text that trap runs":   {"trap 'rm {{x}}' EXIT; server"},
		"text that printf runs": {"printf -v {{x}} a; server"},
		"text that ssh runs":    {"ssh host server {{x}}", "/usr/bin/ssh {{x}} server", "sudo --non-interactive ssh host {{x}}", `A={{x}}; ssh host "$A"`},
		"text that wsl runs":    {"wsl.exe server {{x}}"},
		"text that plink runs":  {"plink host server -File {{x}}"},
		"text that pwsh runs":   {"pwsh -Command server {{x}}", "pwsh -Command server -File {{x}}"},
		"cmd.exe":               {"cmd.exe /c server {{x}}", "wine cmd /c server {{x}}"},
		"code that node runs": {
			"node -e 'f({{x}})'", "node --eval='f({{x}})'", "node -p -e 'f({{x}})'", "node -r a -e 'f({{x}})'",
			"node --env-file .env -e 'f({{x}})'", "node $OPTIONS -e 'f({{x}})'", "docker run node:22 -e 'f({{x}})'",
		},
		"code that python runs": {
			"python3.12 -c 'f({{x}})'", "python -uc 'f({{x}})'", "python -c'f({{x}})'", "uv run python -W ignore -c 'f({{x}})'",
			"docker run --entrypoint python image -c 'f({{x}})'",
		},
		"code that perl runs":           {"perl -e a -e 'f({{x}})'"},
		"code that deno runs":           {"deno eval --quiet 'f({{x}})'"},
		"code that npm runs":            {"npm exec -c 'server {{x}}'"},
		"code that su runs":             {"su -m user -c 'server {{x}}'"},
		"code that sudo runs":           {"sudo --user a -i server {{x}}"},
		"code that env runs":            {"env -S 'sh -c' {{x}}"},
		"a here-document":               {"server <<E\n{{x}}\nE", "server <<< {{x}}", "A={{x}}; sh <<E\nserver $A\nE"},
		"text that a nested shell runs": {`A={{x}}; sh -c "server $A"`},
		"text piped into a shell": {
			"echo server {{x}} | sh", "echo {{x}} | cat | sudo bash", "echo {{x}} | xargs server", "echo {{x}} | python - a",
			"echo {{x}} | $SHELL", "A={{x}}; echo $A | sh", "echo {{x}} | while read a; do eval $a; done",
		},
		"shell arithmetic": {
			"server $(({{x}} + 1))", "A={{x}}; server $((A))", "(({{x}}))", "[[ {{x}} -eq 1 ]]", "server ${A:{{x}}}", "server ${A[{{x}}]}", "A[{{x}}]=1",
		},
		"a variable that the shell evaluates": {"declare -i A; A={{x}}", "A={{x}}; server ${!A}", "BASH_ENV={{x}} server"},
		"an option that we don't know": {
			`perl -l -e 'print "{{x}}"'`, "perl -l -e {{x}}", "perl -mstrict -e {{x}}", `python3 -uW ignore -c 'print("{{x}}")'`, "python3 -uW ignore -c {{x}}",
			"node --experimental-loader ./l.mjs -e '`{{x}}`'", "node --experimental-loader ./l.mjs -e {{x}}", "ruby -r ./a.rb -e {{x}}",
			"bash --rcfile a -lc {{x}}", "npx -y tsx -e {{x}}", "npx -p a sh -c {{x}}", "bun exec {{x}}", "uv run --quiet python -c {{x}}",
			"ssh host server -i {{x}}", "ssh -T host -v server -i {{x}}", "ssh -o ProxyCommand={{x}} host server", "wsl server --exec {{x}}",
		},
		"a launcher's own operand": {"npx -p pkg srv-{{x}}", "npx --offline --foo -p a -- {{x}}", "npx.cmd. {{x}}", "sed s/a/{{x}}/ file", "awk {{x}}"},
		"a word that isn't shaped like data": {
			`some-language 'print("{{x}}")'`, `psql -c "select * from t where a = '{{x}}'"`, "npx -y gateway --stdio 'server {{x}}'",
			"gateway --run='A={{x}} server'", "runner '/bin/server --root /a/{{x}}'", "GIT_SSH_COMMAND='ssh -i {{x}}' server", `A={{x}}; runner "server $A"`,
		},
		"a variable that may be run": {
			"RUN='sh -c'; $RUN 'echo {{x}}'", "RUN='sh -c'; $RUN {{x}}", `set -- {{x}}; for a; do eval "echo $a"; done`, "A={{x}}; $A", "A={{x}}; nohup $A",
			`cd {{x}} && eval "$PWD"`, `server {{x}}; eval "$_"`, `A={{x}}; npx server "$A"`, "A={{x}} ssh host 'server $A'", "$(echo {{x}})",
		},
		"output that may be run": {
			`echo 'print("{{x}}")' | python3 -W ignore`, "echo {{x}} | python3 -W ignore", "echo {{x}} | python /dev/stdin", "echo {{x}} | sh -c sh",
			"export A={{x}}; env | sh", "echo {{x}} >f; sh f", ">.env echo A={{x}}; . ./.env",
		},
		"a $'…' string":             {"server $'{{x}}'"},
		"can't hold a quoted value": {"server ${A#{{x}}}", "server >&{{x}}", "server <(echo {{x}})", "export {{x}}", "time sh -c 'server {{x}}'", "server `echo \\a {{x}}`"},
	} {
		for _, text := range texts {
			arg := parse(t, text).Arg("x")
			assert.NotEmpty(t, arg.Limit(), "%s: %s", kind, text)
			assert.ErrorContains(t, arg.Check(words("1;1")), "stands in "+arg.Limit()+", where", "%s: %s", kind, text)
			assert.NoError(t, arg.Check(words("12")), text)
		}
	}
}

func TestDataTakesAnyValue(t *testing.T) {
	pretend(t, false)
	for _, text := range []string{
		"bash start.sh -c {{x}}", "sh -c 'server \"$1\"' sh {{x}}", "bash -eo pipefail -c 'server {{x}}'", "bash --norc -lc 'server {{x}}'",
		"node server.js -e {{x}}", "node --inspect server.js -p {{x}}", "node -e 'f()' {{x}}", "node --eval='f()' {{x}}", "node {{x}}/server.js",
		"node --enable-source-maps server.js --token {{x}}", "node --import tsx server.ts -p {{x}}", "deno run --allow-net server.ts --db {{x}}",
		"python -u server.py -c {{x}}", "python -B server.py -p {{x}}", "python -m server -c {{x}}", "python -mmcp_server {{x}}", "$PYTHON -m server {{x}}",
		"npx -y server -c {{x}}", "npx --yes server -c {{x}}", "npx -y @scope/ssh {{x}}", "npx -p pkg server {{x}}", "npx tsx server.ts {{x}}",
		"deno run -A jsr:@a/server --token {{x}}", "uvx server {{x}}", "uv --directory {{x}} run server", "go run ./cmd {{x}}", "java -Da={{x}} -jar server.jar", "$HOME/bin/server {{x}}",
		"docker run -i -e A={{x}} image", "docker run $OPTIONS -e A={{x}} image", "docker run -u node -v /a:/home/node -e S=/bin/sh -e PW={{x}} image",
		"docker run -v $(pwd):/a -v $PWD:/b image {{x}}", `A={{x}} docker run -e A image sh -c 'cd /app && exec server "$A"'`,
		"sudo -u a server -i {{x}}", "env A={{x}} server", "env -i A=1 server --a {{x}}", "A={{x}} node -e 'f(process.env.A)'",
		"server -p {{x}}", "server -c {{x}}", "server -e {{x}}", "server --transport ssh {{x}}", "server watch {{x}}", "server read {{x}}",
		"A={{x}} ssh host server", "ssh -i {{x}} host server", "ssh -T -p 22 -i {{x}} host server", "wsl.exe --exec server {{x}}", "wsl -d Debian -e server {{x}}",
		"pwsh -NoProfile -ExecutionPolicy Bypass -File a.ps1 {{x}}",
		"server --header 'Authorization: Bearer {{x}}'", "AUTH='Bearer {{x}}' server", "server 'host=a password={{x}} dbname=b'",
		"server 'Data Source=(local);User Id=a;Password={{x}};'", "DSN='Driver={ODBC Driver 18};PWD={{x}}' server", "server '{{u:-a}}:{{x}}@tcp(host)/db'",
		"server 'pg://u:{{x|url}}@h/db?a=1&b=2'", `server --config='{"a": ["{{x|json}}"], "b": {{n:-1}}}'`, "server '/My Notes (old)/{{x}}'",
		`eval "$(direnv export bash)"; A={{x}} server`, ". ~/.nvm/nvm.sh && npx -y server {{x}}", `A={{x}}; server "$A"`, "DIR=/opt; $DIR/server {{x}}",
		"server {{x}} | tee log", "server {{x}} | python filter.py", "tee log | A={{x}} npx -y server", "server {{x}} 2>>errors", `echo {{x}} >a.txt; server`,
		"cd {{x}} || exit 1; export A={{x}} && exec server {{x}} --port ${PORT:-80}", "bash -lc 'cd {{x}} && export A={{x}}; exec server {{x}} | cat'",
		`export PATH=$HOME/bin:$PATH; T=$(cat file) server {{x}}`,
	} {
		assert.NoError(t, parse(t, text).Arg("x").Check(words(hostile)), text)
	}
}

func TestTheDocsCommandsTakeAnyValue(t *testing.T) {
	pretend(t, false)
	page, err := os.ReadFile("../docs/placeholders.md")
	require.NoError(t, err)
	commands := regexp.MustCompile(`(?m)^superargs (?:--stdio '(.*)'|.*?-- (.*?))\r?$`).FindAllStringSubmatch(string(page), -1)
	require.Greater(t, len(commands), 8)
	for _, command := range commands {
		parsed, err := Parse(command[1])
		if given, _ := shellwords.Parse(command[2]); len(given) > 0 {
			parsed, err = ParseWords(given)
		}
		require.NoError(t, err, command[0])
		for _, arg := range parsed.Args {
			assert.NoError(t, arg.Check(words(hostile)), command[0])
		}
	}
}

func TestHarmlessValuesAreWrittenIn(t *testing.T) {
	pretend(t, false)
	const v = "aZ09_@%+=:,./-"
	for text, want := range map[string][]string{
		"ssh host 'server --a={{x}}' {{l...}}":       {"ssh", "host", "server --a=" + v, "1", "2"},
		"docker run a sh -c 'server {{x}} {{l...}}'": {"docker", "run", "a", "sh", "-c", `server "` + v + `" "1" "2"`},
		"server --shell bash -c {{x}}":               {"server", "--shell", "bash", "-c", v},
		"python -c {{y:-}} {{x}}":                    {"python", "-c", "", v},
	} {
		assert.Equal(t, want, fill(t, parse(t, text), Values{"x": {v}, "l": {"1", "2"}}).Args, text)
	}
}
