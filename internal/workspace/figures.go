package workspace

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/text"
	"tensormorph/internal/tql"
)

const mostTableRows = 1000

// Subject gathers what is known of a node now, for its figures. It reads nothing.
func (m *Model) Subject(node *model.Node) *metric.Subject {
	subject, _, _ := m.gather(node)
	if known := m.ancestry(); known != nil {
		known.MergeInto(subject, node)
	}
	return subject
}

// gather also counts the tensors that the figures are meant to cover, and those that they do.
func (m *Model) gather(node *model.Node) (subject *metric.Subject, covered, wanted int) {
	subject = &metric.Subject{
		IsGroup:    node.Values == nil,
		Incomplete: m.Incomplete && (node.Values == nil || node.Tensor.DType() == tensor.Unknown),
		Tensors:    int64(node.Tensors),
		Parameters: node.Parameters,
		Bytes:      node.Bytes,
		IsMatrix:   tql.IsMatrix(node),
	}
	subject.Spectral = (&lazySpectral{model: m, node: node}).get
	covered, wanted = m.mergeInto(subject, m.Graph.TensorsUnder(node))
	return subject, covered, wanted
}

// lazySpectral is sync.OnceValue in fewer allocations, since a view may gather a subject for every tensor.
type lazySpectral struct {
	model *Model
	node  *model.Node
	once  sync.Once
	value *metric.Spectral
}

func (l *lazySpectral) get() *metric.Spectral {
	l.once.Do(func() { l.value = l.model.knownSpectral(l.node) })
	return l.value
}

// mergeInto gives a subject the profile of those of its members that are indexed, and in a comparison the sums
// of those that are measured.
func (m *Model) mergeInto(subject *metric.Subject, members []*model.Node) (covered, wanted int) {
	if slices.ContainsFunc(members, func(member *model.Node) bool { return member.IsChange() }) {
		subject.IsChange = true
		members = slices.DeleteFunc(slices.Clone(members), func(member *model.Node) bool { return !m.isComparable(member) })
		m.mergeProfiles(subject, members)
		m.mergeLosses(subject, members)
		return m.mergePairs(subject, members)
	}
	return m.mergeProfiles(subject, members)
}

func (m *Model) mergeProfiles(subject *metric.Subject, members []*model.Node) (covered, wanted int) {
	subject.Plugged = m.pluggedOf(members)
	hasWeights := slices.ContainsFunc(members, (*model.Node).IsWeight)
	for _, member := range members {
		if member.IsWeight() {
			subject.ParameterBytes += member.Bytes
		} else if hasWeights {
			continue
		}
		wanted++
		if profile := m.known.profileOf(member); profile != nil {
			covered++
			subject.Profile = mergedWith(subject.Profile, profile, covered)
		}
	}
	subject.Partial = covered < wanted
	return covered, wanted
}

// mergedWith adds the nth profile to those before it. The first is not copied until a second comes.
func mergedWith(sum, profile *stats.Profile, nth int) *stats.Profile {
	if nth == 1 {
		return profile
	}
	if nth == 2 {
		sum = new(*sum)
	}
	sum.Merge(profile)
	return sum
}

// Figures indexes a local tensor if need be, unless that waits for costly analysis. For a group it merges what is indexed so far.
func (m *Model) Figures(ctx context.Context, node *model.Node) (api.Figures, error) {
	if m.isComparable(node) {
		for _, measure := range []scan{m.measureOne, m.measureLoss} {
			if err := measure(ctx, node, nil); err != nil && !errors.Is(err, ErrRemote) {
				return api.Figures{}, err
			}
		}
	}
	if node.Values != nil && tensor.WhyUnreadable(node.Tensor) == nil && !m.costOfPreparing(node).ComputesMuch() {
		if _, err := m.profile(ctx, node, nil); err != nil && !errors.Is(err, ErrRemote) {
			return api.Figures{}, err
		}
	}
	return reportFigures(m.gather(node)), nil
}

func reportFigures(subject *metric.Subject, covered, wanted int) api.Figures {
	figures := figuresOf(subject, metric.Header, metric.Index)
	markEstimates(figures, subject)
	return api.Figures{
		Figures: figures,
		Covered: covered,
		Tensors: wanted,
		Octaves: octavesOf(subject.Profile),
	}
}

