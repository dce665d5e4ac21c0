//go:build unix

package child

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"sync"
	"syscall"
	"time"
)

// guardScript remembers the last line that it is told. When its input closes, which the kernel
// sees to however we die, it takes the steps of Stop, with waits of $1 and $2 seconds.
// Ids 0 and 1 are never a child's, and to kill they would mean far more than one tree.
const guardScript = `trap '' HUP INT QUIT TERM
exec >/dev/null 2>&1
while read -r a b; do session=$a terminated=$b; done
parse() { read -r stat <"$1" && set -- ${stat##*) } && state=$1 group=$3 sid=$4; }
case $session in pipe:*)
	for process in /proc/[0-9]*; do
		case $(command -p ls -l "$process/fd/2") in *" -> $session") parse "$process/stat" && session=$sid && break; esac
	done
esac
[ "$session" -gt 1 ] || exit
look() {
	groups= servers=
	[ -e /proc/self/stat ] || { groups=-$session; kill -0 $groups || exit; return; }
	for file in /proc/[0-9]*/stat; do
		parse "$file" && [ "$sid" = "$session" ] && [ "$state" != Z ] || continue
		groups="$groups -$group"
		case $stat in *'(npm '*|*'(uv)'*|*'(timeout)'*) ;; *) servers="$servers ${stat%% *}"; esac
	done
	[ "$groups" ] || exit
}
await() { left=$1; while look; [ $((left -= 1)) -ge 0 ]; do command -p sleep 1; done; }
[ "$terminated" ] || { await "$1"; kill -TERM ${servers:-$groups}; }
await "$2"; kill -KILL $groups`

// A Guard ends the present child's tree if we are killed outright. It is a small shell in a
// group of its own. The zero value is ready, and watches one child at a time.
type Guard struct {
	StopTimeout time.Duration // as for Stop; set before the first Start

	starting sync.Once
	process  *os.Process
	input    *os.File
}

// expect comes before a child starts. Should we die before we can tell its id,
// the guard finds it in /proc by its stderr.
func (g *Guard) expect(stderr *os.File) {
	g.Prepare()
	var stat syscall.Stat_t
	if syscall.Fstat(int(stderr.Fd()), &stat) == nil {
		g.tell(fmt.Sprintf("pipe:[%d]", stat.Ino))
	}
}

// Prepare starts the guard, once. Called early and on a goroutine of its own, it spares the first child that wait.
func (g *Guard) Prepare() { g.starting.Do(g.start) }

// start is best effort: an image without /bin/sh is a container, which ends with us anyway.
func (g *Guard) start() {
	reader, writer, err := newPipe()
	if err != nil {
		return
	}
	defer closeAll(reader)
	seconds := func(usual time.Duration) string {
		return fmt.Sprint(int64(math.Ceil(cmp.Or(g.StopTimeout, usual).Seconds())))
	}
	g.process, err = os.StartProcess(shell, []string{"sh", "-c", guardScript, "sh", seconds(exitGrace), seconds(termGrace)}, &os.ProcAttr{
		Dir: "/", Env: []string{}, Files: []*os.File{reader, nil, nil}, Sys: &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		closeAll(writer)
		return
	}
	g.input = writer
}

func (g *Guard) tell(line string) {
	if g.process != nil {
		_, _ = fmt.Fprintln(g.input, line)
	}
}

// Close ends the guard, after the last child has been stopped.
func (g *Guard) Close() {
	g.starting.Do(func() {}) // waits for a start under way, and prevents a later one
	if g.process != nil {
		closeAll(g.input)
		_, _ = g.process.Wait()
	}
}
