package ops

import (
	"context"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

func init() {
	epsilon := Param{
		Name: "epsilon", Default: 1e-5, Limits: atLeastZero, Slider: [2]float64{0, 1e-3},
		Summary: "A change counts if it is larger than this.",
	}
	register(Operation{
		ID: "ram", Title: "RAM", Group: TaskVectors, Base: RequiredBase, Least: 1, Tensor: ram, Params: []Param{epsilon},
		Summary: "Averages each value's change from the base over only the models that changed it, so that a change " +
			"which one model made alone keeps its size.",
	})
	register(Operation{
		ID: "ramplus_tl", Title: "RAM+", Group: TaskVectors, Base: RequiredBase, Least: 1, Tensor: ramPlus,
		Summary: "RAM that also enlarges the changes which one model made alone, the more so the more of its changes in " +
			"that tensor are shared.",
		Params: []Param{
			{
				Name: "r", Default: 0.1, Slider: [2]float64{0, 1},
				Summary: "A lone change is multiplied by 1 + r × (shared ÷ lone changes).",
			},
			{
				Name: "alpha", Default: 0.2, Limits: atLeastZero, Slider: [2]float64{0, 2},
				Summary: "The most that shared ÷ lone counts as.",
			},
			epsilon,
		},
	})
}

const ramFormula = "base + the mean of the xᵢ − base that exceed epsilon"

func ram(c Call) (tensor.Tensor, error) {
	epsilon := c.Params.Number("epsilon")
	return c.elementwise(ramFormula, func(dst []float32, in *run) {
		deltas, counts := noticedDeltas(in, epsilon)
		sumOf(dst, deltas)
		vector.DivideOrKeep(dst, dst, counts)
		vector.Add(dst, in.base, dst)
	}), nil
}

// noticedDeltas makes 0 of the deltas that do not exceed epsilon, and counts the others at each position.
func noticedDeltas(in *run, epsilon float64) (deltas [][]float32, counts []float32) {
	deltas, counts = in.deltas(), in.spare[0]
	clear(counts)
	for _, delta := range deltas {
		vector.KeepMagnitudes(delta, magnitudeOf(float32(epsilon))+1, infinityBits)
		vector.CountNonzero(counts, delta)
	}
	return deltas, counts
}

// markNonzero sets dst to 1 where the values are not zero, and to 0 elsewhere.
func markNonzero(dst, values []float32) {
	clear(dst)
	vector.CountNonzero(dst, values)
}

// markLone leaves 1 where a count is 1, and makes 0 of the others.
func markLone(counts []float32) { vector.KeepMagnitudes(counts, magnitudeOf(1), magnitudeOf(2)) }

func ramPlus(c Call) (tensor.Tensor, error) {
	epsilon, r, alpha := c.Params.Number("epsilon"), c.Params.Number("r"), c.Params.Number("alpha")
	overlaps := overlapsOf(c, epsilon)
	gain := func(operand int) float64 {
		own := overlaps.result()[operand]
		if own.Lone == 0 {
			return 1
		}
		return 1 + float64(r*min((own.All-own.Lone)/own.Lone, alpha))
	}
	return c.computed(definition{
		formula: ramFormula + ", times its gain if it is the only one", needs: []tensor.Pass{overlaps},
		terms: func() (terms []tensor.Term) {
			for i := range c.Operands {
				terms = append(terms, tensor.Term{Label: c.label("gain", i), Value: gain(i)})
			}
			return terms
		},
		kernel: func(dst []float32, in *run) {
			deltas, counts := noticedDeltas(in, epsilon)
			sumOf(dst, deltas)
			vector.DivideOrKeep(dst, dst, counts)
			markLone(counts)
			for i, delta := range deltas {
				vector.Multiply(delta, delta, counts)
				vector.AddScaled(dst, dst, delta, float32(gain(i)-1))
			}
			vector.Add(dst, in.base, dst)
		},
	}), nil
}

// overlap counts a model's changes, and those that no other model shares.
type overlap struct{ All, Lone float64 }

func overlapsOf(c Call, epsilon float64) *pass[[]overlap] {
	return newPass(c, "Overlap of changes", func(ctx context.Context) ([]overlap, error) {
		totals := make([]overlap, len(c.Operands))
		err := scan(ctx, c, func(part *[]overlap, in *run) {
			if *part == nil {
				*part = make([]overlap, len(totals))
			}
			deltas, counts := noticedDeltas(in, epsilon)
			markLone(counts)
			for operand, delta := range deltas {
				changed := in.spare[1]
				markNonzero(changed, delta)
				(*part)[operand].All += vector.SumAbs(changed)
				(*part)[operand].Lone += vector.Dot(changed, counts)
			}
		}, func(part *[]overlap) {
			for i, own := range *part {
				totals[i] = overlap{All: totals[i].All + own.All, Lone: totals[i].Lone + own.Lone}
			}
		})
		return totals, err
	}, epsilon)
}
