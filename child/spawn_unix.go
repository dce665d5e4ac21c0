//go:build unix

package child

import (
	"errors"
	"os"
	"slices"
	"syscall"
)

const (
	shell       = "/bin/sh"
	defaultPath = "/usr/local/bin:/usr/bin:/bin"
)

func sameVariable(a, b string) bool { return a == b }

// Check says why cmd's arguments can't be delivered. The limit is Linux's, and kept on every Unix.
func Check(cmd Command) error {
	if slices.ContainsFunc(slices.Concat(cmd.Args, cmd.Env), func(word string) bool { return len(word) >= 128<<10 }) {
		return errors.New("a word or variable of the filled command would be over the system's limit of 128 KiB")
	}
	return nil
}

func startProcess(path string, cmd Command, files []*os.File, system *syscall.SysProcAttr) (*os.Process, error) {
	attributes := &os.ProcAttr{Env: cmd.environment(), Files: files, Sys: system}
	process, err := os.StartProcess(path, cmd.Args, attributes)
	if errors.Is(err, syscall.ENOEXEC) { // a script without #!, which a shell would run
		return os.StartProcess(shell, append([]string{shell, path}, cmd.Args[1:]...), attributes)
	}
	return process, err
}

// spawnAttached starts a program that can read our terminal, for which it must stay in our
// group. Without a terminal it gets its own, so that kill reaches what it started too.
func spawnAttached(path string, cmd Command, files []*os.File) (process *os.Process, kill func(), err error) {
	terminal, err := os.Open("/dev/tty")
	closeAll(terminal)
	process, err = startProcess(path, cmd, files, &syscall.SysProcAttr{Setpgid: err != nil})
	return process, func() {
		_ = syscall.Kill(-process.Pid, syscall.SIGKILL)
		_ = process.Kill()
	}, err
}
