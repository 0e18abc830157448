package workspace

import (
	"context"
	"encoding/binary"
	"math"

	"tensormorph/internal/api"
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
	if err := m.prepareTiles(ctx, node); err != nil {
		return nil, err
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
		blocks, err := key.blocks(ctx, w.index, node.Tensor, cells)
		if err != nil {
			return nil, err
		}
		zoom := index.Zoom{RowLevel: key.place.RowLevel, ColLevel: key.place.ColLevel}
		masked, err := m.countMasked(ctx, node, latticeOver(key.place.Matrix, cells, zoom))
		return appendCounts(encodePatch(blocks), masked), err
	})
}

func (k patchKey) blocks(ctx context.Context, from *index.Index, t tensor.Tensor, cells tensor.Box) (*index.Blocks, error) {
	matrix := tensor.Matrix{Tensor: t, Layout: k.layout, Number: k.place.Matrix}
	zoom := index.Zoom{RowLevel: k.place.RowLevel, ColLevel: k.place.ColLevel}
	if k.ofShares {
		return from.Shares(ctx, matrix, cells, zoom, k.within)
	}
	return from.Blocks(ctx, matrix, cells, zoom)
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

func encodePatch(blocks *index.Blocks) []byte {
	out := make([]byte, 0, patchHeaderBytes+blockBytes*len(blocks.Blocks))
	out = binary.LittleEndian.AppendUint32(out, uint32(blocks.Window.Rows))
	out = binary.LittleEndian.AppendUint32(out, uint32(blocks.Window.Cols))
	out = binary.LittleEndian.AppendUint64(out, math.Float64bits(blocks.Scale))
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
