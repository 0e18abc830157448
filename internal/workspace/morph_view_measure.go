package workspace

import (
	"cmp"
	"context"
	"math"
	"slices"

	"tensormorph/internal/api"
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

// workOnLineage samples each stratum, and measures all the members if it is asked to. It gives the cost,
// if that must be confirmed first.
func (m *Model) workOnLineage(
	ctx context.Context, request api.LineageRequest, strata [][]*model.Node, all []*model.Node,
) (*api.Pending, error) {
	if err := m.sampleLineage(ctx, sampleOf(strata)); err != nil {
		return nil, err
	}
	for _, stratum := range strata {
		m.recallRest(stratum)
	}
	switch request.Effort {
	case effortSample:
		return pendingFrom(m.sampleAfterPasses(ctx, strata, request.Confirmed))
	case effortExact:
		return pendingFrom(m.measureLineage(ctx, all, request.Confirmed))
	}
	return nil, nil
}

// unsampled lists the members that are on this machine and have no sums at all.
func (m *Model) unsampled(members []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(members), func(member *model.Node) bool {
		return m.ancestry.of(member).Descent != nil || m.familyOf(member).Cost().Remote > 0
	})
}

// recallDescent reports whether a member's exact sums are known, from this draft, an earlier one or an earlier run.
func (m *Model) recallDescent(member *model.Node) bool {
	if m.ancestry.of(member).isExact {
		return true
	}
	sums, found := lineage.Recall(m.workspace.analyses, m.familyOf(member))
	if found {
		m.ancestry.learn(member, descent{sums, true})
	}
	return found
}

// recallRest looks for the exact sums of a whole stratum if its representatives have them, as after an edit elsewhere.
func (m *Model) recallRest(stratum []*model.Node) {
	isEstimated := func(member *model.Node) bool { return !m.ancestry.of(member).isExact }
	if !slices.ContainsFunc(representatives(stratum), isEstimated) {
		for _, member := range stratum {
			m.recallDescent(member)
		}
	}
}

// sampleLineage passes over the members that are remote, or wait for a long pass.
func (m *Model) sampleLineage(ctx context.Context, members []*model.Node) error {
	members = slices.DeleteFunc(slices.Clone(members), func(member *model.Node) bool { return m.ancestry.of(member).Descent != nil })
	return schedule.ForEach(ctx, m.workspace.scheduler.Workers(), len(members), func(ctx context.Context, i int) error {
		family := m.familyOf(members[i])
		if m.recallDescent(members[i]) || family.Cost().Remote > 0 || family.PendingWork() > quickPass {
			return nil
		}
		return m.sampleOne(ctx, members[i])
	})
}

func (m *Model) sampleOne(ctx context.Context, member *model.Node) error {
	family := m.familyOf(member)
	sums, err := lineage.Sample(ctx, m.workspace.scheduler, family)
	if err == nil {
		m.ancestry.learn(member, descent{sums, family.IsSampledWhole()})
	}
	return err
}

// sampleAfterPasses goes round the strata and takes the smallest tensor of each first, so that all soon have an estimate.
func (m *Model) sampleAfterPasses(ctx context.Context, strata [][]*model.Node, confirmed bool) error {
	bySize := func(a, b *model.Node) int { return cmp.Compare(a.Parameters, b.Parameters) }
	var rounds [mostSampledTensors][]*model.Node
	for _, stratum := range strata {
		for round, member := range slices.SortedStableFunc(slices.Values(m.unsampled(representatives(stratum))), bySize) {
			rounds[round] = append(rounds[round], member)
		}
	}
	var members []*model.Node
	for _, round := range rounds {
		members = append(members, slices.SortedStableFunc(slices.Values(round), bySize)...)
	}
	var cost tql.Cost
	for _, member := range members {
		cost.Work += m.familyOf(member).PendingWork()
	}
	if err := allowIf(confirmed)(cost); err != nil {
		return err
	}
	return m.lineageJob(ctx, "Sampling the parents", members, func(ctx context.Context, member *model.Node, advance func(int64)) error {
		defer advance(member.Tensor.Shape().Count())
		return m.sampleOne(ctx, member)
	})
}

func (m *Model) measureLineage(ctx context.Context, members []*model.Node, confirmed bool) error {
	members = slices.DeleteFunc(slices.Clone(members), m.recallDescent)
	var cost tql.Cost
	for _, member := range members {
		family := m.familyOf(member)
		price := family.Cost()
		cost.Download += price.Remote
		cost.Scan += max(0, price.Bytes-price.Remote)
		cost.Work += family.Work() + family.PendingWork()
	}
	if err := allowIf(confirmed)(cost); err != nil {
		return err
	}
	return m.lineageJob(ctx, "Place among the parents", members, m.measureDescent)
}

func (m *Model) measureDescent(ctx context.Context, member *model.Node, advance func(values int64)) error {
	family := m.familyOf(member)
	if remote := family.Cost().Remote; remote > 0 {
		if err := m.spendOnDownload(ctx, remote); err != nil {
			return err
		}
		if err := m.workspace.scheduler.Transfer(ctx, func() error { return family.Fetch(ctx) }); err != nil {
			return err
		}
	}
	sums, err := lineage.Measure(ctx, m.workspace.analyses, family, advance)
	if err == nil {
		m.ancestry.learn(member, descent{sums, true})
	}
	return err
}

// lineageJob shows the passes over all the members as one job, which can be cancelled.
func (m *Model) lineageJob(ctx context.Context, label string, members []*model.Node, pass scan) error {
	if len(members) == 0 {
		return nil
	}
	var values int64
	for _, member := range members {
		values += member.Tensor.Shape().Count()
	}
	ctx, end := m.analysing(ctx, m.Graph.Root)
	defer end()
	return m.workspace.analyses.Job(ctx, label, values, func(ctx context.Context, task *progress.Task) error {
		return schedule.ForEach(ctx, m.workspace.scheduler.Workers()+1, len(members), func(ctx context.Context, i int) error {
			return pass(ctx, members[i], task.Add)
		})
	})
}
