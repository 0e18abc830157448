package tql

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/analysis/spectral"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
	"tensormorph/internal/whatif"
)

// This file holds the fields that take explicit analysis of a tensor.

const whatIfNamespace = "whatif"

// FiguresTop is how many singular values to ask for where only the figures are wanted, since any spectrum gives them.
const FiguresTop = 1

// figures gives the outcome of a measurement, by a figure's id.
type figures func(id string) metric.Value

// measurement is explicit analysis of one tensor.
type measurement struct {
	// name is the same for measurements that are.
	name    string
	applies func(*model.Node) bool
	work    func(*model.Node) float64
	// scans says that its arithmetic is not known, so that its cost is stated in the bytes that it reads.
	scans bool
	// recall is nil if it has not been taken.
	recall func(*analysis.Env, *model.Node) figures
	take   func(context.Context, *analysis.Env, *model.Node) (figures, error)
	// alsoReads, if set, lists what it reads beside the node, which must be fetched too.
	alsoReads func(*model.Node) []*model.Node
	// within, if set, gives all the above for a measurement that takes more of a model than its nodes.
	within func(Source) *measurement
}

func (m *measurement) in(from Source) *measurement {
	if m.within != nil {
		return m.within(from)
	}
	return m
}

// need is a measurement of one node.
type need struct {
	node *model.Node
	*measurement
}

type needKey struct {
	node *model.Node
	name string
}

// reads lists the node, and whatever else its measurement reads.
func (n need) reads() []*model.Node {
	if n.alsoReads == nil {
		return []*model.Node{n.node}
	}
	return append(n.alsoReads(n.node), n.node)
}

// furtherDownload is what the measurement fetches beyond the node's own bytes, which are among those of the others.
func (n need) furtherDownload() (bytes int64) {
	if n.alsoReads == nil {
		return 0
	}
	for _, other := range n.alsoReads(n.node) {
		bytes += other.Tensor.Cost().Remote
	}
	return max(0, bytes-n.node.Tensor.Cost().Remote)
}

// effort is its share of a job's progress.
func (n need) effort() float64 {
	if n.scans {
		return float64(n.node.Bytes)
	}
	return n.work(n.node)
}

func (n need) key() needKey { return needKey{n.node, n.name} }

// IsMatrix reports whether a node's values lie in one matrix.
func IsMatrix(node *model.Node) bool {
	return node.Values != nil && node.Layout.Matrices == 1 && node.Layout.ColAxis > 0
}

// HasSpectrum reports whether the figures that follow from singular values apply to a node.
func HasSpectrum(node *model.Node) bool { return IsMatrix(node) && node.Tensor.Shape().Count() > 0 }

// SpectralFigures is what the table of metrics takes from a spectrum.
func SpectralFigures(of spectral.Spectrum) *metric.Spectral {
	return &metric.Spectral{
		Norm: of.SpectralNorm(), StableRank: of.StableRank(), EffectiveRank: of.EffectiveRank(), Estimate: of.Estimate,
	}
}

var spectrumMeasurement = &measurement{
	name:    "spectrum",
	applies: HasSpectrum,
	work:    func(node *model.Node) float64 { return spectral.SpectrumWork(node.Matrix(0), FiguresTop) },
	recall: func(env *analysis.Env, node *model.Node) figures {
		if spectrum, found := spectral.KnownSpectrum(env, node.Matrix(0), FiguresTop); found {
			return figuresOfSpectrum(spectrum)
		}
		return nil
	},
	take: func(ctx context.Context, env *analysis.Env, node *model.Node) (figures, error) {
		spectrum, err := spectral.SingularValues(ctx, env, node.Matrix(0), FiguresTop)
		return figuresOfSpectrum(spectrum), err
	},
}

func figuresOfSpectrum(spectrum spectral.Spectrum) figures {
	subject := metric.SubjectOfSpectrum(SpectralFigures(spectrum))
	return func(id string) metric.Value {
		declared, _ := metric.Find(id)
		return declared.Of(subject)
	}
}

func whatIfMeasurement(scheme whatif.Scheme) *measurement {
	return &measurement{
		name:    scheme.Name,
		applies: func(node *model.Node) bool { return scheme.WhySkipped(whatif.WeightsOf(node.Values)) == "" },
		work:    func(node *model.Node) float64 { return scheme.Work(whatif.WeightsOf(node.Values)) },
		recall: func(env *analysis.Env, node *model.Node) figures {
			if tally, found := whatif.Recall(env, whatif.WeightsOf(node.Values), scheme); found {
				return figuresOfTally(tally)
			}
			return nil
		},
		take: func(ctx context.Context, env *analysis.Env, node *model.Node) (figures, error) {
			tallies, err := whatif.Measure(ctx, env, whatif.WeightsOf(node.Values), []whatif.Scheme{scheme}, nil)
			if err != nil {
				return nil, err
			}
			return figuresOfTally(tallies[0]), nil
		},
	}
}

func figuresOfTally(tally whatif.Tally) figures {
	return func(id string) metric.Value {
		place := slices.IndexFunc(whatif.Figures, func(figure whatif.Figure) bool { return figure.ID == id })
		number := whatif.Figures[place].Of(tally)
		return metric.Value{Defined: !math.IsNaN(number) && !math.IsInf(number, 0), Number: number}
	}
}

