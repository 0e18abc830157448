package device

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
)

const (
	// A group of threads takes a tile of productTile × productTile cells through productSlice of the inner dimension.
	productTile, productSlice = 64, 1024
	productTileCells          = productTile * productTile
	// mostProductGroups bounds a launch to 2^32 multiply-adds, which no display's watchdog minds.
	mostProductGroups = 1024
)

// The scratch buffers of a product.
const (
	partialsScratch = iota
	spansScratch
	totalsScratch
)

// factor is an operand as the kernel sees it. Its outer dimension is the left one's rows, or the right one's columns.
type factor struct {
	window
	innerAlong   bool
	outer, inner int
	// The tiles of the outer dimension that are being multiplied.
	firstTile, tiles int
}

func (b *Backend) factorOf(view accelerator.View, innerAlong bool) (factor, error) {
	w, err := b.windowOf(view)
	if innerAlong {
		return factor{window: w, innerAlong: true, outer: w.rows, inner: w.cols}, err
	}
	return factor{window: w, outer: w.cols, inner: w.rows}, err
}

// params is the kernels' struct Factor.
func (f factor) params() []uint32 {
	var along uint32
	if f.innerAlong {
		along = 1
	}
	return append(f.window.params(), uint32(slices.Index(kernelTypes, f.dtype)), along, uint32(f.firstTile), uint32(f.tiles))
}

func (f factor) allTiles() int { return (f.outer + productTile - 1) / productTile }

// factorSpan holds the bits of a factor's least magnitude but 0, complemented, and of its largest finite one.
type factorSpan struct{ notLeast, largest uint32 }

func (s *factorSpan) merge(other factorSpan) {
	s.notLeast, s.largest = max(s.notLeast, other.notLeast), max(s.largest, other.largest)
}

// MultiplyAdd refuses a product in which a device that flushes subnormals would lose a cell's precision.
func (b *Backend) MultiplyAdd(sum compute.Matrix[float32], leftOperand, rightOperand accelerator.Operand) error {
	left, leftErr := b.factorOf(leftOperand.View, !leftOperand.Transposed)
	right, rightErr := b.factorOf(rightOperand.View, rightOperand.Transposed)
	if err := errors.Join(leftErr, rightErr); err != nil {
		return err
	}
	if left.inner != right.inner || sum.Rows != left.outer || sum.Cols != right.outer {
		return fmt.Errorf("a product of %d × %d and %d × %d cannot be added to %d × %d",
			left.outer, left.inner, right.inner, right.outer, sum.Rows, sum.Cols)
	}
	product := compute.NewMatrix[float32](sum.Rows, sum.Cols)
	mostGroups := max(1, int(min(mostProductGroups, b.driver.Info().LargestBuffer/(productTileCells*wordBytes))))
	across := min(right.allTiles(), mostGroups)
	down := mostGroups / across
	for left.firstTile = 0; left.firstTile < left.allTiles(); left.firstTile += down {
		for right.firstTile = 0; right.firstTile < right.allTiles(); right.firstTile += across {
			left.tiles, right.tiles = min(down, left.allTiles()-left.firstTile), min(across, right.allTiles()-right.firstTile)
			panel := product.Cut(left.firstTile*productTile, right.firstTile*productTile, down*productTile, across*productTile)
			if err := b.multiplyPanel(panel, left, right, mostGroups); err != nil {
				return err
			}
		}
	}
	for row := range sum.Rows {
		for col, cell := range product.Row(row) {
			sum.Data[row*sum.RowStride+col*sum.ColStride] += cell
		}
	}
	return nil
}

