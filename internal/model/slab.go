package model

// largestSlab is the most values in one allocation. Slabs start small, so that a small graph stays so.
const largestSlab = 1024

// Slab hands out values that live and die together, many to an allocation. The zero Slab is ready for use.
type Slab[T any] struct {
	free []T
	size int
}

// New returns a zero value.
func (s *Slab[T]) New() *T { return &s.Make(1)[0] }

// Make returns a slice of zero values, with no room to spare.
func (s *Slab[T]) Make(count int) []T {
	if count > len(s.free) {
		s.size = min(2*s.size+8, largestSlab)
		s.free = make([]T, max(s.size, count))
	}
	made := s.free[:count:count]
	s.free = s.free[count:]
	return made
}
