//go:build unix

package child

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	brief = 50 * time.Millisecond
	never = time.Hour // a test that sits out this wait times out
)

// TestMain lets the test binary play superargs, or a launcher, for the command in its arguments.
func TestMain(m *testing.M) {
	role := os.Getenv("TEST_ROLE")
	_ = os.Unsetenv("TEST_ROLE")
	switch role {
	case "parent":
		playParent()
	case "lookup":
		stdout, stderr, err := Output(context.Background(), os.Args[1:], 100)
		fmt.Printf("%s%s%v\n", stdout, stderr, err)
	case "launcher":
		playLauncher()
	default:
		m.Run()
	}
}

// playParent prints a line, and then the server's output.
func playParent() {
	guard := &Guard{StopTimeout: time.Second}
	p, err := Start(Command{Args: os.Args[1:]}, guard, os.Stderr)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("started")
	_, _ = io.Copy(os.Stdout, p)
	p.Stop(0, nil)
	guard.Close()
}

// playLauncher prints a line if it gets SIGTERM, which npx would pass on.
func playLauncher() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTERM)
	go func() { fmt.Println("launcher got", <-signals) }()
	cmd := exec.Command(os.Args[1], os.Args[2:]...)
	cmd.Stdout = os.Stdout
	_ = cmd.Run()
}

// play returns the test binary's command for a role.
func play(t *testing.T, role string, args []string) (*exec.Cmd, *bufio.Reader) {
	cmd := exec.CommandContext(t.Context(), self(t), args...)
	cmd.Env = append(os.Environ(), "TEST_ROLE="+role)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd, bufio.NewReader(stdout)
}

func self(t *testing.T) string {
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

type discard struct{}

func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) Close() error                { return nil }

type server struct {
	*Process
	output *bufio.Reader
}

// startServer returns once the program has printed its first line.
func startServer(t *testing.T, cmd Command) server {
	guard := new(Guard)
	p, err := Start(cmd, guard, discard{})
	require.NoError(t, err)
	t.Cleanup(func() {
		p.Drain(closed(), nil)
		guard.Close()
	})
	s := server{p, bufio.NewReader(p)}
	readLine(t, s.output)
	return s
}

func closed() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}

func readLine(t *testing.T, from *bufio.Reader) string {
	t.Helper()
	line, err := from.ReadString('\n')
	require.NoError(t, err)
	return line[:len(line)-1]
}

// rest returns only when every process that holds the pipe has ended.
func rest(t *testing.T, from io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(from)
	require.NoError(t, err)
	return string(text)
}

// In these scripts, a short sleep stands for the time that saving takes.
const (
	savesAtEOF  = `echo ready; cat >/dev/null; sleep 0.1; echo saved`
	savesAtTERM = `trap 'trap - TERM; sleep 0.1; echo saved; exit' TERM; echo ready; while :; do sleep 0.05; done`
	stubborn    = `trap '' TERM; echo ready; exec sleep 1000`
)

// killParent runs a server under a parent, and kills that. It returns what
// the server writes from then on, up to its end. The wrapper is a script that runs "$@".
func killParent(t *testing.T, wrapper, server string) string {
	fifo := newFIFO(t)
	parent, stdout := play(t, "parent", script(wrapper, script(`exec >"$1"; `+server, fifo)...))
	require.NoError(t, parent.Start())
	output, err := os.Open(fifo)
	require.NoError(t, err)
	defer closeAll(output)
	lines := bufio.NewReader(output)
	readLine(t, lines)
	readLine(t, stdout)
	require.NoError(t, parent.Process.Kill())
	return rest(t, lines)
}
