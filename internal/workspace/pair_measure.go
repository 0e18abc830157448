package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tql"
)

func (m *Model) isComparable(node *model.Node) bool { return m.pair != nil && m.pair.Comparable(node) }

// recallPair returns a node's sums if this run or an earlier one has measured it, and otherwise nil. It reads no values.
func (m *Model) recallPair(node *model.Node) *stats.Pair {
	if sums := m.known.pairOf(node); sums != nil || !m.isComparable(node) {
		return sums
	}
	operands, _ := m.pair.OperandsOf(node)
	sums, found := m.workspace.pairs.Lookup(operands)
	if !found {
		return nil
	}
	m.learnPair(node, &sums)
	return &sums
}

func (m *Model) learnPair(node *model.Node, sums *stats.Pair) {
	var judged *verdict.Verdict
	if node.Kind == model.KindTensor && !isCaptured(node) {
		evidence := verdict.Evidence{Match: m.pair.MatchOf(node), Node: node, Pair: *sums}
		found, explained := verdict.Recall(m.workspace.analyses, evidence)
		if !explained {
			found = verdict.Quick(evidence)
		}
		judged = &found
	}
	m.known.learnPair(node, sums, judged)
}

// measureOne measures a comparable node if need be, but never over the network.
func (m *Model) measureOne(ctx context.Context, node *model.Node, advance func(values int64)) error {
	if m.recallPair(node) != nil {
		return nil
	}
	if err := m.ready(ctx, node); err != nil {
		return err
	}
	operands, _ := m.pair.OperandsOf(node)
	sums, err := m.workspace.pairs.Build(ctx, operands, advance)
	if err != nil {
		return err
	}
	m.learnPair(node, &sums)
	return m.glance(ctx, []*model.Node{node})
}

// Unmeasured returns those of the nodes that are comparable and have no pair figures yet.
func (m *Model) Unmeasured(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		return !m.isComparable(node) || m.recallPair(node) != nil
	})
}

// MeasureCost is what Measure would download and scan, of both sides.
func (m *Model) MeasureCost(nodes []*model.Node) (cost tql.Cost) {
	for _, node := range m.Unmeasured(nodes) {
		price := node.Tensor.Cost()
		cost.Download += price.Remote
		cost.Scan += max(0, price.Bytes-price.Remote)
	}
	return cost
}

// Measure takes the pair figures of the nodes that lack them, downloading whatever that takes. It passes over those
// that are not comparable.
func (m *Model) Measure(ctx context.Context, nodes []*model.Node) error {
	due, pass := m.Unmeasured(nodes), m.measureOne
	if m.shouldStream(due) {
		pass = m.measureWithLoss
	}
	if err := m.scanAnywhere(ctx, "Comparing "+m.Label, due, pass); err != nil {
		return err
	}
	// Sums may have been kept longer than what was found with them.
	return m.glance(ctx, nodes)
}

// measureLocal is Measure with no download.
func (m *Model) measureLocal(ctx context.Context, nodes []*model.Node) error {
	if err := m.scanEach(ctx, "Comparing "+m.Label, m.Unmeasured(nodes), m.measureOne); err != nil {
		return err
	}
	// Whoever measured the others may still be at their verdicts, or have been cancelled before those.
	return m.glance(ctx, nodes)
}

// mergePairs gives a subject the sums of those of its weights that are measured. Buffers and tied copies are left out,
// but for their new NaN and Inf, which no total may hide.
func (m *Model) mergePairs(subject *metric.Subject, members []*model.Node) (covered, wanted int) {
	return mergeSums(subject, members, m.known.pairOf)
}

func mergeSums(subject *metric.Subject, members []*model.Node, sumsOf func(*model.Node) *stats.Pair) (covered, wanted int) {
	onlyWeights := slices.ContainsFunc(members, (*model.Node).IsWeight)
	var merged stats.Pair
	for _, member := range members {
		sums, counts := sumsOf(member), !onlyWeights || member.IsWeight()
		if counts {
			wanted++
		}
		switch {
		case sums == nil:
		case counts:
			merged.Merge(sums)
			covered++
		default:
			merged.Merge(&stats.Pair{NonFinite: sums.NewNonFinite, NewNonFinite: sums.NewNonFinite})
		}
	}
	if covered > 0 || merged.NewNonFinite > 0 {
		subject.Pair = &merged
	}
	subject.PairPartial = covered < wanted
	return covered, wanted
}

// wholeFilesOfSides lists the files of each side of which the nodes leave out no remote bytes. A file that both sides
// have is listed once.
func (m *Model) wholeFilesOfSides(nodes []*model.Node) []storage.File {
	var ofA, ofB []*model.Node
	for _, node := range nodes {
		match := m.pair.MatchOf(node)
		if node.Kind != model.KindTensor || !m.isComparable(node) || node.Tensor.Shape().Count() < match.A.Tensor.Shape().Count() {
			continue
		}
		ofA, ofB = append(ofA, match.A), append(ofB, match.B...)
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Concat(m.pair.a.wholeFiles(ofA), m.pair.b.wholeFiles(ofB)), func(file storage.File) bool {
		defer func() { seen[file.Identity()] = true }()
		return seen[file.Identity()]
	})
}

// corrupted lists the tensors that are known to have a NaN or Inf in B where A has none.
func (m *Model) corrupted() []*model.Node {
	return slices.DeleteFunc(slices.Clone(m.Graph.Tensors()), func(node *model.Node) bool {
		sums := m.known.pairOf(node)
		return sums == nil || sums.NewNonFinite == 0
	})
}
