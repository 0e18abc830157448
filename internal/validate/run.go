package validate

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/origin"
)

const (
	codeFirstNonFinite = "first-non-finite"
	codeWeightAtFault  = "weight-at-fault"
	codeInherited      = "inherited"
	codeNearOverflow   = "f16-near-overflow"
)

// isCapture is true of a run's tensors, which none of the checks of weights suit.
func isCapture(node *model.Node) bool { return node.Capture != nil }

// checkRun goes by the steps' recorded statistics, and reads values only to say where a fault lies.
func (m *Model) checkRun(ctx context.Context, onlyOpenStep bool) (findings []Finding, verdicts []origin.Verdict, err error) {
	steps := m.Run.Probe.Steps()
	if onlyOpenStep {
		steps = []int64{m.Run.Step.Number}
	}
	if verdicts, err = m.Survey.Of(ctx, m.Run.Probe, steps); err != nil {
		return nil, nil, err
	}
	faulty := slices.DeleteFunc(slices.Clone(verdicts), func(v origin.Verdict) bool { return v.First == nil })
	if len(faulty) > 0 {
		first, err := m.firstNonFinite(ctx, faulty[0], explosionBefore(faulty[0].Step, verdicts))
		if err != nil {
			return nil, nil, err
		}
		findings = slices.Concat(first, stamped(codeInherited, inherited(faulty)...))
	}
	near, err := m.nearOverflow(ctx, verdicts)
	return append(findings, stamped(codeNearOverflow, near...)...), verdicts, err
}

func stamped(code string, findings ...Finding) []Finding {
	return checks[slices.IndexFunc(checks, func(check Check) bool { return check.Code == code })].stamp(findings)
}

// captureAt is a capture of any step.
func (m *Model) captureAt(ctx context.Context, step int64, order int) (*trace.Run, *subject, error) {
	run, err := m.Run.At(ctx, step, m.Graph.Root.Label)
	if err != nil {
		return nil, nil, err
	}
	if order >= len(run.InOrder()) {
		return nil, nil, fault.New(run.Probe.Name(), "step %d changed while it was checked", step).WithCure("check it again")
	}
	node := run.InOrder()[order]
	found := &subject{Node: node, model: m}
	found.profile = profileOfRecord(run, node)
	return run, found, nil
}

// inherited sums up all that follows the first fault.
func inherited(faulty []origin.Verdict) []Finding {
	var places []string
	if later := faulty[0].Faulty - 1; later > 0 {
		places = append(places, fmt.Sprintf("%s more %s of step %d",
			humanize.Comma(int64(later)), english.PluralWord(later, "capture", ""), faulty[0].Step))
	}
	var steps []int64
	for _, verdict := range faulty[1:] {
		steps = append(steps, verdict.Step)
	}
	if len(steps) > 0 {
		places = append(places, numbered("step", steps))
	}
	if len(places) == 0 {
		return nil
	}
	problem := fault.New("", "NaN or Inf is also in %s", english.WordSeries(places, "and in"))
	if len(steps) > 0 {
		problem = problem.WithCure("to see where they begin in step %d, add @%[1]d to the run's name", steps[0])
	}
	return []Finding{{Problem: *problem}}
}

// nearOverflow has one finding, on the largest magnitude of the first step that comes near.
func (m *Model) nearOverflow(ctx context.Context, verdicts []origin.Verdict) ([]Finding, error) {
	near := slices.DeleteFunc(slices.Clone(verdicts), func(v origin.Verdict) bool { return v.Peak == nil })
	if len(near) == 0 {
		return nil, nil
	}
	first := near[0]
	run, s, err := m.captureAt(ctx, first.Step, first.Peak.Order)
	if err != nil {
		return nil, err
	}
	var at []int64
	// The largest of masked scores is the mask's fill, which is not what is meant.
	if s.hasValues() && s.profile.AbsMax() == first.Peak.Magnitude {
		if at, err = s.largest(ctx); err != nil {
			return nil, err
		}
	}
	cause := fmt.Sprintf("in step %d it reaches a magnitude of %s%s, which is %.0f%% of F16's limit of 65,504",
		first.Step, figure(first.Peak.Magnitude), placeIn(run, s.Node, at), 100*first.Peak.Magnitude/origin.F16Limit)
	var others []string
	if first.Near > 1 {
		others = append(others, english.Plural(first.Near-1, "more capture", ""))
	}
	if len(near) > 1 {
		others = append(others, english.Plural(len(near)-1, "later step", ""))
	}
	if len(others) > 0 {
		cause += ", with " + english.WordSeries(others, "and") + " past half of it"
	}
	finding := s.finding(at, fault.New("", "%s", cause).WithCure("run this module in BF16 or F32"))
	finding.Step, finding.Module = &first.Step, &s.Capture.Module
	return []Finding{finding}, nil
}
