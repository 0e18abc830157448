package workspace

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"tensormorph/internal/align"
	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/report"
	"tensormorph/internal/schedule"
	"tensormorph/internal/search"
	"tensormorph/internal/trace/diverge"
)

// This file holds what a comparison has when its sides are runs.

func (m *Model) comparesRuns() bool {
	return m.pair != nil && m.pair.a.tracing != nil && m.pair.b.tracing != nil
}

// NamesStep reports whether a run's reference ends in @N.
func (m *Model) NamesStep() bool { return m.tracing != nil && m.Ref != m.tracing.shared.ref.String() }

// tellOfLoneRun explains a run against weights. Against captures that were exported, there is something to compare.
func (m *Model) tellOfLoneRun(diff *report.Diff) {
	if slices.ContainsFunc(diff.Tensors, func(one report.Tensor) bool { return one.Comparable }) {
		return
	}
	for name, side := range map[string]*Model{"A": m.pair.a, "B": m.pair.b} {
		if side.tracing != nil && side.tracing.shared.weights == nil {
			diff.Story = []string{name + " is a runtime trace, which holds captures and no weights. Compare it with another run."}
		}
	}
}

// isCaptured is true of a run's tensor, in a comparison too.
func isCaptured(node *model.Node) bool { return node.Values != nil && node.Capture != nil }

// statisticsOnly stands in the place of a light pair's status.
const statisticsOnly = "statistics only"

// isLightPair reports two captures of one shape, of which at least one has no values.
func (m *Model) isLightPair(node *model.Node) bool {
	match := m.pair.MatchOf(node)
	if match == nil || match.A == nil || len(match.B) != 1 || match.Status == align.ShapeChanged {
		return false
	}
	return isCaptured(match.A) && isCaptured(match.B[0]) && (recordOf(match.A) != nil || recordOf(match.B[0]) != nil)
}

// inStep moves two runs of different lengths to the last step that both have, unless a step was named. It closes the
// sides that it replaces, and on an error both.
func inStep(ctx context.Context, a, b *Model) (_, _ *Model, err error) {
	if a.tracing == nil || b.tracing == nil || a.NamesStep() || b.NamesStep() {
		return a, b, nil
	}
	common := diverge.CommonSteps(a.Run().Probe, b.Run().Probe)
	sides := []*Model{a, b}
	for i, side := range sides {
		if len(common) == 0 || side.Run().Step.Number == common[len(common)-1] {
			continue
		}
		moved, err := side.OpenStep(ctx, common[len(common)-1])
		if err != nil {
			_, _ = sides[0].release(), sides[1].release()
			return nil, nil, err
		}
		// It still stands for the whole run.
		moved.Ref, moved.Label, moved.Fingerprint = side.Ref, side.Label, moved.Fingerprint+side.Fingerprint
		_, sides[i] = side.release(), moved
	}
	return sides[0], sides[1], nil
}

func (m *Model) findDivergence(ctx context.Context, tolerance diverge.Tolerance, only, ignore []string) (*diverge.Divergence, error) {
	a, b := m.Sides()
	return diverge.Search{
		A: a.Run(), B: b.Run(), AllSteps: !a.NamesStep() && !b.NamesStep(),
		Tolerance: tolerance, Scheduler: m.workspace.scheduler,
		Takes: func(graph *model.Graph) func(*model.Node) bool {
			chosen, ignored := selectedIn(graph, only), selectedIn(graph, ignore)
			return func(node *model.Node) bool { return (len(only) == 0 || chosen[node]) && !ignored[node] }
		},
	}.Find(schedule.WithPriority(ctx, schedule.Analysis))
}

// selectedIn passes over a glob that matches nothing, as one may in some steps of a run.
func selectedIn(graph *model.Graph, globs []string) map[*model.Node]bool {
	selected := map[*model.Node]bool{}
	for _, glob := range globs {
		nodes, _ := search.Glob(graph, glob)
		for _, node := range nodes {
			selected[node.StoredTensor()] = true
		}
	}
	return selected
}