// whatIfFields lack their measurement until they are called with a scheme.
func whatIfFields() []Field {
	units := map[string]metric.Unit{"bits_per_weight": metric.Bits, "p0": metric.Share, "saturation": metric.Share}
	var list []Field
	for _, figure := range whatif.Figures {
		list = append(list, Field{
			Name: figure.ID, Type: Number, Cost: metric.Analysis, Unit: units[figure.ID], figure: figure.ID,
			Explanation: fmt.Sprintf(`Of uncalibrated quantisation, as in %s.%s("q4_k"). %s`,
				whatIfNamespace, figure.ID, figure.Explanation),
		})
	}
	return list
}

func (f *Field) wantsArgument() bool { return f.Cost == metric.Analysis && f.measurement == nil }

// whatIfField is such as whatif.relf("q4_k").
func (c *compiler) whatIfField(s *syntax) *expression {
	_, name, arguments := methodOf(s)
	general := findField(whatIfNamespace + "." + name)
	if general == nil {
		panic(c.noSuchField(s.parts[0]))
	}
	if len(arguments) != 1 {
		panic(noArgument(s, general))
	}
	scheme := c.scheme(arguments[0])
	field := underScheme(*general, scheme)
	if name == "relf" {
		field.companion = underScheme(*findField(whatIfNamespace + ".p0"), scheme)
	}
	return c.mention(s, field)
}

func underScheme(field Field, scheme whatif.Scheme) *Field {
	field.Name, field.measurement = fmt.Sprintf("%s(%q)", field.Name, scheme.Name), whatIfMeasurement(scheme)
	return &field
}

func noArgument(s *syntax, field *Field) *Error {
	if field.isOfMorph() {
		return mistake(s.span, "%s takes the name of one parent", field.Name).cure(`write it as in %s("base")`, field.Name)
	}
	return mistake(s.span, "%s takes one scheme", field.Name).cure(`write it as in %s("q4_k")`, field.Name)
}

// outcome is nil while the measurement has not been taken.
func (f *frame) outcome(of need) figures {
	if f.measured[of.key()] == nil {
		if recalled := of.recall(f.source.Analyses, of.node); recalled != nil {
			f.learn(of, recalled)
		}
	}
	return f.measured[of.key()]
}

func (f *frame) learn(of need, outcome figures) {
	if f.measured == nil {
		f.measured = map[needKey]figures{}
	}
	f.measured[of.key()] = outcome
}

func (f *frame) measuredField(field *Field, node *model.Node) Value {
	wanted := need{node, field.measurement.in(f.source)}
	if !f.canRead(node) || !wanted.applies(node) {
		return Value{}
	}
	outcome := f.outcome(wanted)
	if outcome == nil {
		f.unmeasured = append(f.unmeasured, wanted)
		return pending
	}
	figure := outcome(field.figure)
	if figure.Bound == metric.About {
		f.estimates++
	}
	return FigureValue(figure)
}

// stillToMeasure leaves out of the needs those that are repeated, do not apply or are met.
func (r *run) stillToMeasure(needs []need) []need {
	seen := map[needKey]bool{}
	return slices.DeleteFunc(needs, func(one need) bool {
		defer func() { seen[one.key()] = true }()
		return seen[one.key()] || tensor.WhyUnreadable(one.node.Tensor) != nil || !one.applies(one.node) || r.isMet(one)
	})
}

func (f *frame) isMet(of need) bool {
	if of.isPass() {
		return f.hasPassed(of)
	}
	return f.outcome(of) != nil
}

// possibleNeeds lists all the measurements that the query could yet take, of the rows and of the tensors that it names.
func (r *run) possibleNeeds(rows []row) []need {
	var needs []need
	for i, pin := range r.plan.Query.pinned {
		if pin.measurement != nil {
			needs = append(needs, need{r.pinned[i], pin.measurement})
		}
	}
	for _, one := range r.plan.measurements {
		one = one.in(r.source)
		for _, node := range nodesOf(rows) {
			needs = append(needs, need{node, one})
		}
	}
	return r.stillToMeasure(needs)
}

// measureLacking takes the measurements that the last pass over the rows found lacking.
func (r *run) measureLacking(rows []row) error {
	needs := r.stillToMeasure(r.unmeasured)
	r.unmeasured = nil
	if err := r.allowAnalysis(rows); err != nil {
		return err
	}
	if taken, err := r.takePass(needs); taken {
		return err
	}
	var total float64
	for _, one := range needs {
		total += one.effort()
	}
	env := r.source.Analyses
	return env.Job(r.ctx, "Analysis for a query", int64(total), func(ctx context.Context, task *progress.Task) error {
		for _, one := range needs {
			if err := r.reader.Fetch(ctx, one.reads()); err != nil {
				return err
			}
			outcome, err := one.take(analysis.WithSubject(ctx, one.node.Path), env, one.node)
			if err != nil {
				return err
			}
			r.learn(one, outcome)
			task.Add(int64(one.effort()))
		}
		return nil
	})
}
