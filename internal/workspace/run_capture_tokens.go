package workspace

import (
	"slices"
	"strings"

	"tensormorph/internal/analysis/attention"
	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
)

// tokenLine is a sequence of a run's tokens, and the position in it at which an axis begins.
type tokenLine struct {
	first   int64
	texts   []string
	padding []bool
}

// isOwnCapture is true of a capture of the model's own step and of its parts, and not of what is computed from them.
func (m *Model) isOwnCapture(node *model.Node) bool {
	run := m.Run()
	return run != nil && run.CaptureOf(node) != nil && run.InOrder()[node.Capture.Order] == node.StoredTensor()
}

func hasBatch(node *model.Node) bool { return len(node.Axes) > 0 && node.Axes[0].Meaning == "batch" }

func sequenceOf(node *model.Node, index []int64) int64 {
	if hasBatch(node) {
		return index[0]
	}
	return 0
}

func isCrossAttention(node *model.Node) bool {
	return strings.Contains(node.Address, "/cross_attn/") || strings.Contains(strings.ToLower(node.Capture.Module), "cross")
}

// isOfOtherSequence is true of an axis that runs along what an encoder was given, while the step's tokens are the
// decoder's. Equal lengths would not tell the two apart.
func (m *Model) isOfOtherSequence(node *model.Node, meaning string) bool {
	if strings.HasPrefix(node.Address, "/encoder/") {
		return slices.ContainsFunc(m.Run().InOrder(), func(other *model.Node) bool {
			return strings.HasPrefix(other.Address, "/decoder/")
		})
	}
	if !isCrossAttention(node) {
		// A decoder's layers are given the encoder's states among their further arguments.
		isFurther := node.Capture.Part != "" && strings.HasPrefix(node.Address, "/decoder/")
		return isFurther || strings.Contains(node.Capture.Part, "encoder")
	}
	kind := tmrun.Kind(node.Capture.Kind)
	isProjection := strings.HasSuffix(node.Parent.Address, "/k") || strings.HasSuffix(node.Parent.Address, "/v")
	return meaning == "key" || kind == tmrun.Key || kind == tmrun.Value || isProjection || node.Capture.Part != ""
}

// tokensAlong is false unless it is certain which of the step's tokens an axis of a capture runs along.
func (m *Model) tokensAlong(node *model.Node, axis int, sequence int64) (line tokenLine, found bool) {
	if !m.isOwnCapture(node) || axis >= len(node.Axes) {
		return line, false
	}
	meaning, shape := node.Axes[axis].Meaning, node.Tensor.Shape()
	if !slices.Contains([]string{"token", "query", "key"}, meaning) || m.isOfOtherSequence(node, meaning) {
		return line, false
	}
	tokens := m.runTokens()
	sequences := int64(1)
	if hasBatch(node) {
		sequences = shape[0]
	}
	if tokens == nil || int64(len(tokens.Texts)) != sequences {
		return line, false
	}
	line = tokenLine{texts: tokens.Texts[sequence], padding: tokens.Padding[sequence]}
	line.first, found = firstToken(node, meaning, shape[axis], tokens.Past, int64(len(line.texts)))
	return line, found
}

// firstToken places an axis among all tokens, of which the first are past.
func firstToken(node *model.Node, meaning string, length, past, all int64) (first int64, found bool) {
	kind := tmrun.Kind(node.Capture.Kind)
	isOfKeys := meaning == "key" || kind == tmrun.Key || kind == tmrun.Value
	switch {
	case kind == tmrun.Mask && length == 1 && (isOfKeys || all-past > 1):
		return 0, false // it stands for every place
	case isOfKeys:
		// A sliding window keeps the last keys, and a static cache has room after them.
		return max(all-length, 0), !hasOtherQueries(node, all-past)
	case length == all-past:
		return past, true
	}
	// Generation computes logits for the last positions alone.
	isOfHead := node.Block == model.BlockHead || vocabularyAxis(node) >= 0
	return all - length, isOfHead && length < all-past
}

// hasOtherQueries is true in an attention that runs over something else than the step's tokens, such as an image.
func hasOtherQueries(node *model.Node, tokens int64) bool {
	return slices.ContainsFunc(node.Parent.Children, func(sibling *model.Node) bool {
		if sibling.Values == nil || sibling.Capture == nil || len(sibling.Tensor.Shape()) != attention.Rank {
			return false
		}
		kind := tmrun.Kind(sibling.Capture.Kind)
		return (kind == tmrun.Query || kind == tmrun.Probs) && sibling.Tensor.Shape()[attention.QueryAxis] != tokens
	})
}

// positionsAt lists the tokens at which a value lies.
func (m *Model) positionsAt(node *model.Node, index []int64) (positions []api.Position) {
	for axis := range node.Axes {
		line, found := m.tokensAlong(node, axis, sequenceOf(node, index))
		if number := line.first + index[axis]; found && number < int64(len(line.texts)) {
			positions = append(positions, api.Position{
				Axis: node.Axes[axis].Meaning, Number: number, Text: line.texts[number], Padding: line.padding[number],
			})
		}
	}
	return positions
}

// describeCapture adds what only a run knows of a tensor.
func (m *Model) describeCapture(node *model.Node, detail *api.Tensor) {
	if !m.isOwnCapture(node) {
		return
	}
	detail.Attention = m.attentionOf(node)
	for axis := range detail.Axes {
		if line, found := m.tokensAlong(node, axis, 0); found {
			detail.Axes[axis].FirstToken = &line.first
		}
	}
	var list facts
	list.addCapture(node.Capture, node.StoredTensor().Tensor.Shape())
	detail.Facts = append(list, detail.Facts...)
}
