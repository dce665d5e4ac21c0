// Package wire reads, inspects, splices and writes JSON-RPC lines without
// decoding them. It knows nothing of MCP.
//
// A Reader reuses its memory, and only this package touches that memory. Every
// string that leaves the package is a copy. A Message or Value is a handle that
// is good until the Reader moves on, and panics if it is used after that. What
// must last has a type of its own: JSON, ID or Kept.
package wire
