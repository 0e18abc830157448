package backends

import (
	"errors"
	"math/rand/v2"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/quantise"
	"tensormorph/internal/compute/vector"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// What is timed. bench/gpu asks the same of PyTorch.
const (
	valueBytes = 2
	// wholeLevel merges all the tiles into one.
	wholeLevel   = 20
	heatmapLevel = 5
	// productCols is the width of the thin factor, as in a randomised SVD.
	productCols = 64
	roundedBits = 4
	roundGroup  = 128
)

// trial is two resident matrices of BF16 that look like weights.
type trial struct {
	backend accelerator.Backend
	block   compute.Block
	a, b    accelerator.Handle
}

// shapeOf is whole tiles with at most that many values, and about as high as wide.
func shapeOf(values int) (rows, cols int) {
	for cols = stats.TileSide; 4*cols*cols <= values; {
		cols *= 2
	}
	return values / cols / stats.TileSide * stats.TileSide, cols
}

func newTrial(backend accelerator.Backend, values int) (t *trial, err error) {
	// The period is a prime, so that no two rows are alike.
	const period, spread = 65521, 0.02
	drawn, chances := make([]float32, period), rand.New(rand.NewPCG(1, 2))
	for i := range drawn {
		drawn[i] = float32(spread * chances.NormFloat64())
	}
	rows, cols := shapeOf(values)
	size := rows * cols * valueBytes
	data := make([]byte, size+period*valueBytes)
	vector.Encode(tensor.BF16, data[:period*valueBytes], drawn)
	for filled := period * valueBytes; filled < len(data); filled *= 2 {
		copy(data[filled:], data[:filled])
	}
	t = &trial{backend: backend, block: compute.Block{DType: tensor.BF16, Data: data[:size], Rows: rows, Cols: cols, Pitch: cols * valueBytes}}
	if t.a, err = backend.Upload(t.block); err != nil {
		return nil, err
	}
	shifted := t.block
	shifted.Data = data[valueBytes:][:size]
	if t.b, err = backend.Upload(shifted); err != nil {
		return nil, errors.Join(err, backend.Free(t.a))
	}
	return t, nil
}

func (t *trial) values() int { return t.block.Rows * t.block.Cols }

func (t *trial) close() error { return errors.Join(t.backend.Free(t.a), t.backend.Free(t.b)) }

func (t *trial) can(operation accelerator.Operation) bool {
	_, copies := t.backend.(accelerator.Copier)
	return t.backend.Describe().Has(operation, tensor.BF16) || (copies && (operation == Upload || operation == Copy))
}

// prepare returns a call of an operation on about that many values, with room for its results.
func (t *trial) prepare(operation accelerator.Operation, values int) (a accelerator.View, call func() error) {
	a = accelerator.View{Block: t.a, Rows: t.block.Rows, Cols: t.block.Cols}
	if operation == Upload {
		// Steps send pieces of a few MiB, which cross by shared memory.
		values = min(values, usualBytes/valueBytes)
	}
	if operation != Copy {
		rows, cols := shapeOf(values)
		a.Rows, a.Cols = min(rows, a.Rows), min(cols, a.Cols)
	}
	b, tiles := a, a.Rows*a.Cols/(stats.TileSide*stats.TileSide)
	b.Block = t.b
	switch operation {
	case accelerator.Statistics:
		return a, t.summarising(a, 0, tiles)
	case accelerator.Pyramid:
		return a, t.summarising(a, wholeLevel, 1)
	case accelerator.Diff:
		out := make([]stats.Pair, tiles)
		return a, func() error { return t.backend.Compare(a, b, out) }
	case accelerator.Levels:
		out := compute.LevelIn(make([]float32, compute.LevelWords*a.Rows*a.Cols>>(2*heatmapLevel)))
		return a, func() error { return t.backend.Coarsen(a, heatmapLevel, heatmapLevel, out) }
	case accelerator.QuantisationError:
		return a, func() error {
			_, err := t.backend.Round(a, accelerator.Rounding{Code: quantise.Symmetric(roundedBits), Group: roundGroup})
			return err
		}
	case accelerator.Product:
		sum := compute.NewMatrix[float32](a.Rows, productCols)
		b.Rows = productCols
		return a, func() error {
			return t.backend.MultiplyAdd(sum, accelerator.Operand{View: a}, accelerator.Operand{View: b, Transposed: true})
		}
	case Upload:
		return a, func() error { return t.uploadAndFree(t.block.Cut(0, 0, a.Rows, a.Cols)) }
	default:
		return a, func() error { return t.backend.(accelerator.Copier).Copy(t.b, t.a) }
	}
}

func (t *trial) summarising(view accelerator.View, level, summaries int) func() error {
	out := compute.BlockStats{
		Tiles: make([]stats.Summary, summaries), RowSquares: make([]float64, view.Rows), ColSquares: make([]float64, view.Cols),
	}
	return func() error { return t.backend.Summarise(view, level, out) }
}

func (t *trial) uploadAndFree(block compute.Block) error {
	handle, err := t.backend.Upload(block)
	if err != nil {
		return err
	}
	return t.backend.Free(handle)
}
