package compare

import (
	"context"
	"math"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// CountDisplaced counts the NaN and ±Inf of A in whose place B has anything else, another of the three included.
func CountDisplaced(ctx context.Context, scheduler *schedule.Scheduler, operands measure.Operands) (total int64, err error) {
	if operands.AreSame() {
		return 0, nil
	}
	const stepValues, pairBytes = 1 << 17, 16
	count := operands.A.Shape().Count()
	step := func(i int) (int64, error) {
		first := int64(i) * stepValues
		return displacedIn(ctx, operands, tensor.Run(first, min(stepValues, count-first)))
	}
	steps := int(tensor.CeilDiv(count, stepValues))
	err = schedule.Fold(ctx, scheduler, steps, stepValues*pairBytes, step, func(displaced int64) { total += displaced })
	return total, err
}

func displacedIn(ctx context.Context, operands measure.Operands, region tensor.Region) (displaced int64, err error) {
	room, release := tensor.Scratch[float64](2 * region.Count())
	defer release()
	a, b := room[:region.Count()], room[region.Count():2*region.Count()]
	if err := operands.A.Read64(ctx, region, a); err != nil {
		return 0, err
	}
	if err := operands.B.Read64(ctx, region, b); err != nil {
		return 0, err
	}
	for i, before := range a {
		if math.IsNaN(before) && !math.IsNaN(b[i]) || math.IsInf(before, 0) && b[i] != before {
			displaced++
		}
	}
	return displaced, nil
}
