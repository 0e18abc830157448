package workspace

import (
	"tensormorph/internal/compare"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
)

// queriedPair is a comparison as TQL sees it.
type queriedPair struct {
	*compare.Pair
	model *Model
}

func (q queriedPair) Sums(node *model.Node) *stats.Pair { return q.model.recallPair(node) }

func (q queriedPair) Verdict(node *model.Node) (found verdict.Verdict, settled bool) {
	if q.MatchOf(node) == nil {
		return found, true
	}
	whole := node.StoredTensor()
	q.model.recallPair(whole)
	found, known := q.model.Verdict(node)
	if !known {
		return verdict.Verdict{Kind: verdict.Unknown}, false
	}
	return found, !found.Provisional || !q.model.known.awaitsExplanation(whole)
}

func (q queriedPair) ExplainWork(nodes []*model.Node) float64 { return q.model.ExplainCost(nodes).Work }
