package api

const (
	// MostLatticeBlocks bounds the blocks of one LatticeRequest, over all its lattices.
	MostLatticeBlocks = 262144
	// MostLatticeAxes bounds the rank of its shape.
	MostLatticeAxes = 8
)

// LatticeSpan is a stretch of one axis, cut into blocks of Step values. The last may be shorter.
type LatticeSpan struct {
	Start  int64 `json:"start"`
	Length int64 `json:"length"`
	Step   int64 `json:"step"`
}

// LatticeRequest asks for the blocks of some boxes of a tensor. The answer is a patch of one row, in which the
// lattices follow each other, each in row-major order.
type LatticeRequest struct {
	// Shape is any with the tensor's count of values, such as [heads, head size, in] for a projection.
	Shape []int64 `json:"shape"`
	// Lattices each have one LatticeSpan for each axis of Shape.
	Lattices [][]LatticeSpan `json:"lattices"`
}
