package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
)

// Verdict is what is known of what happened to a tensor. It is false until the tensor is measured. A part that has
// changed shares the verdict of its whole.
func (m *Model) Verdict(node *model.Node) (verdict.Verdict, bool) {
	sums := m.known.pairOf(node)
	if node.Kind != model.KindPart || sums == nil || isCaptured(node) || m.pair.MatchOf(node) == nil {
		return m.known.verdictOf(node)
	}
	if sums.Changed == 0 && sums.NewNonFinite == 0 {
		return verdict.Verdict{Kind: verdict.Unchanged, Evidence: "No value of this part differs."}, true
	}
	found, known := m.known.verdictOf(node.Parent)
	if found.Kind == verdict.Corrupted && sums.NewNonFinite == 0 {
		found.Kind = verdict.Unknown
	}
	found.Evidence = "Of the whole tensor: " + found.Evidence
	return found, known
}

// Evidence is all that is known of each measured tensor of a comparison, in the order of the tree, with its verdict.
func (m *Model) Evidence() (evidence []verdict.Evidence, verdicts []verdict.Verdict) {
	for _, node := range m.Graph.Tensors() {
		if found, known := m.known.verdictOf(node); known {
			evidence, verdicts = append(evidence, m.evidenceOf(node)), append(verdicts, found)
		}
	}
	return evidence, verdicts
}

func (m *Model) evidenceOf(node *model.Node) verdict.Evidence {
	evidence := verdict.Evidence{Match: m.pair.MatchOf(node), Node: node}
	if sums := m.known.pairOf(node); sums != nil {
		evidence.Pair = *sums
	}
	return evidence
}

// glance settles those of the measured nodes that only look rounded or quantised, if that is cheap.
func (m *Model) glance(ctx context.Context, nodes []*model.Node) error {
	var doubtful []*model.Node
	var evidence []verdict.Evidence
	for _, node := range nodes {
		if found, _ := m.known.verdictOf(node); found.Kind.MeritsGlance() && m.known.awaitsExplanation(node) {
			doubtful, evidence = append(doubtful, node), append(evidence, m.evidenceOf(node))
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	if err := m.allReady(ctx, localOnes(doubtful)); err != nil {
		return err
	}
	defer m.recallVerdicts(doubtful)
	return verdict.Glance(ctx, m.workspace.analyses, evidence)
}

// unexplained lists the stored tensors, among the nodes or holding them, whose verdict could still be sharpened.
func (m *Model) unexplained(nodes []*model.Node) []*model.Node {
	var found []*model.Node
	seen := map[*model.Node]bool{}
	for _, node := range nodes {
		if node = node.StoredTensor(); seen[node] || node.Kind != model.KindTensor || !m.isComparable(node) || isCaptured(node) {
			continue
		}
		seen[node] = true
		if m.recallPair(node) == nil || m.known.awaitsExplanation(node) {
			found = append(found, node)
		}
	}
	return found
}

// neighbourhood lists the tensors that are on this machine and share a layer with any of the nodes, since a
// permutation is judged by what moved with it.
func (m *Model) neighbourhood(nodes []*model.Node) []*model.Node {
	var found []*model.Node
	seen := map[*model.Node]bool{}
	for _, node := range nodes {
		for above := node.Parent; above != nil && !seen[above]; above = above.Parent {
			if seen[above] = true; above.Kind == model.KindLayer {
				found = append(found, slices.DeleteFunc(above.ValuesUnder(), isRemote)...)
			}
		}
	}
	return found
}

// inquiry sets some tensors among all that can serve as their neighbours.
func (m *Model) inquiry(nodes []*model.Node) (all []verdict.Evidence, wanted []int) {
	isWanted := make(map[*model.Node]bool, len(nodes))
	for _, node := range nodes {
		isWanted[node] = true
	}
	wanted = []int{}
	for _, node := range m.Graph.Tensors() {
		if isWanted[node] {
			wanted = append(wanted, len(all))
		} else if m.known.pairOf(node) == nil || isRemote(node) || isCaptured(node) {
			continue
		}
		all = append(all, m.evidenceOf(node))
	}
	return all, wanted
}

// ExplainCost is the most that Explain would take.
func (m *Model) ExplainCost(nodes []*model.Node) tql.Cost {
	nodes = m.unexplained(nodes)
	if len(nodes) == 0 {
		return tql.Cost{}
	}
	all, wanted := m.inquiry(nodes)
	return tql.Cost{Download: RemoteBytes(nodes), Scan: m.MeasureCost(nodes).Scan, Work: verdict.Work(m.workspace.analyses, all, wanted)}
}

// Explain measures the nodes and runs the costly tests on them, downloading whatever that takes. Verdict has the results.
func (m *Model) Explain(ctx context.Context, nodes []*model.Node) error {
	if err := m.requirePair(); err != nil {
		return err
	}
	ctx, end := m.analysing(ctx, m.Graph.Root)
	defer end()
	if err := m.Measure(ctx, m.unexplained(nodes)); err != nil {
		return err
	}
	if nodes = m.unexplained(nodes); len(nodes) == 0 {
		return nil
	}
	if err := m.bring(ctx, nodes); err != nil {
		return err
	}
	neighbours := m.neighbourhood(nodes)
	if err := m.Measure(ctx, neighbours); err != nil {
		return err
	}
	if err := m.allReady(ctx, readable(neighbours)); err != nil {
		return err
	}
	all, wanted := m.inquiry(nodes)
	verdicts, err := verdict.Explain(ctx, m.workspace.analyses, all, wanted)
	if err != nil {
		m.recallVerdicts(nodes)
		return err
	}
	for i, place := range wanted {
		m.known.learnVerdict(all[place].Node, verdicts[i])
	}
	return nil
}

// recallVerdicts takes up what the tests have found, even if they were cancelled since.
func (m *Model) recallVerdicts(nodes []*model.Node) {
	for _, node := range nodes {
		if found, known := verdict.Recall(m.workspace.analyses, m.evidenceOf(node)); known {
			m.known.learnVerdict(node, found)
		}
	}
}

// ExplainUnder is Explain for the workbench. A cost that is worth stating is answered, until it is confirmed.
func (m *Model) ExplainUnder(ctx context.Context, node *model.Node, confirmed bool) (api.Explained, error) {
	if err := m.requirePair(); err != nil {
		return api.Explained{}, err
	}
	if node.Kind == model.KindPlane {
		node = node.Parent
	}
	nodes := node.ValuesUnder()
	if cost := m.ExplainCost(nodes); needsConsent(cost, confirmed) {
		return api.Explained{Pending: pendingOf(cost)}, nil
	}
	return api.Explained{}, m.Explain(ctx, nodes)
}

// What a comparison's tensors can be sorted by, besides figures.
const (
	byStatus  = "status"
	byVerdict = "verdict"
)

// sortByOutcome follows the order in which statuses or verdicts are shown. Tensors without a verdict come last.
func (m *Model) sortByOutcome(nodes []*model.Node, order Order) error {
	if err := m.requirePair(); err != nil {
		return err
	}
	places := make(map[*model.Node]metric.Value, len(nodes))
	for _, node := range nodes {
		if match := m.pair.MatchOf(node); match != nil && order.By == byStatus {
			places[node] = metric.Value{Defined: true, Number: float64(slices.Index(align.Statuses, match.Status))}
		} else if found, known := m.Verdict(node); known {
			places[node] = metric.Value{Defined: true, Number: float64(slices.Index(verdict.Kinds, found.Kind))}
		}
	}
	slices.SortStableFunc(nodes, func(a, b *model.Node) int { return order.compare(places[a], places[b]) })
	return nil
}
