// Package tensor defines the one interface through which all values are read, and its lazy views.
package tensor

import "context"

// Tensor is an array whose values are read on demand. Its methods may be called from many goroutines.
type Tensor interface {
	Shape() Shape
	DType() DType
	Identity() Identity
	Cost() Cost
	// Fetch brings the tensor's bytes onto this machine, so that Cost().Remote is 0.
	Fetch(ctx context.Context) error
	// Read32 writes the region's values to dst, run after run. It rounds unless DType().FitsFloat32().
	Read32(ctx context.Context, region Region, dst []float32) error
	// Read64 is Read32 in float64. A complex value reads as its magnitude.
	Read64(ctx context.Context, region Region, dst []float64) error
	// Scalar returns the value at a row-major position exactly, with its stored bits.
	Scalar(ctx context.Context, position int64) (Scalar, error)
}

// RawLender is a Tensor whose values lie row-major in a file, so that kernels can take them as they are.
type RawLender interface {
	// LendRaw calls use with the stored bytes from the region's first value to its last, gaps included.
	// They are read-only, at any alignment, and valid until use returns.
	LendRaw(ctx context.Context, region Region, use func(data []byte) error) error
}

// Identity names a tensor's values for caches: equal identities mean equal values.
type Identity struct {
	Source string // what the values come from, usually one file; an index is kept per source
	Key    string // which values of that source
}

// Cost is what reading a whole tensor takes.
type Cost struct {
	Bytes  int64 // stored bytes
	Remote int64 // bytes that must first come over the network
}

// Region is Rows runs of Cols consecutive values in row-major order. The first run begins at position Start,
// and each further one Stride positions after the one before.
type Region struct {
	Start, Rows, Cols, Stride int64
}

// Run is the region of count consecutive values.
func Run(start, count int64) Region {
	return Region{Start: start, Rows: 1, Cols: count, Stride: count}
}

// Count is the number of values in the region.
func (r Region) Count() int64 { return r.Rows * r.Cols }

// Extent is the number of positions from the region's first value to its last, gaps included.
func (r Region) Extent() int64 {
	if r.Count() == 0 {
		return 0
	}
	return (r.Rows-1)*r.Stride + r.Cols
}

// Scalar is one value, exactly.
type Scalar struct {
	Value  float64 // rounded for an integer past 2^53; the magnitude of a complex value
	Bits   uint64  // as stored, in the low DType().Bits() bits
	File   string  // where it is stored
	Offset int64   // of its first byte in that file

	// Computed says that the value is a float32 that no file holds, so that Bits means nothing.
	Computed bool
	// Formula says how it follows from the Terms, by their labels: "(code − zero point) × scale".
	Formula string
	Terms   []Term
}

// Term is one of the numbers that a computed value comes from.
type Term struct {
	Label string // "code", "scale", "zero point"
	Value float64
	// Bits is the term as it is stored, in binary, if that is worth seeing.
	Bits string
}
