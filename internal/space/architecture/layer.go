package architecture

import (
	"cmp"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// sublayer is a block with its norms, or anything else that a layer holds.
type sublayer struct {
	before, block, after *model.Node
	order                int
}

func isBlock(node *model.Node) bool {
	isMajor := node.Block == model.BlockAttention || node.Block == model.BlockMLP || node.Block == model.BlockMoE
	return isMajor && (node.Values == nil || node.HasMatrices())
}

// hasBlocks reports whether a layer adds to a residual stream, as far as its names tell.
func hasBlocks(layer *model.Node) bool {
	return len(layer.Children) <= longestChain && slices.ContainsFunc(layer.Children, isBlock)
}

// sublayersOf gives each block its norms: those whose roles say so, or else an unknown one that comes just before it.
func sublayersOf(layer *model.Node) []sublayer {
	left := slices.Clone(layer.Children)
	var sublayers []sublayer
	for position, block := range layer.Children {
		if !isBlock(block) {
			continue
		}
		sub := sublayer{block: block, order: position}
		claim := func(fits func(index int) bool) *model.Node {
			for index, node := range left {
				if node != nil && node.Block == model.BlockNorm && fits(index) {
					left[index], sub.order = nil, min(sub.order, index)
					return node
				}
			}
			return nil
		}
		stem := normStem(block)
		sub.before = claim(func(index int) bool { return wordOf(left[index]) == stem+"_norm" })
		sub.after = claim(func(index int) bool { return wordOf(left[index]) == stem+"_out_norm" })
		if sub.before == nil && sub.after == nil {
			sub.before = claim(func(index int) bool { return index == position-1 && !isBlockNorm(left[index]) })
		}
		left[position] = nil
		sublayers = append(sublayers, sub)
	}
	for position, node := range left {
		if node != nil {
			sublayers = append(sublayers, sublayer{block: node, order: position})
		}
	}
	slices.SortStableFunc(sublayers, func(a, b sublayer) int { return cmp.Compare(a.order, b.order) })
	return sublayers
}

func normStem(block *model.Node) string {
	switch {
	case block.Block != model.BlockAttention:
		return "mlp"
	case wordOf(block) == "cross_attn":
		return "cross_attn"
	}
	return "attn"
}

func isBlockNorm(node *model.Node) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(wordOf(node), "_norm"), "_out")
	return stem == "attn" || stem == "cross_attn" || stem == "mlp"
}

// layer draws a stretch of the residual stream with the blocks that add to it.
func (s scope) layer(node *model.Node) piece {
	sublayers := sublayersOf(node)
	if s.parallelBlocks && len(sublayers) == 2 && isBlock(sublayers[0].block) && isBlock(sublayers[1].block) {
		return s.branch(s.sideBySide(sublayers[0], sublayers[1]))
	}
	var line []piece
	var others []*model.Node
	for _, sub := range sublayers {
		switch {
		case isBlock(sub.block) && (sub.before != nil || s.normsInBranch):
			line = append(line, s.branch(s.withNorms(sub)))
		case isBlock(sub.block):
			line = append(line, s.branch(s.node(sub.block)), s.norm(sub.after))
		case sub.block.Block == model.BlockNorm || wordOf(sub.block) == "next_merge":
			line = append(line, s.node(sub.block))
		default:
			others = append(others, sub.block)
		}
	}
	return ahead(s.series(formStream, line...), s.shelf(s.each(others), 4), s.gap())
}

func (s scope) withNorms(sub sublayer) piece {
	return s.series(formFlow, s.norm(sub.before), s.node(sub.block), s.norm(sub.after))
}

// sideBySide is two blocks that read the same stream, through a norm each or through one for both.
func (s scope) sideBySide(first, second sublayer) piece {
	var shared *model.Node
	if second.before == nil {
		shared, first.before = first.before, nil
	}
	return s.series(formFlow, s.norm(shared), s.parallel(s.withNorms(first), s.withNorms(second)))
}

// norm draws a block's norm, whose place says which one it is.
func (s scope) norm(node *model.Node) piece {
	if node == nil {
		return piece{}
	}
	p := s.node(node)
	if isBlockNorm(node) {
		p.boxes[0].label = "norm"
	}
	return p
}
