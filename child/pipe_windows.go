package child

import (
	"errors"
	"os"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func newPipe() (reader, writer *os.File, err error) {
	var r, w windows.Handle
	if err := windows.CreatePipe(&r, &w, nil, 1<<20); err != nil { // the default is 4 KiB
		return nil, nil, err
	}
	return os.NewFile(uintptr(r), "|0"), os.NewFile(uintptr(w), "|1"), nil
}

// widen has nothing to do: newPipe makes a pipe wide from the start.
func widen(*os.File) {}

// Input is a program's stdin.
type Input struct{ *os.File }

func newInput(reader, writer *os.File) *Input {
	closeAll(reader)
	return &Input{writer}
}

// TryWrite writes what fits without waiting, which an anonymous pipe can't tell.
func (*Input) TryWrite([]byte) (int, error) { return 0, nil }

// close doesn't wait, as Close would for a write that the program never reads.
func (in *Input) close() { go closeAll(in.File) }

func (*Input) release() (neverRead bool) { return false }

// awaitReady has nothing to wait for: a handle can't be made non-blocking behind our back.
func awaitReady(*os.File, error, bool) bool { return false }

// AwaitHangup reports, when it happens, that nobody reads f any more. It returns
// false if that can't be watched, and only a failed write will tell.
func AwaitHangup(f *os.File) bool {
	const pipeLocalInformation, stateField, closing = 24, 8, 4
	for ; ; time.Sleep(250 * time.Millisecond) {
		var status windows.IO_STATUS_BLOCK
		var info [10]uint32
		err := windows.NtQueryInformationFile(windows.Handle(f.Fd()), &status,
			(*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)), pipeLocalInformation)
		if err != nil || info[stateField] == closing {
			return err == nil
		}
	}
}

// IsHangup reports whether a write failed only because its reader has left.
func IsHangup(err error) bool {
	return errors.Is(err, windows.ERROR_BROKEN_PIPE) || errors.Is(err, windows.ERROR_NO_DATA) || errors.Is(err, windows.ERROR_PIPE_NOT_CONNECTED)
}
