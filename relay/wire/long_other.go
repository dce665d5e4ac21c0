//go:build !linux

package wire

// Only Linux can grow a mapping in place.
type mapping struct{} //nolint:unused // it only types a field that Linux uses

// enlarge gives b this capacity, and returns text, which may lie in b, at its start.
func (b *longBuffer) enlarge(text []byte, capacity int) []byte { return b.copyToHeap(text, capacity) }
