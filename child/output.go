package child

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
)

const stderrLimit = 4 << 10

// Output runs a program with no input, and returns what it wrote before it exited: at most limit
// bytes of stdout, and the start of stderr. It may prompt on our terminal, and leave a daemon behind.
func Output(ctx context.Context, args []string, limit int) (stdout, stderr string, err error) {
	cmd := Command{Args: args}
	path, err := Find(cmd)
	if err != nil {
		return "", "", err
	}
	readers, writers, err := newPipes()
	if err != nil {
		return "", "", err
	}
	closeAll(writers[0])
	defer closeAll(readers[0], writers[1], writers[2])
	// A daemon may hold the pipes open, so a mark that we send ends the output.
	mark := []byte(rand.Text())
	output, messages := collect(readers[1], mark, limit), collect(readers[2], mark, stderrLimit)
	process, kill, err := spawnAttached(path, cmd, []*os.File{readers[0], writers[1], writers[2]})
	if err != nil {
		return "", "", err
	}
	exited := make(chan *os.ProcessState, 1)
	go func() {
		state, _ := process.Wait() // a nil state reads as "<nil>", code -1
		exited <- state
		_, _ = (&Stream{File: writers[2]}).Write(mark)
		_, _ = (&Stream{File: writers[1]}).Write(mark)
	}()
	select {
	case <-ctx.Done():
		kill()
		return "", "", ctx.Err()
	case stdout = <-output:
	}
	if len(stdout) > limit {
		kill()
		return "", "", fmt.Errorf("it printed more than %d bytes", limit)
	}
	if state := <-exited; state.ExitCode() != 0 {
		return "", <-messages, &exec.ExitError{ProcessState: state}
	}
	return stdout, <-messages, nil
}

// collect gives what comes before mark, or limit+1 bytes. It reads on, to spare writers a SIGPIPE.
func collect(from *os.File, mark []byte, limit int) <-chan string {
	result := make(chan string, 1)
	go func() {
		defer closeAll(from)
		var text []byte
		piece := make([]byte, usualPipeSize)
		for len(text) <= limit+len(mark) && !bytes.Contains(text, mark) {
			n, err := from.Read(piece)
			if text = append(text, piece[:n]...); err != nil {
				break
			}
		}
		text, _, _ = bytes.Cut(text, mark)
		result <- string(text[:min(len(text), limit+1)])
		_, _ = io.Copy(io.Discard, from)
	}()
	return result
}