// multiplyPanel overwrites the cells of the factors' present tiles. A few tiles still fill the device, since each launch
// then takes many slices.
func (b *Backend) multiplyPanel(panel compute.Matrix[float32], left, right factor, mostGroups int) error {
	tiles, allSlices := left.tiles*right.tiles, (left.inner+productSlice-1)/productSlice
	atOnce := min(mostGroups/tiles, allSlices)
	cells, spans := make([]float32, tiles*productTileCells), make([][2]factorSpan, tiles*allSlices)
	var buffers [3]Buffer
	for number, bytes := range [...]int{
		partialsScratch: atOnce * len(compute.BytesOf(cells)), spansScratch: len(compute.BytesOf(spans)), totalsScratch: len(compute.BytesOf(cells)),
	} {
		var err error
		if buffers[number], err = b.reserve(number, int64(bytes)); err != nil {
			return err
		}
	}
	for first := 0; first < allSlices; first += atOnce {
		if err := b.multiplySlices(left, right, first, min(atOnce, allSlices-first), buffers); err != nil {
			return err
		}
	}
	if err := b.driver.Read(buffers[totalsScratch], 0, compute.BytesOf(cells)); err != nil {
		return err
	}
	if err := b.driver.Read(buffers[spansScratch], 0, compute.BytesOf(spans)); err != nil {
		return err
	}
	for tile := range tiles {
		from := compute.MatrixOf(cells[tile*productTileCells:], productTile, productTile)
		to := panel.Cut(tile/right.tiles*productTile, tile%right.tiles*productTile, productTile, productTile)
		for row := range to.Rows {
			copy(to.Row(row), from.Row(row))
		}
	}
	if holdsLessThan(panel, leastSoundCell(spans, left.inner)) {
		return fmt.Errorf("a product that rests on subnormal numbers: %w", accelerator.ErrNoKernel)
	}
	return nil
}

// multiplySlices adds some slices to the totals.
func (b *Backend) multiplySlices(left, right factor, first, count int, buffers [3]Buffer) error {
	tiles := left.tiles * right.tiles
	multiply := Launch{
		Kernel: "product", Groups: tiles * count,
		Inputs: []Buffer{left.buffer, right.buffer}, Outputs: []Buffer{buffers[partialsScratch], buffers[spansScratch]},
	}
	copy(multiply.Params[:], slices.Concat(left.params(), right.params(), []uint32{uint32(left.inner), uint32(first)}))
	if err := b.driver.Launch(multiply); err != nil {
		return err
	}
	fours := tiles * productTileCells / 4
	return b.driver.Launch(Launch{
		Kernel: "product_fold", Groups: fours / Threads,
		Params: [ParamWords]uint32{uint32(fours), uint32(count), uint32(min(first, 1))},
		Inputs: []Buffer{buffers[partialsScratch]}, Outputs: []Buffer{buffers[totalsScratch]},
	})
}

// leastSoundCell is the magnitude from which a cell is sure to have lost no more to flushed subnormals than to rounding.
// It is 0 if no term is small enough for that to matter.
func leastSoundCell(spans [][2]factorSpan, inner int) float64 {
	const smallestNormal, precision = 0x1p-126, 0x1p24
	var left, right factorSpan
	for _, both := range spans {
		left.merge(both[0])
		right.merge(both[1])
	}
	if left.largest == 0 || right.largest == 0 {
		return 0
	}
	value := func(bits uint32) float64 { return float64(math.Float32frombits(bits)) }
	var lostInTerm float64
	if value(^left.notLeast)*value(^right.notLeast) < smallestNormal*precision {
		lostInTerm += smallestNormal
	}
	if value(^left.notLeast) < smallestNormal {
		lostInTerm += smallestNormal * value(right.largest)
	}
	if value(^right.notLeast) < smallestNormal {
		lostInTerm += smallestNormal * value(left.largest)
	}
	return lostInTerm * float64(inner) * precision
}

func holdsLessThan(cells compute.Matrix[float32], least float64) bool {
	for row := 0; row < cells.Rows && least > 0; row++ {
		if slices.ContainsFunc(cells.Row(row), func(cell float32) bool { return math.Abs(float64(cell)) < least }) {
			return true
		}
	}
	return false
}
