//go:build cgo

package wire

// With cgo, which net brings in wherever there is a C compiler, glibc reserves 64 MiB for each
// thread. Under a limit on address space, that would leave no room for a long line.

/*
#include <malloc.h>
#ifdef M_ARENA_MAX
__attribute__((constructor)) static void useOneArena(void) { mallopt(M_ARENA_MAX, 1); }
#endif
*/
import "C"
