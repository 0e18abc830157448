package workspace

import (
	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// learnPair takes no verdict for a part.
func (k *knowledge) learnPair(node *model.Node, sums *stats.Pair, judged *verdict.Verdict) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.pairs[node] != nil {
		return
	}
	k.pairs[node], k.verdicts[node] = sums, judged
	k.revisions++
	health := api.Health{Measured: 1}
	if sums.NewNonFinite > 0 {
		health.NonFinite = 1
	}
	k.count(node, health)
	if node.Kind == model.KindTensor {
		k.addToTotals(node, sums)
	}
}

// groupTotal sums the measured weights of a group. A buffer counts only toward differs.
type groupTotal struct {
	weights stats.Pair
	differs bool
}

func (k *knowledge) addToTotals(node *model.Node, sums *stats.Pair) {
	for above := node.Parent; above != nil; above = above.Parent {
		total := k.totals[above]
		if node.IsWeight() {
			total.weights.Merge(sums)
		}
		total.differs = total.differs || sums.Changed+sums.NonFinite > 0
		k.totals[above] = total
	}
}

func (k *knowledge) totalOf(group *model.Node) groupTotal {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.totals[group]
}

func (k *knowledge) learnVerdict(node *model.Node, judged verdict.Verdict) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.verdicts[node] = &judged
	k.revisions++
	if k.health.Get(node).Explained == 0 && !judged.Provisional {
		k.count(node, api.Health{Explained: 1})
	}
}

// pairOf is nil until the node is measured.
func (k *knowledge) pairOf(node *model.Node) *stats.Pair {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.pairs[node]
}

func (k *knowledge) verdictOf(node *model.Node) (verdict.Verdict, bool) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if judged := k.verdicts[node]; judged != nil {
		return *judged, true
	}
	return verdict.Verdict{}, false
}

// awaitsExplanation reports whether a measured tensor's verdict is provisional, and the costly tests have not run.
func (k *knowledge) awaitsExplanation(node *model.Node) bool {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.verdicts[node] != nil && k.verdicts[node].Provisional && k.health.Get(node).Explained == 0
}
