package workspace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
	"tensormorph/internal/whatif"
)

// Study is some tensors under some quantisation schemes. Its figures are there once nothing is Unmeasured.
type Study struct {
	Schemes []whatif.Scheme
	// Trials are the tensors that a quantiser would take, in the model's order, and Skipped the others.
	Trials, Skipped []*Trial

	model *Model
}

// Trial is one tensor of a study.
type Trial struct {
	Node *model.Node
	// Tallies has one for each scheme, or none until it is measured.
	Tallies []whatif.Tally
	// Why says why it is skipped.
	Why string

	weights whatif.Weights
}

// Study recalls what is known of the nodes, and reads no values.
func (m *Model) Study(nodes []*model.Node, schemes []whatif.Scheme) *Study {
	study := &Study{Schemes: schemes, model: m}
	listed := make(map[*model.Node]bool, len(nodes))
	for _, node := range nodes {
		listed[node] = true
	}
	for _, node := range nodes {
		trial := &Trial{Node: node, weights: whatif.WeightsOf(node.Values)}
		if trial.Why = trial.weights.WhySkipped(); trial.Why == "" && listed[node.TiedTo] {
			trial.Why = "tied weights are counted once"
		}
		if trial.Why != "" {
			study.Skipped = append(study.Skipped, trial)
			continue
		}
		trial.Tallies, _ = whatif.RecallAll(m.workspace.analyses, trial.weights, schemes)
		study.Trials = append(study.Trials, trial)
	}
	return study
}

func (s *Study) unmeasured() []*Trial {
	return slices.DeleteFunc(slices.Clone(s.Trials), func(trial *Trial) bool { return trial.Tallies != nil })
}

// Unmeasured lists the tensors that Run would read.
func (s *Study) Unmeasured() (nodes []*model.Node) {
	for _, trial := range s.unmeasured() {
		nodes = append(nodes, trial.Node)
	}
	return nodes
}

func weightsIn(trials []*Trial) (count int64) {
	for _, trial := range trials {
		count += trial.Node.Tensor.Shape().Count()
	}
	return count
}

// Weights counts the values of the trials.
func (s *Study) Weights() int64 { return weightsIn(s.Trials) }

// Cost is what must be downloaded and computed before the unmeasured tensors can be read.
func (s *Study) Cost() tql.Cost { return costOfReading(s.Unmeasured()...) }

// Download brings the values that Run needs onto this machine.
func (s *Study) Download(ctx context.Context) error { return s.model.download(ctx, s.Unmeasured()) }

// Run measures the rest of the tensors, as one job that is named after a node. It downloads nothing. What it has
// finished is kept, so a cancelled study resumes.
func (s *Study) Run(ctx context.Context, subject *model.Node) error {
	trials := s.unmeasured()
	if len(trials) == 0 {
		return nil
	}
	ctx, end := s.model.analysing(ctx, subject)
	defer end()
	env := s.model.workspace.analyses
	return env.Job(ctx, "What-if quantisation", weightsIn(trials), func(ctx context.Context, task *progress.Task) error {
		// One more than there are cores keeps them busy while a finished tensor is saved.
		return schedule.ForEach(ctx, env.Scheduler.Workers()+1, len(trials), func(ctx context.Context, i int) error {
			return s.measure(ctx, trials[i], task)
		})
	})
}

func (s *Study) measure(ctx context.Context, trial *Trial, task *progress.Task) (err error) {
	if err := s.model.ready(ctx, trial.Node); err != nil {
		return err
	}
	var reported atomic.Int64
	trial.Tallies, err = whatif.Measure(ctx, s.model.workspace.analyses, trial.weights, s.Schemes, func(values int64) {
		reported.Add(values)
		task.Add(values)
	})
	task.Add(trial.Node.Tensor.Shape().Count() - reported.Load()) // another caller may have done the work
	return err
}

// Outcome is one scheme of a study, over all the tensors that it can take.
type Outcome struct {
	whatif.Tally
	Tensors int
	// Coverage is their share of the study's weights. Note says why it is under 1, or why the figures are undefined.
	Coverage float64
	Note     string
	// Worst has the largest relF. It is nil if none has one.
	Worst *model.Node
}

// Outcome merges the tallies of scheme number i.
func (s *Study) Outcome(i int) Outcome {
	var outcome Outcome
	worst := -1.0
	for _, trial := range s.Trials {
		tally := trial.Tallies[i]
		if tally.Values == 0 {
			outcome.Note = s.Schemes[i].WhySkipped(trial.weights)
			continue
		}
		outcome.Merge(tally)
		outcome.Tensors++
		if tally.RelF() > worst {
			worst, outcome.Worst = tally.RelF(), trial.Node
		}
	}
	outcome.Coverage = float64(outcome.Values) / float64(max(1, s.Weights()))
	switch {
	case outcome.Overflows():
		outcome.Note = "some weights are too large for its scales"
	case outcome.Tensors > 0 && outcome.Note != "":
		outcome.Note = fmt.Sprintf("only %d of %d tensors; in the others %s", outcome.Tensors, len(s.Trials), outcome.Note)
	}
	return outcome
}

// Ranking lists the tensors that scheme number i can take, largest figure first. One that overflows leads.
func (s *Study) Ranking(i int, figure func(whatif.Tally) float64) []*Trial {
	rank := func(trial *Trial) float64 {
		if trial.Tallies[i].Overflows() {
			return math.Inf(1)
		}
		return figure(trial.Tallies[i])
	}
	ranked := slices.DeleteFunc(slices.Clone(s.Trials), func(trial *Trial) bool { return trial.Tallies[i].Values == 0 })
	slices.SortStableFunc(ranked, func(a, b *Trial) int { return cmp.Compare(rank(b), rank(a)) })
	return ranked
}

// NonFinite counts the measured weights that are NaN or infinite.
func (s *Study) NonFinite() (count int64) {
	for _, trial := range s.Trials {
		var inTensor int64
		for _, tally := range trial.Tallies {
			inTensor = max(inTensor, tally.Values-tally.Finite)
		}
		count += inTensor
	}
	return count
}

// Requantised counts the trials whose weights are stored in a quantised form already.
func (s *Study) Requantised() (count int) {
	for _, trial := range s.Trials {
		if trial.Node.Tensor.DType().Bits() <= 8 { // a scheme's name has no width
			count++
		}
	}
	return count
}
