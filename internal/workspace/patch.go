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
}

// Patch returns a piece of a tensor's heatmap, encoded as api.PatchSide describes.
func (m *Model) Patch(ctx context.Context, node *model.Node, place PatchPlace) ([]byte, error) {
	if err := requireValues(node); err != nil {
		return nil, err
	}
	cells, inside := place.cells(node.Layout)
	if !inside {
		return nil, outside(node)
	}
	w := m.workspace
	key := patchKey{values: node.Tensor.Identity(), layout: node.Layout, place: place}
	return w.patches.Do(schedule.WithPriority(ctx, schedule.Visible), key, func(ctx context.Context) ([]byte, error) {
		matrix := tensor.Matrix{Tensor: node.Tensor, Layout: node.Layout, Number: place.Matrix}
		zoom := index.Zoom{RowLevel: place.RowLevel, ColLevel: place.ColLevel}
		blocks, err := w.index.Blocks(ctx, matrix, cells, zoom)
		if err != nil {
			return nil, err
		}
		return encodePatch(blocks), nil
	})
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
