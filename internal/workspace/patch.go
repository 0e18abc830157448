package workspace

import (
	"context"
	"encoding/binary"
	"math"

	"tensormorph/internal/api"
	"tensormorph/internal/compute"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	coarsestPatchLevel = 40
	patchHeaderBytes   = 16
	blockBytes         = 16
)

// PatchPlace names a piece of a heatmap, as api.PatchSide describes it.
type PatchPlace struct {
	Matrix             int64
	RowLevel, ColLevel int
	Y, X               int64
}

type patchKey struct {
	values tensor.Identity
	layout tensor.Layout
	place  PatchPlace
	mask   tensor.Identity // zero without one
	// A patch of shares has an interval.
	ofShares bool
	within   index.Interval
}

// Patch returns a piece of a tensor's heatmap, encoded as api.PatchSide describes.
func (m *Model) Patch(ctx context.Context, node *model.Node, place PatchPlace) ([]byte, error) {
	return m.patch(ctx, node, patchKey{place: place})
}

// SharePatch is a Patch whose means are the shares of each block's finite values that lie from low to high, or
// whose magnitudes do.
func (m *Model) SharePatch(
	ctx context.Context, node *model.Node, place PatchPlace, low, high float64, magnitudes bool,
) ([]byte, error) {
	if !(low <= high) {
		return nil, fault.New(node.Path, "no value lies from %v to %v", low, high).WithCure("give the lower end first")
	}
	within := index.Interval{Low: low, High: high, Magnitudes: magnitudes}
	return m.patch(ctx, node, patchKey{place: place, ofShares: true, within: within})
}

func (m *Model) patch(ctx context.Context, node *model.Node, key patchKey) ([]byte, error) {
	if !m.isIndexedFromAfar(node) || !key.isInPyramid(node.Layout) {
		if err := m.prepareTiles(ctx, node); err != nil {
			return nil, err
		}
	}
	cells, inside := key.place.cells(node.Layout)
	if !inside {
		return nil, outside(node)
	}
	w := m.workspace
	key.values, key.layout = node.Tensor.Identity(), node.Layout
	if mask := m.maskOf(node); mask != nil {
		key.mask = mask.Identity()
	}
	return w.patches.Do(schedule.WithPriority(ctx, schedule.Visible), key, func(ctx context.Context) ([]byte, error) {
		patch, err := key.encode(ctx, w.index, node.Tensor, cells)
		if err != nil {
			return nil, err
		}
		zoom := index.Zoom{RowLevel: key.place.RowLevel, ColLevel: key.place.ColLevel}
		masked, err := m.countMasked(ctx, node, latticeOver(key.place.Matrix, cells, zoom))
		return appendCounts(patch, masked), err
	})
}

// isInPyramid reports whether the index answers without a value being read.
func (k patchKey) isInPyramid(layout tensor.Layout) bool {
	return min(k.place.RowLevel, k.place.ColLevel) >= index.FinestLevel(layout) && k.within.Low == 0 && k.within.High == 0
}

func (k patchKey) encode(ctx context.Context, from *index.Index, t tensor.Tensor, cells tensor.Box) (_ []byte, err error) {
	matrix := tensor.Matrix{Tensor: t, Layout: k.layout, Number: k.place.Matrix}
	zoom := index.Zoom{RowLevel: k.place.RowLevel, ColLevel: k.place.ColLevel}
	var blocks *index.Blocks
	switch {
	case k.ofShares:
		blocks, err = from.Shares(ctx, matrix, cells, zoom, k.within)
	case zoom.IsFine(t.DType()):
		return finePatch(ctx, from, matrix, cells, zoom)
	default:
		blocks, err = from.Blocks(ctx, matrix, cells, zoom)
	}
	if err != nil {
		return nil, err
	}
	return encodePatch(blocks), nil
}

func outside(node *model.Node) error {
	return fault.New(node.Path, "the place lies outside the shape %v", node.Tensor.Shape()).
		WithCure("keep every coordinate under its axis's length")
}

func (p PatchPlace) cells(layout tensor.Layout) (box tensor.Box, inside bool) {
	var rowsInside, colsInside bool
	box.Row, box.Rows, rowsInside = patchRun(p.Y, p.RowLevel, layout.Rows)
	box.Col, box.Cols, colsInside = patchRun(p.X, p.ColLevel, layout.Cols)
	return box, rowsInside && colsInside && p.Matrix >= 0 && p.Matrix < layout.Matrices
}

// patchRun is the cells that patch number covers along one axis.
func patchRun(number int64, level int, length int64) (first, count int64, inside bool) {
	if level < 0 || level > coarsestPatchLevel {
		return 0, 0, false
	}
	side := int64(api.PatchSide) << level
	if number < 0 || number >= tensor.CeilDiv(length, side) {
		return 0, 0, false
	}
	return number * side, min(side, length-number*side), true
}

func appendCounts(patch []byte, counts []int64) []byte {
	for _, count := range counts {
		patch = binary.LittleEndian.AppendUint32(patch, math.Float32bits(float32(count)))
	}
	return patch
}

// patchHeader has room for the blocks after it.
func patchHeader(window tensor.Box, scale float64) []byte {
	out := make([]byte, 0, patchHeaderBytes+blockBytes*window.Count())
	out = binary.LittleEndian.AppendUint32(out, uint32(window.Rows))
	out = binary.LittleEndian.AppendUint32(out, uint32(window.Cols))
	return binary.LittleEndian.AppendUint64(out, math.Float64bits(scale))
}

// finePatch encodes the kernel's figures as they come. Making Blocks of them would cost more than the kernel does.
func finePatch(ctx context.Context, from *index.Index, matrix tensor.Matrix, cells tensor.Box, zoom index.Zoom) ([]byte, error) {
	window := zoom.Window(cells)
	patch := patchHeader(window, 1)[:patchHeaderBytes+blockBytes*window.Count()]
	return patch, from.Coarsen(ctx, matrix, cells, zoom, func(first int64, level compute.Level) {
		encodeLevel(patch[patchHeaderBytes+blockBytes*first:], level)
	})
}

func encodeLevel(out []byte, level compute.Level) {
	for i, mean := range level.Mean {
		// Patterns without their signs are ordered as magnitudes, and compare without a branch, which noise would mispredict.
		extreme, lowest := math.Float32bits(level.Max[i]), math.Float32bits(level.Min[i])
		if lowest<<1 > extreme<<1 {
			extreme = lowest
		}
		block := (*[blockBytes]byte)(out[blockBytes*i:])
		binary.LittleEndian.PutUint32(block[0:], math.Float32bits(level.RMS[i]))
		binary.LittleEndian.PutUint32(block[4:], math.Float32bits(mean))
		binary.LittleEndian.PutUint32(block[8:], extreme)
		binary.LittleEndian.PutUint32(block[12:], math.Float32bits(float32(level.NonFinite[i])))
	}
}

func encodePatch(blocks *index.Blocks) []byte {
	out := patchHeader(blocks.Window, blocks.Scale)
	for i := range blocks.Blocks {
		block := &blocks.Blocks[i]
		extreme := block.Extreme()
		if block.Finite == 0 {
			extreme = block.LoneNonFinite
		}
		for _, figure := range [...]float64{block.RMS(), block.Mean(), extreme, float64(block.NonFinite)} {
			out = binary.LittleEndian.AppendUint32(out, math.Float32bits(float32(figure)))
		}
	}
	return out
}
