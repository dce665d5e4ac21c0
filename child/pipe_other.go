//go:build unix && !linux

package child

import "os"

const fionread = 0x4004667f // on macOS and the BSDs; x/sys lacks it

// widen has nothing to ask of the system: only Linux resizes a pipe on request.
func widen(*os.File) {}
