package workspace

import (
	"context"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/report"
	"tensormorph/internal/stats"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

// Depth is how much of a comparison is read for a report.
type Depth int

// The depths.
const (
	// AllValues reads every value once.
	AllValues Depth = iota
	HeadersOnly
	// LocalValues leaves unmeasured what would have to be downloaded.
	LocalValues
	// SampledValues reads only some rows of each large remote tensor.
	SampledValues
	// ExplainedValues also runs the costly tests.
	ExplainedValues
)

// DiffRequest asks for the report of a comparison.
type DiffRequest struct {
	// Only and Ignore are globs. Without Only, every tensor is chosen.
	Only, Ignore []string
	Depth        Depth
	// Tolerance, if there is one, gives the report its failures.
	Tolerance *report.Tolerance
	// Pictures is how many of the largest changes are drawn, after the change map. A negative number leaves that out too.
	Pictures int
}

// Choices of DiffRequest.Pictures.
const (
	NoPictures    = -1
	UsualPictures = 3
)

// UsualRowsOfReport is the length of the lists in a report's file.
const UsualRowsOfReport = 20

// differ writes one report.
type differ struct {
	*Model
	DiffRequest
	// nodes are the chosen tensors and parts, and stored the tensors that hold them.
	nodes, stored []*model.Node
	// samples stand in for sums that are not known. The model never learns them.
	samples map[*model.Node]*stats.Pair
}

// Diff reads what the request needs, once allow has agreed to each cost, and reports on it.
func (m *Model) Diff(ctx context.Context, request DiffRequest, allow func(tql.Cost) error) (*report.Diff, error) {
	if err := m.requirePair(); err != nil {
		return nil, err
	}
	d := &differ{Model: m, DiffRequest: request, samples: map[*model.Node]*stats.Pair{}}
	if t := request.Tolerance; t != nil && d.comparesRuns() && (t.GroupRelF != nil || len(t.Expected) > 0) {
		return nil, fault.New(d.Label, "captures have neither verdicts nor groups").WithCure("hold runs to --max-relf or --max-change")
	}
	if err := d.choose(); err != nil {
		return nil, err
	}
	if err := d.read(ctx, allow); err != nil {
		return nil, err
	}
	diff := d.describe()
	if d.comparesRuns() {
		if err := d.tellOfRuns(ctx, diff); err != nil {
			return nil, err
		}
	} else {
		d.tellOfLoneRun(diff)
	}
	if err := d.findMisplaced(ctx, diff); err != nil {
		return nil, err
	}
	if request.Tolerance != nil {
		if err := d.countHidden(ctx, diff, allow); err != nil {
			return nil, err
		}
		diff.Failures = request.Tolerance.Check(diff)
	}
	return diff, d.illustrate(ctx, diff)
}

func (d *differ) choose() error {
	chosen, ignored := map[*model.Node]bool{}, map[*model.Node]bool{}
	for _, glob := range d.Only {
		nodes, err := d.Select(glob)
		if err != nil {
			return err
		}
		for _, node := range nodes {
			if node.IsSide() {
				node = node.Parent
			}
			chosen[node] = true
		}
	}
	for _, glob := range d.Ignore {
		nodes, err := d.Select(glob)
		// One that matches nothing does no harm, and may be meant for another of several models.
		if _, invalid := text.Glob(glob); invalid != nil {
			return err
		}
		for _, node := range nodes {
			ignored[node] = true
		}
	}
	for _, whole := range d.Graph.Tensors() {
		if taken := d.takenOf(whole, len(d.Only) == 0 || chosen[whole], chosen, ignored); len(taken) > 0 {
			d.nodes, d.stored = append(d.nodes, taken...), append(d.stored, whole)
		}
	}
	d.leaveOutLoneWeights()
	if len(d.nodes) == 0 && d.scope() != "" {
		return fault.New(d.Label, "the patterns leave no tensor to compare").WithCure("ignore fewer, or choose more")
	}
	return nil
}

// takenOf is a tensor, or those of its parts that the globs leave.
func (d *differ) takenOf(whole *model.Node, isChosen bool, chosen, ignored map[*model.Node]bool) []*model.Node {
	if ignored[whole] {
		return nil
	}
	var parts []*model.Node
	isWhole := isChosen
	for _, part := range whole.Children {
		switch {
		case part.Kind != model.KindPart:
		case ignored[part]:
			isWhole = false
		case isChosen || chosen[part]:
			parts = append(parts, part)
		}
	}
	if isWhole {
		return []*model.Node{whole}
	}
	return parts
}

func (d *differ) scope() string {
	var clauses []string
	if len(d.Only) > 0 {
		clauses = append(clauses, "Only "+strings.Join(d.Only, ", ")+".")
	}
	if len(d.Ignore) > 0 {
		clauses = append(clauses, "Without "+strings.Join(d.Ignore, ", ")+".")
	}
	return strings.Join(clauses, " ")
}

func (d *differ) read(ctx context.Context, allow func(tql.Cost) error) error {
	// A part's verdict is that of its whole.
	parts := slices.DeleteFunc(slices.Clone(d.nodes), func(node *model.Node) bool { return node.Kind != model.KindPart })
	wanted := slices.Concat(d.stored, parts)
	var sampled []*model.Node
	switch d.Depth {
	case HeadersOnly:
		return nil
	case LocalValues:
		wanted = slices.DeleteFunc(wanted, func(node *model.Node) bool { return d.recallPair(node) == nil && isRemote(node) })
	case SampledValues:
		isLarge := func(node *model.Node) bool {
			return d.isComparable(node) && d.recallPair(node) == nil && node.Tensor.Cost().Remote > api.SampleBytes
		}
		sampled = slices.DeleteFunc(slices.Clone(wanted), func(node *model.Node) bool { return !isLarge(node) })
		wanted = slices.DeleteFunc(wanted, isLarge)
	case AllValues, ExplainedValues:
	}
	cost := d.MeasureCost(wanted)
	cost.Download += int64(len(sampled)) * api.SampleBytes
	if err := allow(cost); err != nil {
		return err
	}
	if err := d.Measure(ctx, wanted); err != nil {
		return err
	}
	for _, node := range sampled {
		taken, err := d.takeSample(ctx, node)
		if err != nil {
			return err
		}
		d.samples[node] = taken.subject.Pair
	}
	if d.Depth == SampledValues {
		return nil
	}
	if err := d.measureLosses(ctx, wanted, allow); err != nil {
		return err
	}
	if d.Depth != ExplainedValues {
		return nil
	}
	if err := allow(d.ExplainCost(d.stored)); err != nil {
		return err
	}
	return d.Explain(ctx, d.stored)
}

// measureLosses downloads only where the sums of an earlier run have outlived the values.
func (d *differ) measureLosses(ctx context.Context, nodes []*model.Node, allow func(tql.Cost) error) error {
	if d.Depth == LocalValues {
		nodes = slices.DeleteFunc(slices.Clone(nodes), isRemote)
	}
	if err := allow(d.lossCost(nodes)); err != nil {
		return err
	}
	return d.MeasureQuantisation(ctx, nodes)
}

// sumsOf is nil for a node that was not read. By headers alone that is every node, whatever else is known.
func (d *differ) sumsOf(node *model.Node) *stats.Pair {
	if d.Depth == HeadersOnly {
		return nil
	}
	if sums := d.known.pairOf(node); sums != nil {
		return sums
	}
	return d.samples[node]
}

func (d *differ) figuresOf(nodes ...*model.Node) report.Figures {
	subject := &metric.Subject{IsChange: true, IsGroup: len(nodes) > 1}
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return !d.isComparable(node) })
	mergeSums(subject, nodes, d.sumsOf)
	if d.Depth != HeadersOnly {
		d.mergeLosses(subject, nodes)
	}
	subject.PairPartial = subject.PairPartial || slices.ContainsFunc(nodes, func(node *model.Node) bool {
		return d.samples[node] != nil && d.samples[node].Count() < node.Tensor.Shape().Count()
	})
	return report.Figures{Subject: subject}
}

func (d *differ) evidenceFor(node *model.Node) verdict.Evidence {
	evidence := verdict.Evidence{Match: d.pair.MatchOf(node), Node: node}
	if sums := d.sumsOf(node); sums != nil {
		evidence.Pair = *sums
	}
	return evidence
}

func (d *differ) verdictFor(node *model.Node) verdict.Verdict {
	if isCaptured(node) {
		return verdict.Verdict{}
	}
	if found, known := d.Verdict(node); known && d.Depth != HeadersOnly {
		return found
	}
	return verdict.Quick(d.evidenceFor(node.StoredTensor()))
}
