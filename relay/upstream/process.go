package upstream

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"superargs/child"
	"superargs/relay/wire"
	"superargs/template/mask"
)

// A process does the waiting for one server, away from the lock.
type process struct {
	config *Config
	out    *wire.Outbox
	stderr mask.Excerpt

	// Set before its output is read.
	running Process
	roots   []string

	stop     chan struct{}
	stopping bool // stop is closed
	drained  bool // it owes no reply; set before stop is closed
}

// An exit is how a process ended. Its texts are masked.
type exit struct {
	cause     string
	stderr    string
	permanent bool // no value would help
	killed    bool
	neverRead bool
}

// processEvents are called under the lock.
type processEvents struct {
	message func(wire.Message)
	failed  func() // it has exited, or closed a pipe
	ended   func(exit)
}

func startProcess(config *Config, plan Plan, on processEvents) *process {
	p := &process{config: config, stop: make(chan struct{}), out: wire.NewOutbox(func() { config.Lock.Do(on.failed) })}
	go func() {
		e := p.supervise(plan, on)
		config.Lock.Do(func() { on.ended(e) })
	}()
	return p
}

// supervise returns when the whole tree has ended, and its output has been read.
func (p *process) supervise(plan Plan, on processEvents) exit {
	c := p.config
	stderr := io.MultiWriter(&p.stderr, c.Log)
	running, err := c.Launch(plan.Command, c.Secrets.NewWriter(stderr))
	if err != nil {
		cause := c.Secrets.Text(err.Error())
		return exit{cause: cause, permanent: !namesValue(cause), neverRead: true}
	}
	p.running, p.roots = running, existingFolders(plan.Paths)
	p.out.Attach(running)
	p.out.Offer()
	readerDone, readErr := make(chan struct{}), make(chan error, 1)
	go func() {
		defer close(readerDone)
		readErr <- p.read(on, stderr)
	}()

	select {
	case <-p.stop:
		if p.drained {
			p.finishWriting()
		}
	case <-running.Exited():
	case <-readerDone:
	}
	c.Lock.Do(on.failed)
	status := running.Stop(c.Stop, c.Abort)
	running.Drain(readerDone, c.Abort)

	e := p.describeExit(status, plan.Command)
	if len(readErr) > 0 && errors.Is(<-readErr, wire.ErrTooLong) {
		e.cause = "it wrote a line longer than the limit of 256 MiB"
	}
	return e
}

// read is the goroutine that carries the server's messages to the client.
func (p *process) read(on processEvents, stderr io.Writer) error {
	const maxNoise = 1 << 20
	lines := wire.NewServerReader(p.running)
	take := func() {
		for msg := range lines.Messages() {
			on.message(msg)
		}
	}
	for {
		err := lines.Fill()
		p.config.Lock.Run(take)
		p.out.Offer()
		p.config.Client.Out.Flush() // waits for a slow client, which slows the server
		if noise := lines.Noise(); noise != "" {
			masked := p.config.Secrets.Text(noise[:min(len(noise), maxNoise)])
			_, _ = io.WriteString(stderr, strings.TrimSuffix(masked, "\n")+"\n")
		}
		if err != nil {
			return err
		}
	}
}

// finishWriting lets the last notifications reach a server, for as long as it takes some in.
func (p *process) finishWriting() {
	for left := p.out.Size(); left > 0; left = p.out.Size() {
		select {
		case <-p.out.Emptied():
		case <-p.config.Abort:
			return
		case <-time.After(time.Second):
			if p.out.Size() >= left {
				p.config.Log.Printf("dropped %d bytes that the server did not read", left)
				return
			}
		}
	}
}

func existingFolders(paths []string) (folders []string) {
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if folder, err := filepath.Abs(path); err == nil {
				folders = append(folders, folder)
			}
		}
	}
	return folders
}

// launcherComplaints are what npx, uvx, node and python say when the server itself is missing.
var launcherComplaints = []string{
	"npm error 404", "npm error could not determine executable", "not found in the package registry",
	"Error: Cannot find module", "ModuleNotFoundError: ", ": can't open file '",
}

func (p *process) describeExit(status child.Exit, cmd child.Command) exit {
	const cantRun, notFound = 126, 127 // as shells say it
	e := exit{cause: fmt.Sprintf("it ended (%s)", status.Status), stderr: p.stderr.String(), killed: status.Killed, neverRead: status.NeverRead}
	if status.Code == notFound {
		e.cause += ", and its PATH was " + p.config.Secrets.Text(cmd.SearchPath())
	}
	isMissing := status.Code == cantRun || status.Code == notFound ||
		slices.ContainsFunc(launcherComplaints, func(text string) bool { return strings.Contains(e.stderr, text) })
	e.permanent = isMissing && !namesValue(e.cause+e.stderr)
	return e
}

// namesValue reports whether masked text speaks of an argument, which an update could then correct.
func namesValue(masked string) bool { return strings.Contains(masked, "{{") }
