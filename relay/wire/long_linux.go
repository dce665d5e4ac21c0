package wire

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// mapping is memory outside Go's heap. It grows with no copy, starts no garbage collection,
// and comes in huge pages: those three would take as long as all else about a first long line.
type mapping struct{ data []byte }

// enlarge gives b this capacity, and returns text, which may lie in b, at its start.
func (b *longBuffer) enlarge(text []byte, capacity int) []byte {
	var data []byte
	var err error
	if b.mapping == nil {
		if data, err = unix.Mmap(-1, 0, capacity, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE); err == nil {
			_ = unix.Madvise(data, unix.MADV_HUGEPAGE) // best effort
			copy(data, text)
			b.mapping = new(mapping)
			runtime.AddCleanup(b, func(m *mapping) { _ = unix.Munmap(m.data) }, b.mapping)
		}
	} else {
		data, err = unix.Mremap(b.mapping.data, capacity, unix.MREMAP_MAYMOVE)
	}
	if err != nil {
		panic("no memory for a long line: " + err.Error()) // as Go's own allocator would
	}
	b.mapping.data, b.data = data, data[:0]
	return data[:len(text)]
}
