package lora

import (
	"context"
	"math"
	"sync"

	"tensormorph/internal/tensor"
)

// Norms are computed for this many outputs together, over this many inputs at a time.
const outsAtOnce, insAtOnce = 64, 4096

// dora gives each output of base + change the length that the adapter has learned for it.
type dora struct {
	*sum
	direction painter
	blocks    sync.Map // of *lengths, by blockKey
}

type blockKey struct{ matrix, first int64 }

// lengths remembers a block of outputs. An output that no patch touches has 1 for both.
type lengths struct {
	mutex             sync.Mutex
	norms, magnitudes []float64 // nil until they are known
}

func (d *dora) paint(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
	if err := d.direction(ctx, matrix, box, dst); err != nil {
		return err
	}
	for row := range box.Rows {
		magnitude, norm, err := d.lengthsOf(ctx, matrix, box.Row+row)
		if err != nil {
			return err
		}
		gain, values := float32(magnitude/norm), dst[row*box.Cols:][:box.Cols]
		for i := range values {
			values[i] *= gain
		}
	}
	return nil
}

func (d *dora) lengthsOf(ctx context.Context, matrix, out int64) (magnitude, norm float64, err error) {
	key := blockKey{matrix, out - out%outsAtOnce}
	found, ok := d.blocks.Load(key)
	if !ok {
		found, _ = d.blocks.LoadOrStore(key, &lengths{})
	}
	block := found.(*lengths)
	block.mutex.Lock()
	defer block.mutex.Unlock()
	if block.norms == nil {
		if block.magnitudes, block.norms, err = d.measure(ctx, key); err != nil {
			return 0, 0, err
		}
	}
	return block.magnitudes[out-key.first], block.norms[out-key.first], nil
}

func (d *dora) measure(ctx context.Context, key blockKey) (magnitudes, norms []float64, err error) {
	squares, err := d.sumSquares(ctx, key)
	if err != nil {
		return nil, nil, err
	}
	for row, square := range squares {
		magnitude, norm := [1]float64{1}, 1.0
		if p, source, found := d.patchAt(key.matrix, key.first+int64(row)); found {
			norm = math.Sqrt(square)
			if err := p.magnitude.Tensor.Read64(ctx, tensor.Run(source, 1), magnitude[:]); err != nil {
				return nil, nil, err
			}
		}
		magnitudes, norms = append(magnitudes, magnitude[0]), append(norms, norm)
	}
	return magnitudes, norms, nil
}

func (d *dora) sumSquares(ctx context.Context, key blockKey) ([]float64, error) {
	box := tensor.Box{Row: key.first, Rows: min(outsAtOnce, d.outs-key.first)}
	squares := make([]float64, box.Rows)
	values, release := tensor.Scratch[float32](box.Rows * min(insAtOnce, d.ins))
	defer release()
	for ; box.Col < d.ins; box.Col += insAtOnce {
		box.Cols = min(insAtOnce, d.ins-box.Col)
		if err := d.direction(ctx, key.matrix, box, values[:box.Count()]); err != nil {
			return nil, err
		}
		for row := range box.Rows {
			for _, value := range values[row*box.Cols:][:box.Cols] {
				squares[row] += float64(value) * float64(value)
			}
		}
	}
	return squares, nil
}

type explainer = func(ctx context.Context, position int64) (tensor.Scalar, error)

// explaining adds the rescaling to the explanation of base + change.
func (d *dora) explaining(direction explainer) explainer {
	return func(ctx context.Context, position int64) (tensor.Scalar, error) {
		scalar, err := direction(ctx, position)
		matrix, cell := d.cell(position)
		if _, _, touched := d.patchAt(matrix, cell.Row); err != nil || !touched {
			return scalar, err
		}
		magnitude, norm, err := d.lengthsOf(ctx, matrix, cell.Row)
		scalar.Formula = "(" + scalar.Formula + ") × magnitude ÷ norm"
		scalar.Terms = append(scalar.Terms,
			tensor.Term{Label: "magnitude", Value: magnitude}, tensor.Term{Label: "norm", Value: norm})
		return scalar, err
	}
}
