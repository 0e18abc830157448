package device

import (
	"fmt"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// pairRecord is what the compare kernel writes for a tile.
type pairRecord struct {
	// The sums are of A × 2^shiftA, B × 2^shiftB and d × 2^shiftD.
	aa, bb, ab, ad, d, absD, dd, dddd float32
	// Kernels keep these two in one word.
	nonFinite, newNonFinite uint16
	// differing counts the finite pairs that are not identical.
	differing, changed, collapsed uint32
	shiftA, shiftB, shiftD        int32
	// doubtful is not 0 if ab or ad may consist of products that underflowed in spite of the shifts.
	doubtful uint32
	// widestA and widestB are the values that lie furthest apart, since float32 may not hold their difference.
	widestA, widestB float32
}

// Compare describes each tile of two views of one size.
func (b *Backend) Compare(viewA, viewB accelerator.View, tiles []stats.Pair) error {
	before, err := b.windowOf(viewA)
	if err != nil {
		return err
	}
	after, err := b.windowOf(viewB)
	if err != nil {
		return err
	}
	const side = stats.TileSide
	down, across := (before.rows+side-1)/side, (before.cols+side-1)/side
	if before.rows != after.rows || before.cols != after.cols || len(tiles) != down*across {
		return fmt.Errorf("%+v and %+v are not of one size, with %d tiles", viewA, viewB, len(tiles))
	}
	records, err := b.launchCompare(before, after, len(tiles))
	if err != nil {
		return err
	}
	for i := range records {
		row, col := i/across*side, i%across*side
		if records[i].doubtful == 0 {
			tiles[i] = records[i].pair(min(side, before.rows-row) * min(side, before.cols-col))
		} else if err := b.compareOnCPU(before, after, row, col, tiles[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

func (b *Backend) launchCompare(before, after window, tiles int) ([]pairRecord, error) {
	records := make([]pairRecord, tiles)
	results, err := b.reserve(0, int64(len(compute.BytesOf(records))))
	if err != nil {
		return nil, err
	}
	launch := Launch{
		Kernel: "compare", Types: []tensor.DType{before.dtype, after.dtype}, Groups: tiles,
		Inputs: []Buffer{before.buffer, after.buffer}, Outputs: []Buffer{results},
	}
	// The WGSL kernel relies on the word after the windows being 0.
	copy(launch.Params[:], append(before.params(), after.params()...))
	if err := b.driver.Launch(launch); err != nil {
		return nil, err
	}
	return records, b.driver.Read(results, 0, compute.BytesOf(records))
}

func (b *Backend) compareOnCPU(before, after window, row, col int, tile []stats.Pair) error {
	blockA, err := b.fetch(before, row, col, stats.TileSide, stats.TileSide)
	if err != nil {
		return err
	}
	blockB, err := b.fetch(after, row, col, stats.TileSide, stats.TileSide)
	if err != nil {
		return err
	}
	cpu.New().Compare(blockA, blockB, tile)
	return nil
}

// pair takes the number of values in the tile.
func (r *pairRecord) pair(count int) stats.Pair {
	unshift := func(sum float32, shift int32) float64 { return math.Ldexp(float64(sum), -int(shift)) }
	finite := int64(count) - int64(r.nonFinite)
	return stats.Pair{
		Finite: finite, NonFinite: int64(r.nonFinite), NewNonFinite: int64(r.newNonFinite),
		Changed: int64(r.changed), Identical: finite - int64(r.differing), Collapsed: int64(r.collapsed),

		SumAA: unshift(r.aa, 2*r.shiftA), SumBB: unshift(r.bb, 2*r.shiftB),
		SumAB: unshift(r.ab, r.shiftA+r.shiftB), SumAD: unshift(r.ad, r.shiftA+r.shiftD),
		SumD: unshift(r.d, r.shiftD), SumAbsD: unshift(r.absD, r.shiftD),
		SumDD: unshift(r.dd, 2*r.shiftD), SumDDDD: unshift(r.dddd, 4*r.shiftD),
		MaxAbsD: math.Abs(float64(r.widestB) - float64(r.widestA)),
	}
}
