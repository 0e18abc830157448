package diverge

import (
	"context"
	"math"

	"tensormorph/internal/compare"
	"tensormorph/internal/compare/measure"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// gap is how far apart two tensors of one shape are.
type gap struct {
	differs bool
	// relF is NaN where A is all zeros and B is not.
	relF, change float64
	// nonFinite counts the places where the sides disagree on a NaN or Inf.
	nonFinite int64
}

// gapOfValues reads both tensors.
func gapOfValues(ctx context.Context, scheduler *schedule.Scheduler, a, b tensor.Tensor) (gap, error) {
	const stepValues, pairBytes = 1 << 17, 16
	count := a.Shape().Count()
	step := func(i int) (sums stats.Pair, err error) {
		first := int64(i) * stepValues
		run := tensor.Run(first, min(stepValues, count-first))
		room, release := tensor.Scratch[float64](2 * run.Count())
		defer release()
		ofA, ofB := room[:run.Count()], room[run.Count():2*run.Count()]
		if err := a.Read64(ctx, run, ofA); err != nil {
			return sums, err
		}
		err = b.Read64(ctx, run, ofB)
		sums.AddAll(ofA, ofB)
		return sums, err
	}
	var sums stats.Pair
	steps := int(tensor.CeilDiv(count, stepValues))
	err := schedule.Fold(ctx, scheduler, steps, stepValues*pairBytes, step, func(part stats.Pair) { sums.Merge(&part) })
	found := gap{change: sums.MaxAbsD, nonFinite: sums.NewNonFinite}
	if err == nil && sums.NonFinite > sums.NewNonFinite {
		var displaced int64
		displaced, err = compare.CountDisplaced(ctx, scheduler, measure.Operands{A: a, B: b})
		found.nonFinite += displaced
	}
	if sums.Changed > 0 {
		found.relF = sums.RelF()
	}
	found.differs = sums.Changed > 0 || found.nonFinite > 0
	return found, err
}

// sumNoise is the relf that equal values may seem to have, when their sums were taken in another order.
const sumNoise = 1e-6

// gapOfStatistics gives lower bounds. ‖B − A‖ is at least the change of the norm, and by Cauchy and Schwarz at least
// that of Σx or Σ|x| over √n. No value can have moved less far than the extremes did.
func gapOfStatistics(a, b *stats.Summary) gap {
	found := gap{nonFinite: max(distance(a.NaN, b.NaN), distance(a.Inf, b.Inf), distance(a.Finite, b.Finite))}
	if found.nonFinite > 0 {
		found.differs = true // and the sums are over different places, so they bound nothing
		return found
	}
	found.change = max(math.Abs(b.Min-a.Min), math.Abs(b.Max-a.Max))
	least, rootOfCount, normA := found.change, math.Sqrt(float64(a.Finite)), math.Sqrt(a.SumSquares)
	for _, bound := range []float64{math.Sqrt(b.SumSquares) - normA, (b.Sum - a.Sum) / rootOfCount, (b.SumAbs - a.SumAbs) / rootOfCount} {
		if stats.IsFinite(bound) && math.Abs(bound) > sumNoise*normA {
			least = max(least, math.Abs(bound))
		}
	}
	found.differs = least > 0 || a.Zero != b.Zero
	switch {
	case least > 0 && normA == 0:
		found.relF = math.NaN()
	case least > 0 && stats.IsFinite(normA):
		found.relF = least / normA
	}
	return found
}

func distance(a, b int64) int64 { return max(a-b, b-a) }
