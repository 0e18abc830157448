package index

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// mostBlocksInStep keeps a step's figures in the processor's cache until they are used.
const mostBlocksInStep = 16 << 10

// IsFine reports whether Index.Coarsen serves values of a type at this zoom.
func (z Zoom) IsFine(dtype tensor.DType) bool {
	return dtype.FitsFloat32() && max(z.RowLevel, z.ColLevel) <= compute.CoarsestLevel
}

// finer is the nearest zoom that the kernel takes.
func (z Zoom) finer() Zoom {
	return Zoom{RowLevel: min(z.RowLevel, compute.CoarsestLevel), ColLevel: min(z.ColLevel, compute.CoarsestLevel)}
}

func (z Zoom) beginsBlock(cells tensor.Box) bool {
	return cells.Row%(1<<z.RowLevel) == 0 && cells.Col%(1<<z.ColLevel) == 0
}

// Coarsen computes, in steps and at a fine zoom, the blocks of a box whose first cell begins one. It calls use, from
// several goroutines, with runs of the blocks of zoom.Window(cells) in row-major order. A run is valid until use returns.
func (x *Index) Coarsen(
	ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom, use func(first int64, run compute.Level),
) error {
	steps := x.fineSteps(matrix, cells, zoom)
	whole := zoom.Window(cells)
	return schedule.ForEach(ctx, x.scheduler.Workers(), steps.cut.Len(), func(ctx context.Context, i int) error {
		return x.scheduler.Step(ctx, steps.memory, func() error {
			return steps.run(ctx, i, func(window tensor.Box, run compute.Level) {
				use((window.Row-whole.Row)*whole.Cols+window.Col-whole.Col, run)
			})
		})
	})
}

// fineSteps is a box of cells that is cut up for the kernel.
type fineSteps struct {
	backend *placement.Engine
	source  placement.Source
	cells   tensor.Box
	zoom    Zoom
	// cut counts in blocks. Each piece is whole rows of them, or a part of one row.
	cut    tensor.Cut
	memory int64
}

func (x *Index) fineSteps(matrix tensor.Matrix, cells tensor.Box, zoom Zoom) fineSteps {
	source := compute.WindowOf(matrix, cells)
	values, memory := source.StepValues(cells)
	blockValues := max(1, min(1<<zoom.RowLevel, cells.Rows)*min(1<<zoom.ColLevel, cells.Cols))
	blocks := min(mostBlocksInStep, max(1, values/blockValues))
	return fineSteps{
		backend: x.backend, source: source, cells: cells, zoom: zoom,
		cut: zoom.Window(cells).CutInto(blocks, 1), memory: memory + 4*compute.LevelWords*blocks,
	}
}

// cellsOf is the cells in a window of the blocks.
func (s fineSteps) cellsOf(window tensor.Box) tensor.Box {
	box := tensor.Box{Row: window.Row << s.zoom.RowLevel, Col: window.Col << s.zoom.ColLevel}
	box.Rows = min(window.Rows<<s.zoom.RowLevel, s.cells.Row+s.cells.Rows-box.Row)
	box.Cols = min(window.Cols<<s.zoom.ColLevel, s.cells.Col+s.cells.Cols-box.Col)
	return box
}

func (s fineSteps) run(ctx context.Context, step int, use func(window tensor.Box, run compute.Level)) error {
	window := s.cut.Piece(step)
	memory, release := tensor.Scratch[float32](compute.LevelWords * window.Count())
	defer release()
	run := compute.LevelIn(memory)
	cells := placement.Piece{Source: s.source, Box: s.cellsOf(window)}
	err := s.backend.Coarsen(ctx, cells, s.zoom.RowLevel, s.zoom.ColLevel, run)
	if err == nil {
		use(window, run)
	}
	return err
}

// coarsenBlocks merges the blocks of any zoom from those of the finer one.
func (x *Index) coarsenBlocks(ctx context.Context, matrix tensor.Matrix, cells tensor.Box, zoom Zoom, into *Blocks) error {
	steps := x.fineSteps(matrix, cells, zoom.finer())
	reduce := func(i int) (part *Blocks, err error) {
		err = steps.run(ctx, i, func(window tensor.Box, run compute.Level) {
			part = newBlocks(steps.cellsOf(window), zoom, 1)
			for row := range window.Rows {
				for col := range window.Cols {
					one := steps.cellsOf(tensor.Box{Row: window.Row + row, Col: window.Col + col, Rows: 1, Cols: 1})
					block := blockIn(run, row*window.Cols+col, one.Count())
					if zoom == (Zoom{}) && block.Finite == 0 {
						block.LoneNonFinite = float64(run.Max[row*window.Cols+col])
					}
					part.at(one.Row>>zoom.RowLevel, one.Col>>zoom.ColLevel).merge(block)
				}
			}
		})
		return part, err
	}
	return schedule.Fold(ctx, x.scheduler, steps.cut.Len(), steps.memory, reduce, into.mergePart)
}

// blockIn is one of a run's blocks, which has count values.
func blockIn(run compute.Level, at, count int64) Block {
	block := Block{NonFinite: int64(run.NonFinite[at])}
	if block.Finite = count - block.NonFinite; block.Finite > 0 {
		finite, rms := float64(block.Finite), float64(run.RMS[at])
		block.Sum, block.SumSquares = finite*float64(run.Mean[at]), finite*rms*rms
		block.Min, block.Max = float64(run.Min[at]), float64(run.Max[at])
	}
	return block
}
