package kit

import "unsafe"

type number interface {
	byte | uint64 | uint32 | float32 | float64
}

// view sees the same memory as numbers of another type. The ABI is little-endian, as WebAssembly is and as every
// processor is that Tensormorph runs on.
func view[To, From number](values []From) []To {
	if len(values) == 0 {
		return nil
	}
	count := uintptr(len(values)) * unsafe.Sizeof(values[0]) / unsafe.Sizeof(To(0))
	return unsafe.Slice((*To)(unsafe.Pointer(&values[0])), count)
}
