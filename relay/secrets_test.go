//go:build unix

package relay_test

import (
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"

	. "superargs/relay/relaytest"
)

func textResult(id any, text, more string) Line {
	return Result(id, `{"content":[{"type":"text","text":`+JSON(text)+`}]`+more+`}`)
}

func TestSecretsAreMaskedInTheServersMessages(t *testing.T) {
	t.Parallel()
	const long, short, inURL = `l0ng/"secret"`, "postgres", "url-passw0rd-1"
	s := Start(t, "--secret", "a", "--", "DB_PASSWORD={{b}}", "server", "{{a}}", "{{url}}", "{{user}}")
	s.Send(Update(1, JSON(map[string]string{"a": long, "b": short, "url": "pg://me:" + inURL + "@db.example/shop", "user": "not-a-secret-at-all"})))
	server := s.Updated("1")
	all := long + " " + JSON(long) + " " + short + " " + inURL + " db.example not-a-secret-at-all"
	const inResults, inErrors = `{{a}} "{{a}}" postgres {{url}} db.example not-a-secret-at-all`, `{{a}} "{{a}}" {{b}} {{url}} db.example not-a-secret-at-all`
	for _, c := range []struct {
		message func(text string) Line
		want    string
	}{
		{func(text string) Line { return textResult(2, text, "") }, inResults},
		{func(text string) Line { return textResult(2, text, `,"isError":true`) }, inErrors},
		{func(text string) Line { return Failure(2, -32000, text) }, inErrors},
		{func(text string) Line { return Notification("notifications/message", `{"data":`+JSON(text)+`}`) }, inErrors},
		{func(text string) Line { return Request(`"ask"`, "sampling/createMessage", `{"text":`+JSON(text)+`}`) }, inResults},
	} {
		s.Pass(server, Call(2, "work", "{}"))
		server.Send(c.message(all))
		s.Expect(c.message(c.want))
	}
}

func TestOurRepliesShowNoSecretThatIsNotAValue(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(Binary(), "--stdio", `server "redis://:$REDIS_PW@host/{{db}}" --api-key written-in {{u:-pg://me:by-default@h}} {{pin}}`)
	cmd.Env = append(cmd.Environ(), "REDIS_PW=inherited")
	s := StartCommand(t, cmd)
	s.Send(Update(1, `{"db":"0","pin":"x7"}`))
	server := s.Server()
	server.Log("listening\nwarning: inherited written-in by-default pg://other:unknown@h x7\n")
	server.Handshake()
	s.ExpectChanges()
	reply := s.ExpectReply("1").Text()
	assert.Contains(t, reply, "warning: $REDIS_PW $api-key {{u}} pg://other:***@h {{pin}}")
	assert.Contains(t, reply, "{{name}} stands for")
	assert.NotContains(t, reply, "listening")
	assert.Regexp(t, `\nSet: db, pin\. Default: u \(hidden\)\.$`, reply)
}

func TestPlaceholdersInInheritedVariablesAreFilled(t *testing.T) {
	t.Parallel()
	cmd := exec.Command(Binary(), "--wait", "--literal-env", "GREETING", "--", "server")
	cmd.Env = append(cmd.Environ(), "AUTH=Bearer {{token|url}}", "GREETING=Hello {{name}}")
	s := StartCommand(t, cmd)
	s.Send(Update(1, `{"token":"a b"}`))
	assert.Subset(t, s.Updated("1").Env, []string{"AUTH=Bearer a%20b", "GREETING=Hello {{name}}"})
}

func TestAShortSecretIsMaskedInAFailedTasksStatus(t *testing.T) {
	Simulate(t, Config(t, "server", "{{password:-hunter22}}"), func(t *testing.T, s *Sim) {
		server := s.Open()
		s.Send(Request(1, "tasks/get", `{"taskId":"t"}`))
		server.Answer("tasks/get", `{"taskId":"t","status":"failed","statusMessage":"no login with hunter22"}`)
		assert.NotContains(t, s.ExpectReply("1"), "hunter22")
	})
}