// Divergence is where the two runs of a comparison part, by the usual tolerance.
func (m *Model) Divergence(ctx context.Context) (api.Divergence, error) {
	if !m.comparesRuns() {
		return api.Divergence{}, fault.New(m.Label, "this is no comparison of two runs").WithCure("open two, as in a.tmrun..b.tmrun")
	}
	found, err := m.pair.divergence.Do(ctx, struct{}{}, func(ctx context.Context) (*diverge.Divergence, error) {
		return m.findDivergence(ctx, diverge.UsualTolerance, nil, nil)
	})
	if err != nil {
		return api.Divergence{}, err
	}
	described := api.Divergence{
		Story: found.Story(), First: m.describePoint(found.First), Beyond: m.describePoint(found.Beyond), Pass: []api.DivergencePoint{},
	}
	if a, b := m.Sides(); !a.NamesStep() && !b.NamesStep() && len(a.Run().Probe.Steps()) > 1 {
		described.Story = append(described.Story, fmt.Sprintf("The figures and views below are of step %d.", a.Run().Step.Number))
	}
	for _, point := range found.Milestones() {
		described.Pass = append(described.Pass, *m.describePoint(&point))
	}
	return described, nil
}

func newDivergenceMemo(s *schedule.Scheduler) *schedule.Memo[struct{}, *diverge.Divergence] {
	const aboutBytes = 256 << 10
	return schedule.NewMemo[struct{}](s, analysis.CacheName, func(*diverge.Divergence) int64 { return aboutBytes })
}

func (m *Model) describePoint(point *diverge.Point) *api.DivergencePoint {
	if point == nil {
		return nil
	}
	described := &api.DivergencePoint{Address: point.Address, Name: point.Name}
	if a, b := m.Sides(); a.Run().Step.Number != point.StepA || b.Run().Step.Number != point.StepB {
		described.Model = PairRef(a.tracing.shared.ref.At(point.StepA).String(), b.tracing.shared.ref.At(point.StepB).String())
	}
	if point.Differs {
		described.Text = point.Evidence()
	}
	if point.RelF != nil && point.NonFinite == 0 {
		described.RelF = *point.RelF
	}
	return described
}

// leaveOutLoneWeights is for two runs of which only one lies over its weights, which says nothing of the runs.
func (d *differ) leaveOutLoneWeights() {
	if d.comparesRuns() && (d.pair.a.Run().Weights == nil || d.pair.b.Run().Weights == nil) {
		isNoCapture := func(node *model.Node) bool { return !isCaptured(node) }
		d.nodes, d.stored = slices.DeleteFunc(d.nodes, isNoCapture), slices.DeleteFunc(d.stored, isNoCapture)
	}
}

// tellOfRuns takes the place of the story of two checkpoints.
func (d *differ) tellOfRuns(ctx context.Context, diff *report.Diff) (err error) {
	diff.A.Run, diff.B.Run, diff.Story, diff.Unrelated = d.pair.a.runSynopsis(), d.pair.b.runSynopsis(), []string{}, false
	if (d.pair.a.Run().Weights == nil) != (d.pair.b.Run().Weights == nil) {
		// A config in memory has many defaults that its file leaves out.
		diff.Config = slices.DeleteFunc(diff.Config, func(one report.Difference) bool { return one.A == nil || one.B == nil })
	}
	if d.Depth == HeadersOnly {
		diff.Story = append(diff.Story, "Only the shapes and types of one step's captures were compared.")
		return nil
	}
	tolerance := diverge.UsualTolerance
	if d.Tolerance != nil {
		tolerance = diverge.Tolerance{RelF: d.Tolerance.RelF, Change: d.Tolerance.Change}
	}
	if diff.Divergence, err = d.findDivergence(ctx, tolerance, d.Only, d.Ignore); err != nil {
		return err
	}
	diff.Story = diff.Divergence.Story()
	if weights := slices.DeleteFunc(slices.Clone(d.nodes), isCaptured); len(weights) > 0 {
		if change := d.figuresOf(weights...).Sentence(); change != "" {
			diff.Story = append(diff.Story, "The change of the weights under them: "+change+".")
		}
	}
	return nil
}

func (m *Model) runSynopsis() string {
	if m.NamesStep() {
		return m.WhichStep()
	}
	if count := len(m.Run().Probe.Steps()); count > 1 {
		return strconv.Itoa(count) + " steps"
	}
	return "1 step"
}
