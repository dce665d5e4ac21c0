//go:build !linux

package wire

// inHugePages has nothing to ask of the system: only Linux takes such advice.
func inHugePages(buffer []byte) []byte { return buffer }
