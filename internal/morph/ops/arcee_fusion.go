package ops

import (
	"context"
	"math"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	register(Operation{
		ID: "arcee_fusion", Title: "Arcee Fusion", Group: TaskVectors, Base: RequiredBase, Least: 1, Most: 1,
		Tensor: arceeFusion,
		Summary: "Takes the model's value where its change stands out from the tensor's others, and the base's elsewhere. " +
			"A change counts for more in a row that changed more. It has no settings.",
	})
}

func arceeFusion(c Call) (tensor.Tensor, error) {
	length := c.Shape().LastAxis()
	if err := c.checkRowLength(length); err != nil {
		return nil, err
	}
	divergence, needs := rowDivergences(c, length)
	scores := func(row *run) []float32 {
		// The scores' signs are ignored.
		vector.Subtract(row.spare[0], row.operands[0], row.base)
		vector.Scale(row.spare[0], row.spare[0], divergence(row))
		return row.spare[0]
	}
	ranks := ranking{call: c, name: "scores", rowLength: length, of: scores}
	counted := ranks.census()
	var quartiles [3]*pass[cutoff]
	for i := range quartiles {
		share := float64(i+1) / 4
		quartiles[i] = ranks.cutoffAfter(counted, func(finite int64) int64 { return finite - shareOf(share, finite-1) }, share)
		needs = append(needs, quartiles[i])
	}
	threshold := func() float32 {
		return quartiles[1].result().size() + float32(1.5*(quartiles[2].result().size()-quartiles[0].result().size()))
	}
	return c.computed(definition{
		formula: "x if |x − base| × the row's divergence reaches the threshold, else base", rowLength: length, needs: needs,
		terms: func() []tensor.Term { return []tensor.Term{{Label: "threshold", Value: float64(threshold())}} },
		kernel: func(dst []float32, row *run) {
			least := magnitudeOf(threshold())
			for i, score := range scores(row) {
				chosen, other := math.Float32bits(row.base[i]), math.Float32bits(row.operands[0][i])
				if magnitudeOf(score) >= least {
					chosen = other
				}
				dst[i] = math.Float32frombits(chosen)
			}
		},
	}), nil
}

// rowDivergences keeps each row's divergence, which costs far more than all else, unless the rows are too many.
func rowDivergences(c Call, length int64) (func(row *run) float32, []tensor.Pass) {
	const mostKeptRows = 1 << 19
	if c.Shape().Count()/length > mostKeptRows {
		return divergenceOf, nil
	}
	kept := newPass(c, "Divergence of rows", func(ctx context.Context) (all []float32, err error) {
		err = scanSpan(ctx, c, span{count: c.Shape().Count(), rowLength: length},
			func(part *[]float32, row *run) { *part = append(*part, divergenceOf(row)) },
			func(part *[]float32) { all = append(all, *part...) })
		return all, err
	})
	return func(row *run) float32 { return kept.result()[row.start/length] }, []tensor.Pass{kept}
}

// divergenceOf is the Kullback–Leibler divergence of the softmax of the model's row from that of the base's. It is a
// small difference of large terms, which float32 would lose.
func divergenceOf(row *run) float32 {
	const leastProbability = 1e-8
	model, base := row.operands[0], row.base
	if isSpoilt(vector.Dot(model, base)) {
		finite := whereAllFinite([][]float32{model, base})
		model, base = finite[0], finite[1]
	}
	room, release := tensor.Scratch[float64](2 * int64(len(model)))
	defer release()
	p, q := softmax(room[:len(model)], model), softmax(room[len(model):], base)
	var sum float64
	for i := range p {
		own, other := p[i]+leastProbability, q[i]+leastProbability
		sum += float64(own * math.Log(own/other))
	}
	return float32(max(sum, 0))
}

func softmax(dst []float64, values []float32) []float64 {
	largest := float32(math.Inf(-1))
	for _, value := range values {
		if value > largest {
			largest = value
		}
	}
	var sum float64
	for i, value := range values {
		dst[i] = math.Exp(float64(value) - float64(largest))
		sum += dst[i]
	}
	return timesEach(dst, 1/sum)
}
