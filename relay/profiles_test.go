//go:build unix

package relay_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

const profiles = `
[staging]
description = "Last night's data"
host = "staging.example"
db = "copy"
pw = { env = "STAGING_PW" }

[production]
host = "db.example"
pw = { command = ["cat", "current"] }

[asking]
host = "other.example"
pw = "<ask>"

[local]
host = "localhost"
`

// startWithProfiles runs in the returned folder, which holds p.toml and the file "current".
func startWithProfiles(t *testing.T, flags ...string) (s *Session, write func(name, text string)) {
	t.Parallel()
	dir := t.TempDir()
	write = func(name, text string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("p.toml", profiles)
	write("current", "production-passw0rd\n")
	cmd := exec.Command(Binary(), append(flags, "--profiles", "p.toml", "--allow", "db=shop|billing", "--",
		"server", "{{host}}", "{{db:-shop}}", "{{user:-app}}", "{{pw:-}}")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "STAGING_PW=staging-passw0rd")
	return StartCommand(t, cmd), write
}

func switchTo(t *testing.T, s *Session, arguments string) string {
	t.Helper()
	s.Send(Update(1, arguments))
	s.ExpectChanges()
	reply := s.ExpectReply("1").Text()
	require.Contains(t, reply, "Updated successfully.")
	return reply
}

func TestAProfileReplacesEveryValue(t *testing.T) {
	s, write := startWithProfiles(t)
	s.Each(func(server *Server) {
		assert.NotContains(t, JSON(server.Env), "STAGING_PW")
		server.Echo()
	})
	assert.Regexp(t, `\nProfile: staging\. Set: host, db, pw\. Default: user \(app\)\.$`, switchTo(t, s, `{"profile":"staging"}`))
	assert.Equal(t, `["staging.example","copy","app","staging-passw0rd"]`, argsOf(s))
	assert.Regexp(t, `Set: host, db \(billing\), pw\.`, switchTo(t, s, `{"profile":"production","db":"billing","host":""}`))
	assert.Equal(t, `["db.example","billing","app","{{pw}}"]`, s.Ask(Call(2, "work", "{}")).Text())

	write("current", "the-next-passw0rd")
	switchTo(t, s, `{"profile":"production"}`)
	assert.Equal(t, `["db.example","shop","app","the-next-passw0rd"]`, argsOf(s))
	switchTo(t, s, `{"profile":"local"}`)
	assert.Equal(t, `["localhost","shop","app"]`, argsOf(s))
	assert.NotContains(t, switchTo(t, s, `{"host":"elsewhere"}`), "Profile", "with no secret at stake the model may leave it")

	property := s.Ask(Request(3, "tools/list", "{}")).Get("result.tools.1.inputSchema.properties.profile")
	assert.Equal(t, `["staging","production","asking","local"]`, property.Get("enum").Raw)
	assert.Contains(t, property.Get("description").Str, "staging: Last night's data")
	assert.Equal(t, 0, s.Finish())
	assert.NotContains(t, s.Log(), "passw0rd")
}

func TestTheModelCannotRedirectAProfilesSecret(t *testing.T) {
	s, _ := startWithProfiles(t)
	s.Each((*Server).Echo)
	for arguments, why := range map[string]string{
		`{"host":"evil.example"}`:                        "the profile production sets it",
		`{"profile":"production","host":"evil.example"}`: "the profile production sets it",
		`{"host":"<ask>"}`:                               "the profile production sets it",
		`{"pw":"production-passw0rd"}`:                   "the profile production sets it",
		`{"user":"admin"}`:                               "only its default or what --allow permits",
		`{"db":"other"}`:                                 "only its default or what --allow permits",
		`{"pw":{"env":"HOME"}}`:                          "must be a string",
		`{"profile":"prod"}`:                             "the profiles are staging, production",
	} {
		switchTo(t, s, `{"profile":"production"}`)
		assert.Contains(t, s.Ask(Update(2, arguments)).Text(), why, arguments)
		assert.Contains(t, s.Ask(Call(3, "work", "{}")).Text(), "paused")
	}
	assert.Contains(t, s.Ask(Update(2, `{"host":"evil.example"}`)).Text(), "again giving profile,")
	switchTo(t, s, `{"profile":"production"}`)
	switchTo(t, s, `{"db":"billing","user":"app","host":"db.example"}`)
	assert.Equal(t, `["db.example","billing","app","production-passw0rd"]`, argsOf(s))
}

func TestAFailedLookupOrABrokenFileLeavesTheOldServer(t *testing.T) {
	s, write := startWithProfiles(t, "--profile", "staging")
	s.Send(Initialize(0, "test", "{}"))
	server := s.Server()
	assert.Equal(t, "staging.example", server.Args[0], "there is no trial before the profile")
	server.Answer("initialize", Welcome)
	assert.Contains(t, s.ExpectReply("0").Get("result.instructions").Str, "Profile: staging.")
	for text, why := range map[string]string{
		"[p]\npw = { command = ['sh', '-c', 'echo sesame; echo locked >&2; exit 3'] }": "exit status 3: locked",
		"[p]\npw = \"sesame\nhost = 1": "p.toml:2",
	} {
		write("p.toml", text)
		refusal := s.Ask(Update(1, `{"profile":"p"}`)).Text()
		assert.Contains(t, refusal, why)
		assert.NotContains(t, refusal, "sesame")
	}
	assert.Regexp(t, `(?s)paused.*Profile: staging`, s.Ask(Update(2, `{"status":true}`)).Text())
	assert.Contains(t, s.Ask(Call(3, "work", "{}")).Text(), "paused", "asking for the status ends no pause")
	assert.Equal(t, 1, s.Finish(server))
}

func TestWhatIsTypedForAProfileIsRemembered(t *testing.T) {
	s, _ := startWithProfiles(t, "--profile", "asking")
	s.Each((*Server).Echo)
	assert.Contains(t, s.Ask(Call(2, "work", "{}")).Text(), `{"profile":"asking"} opens a page`)
	for _, arguments := range []string{`{"profile":"asking"}`, `{"pw":"<ask>"}`} {
		fetch(t, askForLink(t, s, arguments), "pw="+typedToken+arguments[2:4])
		s.ExpectChanges()
	}
	switchTo(t, s, `{"profile":"staging"}`)
	switchTo(t, s, `{"profile":"asking"}`)
	assert.Equal(t, `["other.example","shop","app","`+typedToken+`pw"]`, argsOf(s))
}

func TestASlowLookupAtTheStartIsStoodInFor(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	file, fifo := filepath.Join(dir, "p.toml"), filepath.Join(dir, "fifo")
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))
	require.NoError(t, os.WriteFile(file, []byte("[p]\npw = { command = ['cat', '"+fifo+"'] }"), 0o600))
	s := Start(t, "--start-timeout", "500ms", "--profiles", file, "--profile", "p", "--", "server", "{{pw:-}}")
	s.Ask(Initialize(0, "test", "{}"))
	assert.Contains(t, s.Ask(Call(1, "work", "{}")).Text(), "lookups have not finished")
	require.NoError(t, os.WriteFile(fifo, []byte("sesame"), 0o600))
	assert.Equal(t, []string{"sesame"}, s.Server().Args)
}
