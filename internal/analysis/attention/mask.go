// Package attention reads captured attention: which cells a mask hides, and what each head attends to.
package attention

import (
	"context"

	"tensormorph/internal/index"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// The axes of probabilities and of their masks.
const (
	BatchAxis = iota
	HeadAxis
	QueryAxis
	KeyAxis
	Rank
)

// stepValues is about how many values one step of the scheduler reads.
const stepValues = 64 << 10

// Broadcasts reports whether each axis of a mask is as long as that of the probabilities, or has length 1.
func Broadcasts(mask, probs tensor.Shape) bool {
	if len(mask) != Rank || len(probs) != Rank {
		return false
	}
	for axis, length := range mask {
		if length != 1 && length != probs[axis] {
			return false
		}
	}
	return true
}

// MatrixOfMask is the number of the mask's matrix that lies over a matrix of the probabilities.
func MatrixOfMask(mask, probs tensor.Shape, matrix int64) int64 {
	sequence, head := matrix/probs[HeadAxis], matrix%probs[HeadAxis]
	return sequence%mask[BatchAxis]*mask[HeadAxis] + head%mask[HeadAxis]
}

// stretch is the keys from start to before end.
type stretch struct{ start, end int64 }

// Hidden is the cells that one matrix of a mask hides. A query seldom has more than two stretches of them, so counting
// takes far less than reading the mask again for each head and zoom.
type Hidden struct {
	// byQuery has one entry if the mask is the same for all queries.
	byQuery [][]stretch
}

// ReadHidden reads one matrix of a mask that lies over so many keys.
func ReadHidden(ctx context.Context, s *schedule.Scheduler, mask tensor.Tensor, matrix, keys int64) (*Hidden, error) {
	hidden := &Hidden{}
	err := foldRows(ctx, s, mask, matrix,
		func(_ int64, allowed []float32) []stretch { return zerosOf(allowed, keys/int64(len(allowed))) },
		func(stretches []stretch) { hidden.byQuery = append(hidden.byQuery, stretches) })
	return hidden, err
}

// zerosOf finds the stretches of zeros in a row, of which each value stands for so many keys.
func zerosOf(row []float32, keysEach int64) (stretches []stretch) {
	for i, value := range row {
		if value != 0 {
			continue
		}
		start := int64(i) * keysEach
		if last := len(stretches) - 1; last >= 0 && stretches[last].end == start {
			stretches[last].end += keysEach
		} else {
			stretches = append(stretches, stretch{start, start + keysEach})
		}
	}
	return stretches
}

// Bytes is the memory that it holds.
func (h *Hidden) Bytes() (bytes int64) {
	const sliceBytes, stretchBytes = 24, 16
	for _, stretches := range h.byQuery {
		bytes += sliceBytes + stretchBytes*int64(cap(stretches))
	}
	return bytes
}

// Count adds the hidden cells of each block to counts, which has the blocks row after row.
func (h *Hidden) Count(queries, keys index.Span, counts []int64) {
	width := tensor.CeilDiv(keys.Length, keys.Step)
	for row := range queries.Length {
		blocks := counts[row/queries.Step*width:]
		for _, hidden := range h.byQuery[(queries.Start+row)%int64(len(h.byQuery))] {
			start, end := max(hidden.start-keys.Start, 0), min(hidden.end-keys.Start, keys.Length)
			for start < end {
				taken := min(keys.Step-start%keys.Step, end-start)
				blocks[start/keys.Step] += taken
				start += taken
			}
		}
	}
}

// foldRows measures the rows of one matrix on all cores, and folds the results in order.
func foldRows[T any](
	ctx context.Context, s *schedule.Scheduler, t tensor.Tensor, matrix int64,
	measure func(row int64, values []float32) T, fold func(T),
) error {
	layout := tensor.StackLayout(t.Shape())
	if layout.Cols == 0 {
		return nil
	}
	rowsEach := max(stepValues/layout.Cols, 1)
	read := func(step int) ([]T, error) {
		first := int64(step) * rowsEach
		region := layout.Box(matrix, first, 0, min(rowsEach, layout.Rows-first), layout.Cols)
		values := make([]float32, region.Count())
		if err := t.Read32(ctx, region, values); err != nil {
			return nil, err
		}
		results := make([]T, region.Rows)
		for row := range region.Rows {
			results[row] = measure(first+row, values[row*layout.Cols:][:layout.Cols])
		}
		return results, nil
	}
	const valueBytes = 4
	steps := int(tensor.CeilDiv(layout.Rows, rowsEach))
	return schedule.Fold(ctx, s, steps, rowsEach*layout.Cols*valueBytes, read, func(results []T) {
		for _, result := range results {
			fold(result)
		}
	})
}
