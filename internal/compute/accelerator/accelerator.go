// Package accelerator says what a backend with memory of its own must do. Placement knows backends only by this
// interface, so adding one changes no scheduling code.
package accelerator

import (
	"errors"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
)

var (
	// ErrFull is wrapped when the device has no room. The backend stays usable.
	ErrFull = errors.New("the device's memory is full")
	// ErrNoKernel is wrapped when the backend cannot do the work exactly. The backend stays usable.
	ErrNoKernel = errors.New("the backend has no kernel for this")
)

// Handle names a block that is resident on one backend.
type Handle uint32

// ColumnAlignment divides the first column of every View, so that kernels can load 16 bytes at a time.
const ColumnAlignment = 8

// View is a box of a resident block. It holds at least one value.
type View struct {
	Block                Handle
	Row, Col, Rows, Cols int
}

// Operand is a View as a factor of a product.
type Operand struct {
	View
	Transposed bool
}

// Backend runs kernels on blocks that it holds. Its results keep the promises of compute.Backend's methods of the same
// names, though their last bits may differ. One goroutine calls it at a time. After an error other than ErrFull and
// ErrNoKernel it can only be closed. A call that fails may leave anything in its outputs, unless it says otherwise.
type Backend interface {
	Describe() Description
	// Upload copies a block of BF16, F16 or F32, whose ResidentBytes are at most the description's LargestBlock.
	Upload(block compute.Block) (Handle, error)
	Free(block Handle) error

	// Summarise merges squares of 2^level × 2^level tiles on the device, and writes those to out.Tiles. Either slice of
	// squares may be nil, and is then left out.
	Summarise(view View, level int, out compute.BlockStats) error
	Compare(a, b View, tiles []stats.Pair) error
	Coarsen(view View, rowLevel, colLevel int, out compute.Level) error
	// Round quantises a view and restores it, and tells what that did. It chooses the same codes as the CPU.
	Round(view View, rounding Rounding) (Loss, error)
	// MultiplyAdd leaves sum as it was if it fails.
	MultiplyAdd(sum compute.Matrix[float32], left, right Operand) error

	Close() error
}

// Copier is a Backend that can copy a resident block within its memory, which is the yardstick of its kernels.
type Copier interface {
	// Copy returns when to, which has the shape and type of from, has been written.
	Copy(to, from Handle) error
}

// ResidentBytes is the room that a block takes on a device, where each row is padded to ColumnAlignment.
func ResidentBytes(block compute.Block) int64 {
	cols := (block.Cols + ColumnAlignment - 1) / ColumnAlignment * ColumnAlignment
	return int64(block.Rows) * int64(cols) * int64(block.DType.Bits()/8)
}
