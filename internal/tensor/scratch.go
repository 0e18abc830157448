package tensor

import (
	"sync"
	"unsafe"
)

var scratches = sync.Pool{New: func() any { return new([]float64) }}

// Scratch lends room for count values, whose content is arbitrary, until release is called.
func Scratch[T Float | byte](count int64) (values []T, release func()) {
	var value T
	words := CeilDiv(count*int64(unsafe.Sizeof(value)), 8)
	buffer := scratches.Get().(*[]float64)
	if int64(cap(*buffer)) < words {
		*buffer = make([]float64, words)
	}
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(*buffer))), count), func() { scratches.Put(buffer) }
}
