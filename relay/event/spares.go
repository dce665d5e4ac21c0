package event

// maxSpares is about as many calls as a burst has in flight.
const maxSpares = 4096

// Spares are values to use again under the lock. With new ones for each call, a
// burst would spend a quarter of its time on garbage.
type Spares[T any] struct{ free []*T }

// Get returns a zero value.
func (s *Spares[T]) Get() *T {
	last := len(s.free) - 1
	if last < 0 {
		return new(T)
	}
	value := s.free[last]
	s.free = s.free[:last]
	return value
}

// Put takes a value to which nothing else refers.
func (s *Spares[T]) Put(value *T) {
	if len(s.free) < maxSpares {
		var zero T
		*value = zero
		s.free = append(s.free, value)
	}
}