// figuresOf takes those that apply: of some costs, or without any of all.
func figuresOf(subject *metric.Subject, costs ...metric.Cost) []api.Figure {
	var figures []api.Figure
	for _, declared := range metric.With(subject.Added()) {
		if (len(costs) > 0 && !slices.Contains(costs, declared.Cost)) || !declared.Applies(subject) {
			continue
		}
		value := declared.Of(subject)
		figure := api.Figure{ID: declared.ID, Text: value.Text(declared.Unit)}
		if value.Defined {
			figure.Value = &value.Number
		}
		figures = append(figures, figure)
	}
	return figures
}

func octavesOf(profile *stats.Profile) api.Octaves {
	if profile == nil || profile.LacksOctaves {
		return api.Octaves{Counts: []int64{}}
	}
	octaves := api.Octaves{
		Top:     profile.Octaves.Top,
		Counts:  profile.Octaves.Counts[:],
		Smaller: profile.Finite - profile.Zero,
		Zero:    profile.Zero,
	}
	for _, count := range octaves.Counts {
		octaves.Smaller -= count
	}
	return octaves
}

// Order is how tensors are sorted: by a metric's id, by "name", in a comparison by "status" or "verdict", or for ""
// as in the tree.
type Order struct {
	By         string
	Descending bool
}

// Table returns one page of the tensors under a node that the filter holds, with the figures that are known.
func (m *Model) Table(node *model.Node, filter *Filter, order Order, offset, limit int) (api.Table, error) {
	return m.tableOf(slices.Clone(m.Graph.TensorsUnder(node)), filter, order, offset, limit)
}

// tableOf may reorder the members.
func (m *Model) tableOf(members []*model.Node, filter *Filter, order Order, offset, limit int) (api.Table, error) {
	nodes := filter.narrow(members)
	if err := m.Sort(nodes, order); err != nil {
		return api.Table{}, err
	}
	page := nodes[min(max(offset, 0), len(nodes)):]
	page = page[:min(len(page), max(limit, 0), mostTableRows)]
	table := api.Table{Rows: make([]api.TableRow, len(page)), Total: len(nodes)}
	for i, member := range page {
		// The page need not wait for the background to reach its tensors in a finished index.
		if m.pair == nil && m.morphing == nil && tensor.WhyUnreadable(member.Tensor) == nil {
			m.recall(member)
		}
		table.Rows[i] = api.TableRow{Node: m.row(member), Figures: figuresOf(m.Subject(member))}
		table.Rows[i].Node.Matches = filter.countUnder(member)
	}
	return table, nil
}

// Check fails for an order that Sort would refuse whichever plugins were installed.
func (o Order) Check() error {
	if _, ok := metric.Find(o.By); ok || metric.IsOfPlugin(o.By) || slices.Contains([]string{"", "name", byStatus, byVerdict}, o.By) {
		return nil
	}
	return fault.New(o.By, "no such figure to sort by").WithCure("use name, or a figure such as absmax or kurtosis")
}

// Sort orders nodes in place. Undefined figures come last either way.
func (m *Model) Sort(nodes []*model.Node, order Order) error {
	if err := order.Check(); err != nil {
		return err
	}
	direction := 1
	if order.Descending {
		direction = -1
	}
	by, isMetric := m.workspace.Metrics().Find(order.By)
	switch {
	case !isMetric && metric.IsOfPlugin(order.By):
		return m.workspace.plugged.Absent(order.By)
	case by.OfPair && m.pair == nil:
		return m.requirePair()
	case isMetric:
		m.sortByFigure(nodes, by, direction)
	case order.By == byStatus, order.By == byVerdict:
		return m.sortByOutcome(nodes, order)
	case order.By == "name":
		slices.SortStableFunc(nodes, func(a, b *model.Node) int { return direction * text.CompareNaturally(a.Name, b.Name) })
	case order.Descending:
		slices.Reverse(nodes)
	}
	return nil
}

func (m *Model) sortByFigure(nodes []*model.Node, by metric.Metric, direction int) {
	type keyed struct {
		node  *model.Node
		value metric.Value
		place int
	}
	rows := make([]keyed, len(nodes))
	for i, node := range nodes {
		rows[i] = keyed{node, by.Of(m.Subject(node)), i}
	}
	slices.SortFunc(rows, func(a, b keyed) int { return cmp.Or(compareValues(a.value, b.value, direction), a.place-b.place) })
	for i, row := range rows {
		nodes[i] = row.node
	}
}

func compareValues(a, b metric.Value, direction int) int {
	switch {
	case a.Defined == b.Defined:
		return direction * cmp.Compare(a.Number, b.Number)
	case a.Defined:
		return -1
	}
	return 1
}
