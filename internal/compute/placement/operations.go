package placement

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// tiles is a grain that divides no tile, and no rectangle of a level.
var tiles = grain{stats.TileSide, stats.TileSide}

// Summarise is compute.Backend's, for a piece.
func (e *Engine) Summarise(ctx context.Context, piece Piece, out compute.BlockStats) error {
	if e.staysOnCPU(piece.Box.Count()) {
		return summarise(ctx, e.cpu, piece, out)
	}
	w := &work{
		operation: accelerator.Statistics, pieces: []Piece{piece}, units: piece.Box.Count(),
		onCPU: func(kernels compute.Backend) error { return summarise(ctx, kernels, piece, out) },
	}
	_, err := e.do(ctx, w.boxwise(tiles, func(backend accelerator.Backend, views []accelerator.View, box tensor.Box) error {
		if box == piece.extent() {
			return backend.Summarise(views[0], 0, out)
		}
		part := newStats(box, tilesIn(box))
		err := backend.Summarise(views[0], 0, part)
		scatter(out.Tiles, part.Tiles, piece.extent(), box, stats.TileSide, stats.TileSide)
		addSquares(out, part, box)
		return err
	}))
	return err
}

func summarise(ctx context.Context, kernels compute.Backend, piece Piece, out compute.BlockStats) error {
	return piece.Lend(ctx, piece.Box, func(block compute.Block) error {
		kernels.Summarise(block, out)
		return nil
	})
}

// Total is Summarise for a caller that merges all the tiles. It returns those that are left to merge: out.Tiles, or
// fewer if a device has merged them.
func (e *Engine) Total(ctx context.Context, piece Piece, out compute.BlockStats) ([]stats.Summary, error) {
	if e.staysOnCPU(piece.Box.Count()) {
		return out.Tiles, summarise(ctx, e.cpu, piece, out)
	}
	w := &work{
		operation: accelerator.Pyramid, pieces: []Piece{piece}, units: piece.Box.Count(),
		onCPU: func(kernels compute.Backend) error { return summarise(ctx, kernels, piece, out) },
	}
	merged := out.Tiles[:0]
	onDevice, err := e.do(ctx, w.boxwise(tiles, func(backend accelerator.Backend, views []accelerator.View, box tensor.Box) error {
		level := 0
		for stats.TileSide<<level < max(box.Rows, box.Cols) {
			level++
		}
		part := newStats(box, 1)
		err := backend.Summarise(views[0], level, part)
		merged = append(merged, part.Tiles[0])
		addSquares(out, part, box)
		return err
	}))
	if onDevice {
		return merged, nil
	}
	return out.Tiles, err
}

func newStats(box tensor.Box, summaries int64) compute.BlockStats {
	return compute.BlockStats{
		Tiles: make([]stats.Summary, summaries), RowSquares: make([]float64, box.Rows), ColSquares: make([]float64, box.Cols),
	}
}

// addSquares takes in those of a part. Of the parts that share a row or column, the one at the edge comes first.
func addSquares(whole, part compute.BlockStats, box tensor.Box) {
	add := func(sums, terms []float64, isFirst bool) {
		if isFirst {
			clear(sums[:len(terms)])
		}
		for i, term := range terms {
			sums[i] += term
		}
	}
	add(whole.RowSquares[box.Row:], part.RowSquares, box.Col == 0)
	add(whole.ColSquares[box.Col:], part.ColSquares, box.Row == 0)
}

// Compare returns the tiles of two pieces of one size, if a device compares them. If not it returns nil, and has called
// onCPU, which compares them with the kernels that it is given, in whatever parts suit the way that they are read.
func (e *Engine) Compare(ctx context.Context, a, b Piece, onCPU func(kernels compute.Backend) error) ([]stats.Pair, error) {
	if e.staysOnCPU(a.Box.Count()) {
		return nil, onCPU(e.cpu)
	}
	w := &work{operation: accelerator.Diff, pieces: []Piece{a, b}, units: a.Box.Count(), onCPU: onCPU}
	var pairs []stats.Pair
	onDevice, err := e.do(ctx, w.boxwise(tiles, func(backend accelerator.Backend, views []accelerator.View, box tensor.Box) error {
		if pairs == nil {
			pairs = make([]stats.Pair, tilesIn(a.Box))
		}
		part := make([]stats.Pair, tilesIn(box))
		err := backend.Compare(views[0], views[1], part)
		scatter(pairs, part, a.extent(), box, stats.TileSide, stats.TileSide)
		return err
	}))
	if !onDevice {
		return nil, err
	}
	return pairs, nil
}

// Coarsen is compute.Backend's, for a piece.
func (e *Engine) Coarsen(ctx context.Context, piece Piece, rowLevel, colLevel int, out compute.Level) error {
	onCPU := func(kernels compute.Backend) error {
		return piece.Lend(ctx, piece.Box, func(block compute.Block) error {
			kernels.Coarsen(block, rowLevel, colLevel, out)
			return nil
		})
	}
	if e.staysOnCPU(piece.Box.Count()) {
		return onCPU(e.cpu)
	}
	w := &work{operation: accelerator.Levels, pieces: []Piece{piece}, units: piece.Box.Count(), onCPU: onCPU}
	whole, height, width := piece.extent(), int64(1)<<rowLevel, int64(1)<<colLevel
	_, err := e.do(ctx, w.boxwise(tiles, func(backend accelerator.Backend, views []accelerator.View, box tensor.Box) error {
		if box == whole {
			return backend.Coarsen(views[0], rowLevel, colLevel, out)
		}
		part := compute.LevelIn(make([]float32, compute.LevelWords*cellsOf(box, height, width).Count()))
		err := backend.Coarsen(views[0], rowLevel, colLevel, part)
		scatter(out.Mean, part.Mean, whole, box, height, width)
		scatter(out.RMS, part.RMS, whole, box, height, width)
		scatter(out.Min, part.Min, whole, box, height, width)
		scatter(out.Max, part.Max, whole, box, height, width)
		scatter(out.NonFinite, part.NonFinite, whole, box, height, width)
		return err
	}))
	return err
}

func tilesIn(box tensor.Box) int64 { return cellsOf(box, stats.TileSide, stats.TileSide).Count() }

// cellsOf is a box in a grid of cells of height × width values.
func cellsOf(box tensor.Box, height, width int64) tensor.Box {
	return tensor.Box{
		Row: box.Row / height, Col: box.Col / width, Rows: tensor.CeilDiv(box.Rows, height), Cols: tensor.CeilDiv(box.Cols, width),
	}
}

// scatter copies the row-major cells of a box to their places among those of the whole.
func scatter[T any](to, from []T, whole, box tensor.Box, height, width int64) {
	across, cells := cellsOf(whole, height, width).Cols, cellsOf(box, height, width)
	for row := range cells.Rows {
		copy(to[(cells.Row+row)*across+cells.Col:], from[row*cells.Cols:][:cells.Cols])
	}
}
