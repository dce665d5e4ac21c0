//go:build !linux

package child

import "os"

// widen has nothing to ask of the system: only Linux resizes a pipe on request.
func widen(*os.File) {}
