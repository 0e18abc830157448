package lineage

import (
	"context"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// stepValues is how many values one step reads, of all the members together.
const stepValues = 1 << 20

// Recall returns what Measure has found, and reads no values.
func Recall(env *analysis.Env, f Family) (*stats.Descent, bool) {
	sums, found := analysis.Recall[stats.Descent](env, f.Result.Identity(), f.key())
	return &sums, found
}

// Measure takes the sums over all of a family's values in one pass, and keeps them. Those of the parents alone are kept
// apart too, since they outlast a change of the recipe. Advance is told of the values read, and may be nil.
func Measure(ctx context.Context, env *analysis.Env, f Family, advance func(values int64)) (*stats.Descent, error) {
	sums, err := analysis.Cached(ctx, env, f.Result.Identity(), f.key(), func(ctx context.Context) (stats.Descent, error) {
		if err := f.prepare(ctx); err != nil {
			return stats.Descent{}, err
		}
		whole := pass{Family: f, scheduler: env.Scheduler, regions: steps(f), advance: advance}
		if kinship, known := analysis.Recall[stats.Kinship](env, f.Parents[0].Identity(), f.key()); known {
			whole.skipsKinship = true
			if found, err := whole.run(ctx); err != nil || !found.hasOwnGaps {
				found.Kinship = kinship
				return found.Descent, err
			}
			whole.skipsKinship, whole.advance = false, nil
		}
		found, err := whole.run(ctx)
		if err == nil && !found.hasOwnGaps {
			_, err = analysis.Cached(ctx, env, f.Parents[0].Identity(), f.key(), func(context.Context) (stats.Kinship, error) {
				return found.Kinship, nil
			})
		}
		return found.Descent, err
	})
	return &sums, err
}

// steps cuts all the values into runs, of whole rows where a row fits in one.
func steps(f Family) []tensor.Region {
	length := max(1, stepValues/int64(len(f.Parents)+1))
	if width := f.width(); width <= length {
		length -= length % width
	}
	var regions []tensor.Region
	for start := int64(0); start < f.Count(); start += length {
		regions = append(regions, tensor.Run(start, min(length, f.Count()-start)))
	}
	return regions
}

// pass reads some regions of a family, each in one step.
type pass struct {
	Family
	scheduler *schedule.Scheduler
	regions   []tensor.Region
	// skipsKinship leaves out the sums over the parents alone.
	skipsKinship bool
	advance      func(values int64)
}

func (p pass) run(ctx context.Context) (tally, error) {
	total := p.newTally()
	members := p.members()
	var longest int64
	for _, region := range p.regions {
		longest = max(longest, region.Count())
	}
	// A computed result reads its parents again.
	memory := 2 * 4 * longest * int64(len(members))
	step := func(i int) (tally, error) { return p.read(ctx, members, p.regions[i]) }
	err := schedule.Fold(ctx, p.scheduler, len(p.regions), memory, step, func(part tally) {
		total.Add(&part.Descent, 1)
		total.hasOwnGaps = total.hasOwnGaps || part.hasOwnGaps
	})
	return total, err
}

func (p pass) newTally() tally {
	return tally{Descent: stats.NewDescent(len(p.Parents)), ofTaskVectors: p.OfTaskVectors(), skipsKinship: p.skipsKinship}
}

func (p pass) read(ctx context.Context, members []tensor.Tensor, region tensor.Region) (tally, error) {
	found := p.newTally()
	values, release, err := readAll(ctx, members, region)
	defer release()
	if err != nil {
		return found, err
	}
	found.take(values)
	if p.advance != nil {
		p.advance(region.Count())
	}
	return found, nil
}

// readAll lends a region of each tensor until release is called.
func readAll(ctx context.Context, tensors []tensor.Tensor, region tensor.Region) (values [][]float32, release func(), err error) {
	count := region.Count()
	room, release := tensor.Scratch[float32](count * int64(len(tensors)))
	for i, t := range tensors {
		values = append(values, room[int64(i)*count:][:count])
		if err := t.Read32(ctx, region, values[i]); err != nil {
			return nil, release, err
		}
	}
	return values, release, nil
}
