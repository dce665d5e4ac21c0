package child_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
)

// These tests drive the real superargs.exe. The test binary is also its server.
var (
	superargs string
	programs  string // holds server.exe and its launchers, and is all of PATH but for System32
)

// launchers pass their arguments on as npm's npx.cmd does.
var launchers = []string{"npx.cmd", "legacy.bat", "my launcher.cmd"}

const launcher = "@echo off\r\nsetlocal\r\nset \"SERVER=%~dp0server.exe\"\r\n\"%SERVER%\" %*\r\n"

func TestMain(m *testing.M) {
	switch os.Getenv("TEST_ROLE") {
	case "server":
		must(serve())
	case "worker":
		time.Sleep(time.Hour)
	default:
		root, err := os.MkdirTemp("", "superargs")
		must(err)
		install(root)
		m.Run()
		_ = os.RemoveAll(root)
	}
}

func must(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func install(root string) {
	programs = filepath.Join(root, "Program Files (x86)", "nodejs")
	must(os.MkdirAll(programs, 0o700))
	self, err := os.Executable()
	must(err)
	binary, err := os.ReadFile(self)
	must(err)
	must(os.WriteFile(filepath.Join(programs, "server.exe"), binary, 0o700))
	for _, name := range launchers {
		must(os.WriteFile(filepath.Join(programs, name), []byte(launcher), 0o700))
	}
	// Node.js ships this one for Git Bash, and it must not be taken for npx.cmd.
	must(os.WriteFile(filepath.Join(programs, "npx"), []byte("#!/bin/sh\n"), 0o700))

	// Wine has no Go, so there the binary is handed in.
	if superargs = os.Getenv("TEST_SUPERARGS_EXE"); superargs == "" {
		superargs = filepath.Join(root, "superargs.exe")
		must(exec.Command("go", "build", "-o", superargs, "..").Run())
	}
}

// A report is what the server knows of itself.
type report struct {
	Args    []string
	Setting string
	Pids    []int // its own, and its worker's
}

func serve() error {
	self := report{Args: os.Args[1:], Setting: os.Getenv("SETTING"), Pids: []int{os.Getpid()}}
	if os.Getenv("STUBBORN") != "" {
		worker := exec.Command(filepath.Join(filepath.SplitList(os.Getenv("PATH"))[0], "server.exe"))
		worker.Env = append(os.Environ(), "TEST_ROLE=worker")
		must(worker.Start())
		self.Pids = append(self.Pids, worker.Process.Pid)
		defer time.Sleep(time.Hour)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "reporter", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "report"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, report, error) {
		return nil, self, nil
	})
	return server.Run(context.Background(), &mcp.StdioTransport{})
}

// command has as little environment as Claude Desktop gives: no PATHEXT, and no sh.
func command(t *testing.T, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, superargs, args...)
	cmd.Env = []string{"TEST_ROLE=server", "PATH=" + programs + ";" + filepath.Join(os.Getenv("SystemRoot"), "System32")}
	return cmd
}

type session struct {
	*exec.Cmd
	input   io.WriteCloser
	output  io.ReadCloser
	replies *bufio.Reader
	calls   int
}

func start(t *testing.T, args ...string) *session {
	return connect(t, command(t, args...))
}

func connect(t *testing.T, cmd *exec.Cmd) *session {
	var stderr strings.Builder
	cmd.Stderr = &stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() { // the test's context has ended it
			t.Log(stderr.String())
		}
	})
	return &session{Cmd: cmd, input: input, output: output, replies: bufio.NewReader(output)}
}

func (s *session) call(t *testing.T, tool string, arguments map[string]string) (text string, isError bool) {
	t.Helper()
	params, err := json.Marshal(mcp.CallToolParams{Name: tool, Arguments: arguments})
	require.NoError(t, err)
	s.calls++
	_, err = fmt.Fprintf(s.input, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":%s}`+"\r\n", s.calls, params)
	require.NoError(t, err)
	for {
		line, err := s.replies.ReadString('\n')
		require.NoError(t, err)
		if reply := gjson.Parse(line); reply.Get("id").Int() == int64(s.calls) {
			require.True(t, reply.Get("result").Exists(), line)
			return reply.Get("result.content.0.text").String(), reply.Get("result.isError").Bool()
		}
	}
}

// update sets the placeholder {{x}}, and returns the restarted server's report.
func (s *session) update(t *testing.T, value string) report {
	t.Helper()
	text, _ := s.call(t, "update_args", map[string]string{"x": value})
	require.Contains(t, text, "Updated successfully.")
	return s.report(t)
}

func (s *session) report(t *testing.T) (r report) {
	t.Helper()
	text, _ := s.call(t, "report", map[string]string{})
	require.NoError(t, json.Unmarshal([]byte(text), &r), text)
	return r
}
