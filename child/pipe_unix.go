//go:build unix

package child

import (
	"errors"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// newPipe returns blocking ends. Those of os.Pipe are under Go's poller, which
// beside a blocking stdin adds 10 ms to a large message.
func newPipe() (reader, writer *os.File, err error) {
	var ends [2]int
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	if err := syscall.Pipe(ends[:]); err != nil {
		return nil, nil, err
	}
	syscall.CloseOnExec(ends[0])
	syscall.CloseOnExec(ends[1])
	return os.NewFile(uintptr(ends[0]), "pipe"), os.NewFile(uintptr(ends[1]), "pipe"), nil
}

// Input is a program's stdin.
type Input struct {
	mu     sync.Mutex
	stream Stream
	// Our copy of the program's end shows what is unread, also after both have closed theirs.
	// It is nil once the program has read, so that a write fails if it stops listening.
	reader  *os.File
	written int
}

func newInput(reader, writer *os.File) *Input {
	_ = syscall.SetNonblock(int(writer.Fd()), true) // can't fail on a new pipe
	return &Input{stream: Stream{File: writer}, reader: reader}
}

// TryWrite writes what fits without waiting.
func (in *Input) TryWrite(p []byte) (int, error) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.reader != nil && !in.allUnread() {
		closeAll(in.reader)
		in.reader = nil
	}
	in.stream.count(p)
	n, err := in.stream.File.Write(p)
	if in.written += n; errors.Is(err, syscall.EAGAIN) {
		err = nil
	}
	return n, err
}

func (in *Input) allUnread() bool {
	unread, err := unix.IoctlGetInt(int(in.reader.Fd()), fionread)
	return err == nil && unread == in.written
}

// Write waits for room. It fails soon after the process is stopped.
func (in *Input) Write(p []byte) (written int, err error) {
	for {
		n, err := in.TryWrite(p[written:])
		if written += n; err != nil || written == len(p) {
			return written, err
		}
		poll(in.stream.File, unix.POLLOUT, 100)
	}
}

func (in *Input) close() { closeAll(in.stream.File) }

// release follows the program's end.
func (in *Input) release() (neverRead bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	defer closeAll(in.reader)
	return in.reader != nil && in.allUnread()
}

// awaitReady waits for f and returns true, if err only says that f is non-blocking and was not ready.
func awaitReady(f *os.File, err error, toWrite bool) bool {
	if !errors.Is(err, syscall.EAGAIN) {
		return false
	}
	var events int16 = unix.POLLIN
	if toWrite {
		events = unix.POLLOUT
	}
	if poll(f, events, -1) == unix.POLLNVAL { // macOS can't poll a terminal
		time.Sleep(10 * time.Millisecond)
	}
	return true
}

// poll waits for events on f, and returns those that happened.
func poll(f *os.File, events int16, milliseconds int) (happened int16) {
	conn, err := f.SyscallConn()
	if err != nil {
		return unix.POLLNVAL
	}
	happened = unix.POLLNVAL
	_ = conn.Control(func(fd uintptr) {
		watched := []unix.PollFd{{Fd: int32(fd), Events: events}}
		if _, err := unix.Poll(watched, milliseconds); err == nil || errors.Is(err, unix.EINTR) {
			happened = watched[0].Revents
		}
	})
	return happened
}

// AwaitHangup reports, when it happens, that nobody reads f any more. It returns
// false if that can't be watched, and only a failed write will tell.
func AwaitHangup(f *os.File) bool {
	for {
		// Linux reports a hangup unasked, but macOS watches nothing that is not named.
		if happened := poll(f, unix.POLLHUP, -1); happened != 0 {
			// macOS also reports a socket whose peer reads on but sends no more. That
			// one still takes an empty send, which fails on a closed one and on a pipe.
			return happened&(unix.POLLHUP|unix.POLLERR) != 0 && unix.Send(int(f.Fd()), nil, 0) != nil
		}
	}
}

// IsHangup reports whether a write failed only because its reader has left.
func IsHangup(err error) bool {
	return errors.Is(err, syscall.EPIPE) || errors.Is(err, syscall.ECONNRESET) || errors.Is(err, syscall.ENOTCONN)
}
