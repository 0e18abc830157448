package adapter

import (
	"slices"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// What the axes of captures mean.
const (
	axisBatch      = "batch"
	axisToken      = "token"
	axisKey        = "key"
	axisVocabulary = "vocabulary"
)

func (s *site) heads() heads {
	if s.stack == nil {
		return heads{}
	}
	return s.stack.heads
}

// axesOfKind marks, on an axis of heads, those that share a KV head.
func (s *site) axesOfKind(meanings []string, shape tensor.Shape) []model.Axis {
	if len(meanings) != len(shape) {
		return nil
	}
	h := s.heads()
	axes := make([]model.Axis, len(shape))
	for axis, meaning := range meanings {
		axes[axis].Meaning = meaning
		isGrouped := h.known() && h.perGroup() > 0
		switch {
		case meaning == unitKVHead && (!isGrouped || shape[axis] != h.kv):
			axes[axis].Meaning = axisHead
		case meaning == axisHead && isGrouped && shape[axis] == h.count:
			axes[axis].HeadsPerGroup = h.perGroup()
			axes[axis].Bands = []model.Band{{Length: h.count, Unit: unitKVHead, UnitLength: h.perGroup()}}
		}
	}
	return axes
}

// describeFlow gives axes to what enters or leaves a module, or to its gradient, and parts if the module is fused.
func (s *site) describeFlow(placement *model.Placement, c *Captured, tokens tensor.Shape) {
	shape := c.Tensor.Shape()
	meanings := s.meaningsOfFlow(c.Tensor, tokens)
	for _, meaning := range meanings {
		placement.Values.Axes = append(placement.Values.Axes, model.Axis{Meaning: meaning})
	}
	last := len(meanings) - 1
	if last < 0 || meanings[last] != axisChannel {
		return
	}
	isOutput := strings.HasPrefix(c.Kind, "output")
	if isOutput && s.givesLogits(shape[last]) {
		placement.Values.Axes[last].Meaning = axisVocabulary
	}
	if s.weight == nil || s.weight.rule.stacked || s.weight.rule.role.joined != "" || c.Part != "" {
		return
	}
	divide := s.weight.rule.role.cols
	if isOutput {
		divide = s.weight.rule.rows
	}
	if divide == nil {
		return
	}
	if channels := divide(s.heads(), shape[last]); !channels.contradicts(shape[last]) {
		placement.Values.Axes[last] = channels.axis(axisChannel)
		whole := form{shape: shape, meanings: meanings, rule: s.weight.rule, rowAxis: last, colAxis: noAxis}
		placement.Parts = whole.parts(*placement, channels)
	}
}

// givesLogits is true of the root and of the head, if their output is as wide as the vocabulary.
func (s *site) givesLogits(width int64) bool {
	isLast := len(s.levels) == 0 || s.levels[len(s.levels)-1].Block == model.BlockHead
	return isLast && s.stack != nil && width == s.stack.vocabulary && width != s.stack.hidden
}

// meaningsOfFlow names axes only where a family's table or the step's tokens vouch for them.
func (s *site) meaningsOfFlow(t tensor.Tensor, tokens tensor.Shape) []string {
	shape := t.Shape()
	switch {
	case len(shape) == 2 && slices.Equal(shape, tokens) && t.DType().IsInteger():
		return []string{axisBatch, axisToken}
	case t.DType().IsInteger():
		return nil
	case len(shape) == 3 && slices.Equal(shape[:2], tokens):
		return []string{axisBatch, axisToken, axisChannel}
	case len(shape) == 3 && s.stack != nil && !s.isConvolution() && (tokens == nil || shape[0] == tokens[0] || shape[0] == 1):
		return []string{axisBatch, axisToken, axisChannel}
	case len(shape) == 2 && tokens != nil && shape[0] == tokens.Count() && tokens[0] == 1:
		return []string{axisToken, axisChannel}
	case len(shape) == 2 && tokens != nil && shape[0] == tokens.Count():
		return []string{axisBatch + " × " + axisToken, axisChannel}
	}
	return nil
}

func (s *site) isConvolution() bool {
	return s.weight != nil && slices.Contains(s.weight.rule.role.axes, axisKernel)
}
