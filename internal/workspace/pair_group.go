package workspace

import (
	"fmt"
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

// changeUnder sums up a group of a comparison for its row of the tree. It is nil while there is nothing to say.
func (m *Model) changeUnder(group *model.Node, health api.Health) *api.GroupChange {
	if health.Incomparable == group.Tensors {
		if m.comparesRuns() && !slices.ContainsFunc(group.ValuesUnder(), func(node *model.Node) bool { return !m.isLightPair(node) }) {
			return &api.GroupChange{Outcome: statisticsOnly}
		}
		return &api.GroupChange{Outcome: m.commonStatus(group).Label()}
	}
	if health.Measured == 0 {
		return nil
	}
	total := m.known.totalOf(group)
	if !total.differs && health.Measured == group.Tensors {
		return &api.GroupChange{Outcome: verdict.Unchanged.Label()}
	}
	subject := &metric.Subject{Pair: &total.weights}
	relf, _ := metric.Find("relf")
	participation, _ := metric.Find(relf.Companion)
	size, spread := relf.Of(subject), participation.Of(subject)
	text := fmt.Sprintf("%s %s, participation %s", relf.Label, size.Text(relf.Unit), spread.Text(participation.Unit))
	if health.Measured < group.Tensors {
		text += fmt.Sprintf(", in %d of its %d tensors", health.Measured, group.Tensors)
	}
	return &api.GroupChange{RelF: size.Number, Text: text}
}

// commonStatus is empty unless every tensor of the group has the same.
func (m *Model) commonStatus(group *model.Node) (common align.Status) {
	for _, node := range group.ValuesUnder() {
		match := m.pair.MatchOf(node)
		if match == nil || match.Comparable() || common != "" && match.Status != common {
			return ""
		}
		common = match.Status
	}
	return common
}
