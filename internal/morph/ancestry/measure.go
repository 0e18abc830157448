package ancestry

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/morph/lineage"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
)

// The efforts of an api.LineageRequest.
const (
	effortSample = "sample"
	effortExact  = "exact"
)

const (
	// mostSampledTensors is how many of a module's tensors stand for all, as some of its experts do for hundreds.
	mostSampledTensors = 16
	// quickPass is the multiply-adds of a pass that is not worth waiting for apart.
	quickPass = 1 << 15
)

// representatives chooses by the golden ratio, so that no role is missed where roles repeat from expert to expert.
func representatives(members []*model.Node) []*model.Node {
	if len(members) <= mostSampledTensors {
		return members
	}
	places := make([]int, mostSampledTensors)
	for i := range places {
		_, fraction := math.Modf(float64(i) * math.Phi)
		places[i] = int(fraction * float64(len(members)))
	}
	slices.Sort(places)
	var chosen []*model.Node
	for _, place := range slices.Compact(places) {
		chosen = append(chosen, members[place])
	}
	return chosen
}

// work samples each stratum, and measures all the members if the effort is exact.
func (a *Ancestry) work(ctx context.Context, effort string, allow func(tql.Cost) error, strata [][]*model.Node, all []*model.Node) error {
	if err := a.sample(ctx, sampleOf(strata)); err != nil {
		return err
	}
	for _, stratum := range strata {
		a.recallRest(stratum)
	}
	switch effort {
	case effortSample:
		return a.sampleAfterPasses(ctx, strata, allow)
	case effortExact:
		return a.measure(ctx, all, allow)
	}
	return nil
}

// unsampled lists the members that are on this machine and have no sums at all.
func (a *Ancestry) unsampled(members []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(members), func(member *model.Node) bool {
		return a.of(member).Descent != nil || a.familyOf(member).Cost().Remote > 0
	})
}

// recallDescent reports whether a member's exact sums are known, from this draft, an earlier one or an earlier run.
func (a *Ancestry) recallDescent(member *model.Node) bool {
	if a.of(member).isExact {
		return true
	}
	sums, found := lineage.Recall(a.env, a.familyOf(member))
	if found {
		a.learn(member, descent{sums, true})
	}
	return found
}

// recallRest looks for the exact sums of a whole stratum if its representatives have them, as after an edit elsewhere.
func (a *Ancestry) recallRest(stratum []*model.Node) {
	isEstimated := func(member *model.Node) bool { return !a.of(member).isExact }
	if !slices.ContainsFunc(representatives(stratum), isEstimated) {
		for _, member := range stratum {
			a.recallDescent(member)
		}
	}
}

// sample passes over the members that are remote, or wait for a long pass.
func (a *Ancestry) sample(ctx context.Context, members []*model.Node) error {
	members = slices.DeleteFunc(slices.Clone(members), func(member *model.Node) bool { return a.of(member).Descent != nil })
	return schedule.ForEach(ctx, a.env.Scheduler.Workers(), len(members), func(ctx context.Context, i int) error {
		family := a.familyOf(members[i])
		if a.recallDescent(members[i]) || family.Cost().Remote > 0 || family.PendingWork() > quickPass {
			return nil
		}
		return a.sampleOne(ctx, members[i])
	})
}

func (a *Ancestry) sampleOne(ctx context.Context, member *model.Node) error {
	family := a.familyOf(member)
	sums, err := lineage.Sample(ctx, a.env.Scheduler, family)
	if err == nil {
		a.learn(member, descent{sums, family.IsSampledWhole()})
	}
	return err
}

// sampleAfterPasses goes round the strata and takes the smallest tensor of each first, so that all soon have an estimate.
func (a *Ancestry) sampleAfterPasses(ctx context.Context, strata [][]*model.Node, allow func(tql.Cost) error) error {
	bySize := func(a, b *model.Node) int { return cmp.Compare(a.Parameters, b.Parameters) }
	var rounds [mostSampledTensors][]*model.Node
	for _, stratum := range strata {
		for round, member := range slices.SortedStableFunc(slices.Values(a.unsampled(representatives(stratum))), bySize) {
			rounds[round] = append(rounds[round], member)
		}
	}
	var members []*model.Node
	for _, round := range rounds {
		members = append(members, slices.SortedStableFunc(slices.Values(round), bySize)...)
	}
	var cost tql.Cost
	for _, member := range members {
		cost.Work += a.familyOf(member).PendingWork()
	}
	if err := allow(cost); err != nil {
		return err
	}
	return a.job(ctx, "Sampling the parents", members, func(ctx context.Context, member *model.Node, advance func(int64)) error {
		defer advance(member.Tensor.Shape().Count())
		return a.sampleOne(ctx, member)
	})
}

func (a *Ancestry) measure(ctx context.Context, members []*model.Node, allow func(tql.Cost) error) error {
	members = slices.DeleteFunc(slices.Clone(members), a.recallDescent)
	var cost tql.Cost
	for _, member := range members {
		family := a.familyOf(member)
		price := family.Cost()
		cost.Download += price.Remote
		cost.Scan += max(0, price.Bytes-price.Remote)
		cost.Work += family.Work() + family.PendingWork()
	}
	if err := allow(cost); err != nil {
		return err
	}
	return a.job(ctx, "Place among the parents", members, a.measureDescent)
}

func (a *Ancestry) measureDescent(ctx context.Context, member *model.Node, advance func(values int64)) error {
	family := a.familyOf(member)
	if remote := family.Cost().Remote; remote > 0 {
		if err := a.host.SpendOnDownload(ctx, remote); err != nil {
			return err
		}
		if err := a.env.Scheduler.Transfer(ctx, func() error { return family.Fetch(ctx) }); err != nil {
			return err
		}
	}
	sums, err := lineage.Measure(ctx, a.env, family, advance)
	if err == nil {
		a.learn(member, descent{sums, true})
	}
	return err
}

// job shows the passes over all the members as one job, which can be cancelled.
func (a *Ancestry) job(
	ctx context.Context, label string, members []*model.Node, pass func(context.Context, *model.Node, func(int64)) error,
) error {
	if len(members) == 0 {
		return nil
	}
	var values int64
	for _, member := range members {
		values += member.Tensor.Shape().Count()
	}
	ctx, end := a.host.BeginJob(ctx)
	defer end()
	return a.env.Job(ctx, label, values, func(ctx context.Context, task *progress.Task) error {
		return schedule.ForEach(ctx, a.env.Scheduler.Workers()+1, len(members), func(ctx context.Context, i int) error {
			return pass(ctx, members[i], task.Add)
		})
	})
}
