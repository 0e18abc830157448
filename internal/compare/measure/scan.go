package measure

import (
	"context"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// piece is a measured box.
type piece struct {
	box   tensor.Box
	tiles []stats.Pair // row-major, from the box's first value
}

func newPiece(box tensor.Box) piece {
	return piece{box: box, tiles: make([]stats.Pair, tilesAlong(box.Rows)*tilesAlong(box.Cols))}
}

// pass reads a box of both sides in steps.
type pass struct {
	cut       tensor.Cut
	pairBytes int64 // what a step holds for each of its pairs
	step      func(ctx context.Context, box tensor.Box) ([]piece, error)
}

// scan reads a box that holds at least one value, once and on all cores. It hands the pieces to take in a fixed order.
func (s *Store) scan(ctx context.Context, o Operands, matrix int64, box tensor.Box, take func(piece)) error {
	a, b := o.matrixOf(o.A, matrix), o.matrixOf(o.B, matrix)
	var p pass
	switch {
	case o.AreSame():
		p = passOverOne(s.backend, compute.SourceOf(a, box), box)
	case needsWords(o):
		s.backend.NoteCPUOnly(ctx, "differences of values that float32 cannot hold")
		p = passOverWords(a, b, box)
	default:
		p = passOverBoth(s.backend, compute.SourceOf(a, box), compute.SourceOf(b, box), box)
	}
	step := func(i int) ([]piece, error) { return p.step(ctx, p.cut.Piece(i)) }
	return schedule.Fold(ctx, s.scheduler, p.cut.Len(), p.cut.Piece(0).Count()*p.pairBytes, step, func(pieces []piece) {
		for _, measured := range pieces {
			take(measured)
		}
	})
}

// comparison measures a box on the CPU.
type comparison func(ctx context.Context, kernels compute.Backend, box tensor.Box) ([]piece, error)

// placed is a step that a device does if that costs less.
func placed(
	backend *placement.Engine, a, b placement.Source, onCPU comparison,
) func(context.Context, tensor.Box) ([]piece, error) {
	return func(ctx context.Context, box tensor.Box) (pieces []piece, err error) {
		ofA, ofB := placement.Piece{Source: a, Box: box}, placement.Piece{Source: b, Box: box}
		tiles, err := backend.Compare(ctx, ofA, ofB, func(kernels compute.Backend) (err error) {
			pieces, err = onCPU(ctx, kernels, box)
			return err
		})
		if tiles != nil {
			pieces = []piece{{box: box, tiles: tiles}}
		}
		return pieces, err
	}
}

func passOverOne(backend *placement.Engine, source compute.Source, whole tensor.Box) pass {
	onCPU := func(ctx context.Context, kernels compute.Backend, box tensor.Box) ([]piece, error) {
		measured := newPiece(box)
		return []piece{measured}, source.Lend(ctx, box, func(block compute.Block) error {
			kernels.Compare(block, block, measured.tiles)
			return nil
		})
	}
	return pass{cut: source.Cut(whole), pairBytes: source.ValueSize(), step: placed(backend, source, source, onCPU)}
}

// passOverBoth holds a step's worth of one side, and meets it with the other in pieces that suit that. So a side that
// is decoded stays in the processor's cache, and one that is lent raw is still lent only once.
func passOverBoth(backend *placement.Engine, a, b compute.Source, whole tensor.Box) pass {
	held, met, compare := a, b, compute.Backend.Compare
	if b.IsRaw() && (!a.IsRaw() || b.ValueSize() > a.ValueSize()) {
		held, met = b, a
		compare = func(kernels compute.Backend, b, a compute.Block, tiles []stats.Pair) { kernels.Compare(a, b, tiles) }
	}
	onCPU := func(ctx context.Context, kernels compute.Backend, box tensor.Box) (pieces []piece, err error) {
		cut := met.Cut(box)
		err = held.Lend(ctx, box, func(heldBlock compute.Block) error {
			for i := range cut.Len() {
				part := cut.Piece(i)
				pieces = append(pieces, newPiece(part))
				heldPart := heldBlock.Cut(int(part.Row-box.Row), int(part.Col-box.Col), int(part.Rows), int(part.Cols))
				err := met.Lend(ctx, part, func(metBlock compute.Block) error {
					compare(kernels, heldPart, metBlock, pieces[i].tiles)
					return nil
				})
				if err != nil {
					return err
				}
			}
			return nil
		})
		return pieces, err
	}
	return pass{cut: held.Cut(whole), pairBytes: a.ValueSize() + b.ValueSize(), step: placed(backend, a, b, onCPU)}
}
