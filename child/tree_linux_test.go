package child

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"
)

// underTimeout puts the server in a process group of its own.
const underTimeout = `cd / && timeout 1000 "$@"; exit`

func TestStopReachesOtherGroups(t *testing.T) {
	s := startServer(t, Command{Args: script(underTimeout, script(savesAtTERM)...)})
	assert.False(t, s.Stop(never, closed()).Killed)
	assert.Equal(t, "saved\n", rest(t, s.output))

	s = startServer(t, Command{Args: script(underTimeout, script(stubborn)...)})
	assert.True(t, s.Stop(brief, nil).Killed)
	assert.Empty(t, rest(t, s.output))
}

func TestGuardReachesOtherGroups(t *testing.T) {
	t.Parallel()
	assert.Empty(t, killParent(t, underTimeout, stubborn))
}

func TestGuardFindsAServerWhoseIDItWasNotTold(t *testing.T) {
	t.Parallel()
	readers, writers, err := newPipes()
	require.NoError(t, err)
	guard := &Guard{StopTimeout: brief}
	guard.expect(writers[2])
	process, err := startProcess(shell, Command{Args: script(stubborn)}, []*os.File{readers[0], writers[1], writers[2]}, &syscall.SysProcAttr{Setsid: true})
	require.NoError(t, err)
	readLine(t, bufio.NewReader(readers[1]))
	closeAll(append(readers[:], writers[:]...)...)
	guard.Close() // as our death would
	state, err := process.Wait()
	require.NoError(t, err)
	assert.Equal(t, "signal: killed", state.String())
}

// kill is a stub here, so that a wrong guess harms nothing.
func TestGuardSignalsOnlyItsOwnTree(t *testing.T) {
	t.Parallel()
	s := startServer(t, Command{Args: script(`echo ready; exec sleep 1000`)})
	defer s.Stop(never, closed())
	id := s.tree.session
	pipe, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/2", id))
	require.NoError(t, err)
	for _, sh := range []string{"sh", "bash"} {
		if _, err := exec.LookPath(sh); err != nil {
			continue
		}
		own := fmt.Sprintf("-TERM %d\n-KILL -%d\n", id, id)
		for told, want := range map[string]string{
			"": "", "0": "", "1": "", "pipe:[0]": "", pipe: own, fmt.Sprint(id): own,
			fmt.Sprint(id, " terminated"): fmt.Sprintf("-KILL -%d\n", id),
		} {
			guard := exec.Command(sh, "-c", `exec 9>&1 >&- 2>&-; kill() { echo "$@" >&9; }; `+guardScript, "sh", "0", "0")
			guard.Stdin = strings.NewReader(told + "\n")
			signals, _ := guard.Output() // it exits with 1 when it has nothing to do
			assert.Equal(t, want, string(signals), "%s told %q", sh, told)
		}
	}
}

func TestLaunchersGetNoSIGTERMToPassOn(t *testing.T) {
	for _, name := range []string{"npm exec server", "uv", "timeout"} {
		launcher := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.Symlink(self(t), launcher))
		s := startServer(t, Command{Args: append([]string{launcher}, script(savesAtTERM)...), Env: []string{"TEST_ROLE=launcher"}})
		assert.False(t, s.Stop(never, closed()).Killed)
		assert.Equal(t, "saved\n", rest(t, s.output), name)
	}
}

func TestLauncherWithNoServerYetGetsSIGTERM(t *testing.T) {
	s := startServer(t, Command{Args: script(`printf uv >/proc/self/comm; echo ready; while :; do :; done`)})
	assert.Equal(t, "signal: terminated", s.Stop(never, closed()).Status)
}

// startOnTerminal returns the keyboard of a new terminal, which has cmd in its foreground.
func startOnTerminal(t *testing.T, cmd *exec.Cmd) *os.File {
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	t.Cleanup(func() { closeAll(keyboard) })
	require.NoError(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetUint32(int(keyboard.Fd()), unix.TIOCGPTN)
	require.NoError(t, err)
	terminal, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer closeAll(terminal)
	cmd.Stdin, cmd.SysProcAttr = terminal, &syscall.SysProcAttr{Setsid: true, Setctty: true}
	require.NoError(t, cmd.Start())
	return keyboard
}

const prompt = `exec 2>&1; read answer </dev/tty && echo "got $answer"`

func TestServerPromptFailsAtOnce(t *testing.T) {
	parent, stdout := play(t, "parent", script("LC_ALL=C; "+prompt))
	startOnTerminal(t, parent)
	assert.Contains(t, rest(t, stdout), "/dev/tty: No such device or address")
}

func TestLookupPromptGetsItsAnswer(t *testing.T) {
	parent, stdout := play(t, "lookup", script(prompt))
	_, err := startOnTerminal(t, parent).WriteString("passphrase\n")
	require.NoError(t, err)
	assert.Equal(t, "got passphrase\n<nil>\n", rest(t, stdout))
}
