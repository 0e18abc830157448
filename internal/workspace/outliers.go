package workspace

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis/outliers"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
	"tensormorph/internal/whatif"
)

// OutlierSearch says which channels stand out, and under which scheme their cost is measured.
type OutlierSearch struct {
	Scheme string
	// Ratio is the least norm of a row or a column that stands out, as a multiple of the median.
	Ratio float64
	// Top is how many channels are listed and measured, or 0 for all.
	Top int
}

// OutlierStudy is a study of one scheme, and what keeping the outlier channels in 16 bits would change.
type OutlierStudy struct {
	search OutlierSearch
	study  *Study
	// trials are those that the scheme can take.
	trials map[*model.Node]*Trial

	found    int
	channels []outliers.Channel
	// alone has what is kept of each channel, and together what is kept of them all.
	alone    []keeping
	together keeping
}

// keeping has, for each tensor that some channels run through, the trial with their lines kept.
type keeping map[*model.Node]*keptTrial

type keptTrial struct {
	weights whatif.Weights
	tally   whatif.Tally
}

// OutlierStudy reads no values.
func (m *Model) OutlierStudy(nodes []*model.Node, search OutlierSearch) (*OutlierStudy, error) {
	scheme, err := whatif.Parse(search.Scheme)
	if err != nil {
		return nil, err
	}
	if !(search.Ratio > 1) || math.IsInf(search.Ratio, 1) {
		return nil, fault.New("", "a norm of %g times the median does not stand out", search.Ratio).WithCure("give a ratio above 1")
	}
	study := m.Study(nodes, []whatif.Scheme{scheme})
	study.Trials = slices.DeleteFunc(study.Trials, func(trial *Trial) bool {
		if trial.Why = scheme.WhySkipped(trial.weights); trial.Why != "" {
			study.Skipped = append(study.Skipped, trial)
		}
		return trial.Why != ""
	})
	trials := make(map[*model.Node]*Trial, len(study.Trials))
	for _, trial := range study.Trials {
		trials[trial.Node] = trial
	}
	return &OutlierStudy{search: search, study: study, trials: trials}, nil
}

func (o *OutlierStudy) nodes() (nodes []*model.Node) {
	for _, trial := range o.study.Trials {
		nodes = append(nodes, trial.Node)
	}
	return nodes
}

// Cost is what must be downloaded and computed before the tensors can be read.
func (o *OutlierStudy) Cost() tql.Cost { return costOfReading(o.nodes()...) }

// Download brings the values that Run needs onto this machine.
func (o *OutlierStudy) Download(ctx context.Context) error {
	return o.study.model.download(ctx, o.nodes())
}

// Run finds the channels and measures their cost, as jobs that are named after a node. It downloads nothing.
func (o *OutlierStudy) Run(ctx context.Context, subject *model.Node) error {
	if err := o.study.Run(ctx, subject); err != nil {
		return err
	}
	ctx, end := o.study.model.analysing(ctx, subject)
	defer end()
	if err := o.find(ctx); err != nil {
		return err
	}
	o.together = o.keep(o.channels...)
	for _, channel := range o.channels {
		o.alone = append(o.alone, o.keep(channel))
	}
	return o.measure(ctx)
}

// each is a job that works on some tensors, a few at a time.
func (o *OutlierStudy) each(ctx context.Context, label string, nodes []*model.Node, work func(context.Context, int) error) error {
	var total int64
	for _, node := range nodes {
		total += node.Tensor.Shape().Count()
	}
	env := o.study.model.workspace.analyses
	return env.Job(ctx, label, total, func(ctx context.Context, task *progress.Task) error {
		return schedule.ForEach(ctx, env.Scheduler.Workers()+1, len(nodes), func(ctx context.Context, i int) error {
			if err := o.study.model.ready(ctx, nodes[i]); err != nil {
				return err
			}
			defer task.Add(nodes[i].Tensor.Shape().Count())
			return work(ctx, i)
		})
	})
}

func (o *OutlierStudy) find(ctx context.Context) error {
	nodes := o.nodes()
	lines := make([][]outliers.Line, len(nodes))
	err := o.each(ctx, "Outlier channels", nodes, func(ctx context.Context, i int) (err error) {
		lines[i], err = outliers.LinesOf(ctx, o.study.model.workspace.index, nodes[i], o.search.Ratio)
		return err
	})
	o.channels = outliers.Join(slices.Concat(lines...))
	if o.found = len(o.channels); o.search.Top > 0 {
		o.channels = o.channels[:min(o.found, o.search.Top)]
	}
	return err
}

func (o *OutlierStudy) keep(channels ...outliers.Channel) keeping {
	kept := keeping{}
	for _, channel := range channels {
		for _, line := range channel.Lines {
			if kept[line.Node] == nil {
				kept[line.Node] = &keptTrial{weights: o.trials[line.Node].weights}
			}
			if lines := &kept[line.Node].weights.Kept; line.IsOutput {
				lines.Outputs = append(lines.Outputs, channel.Index)
			} else {
				lines.Inputs = append(lines.Inputs, channel.Index)
			}
		}
	}
	return kept
}

// measure goes tensor by tensor, so that each is read from the disk once for all that is kept of it.
func (o *OutlierStudy) measure(ctx context.Context) error {
	var nodes []*model.Node
	var trials []*keptTrial
	keepings := append(slices.Clone(o.alone), o.together)
	for _, node := range o.nodes() {
		for _, kept := range keepings {
			if trial := kept[node]; trial != nil {
				nodes, trials = append(nodes, node), append(trials, trial)
			}
		}
	}
	return o.each(ctx, "Cost of the outlier channels", nodes, func(ctx context.Context, i int) error {
		trial := trials[i]
		rest, err := whatif.Measure(ctx, o.study.model.workspace.analyses, trial.weights, o.study.Schemes, nil)
		if err == nil {
			trial.tally = o.trials[nodes[i]].Tallies[0].Keeping(trial.weights, rest[0])
		}
		return err
	})
}

// total is the tally of all the tensors, with those lines kept.
func (o *OutlierStudy) total(kept keeping) (total whatif.Tally) {
	for _, trial := range o.study.Trials {
		if changed := kept[trial.Node]; changed != nil {
			total.Merge(changed.tally)
		} else {
			total.Merge(trial.Tallies[0])
		}
	}
	return total
}
