package relay

import "time"

// ShortenEntries changes the times of a page until the returned function is called.
func ShortenEntries(patience, lifetime time.Duration) (restore func()) {
	oldPatience, oldLifetime := entryPatience, entryLifetime
	entryPatience, entryLifetime = patience, lifetime
	return func() { entryPatience, entryLifetime = oldPatience, oldLifetime }
}
