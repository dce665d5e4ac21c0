//go:build unix

package child

import (
	"os"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A tree is a session. That holds the groups which programs such as timeout make, and has
// no terminal, so a prompt fails at once. Only Linux lists a session's processes: elsewhere
// the tree is the session's first group.
type tree struct {
	session int
	guard   *Guard
}

func spawn(path string, cmd Command, guard *Guard, files []*os.File) (*os.Process, *tree, error) {
	guard.expect(files[2])
	process, err := startProcess(path, cmd, files, &syscall.SysProcAttr{Setsid: true})
	if err != nil {
		guard.tell("")
		return nil, nil, err
	}
	guard.tell(strconv.Itoa(process.Pid))
	return process, &tree{session: process.Pid, guard: guard}, nil
}

// terminate spares the launchers that would pass SIGTERM on: a second one kills many a server as it saves.
func (t *tree) terminate() (asked bool) {
	members, _ := t.members()
	for _, m := range members {
		if !strings.HasPrefix(m.name, "npm ") && m.name != "uv" && m.name != "timeout" {
			asked = syscall.Kill(m.pid, syscall.SIGTERM) == nil || asked
		}
	}
	if !asked {
		_ = syscall.Kill(-t.session, syscall.SIGTERM)
	}
	t.guard.tell(strconv.Itoa(t.session) + " terminated")
	return true
}

// kill signals whole groups, which no fork slips out of.
func (t *tree) kill() {
	_ = syscall.Kill(-t.session, syscall.SIGKILL)
	members, _ := t.members()
	for _, m := range members {
		if group, err := syscall.Getpgid(m.pid); err == nil {
			_ = syscall.Kill(-group, syscall.SIGKILL)
		}
	}
}

func (t *tree) release() { t.guard.tell("") }

func (t *tree) alive() bool {
	members, listed := t.members()
	return len(members) > 0 || !listed && syscall.Kill(-t.session, 0) == nil
}

type member struct {
	pid  int
	name string
}

// members returns the living processes that we may signal. listed is false if /proc shows none, not even a zombie.
func (t *tree) members() (members []member, listed bool) {
	proc, err := os.Open("/proc/self/..")
	if err != nil {
		return nil, false
	}
	defer closeAll(proc)
	// F_SETOWN refuses only an id that no process, group or session has, which spares the usual stop a walk.
	if _, err := unix.FcntlInt(proc.Fd(), unix.F_SETOWN, t.session); err != nil && syscall.Kill(-t.session, 0) != nil {
		return nil, false
	}
	entries, _ := proc.Readdirnames(0)
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry) // 0 stands for us, who are in another session
		if session, _ := unix.Getsid(pid); session != t.session {
			continue
		}
		listed = true
		if pid != t.session { // as process 1 of a container, we inherit the orphans
			_, _ = syscall.Wait4(pid, nil, syscall.WNOHANG, nil)
		}
		text, _ := os.ReadFile("/proc/" + entry + "/status")
		status := string(text)
		dead := strings.Contains(status, "\nState:\tZ") && strings.Contains(status, "\nThreads:\t1\n")
		if !dead && syscall.Kill(pid, 0) == nil {
			name, _, _ := strings.Cut(strings.TrimPrefix(status, "Name:\t"), "\n")
			members = append(members, member{pid, name})
		}
	}
	return members, listed
}
