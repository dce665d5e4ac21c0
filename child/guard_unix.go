//go:build unix

package child

import (
	"fmt"
	"os"
	"syscall"
)

// guardScript remembers the last group that it is told, and ends it when its
// input closes, which the kernel sees to however we die.
const guardScript = `group=0; while read line; do group=$line; done
[ "$group" = 0 ] && exit
kill -TERM -"$group" || exit
command -p sleep 2; kill -KILL -"$group"`

// A Guard ends the present child's tree if we are killed outright. It is a small
// shell in a group of its own, which works alike on every Unix. The zero value is
// ready, and watches one child at a time.
type Guard struct {
	process *os.Process
	input   *os.File
}

// start is best effort: an image without /bin/sh is a container, which ends with us anyway.
func (g *Guard) start() {
	if g.process != nil {
		return
	}
	reader, writer, err := newPipe()
	if err != nil {
		return
	}
	defer closeAll(reader)
	g.process, err = os.StartProcess(shell, []string{"sh", "-c", guardScript}, &os.ProcAttr{
		Dir: "/", Env: []string{}, Files: []*os.File{reader, nil, nil}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		closeAll(writer)
		return
	}
	g.input = writer
}

func (g *Guard) watch(group int) {
	if g.process != nil {
		_, _ = fmt.Fprintln(g.input, group)
	}
}

// Close ends the guard, after the last child has been stopped.
func (g *Guard) Close() {
	if g.process != nil {
		closeAll(g.input)
		_, _ = g.process.Wait()
	}
}
