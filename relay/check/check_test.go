//go:build unix

package check_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "superargs/relay/relaytest"
)

func TestMain(m *testing.M) { Main(m) }

func check(t *testing.T, dir string, play func(*Server), args ...string) (report string, code int) {
	listener := Listen(t)
	listener.Each(play)
	cmd := exec.Command(Binary(), append([]string{"--check"}, args...)...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), SocketVariable+"="+listener.Path(), "ZONE={{zone:-eu}}")
	out, _ := cmd.Output() // the status is in ProcessState
	return string(out), cmd.ProcessState.ExitCode()
}

func complain(server *Server) {
	server.Log("no such database\n")
	server.Exit(4)
}

func TestTheReportNamesTheCause(t *testing.T) {
	for _, c := range []struct {
		command string
		play    func(*Server)
		code    int
		says    []string
	}{
		{"server {{db}}", (*Server).Echo, 0, []string{"word      {{db}}", "will show in ps", "/server\n", "Tools: echo, update_args", "ZONE={{zone:-eu}}"}},
		{"server {{db}}", complain, 0, []string{"waiting for its arguments", "no such database", "mcpServers"}},
		{"server {{db:-x}}", complain, 1, []string{"exit status 4", "no such database"}},
		{"server pg://{{host}}", complain, 0, []string{"waiting for its arguments. Still unset: host."}},
		{"no-such-server {{db}}", nil, 1, []string{"no-such-server", os.Getenv("PATH")}},
		{"PATH={{path}} no-such-server", nil, 1, []string{"PATH ({{path}})"}},
		{"cd / && no-such-server pg://{{host}}", nil, 1, []string{"needs a shell", "not found in PATH"}},
	} {
		report, code := check(t, "", c.play, "--stdio", c.command)
		assert.Equal(t, c.code, code, report)
		for _, text := range c.says {
			assert.Contains(t, report, text)
		}
	}
	report, _ := check(t, "", (*Server).Echo, "--", "TOKEN={{token}}", "server")
	assert.NotContains(t, report, "will show in ps")
}

func TestThePrintedEntryWorksElsewhere(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my project")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "launch"), []byte("#!/bin/sh\nexec server \"$@\"\n"), 0o700))
	for _, command := range []string{`./launch "a b" {{db}}`, `true && ./launch "a b" {{db}}`} {
		report, code := check(t, dir, (*Server).Echo, "--wait", "--describe", "db=One, two", "--stdio", command)
		require.Equal(t, 0, code, report)
		var config struct {
			MCPServers map[string]struct {
				Command string
				Args    []string
				Env     struct{ PATH string }
			}
		}
		_, block, _ := strings.Cut(report, "claude_desktop_config.json:")
		require.NoError(t, json.Unmarshal([]byte(block), &config))
		entry := config.MCPServers["my-server"]
		cmd := exec.Command(entry.Command, entry.Args...)
		cmd.Dir, cmd.Env = "/", []string{"PATH=" + entry.Env.PATH}
		s := StartCommand(t, cmd)
		assert.Contains(t, s.Ask(Request(1, "tools/list", "{}")), "One, two")
		s.Send(Update(2, `{"db":"x"}`))
		assert.Equal(t, []string{"a b", "x"}, s.Server().Args)
	}
}

func TestAProfileIsTried(t *testing.T) {
	dir := t.TempDir()
	const profiles = "[good]\npw = { command = ['echo', 'sesame'] }\n[bad]\npw = { command = ['false'] }\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "p.toml"), []byte(profiles), 0o600))
	words := []string{"--profiles", "p.toml", "--", "server", "pg://me:{{pw}}@host"}
	report, code := check(t, dir, (*Server).Echo, append([]string{"--profile", "good"}, words...)...)
	assert.Equal(t, 0, code, report)
	assert.Contains(t, report, "Tools: echo")
	assert.Contains(t, report, `"--profiles=`+filepath.Join(dir, "p.toml"))
	assert.NotContains(t, report, "sesame")

	report, code = check(t, dir, (*Server).Echo, append([]string{"--profile", "bad"}, words...)...)
	assert.Equal(t, 1, code)
	assert.Contains(t, report, "exit status 1")

	report, code = check(t, dir, func(server *Server) {
		server.Handshake()
		server.Answer("tools/list", `{"tools":[]}`)
		server.Send(Failure(server.ExpectMethod("resources/list").ID(), -32603, "password sesame is wrong"))
		server.Echo()
	}, append([]string{"--profile", "good"}, words...)...)
	assert.Equal(t, 1, code)
	assert.Contains(t, report, "password {{pw}} is wrong")
}
