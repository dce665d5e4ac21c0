package child

import (
	"os"

	"golang.org/x/sys/unix"
)

const fionread = unix.TIOCINQ

// widePipeSize is the most that Linux gives a user by default.
const widePipeSize = 1 << 20

// widen is best effort: f may be no pipe, or its user at the limit.
func widen(f *os.File) {
	if conn, err := f.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, widePipeSize) })
	}
}
