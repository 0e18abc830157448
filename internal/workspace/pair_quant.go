package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tql"
)

// quantisedWeights is false unless the node is a change to or from a quantised tensor.
func (m *Model) quantisedWeights(node *model.Node) (quantloss.Weights, bool) {
	if !m.isComparable(node) {
		return quantloss.Weights{}, false
	}
	operands, _ := m.pair.OperandsOf(node)
	return quantloss.WeightsOf(operands.A, operands.B, operands.Layout)
}

func (m *Model) isQuantised(node *model.Node) bool {
	_, found := m.quantisedWeights(node)
	return found
}

// quantisedAmong leaves out buffers and tied copies, unless there is nothing else.
func (m *Model) quantisedAmong(nodes []*model.Node) []*model.Node {
	var weights, others []*model.Node
	for _, node := range nodes {
		switch {
		case !m.isQuantised(node):
		case node.IsWeight():
			weights = append(weights, node)
		default:
			others = append(others, node)
		}
	}
	if len(weights) == 0 {
		return others
	}
	return weights
}

// recallLoss returns a node's loss if this run or an earlier one has measured it, and otherwise nil. It reads no values.
func (m *Model) recallLoss(node *model.Node) *quantloss.Loss {
	weights, isQuantised := m.quantisedWeights(node)
	if loss := m.known.lossOf(node); loss != nil || !isQuantised {
		return loss
	}
	loss, found := quantloss.Recall(m.workspace.analyses, weights)
	if found {
		m.known.learnLoss(node, loss)
	}
	return loss
}

// lackingLoss returns those of the nodes that are quantised and have no quantisation figures yet.
func (m *Model) lackingLoss(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		return !m.isQuantised(node) || m.recallLoss(node) != nil
	})
}

// measureLoss measures a node if it is quantised and that is needed, but never over the network.
func (m *Model) measureLoss(ctx context.Context, node *model.Node, advance func(values int64)) error {
	weights, isQuantised := m.quantisedWeights(node)
	if !isQuantised || m.recallLoss(node) != nil {
		return nil
	}
	if err := m.ready(ctx, node); err != nil {
		return err
	}
	loss, err := quantloss.Measure(ctx, m.workspace.analyses, weights, advance)
	if err == nil {
		m.known.learnLoss(node, loss)
	}
	return err
}

func (m *Model) measureLocalLosses(ctx context.Context, nodes []*model.Node) error {
	return m.scanEach(ctx, "Measuring the quantisation error of "+m.Label, nodes, m.measureLoss)
}

// MeasureQuantisation takes the quantisation figures of the nodes that lack them, downloading whatever that takes. It
// passes over those without a quantised side.
func (m *Model) MeasureQuantisation(ctx context.Context, nodes []*model.Node) error {
	return m.scanAnywhere(ctx, "Measuring the quantisation error of "+m.Label, m.lackingLoss(nodes), m.measureLoss)
}

func (m *Model) lossCost(nodes []*model.Node) tql.Cost {
	nodes = m.lackingLoss(nodes)
	cost := tql.Cost{Download: RemoteBytes(nodes)}
	for _, node := range nodes {
		weights, _ := m.quantisedWeights(node)
		cost.Work += weights.Work()
	}
	return cost
}

// mergeLosses gives a subject the loss of those of its quantised members that are measured.
func (m *Model) mergeLosses(subject *metric.Subject, members []*model.Node) {
	var merged stats.Quantisation
	for _, member := range m.quantisedAmong(members) {
		if loss := m.known.lossOf(member); loss != nil {
			merged.Merge(&loss.Quantisation)
			subject.Quant = &merged
		} else {
			subject.QuantPartial = true
		}
	}
}

// quantisationStory says what the quantised weights paid and lost, once all are measured.
func (m *Model) quantisationStory() []string {
	var whole, scaled metric.Subject
	nodes := m.quantisedAmong(m.Graph.Tensors())
	if m.mergeLosses(&whole, nodes); whole.Quant == nil || whole.QuantPartial {
		return nil
	}
	sentence := fmt.Sprintf("The quantised weights take %s bits each; %s of them collapsed to zero",
		quantText(&whole, "bits_per_weight"), quantText(&whole, "collapsed"))
	if whole.Quant.Limited > 0 {
		sentence += fmt.Sprintf(", and %s were clipped", quantText(&whole, "saturation"))
	}
	story := []string{sentence + "."}
	withScales := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool { return m.known.lossOf(node).Scaled == 0 })
	if m.mergeLosses(&scaled, withScales); scaled.Quant != nil {
		story = append(story, fmt.Sprintf("In %d of the %d quantised tensors, channels were scaled first, as AWQ does: "+
			"their error is %s as stored, and %s with the scales undone.",
			len(withScales), len(nodes), asPercent(scaled.Quant.StoredRelF()), asPercent(scaled.Quant.RelF())))
	}
	return slices.Concat(story, m.otherSource(nodes), m.lostGroups(nodes))
}

// otherSource tells of quantised tensors that were changed first, as when the wrong checkpoint was exported.
func (m *Model) otherSource(nodes []*model.Node) []string {
	updated := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		found, _ := m.known.verdictOf(node)
		return found.Kind != verdict.DenseUpdate && found.Kind != verdict.LowRank
	})
	// Damage within a tensor or two may look the same.
	if len(updated) < 3 {
		return nil
	}
	return []string{fmt.Sprintf("%d of the %d quantised tensors differ by more than quantising explains, "+
		"so they were probably made from another checkpoint.", len(updated), len(nodes))}
}

// lostGroups tells of groups that keep nothing of their weights, in tensors that are otherwise only quantised.
func (m *Model) lostGroups(nodes []*model.Node) []string {
	spoiled := slices.DeleteFunc(slices.Clone(nodes), func(node *model.Node) bool {
		found, _ := m.known.verdictOf(node)
		return found.Kind != verdict.Quantization || m.known.lossOf(node).WorstGroup < 1
	})
	if len(spoiled) == 0 {
		return nil
	}
	node := slices.MaxFunc(spoiled, func(a, b *model.Node) int {
		return cmp.Compare(m.known.lossOf(a).WorstGroup, m.known.lossOf(b).WorstGroup)
	})
	worst := m.known.lossOf(node).Worst[0]
	sentence := fmt.Sprintf("The group of weights at %s%s is lost (relf %.0f%%)", node.Path, startOfGroup(node, worst), 100*worst.RelF)
	if others := len(spoiled) - 1; others > 0 {
		sentence += ", and so are groups in " + english.Plural(others, "other tensor", "")
	}
	return []string{sentence + ". That is damage, unless the group is faint beside its neighbours."}
}

// startOfGroup is such as "[55, 320]".
func startOfGroup(node *model.Node, group quantloss.Group) string {
	at := node.Tensor.Shape().Coordinates(node.Layout.Position(group.Matrix, group.Box.Row, group.Box.Col))
	return strings.ReplaceAll(fmt.Sprint(at), " ", ", ")
}

// asPercent writes a relative error as the rest of the story does.
func asPercent(relF float64) string { return strconv.FormatFloat(100*relF, 'f', 1, 64) + "%" }

func quantText(subject *metric.Subject, name string) string {
	declared, _ := metric.Find(metric.QuantPrefix + name)
	return declared.Of(subject).Text(declared.Unit)
}

func (k *knowledge) learnLoss(node *model.Node, loss *quantloss.Loss) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.losses[node] == nil {
		k.losses[node] = loss
		k.revisions++
	}
}

// lossOf is nil until the node is measured.
func (k *knowledge) lossOf(node *model.Node) *quantloss.Loss {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.losses[node]
}
