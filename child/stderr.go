package child

import (
	"bytes"
	"io"
	"os"
	"sync"
	"time"
)

// A stderrPump copies a program's stderr. It keeps the pipe's other end too: a
// NUL sent through it tells when everything before has been read, which the end
// of the pipe would tell too late or never.
type stderrPump struct {
	syncing sync.Mutex
	self    *os.File
	reached chan struct{}
}

func startStderrPump(from, self *os.File, to io.WriteCloser) *stderrPump {
	p := &stderrPump{self: self, reached: make(chan struct{}, 1)}
	go p.copy(from, to)
	return p
}

func (p *stderrPump) copy(from *os.File, to io.WriteCloser) {
	defer closeAll(from)
	defer close(p.reached)
	defer func() { _ = to.Close() }()
	buffer := make([]byte, 64<<10)
	for {
		n, err := from.Read(buffer)
		text := buffer[:n]
		marked := bytes.IndexByte(text, 0) >= 0
		if marked {
			text = bytes.ReplaceAll(text, []byte{0}, nil)
		}
		_, _ = to.Write(text)
		if marked && len(p.reached) == 0 {
			p.reached <- struct{}{}
		}
		if err != nil {
			return
		}
	}
}

func (p *stderrPump) sync() {
	p.syncing.Lock()
	defer p.syncing.Unlock()
	if len(p.reached) > 0 {
		<-p.reached // for a NUL of the program's own
	}
	// The write fails only if the pipe is closed, or is full and the program made it non-blocking.
	if _, err := p.self.Write([]byte{0}); err == nil {
		<-p.reached
	}
}

func (p *stderrPump) close() {
	p.sync()
	closeAll(p.self)
	select {
	case <-p.reached:
	case <-time.After(100 * time.Millisecond): // a process that left the tree holds the pipe
	}
}
