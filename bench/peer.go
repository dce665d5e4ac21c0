//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"
)

// patience ends a subject that has stopped answering.
const patience = 2 * time.Minute

// What a peer writes is read into memory that has been touched before, and is checked off the clock.
var stdoutBuffer, stderrBuffer = bytes.Repeat([]byte{1}, 64<<20), bytes.Repeat([]byte{1}, 64<<20)

// A peer is a started subject, seen as its client sees it. After a fault it does nothing.
type peer struct {
	cmd                   *exec.Cmd
	stdin, stdout, stderr *os.File
	started               time.Time
	watchdog              *time.Timer
	err                   error
}

func start(argv []string, s *scenario) *peer {
	p := &peer{cmd: exec.Command(argv[0], argv[1:]...)}
	if s.real {
		p.cmd.Dir = "interop" // where npx finds the server
	}
	var theirs [3]*os.File
	theirs[0], p.stdin = connect(s.sockets)
	p.stdout, theirs[1] = connect(s.sockets)
	p.stderr, theirs[2] = connect(s.sockets)
	defer closeAll(theirs[:]...)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = theirs[0], theirs[1], theirs[2]
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	p.started = time.Now()
	must(p.cmd.Start())
	p.watchdog = time.AfterFunc(patience, func() { p.signal(syscall.SIGKILL) })
	return p
}

// connect returns blocking ends. Those of os.Pipe would add Go's poller to every figure.
func connect(sockets bool) (reader, writer *os.File) {
	var ends [2]int
	var err error
	if sockets {
		ends, err = syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	} else {
		err = syscall.Pipe(ends[:])
	}
	must(err)
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "reader"), os.NewFile(uintptr(ends[1]), "writer")
}

func (p *peer) signal(s syscall.Signal) { _ = syscall.Kill(-p.cmd.Process.Pid, s) }

// stop returns the first fault. It waits for the whole tree, which would disturb the next subject.
func (p *peer) stop() error {
	closeAll(p.stdin)
	p.signal(syscall.SIGTERM)
	_, _ = io.Copy(io.Discard, p.stderr)
	_ = p.cmd.Wait() // most subjects die of the signal
	p.watchdog.Stop()
	closeAll(p.stdout, p.stderr)
	return p.err
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close()
	}
}

// exchange sends requests, and times the arrival of that many lines.
func (p *peer) exchange(requests string, lines int) (output []byte, took time.Duration) {
	if p.err != nil {
		return nil, 0
	}
	send := func() { _, _ = p.stdin.WriteString(requests) } // a failure shows as a missing reply
	began := time.Now()
	if lines > 100 { // the replies must be read meanwhile
		go send()
	} else {
		send()
	}
	output, p.err = readLines(p.stdout, stdoutBuffer, lines)
	return output, time.Since(began)
}

func readLines(from *os.File, buffer []byte, lines int) ([]byte, error) {
	size := 0
	for lines > 0 {
		n, err := from.Read(buffer[size:])
		if err != nil || n == 0 {
			return nil, fmt.Errorf("%d lines never came", lines)
		}
		lines -= bytes.Count(buffer[size:size+n], []byte("\n"))
		size += n
	}
	return buffer[:size], nil
}

func (p *peer) expect(output []byte, parts ...string) {
	for _, part := range parts {
		if p.err == nil && !bytes.Contains(output, []byte(part)) {
			p.err = fmt.Errorf("expected %.100q in %.300q", part, output)
		}
	}
}

// memory returns a figure of Linux's, in bytes.
func (p *peer) memory(name string) float64 {
	var kibibytes float64
	_, err := fmt.Sscan(procField(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid), name), &kibibytes)
	p.err = errors.Join(p.err, err)
	return kibibytes * 1024
}

func procField(file, name string) string {
	text, _ := os.ReadFile(file) // other systems have none
	_, rest, _ := strings.Cut(string(text), name)
	value, _, _ := strings.Cut(rest, "\n")
	return strings.Trim(value, " \t:")
}
