//go:build unix

package relaytest

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// settling is how long superargs gets to react to one event before the next is
// sent. That gives a recording one order, which a replay can follow without clocks.
const settling = 200 * time.Millisecond

// A recorder stands between superargs and its real peers.
type recorder struct {
	*Transcript
	*player
	inputs  chan event
	outputs chan event
	started chan *Server
}

// Record runs the header's client and server for real, and rewrites the file.
// The client's command must start the program "server", with its environment.
func (tr *Transcript) Record(t testing.TB) {
	r := &recorder{tr, tr.start(t), make(chan event, 1000), make(chan event), make(chan *Server)}
	listener := Listen(t)
	program := exec.Command("sh", "-c", tr.setting("client"))
	program.Env, program.Stderr = append(os.Environ(), SocketVariable+"="+listener.Path()), os.Stderr
	require.NoError(t, program.Start())
	client := listener.Server()
	go copyLines(client.In, fromClient, r.inputs, func() string { return "EOF" })
	go copyLines(r.In, toClient, r.outputs, func() string { return fmt.Sprint("exit ", r.ExitCode()) })
	r.Each(func(server *Server) {
		r.started <- server
		copyLines(server.In, toServer, r.outputs, func() string { return "EOF" })
		<-server.Gone()
	})

	text := []byte(tr.header + "\n\n")
	for _, e := range r.run(t, client) {
		text = fmt.Appendln(text, e.stream, r.shorten.Replace(e.text))
	}
	client.Exit(0)
	require.NoError(t, program.Wait())
	require.NoError(t, os.WriteFile(tr.path, text, 0o600))
}

func (r *recorder) run(t testing.TB, client *Server) (events []event) {
	var serverInput io.WriteCloser // nil between servers
	for inputs := r.inputs; ; {
		select {
		case <-time.After(settling):
			inputs = r.inputs
		case e := <-inputs:
			if inputs = nil; e.stream == fromServer && strings.HasPrefix(e.text, "exit ") {
				serverInput = nil
			}
			events = append(events, e)
			r.send(e)
		case r.server = <-r.started:
			events = append(events, event{toServer, "start " + JSON(r.server.Args)})
			serverInput = r.startRealServer(t)
		case e := <-r.outputs:
			switch {
			case e.stream == toClient && strings.HasPrefix(e.text, "exit "):
				return append(events, e)
			case e.stream == toClient:
				_ = client.TrySend(Line(e.text)) // it may have stopped listening
			case serverInput == nil:
				continue
			case e.text == "EOF":
				_ = serverInput.Close()
			default:
				_, _ = io.WriteString(serverInput, e.text+"\n") // it may have exited
			}
			events = append(events, e)
		}
	}
}

func (r *recorder) startRealServer(t testing.TB) io.WriteCloser {
	cmd := exec.Command("sh", append([]string{"-c", r.setting("server") + ` "$@"`, "sh"}, r.server.Args...)...)
	stdin, stdout, stderr := must(cmd.StdinPipe()), must(cmd.StdoutPipe()), must(cmd.StderrPipe())
	require.NoError(t, cmd.Start())
	var logging sync.WaitGroup
	logging.Go(func() { copyLines(stderr, serverStderr, r.inputs, nil) })
	go copyLines(stdout, fromServer, r.inputs, func() string {
		logging.Wait()
		_ = cmd.Wait() // the status is in ProcessState
		return fmt.Sprint("exit ", cmd.ProcessState.ExitCode())
	})
	return stdin
}

func copyLines(from io.Reader, stream string, to chan<- event, last func() string) {
	for lines := bufio.NewScanner(from); lines.Scan(); {
		to <- event{stream, lines.Text()}
	}
	if last != nil {
		to <- event{stream, last()}
	}
}
