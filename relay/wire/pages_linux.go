package wire

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// inHugePages returns the part of an empty buffer that Linux may fill 2 MiB at a time. A
// thousand page faults would otherwise take as long as all else about a first 4 MB line.
func inHugePages(buffer []byte) []byte {
	skip := -uintptr(unsafe.Pointer(unsafe.SliceData(buffer))) % hugePage
	buffer = buffer[skip:skip]
	_ = unix.Madvise(buffer[:cap(buffer)&^(hugePage-1)], unix.MADV_HUGEPAGE) // best effort
	return buffer
}
