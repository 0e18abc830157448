package workspace

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/portable"
	"tensormorph/internal/tensor"
)

// portion is the matrices of a stored tensor from first to before end, with those of its parts that lie in them.
type portion struct {
	node       *model.Node
	first, end int64
}

func (s portion) isWhole() bool { return s.first == 0 && s.end == s.node.Layout.Matrices }

// partPlan is the work on a model or a comparison, in the order of its files. It follows from headers and configs
// alone, so every machine makes the same.
type partPlan struct {
	*Model
	atlas atlas
	all   []portion // each a whole tensor
}

func (m *Model) planParts(ctx context.Context) (*partPlan, error) {
	sides := []*Model{m}
	if m.pair != nil {
		sides = []*Model{m.pair.a, m.pair.b}
	}
	var files []portable.Weights
	for _, side := range sides {
		if side.morphing != nil || side.tracing != nil {
			return nil, fault.New(side.Label, "only the figures of stored weights can be moved between machines").
				WithCure("name a checkpoint; `tmorph morph` writes one from a recipe")
		}
		files = append(files, m.workspace.weightsOf(ctx, side.Parts...)...)
	}
	p := &partPlan{Model: m, atlas: newAtlas(files)}
	starts := map[*model.Node]location{}
	for _, node := range m.Graph.Tensors() {
		if p.hasFigures(node) {
			p.all, starts[node] = append(p.all, portion{node, 0, node.Layout.Matrices}), p.startOf(node)
		}
	}
	slices.SortStableFunc(p.all, func(a, b portion) int {
		x, y := starts[a.node], starts[b.node]
		return cmp.Or(cmp.Compare(x.file, y.file), cmp.Compare(x.Offset, y.Offset))
	})
	return p, nil
}

func (p *partPlan) hasFigures(node *model.Node) bool {
	return tensor.WhyUnreadable(node.Tensor) == nil && index.FilledMatrices(node.Layout) > 0 &&
		(p.pair == nil || p.isComparable(node))
}

func (p *partPlan) startOf(node *model.Node) location {
	if all := p.atlas.locate(node.Tensor); len(all) > 0 {
		return all[0]
	}
	return location{}
}

// bytesOf counts both sides of a comparison even where they are one file, since elsewhere they may be two.
func (p *partPlan) bytesOf(node *model.Node) int64 {
	if !p.isComparable(node) {
		return node.Bytes
	}
	operands, _ := p.pair.OperandsOf(node)
	return operands.A.Cost().Bytes + operands.B.Cost().Bytes
}

// work names what the parts are of, in their files' names.
func (p *partPlan) work() string {
	if p.pair != nil {
		return "diff"
	}
	return "index"
}

// manifest is what all the parts have in common.
func (p *partPlan) manifest(ctx context.Context) (portable.Manifest, error) {
	manifest := portable.Manifest{Figures: index.Encoding, Kernel: p.workspace.backend.Name()}
	if p.pair != nil {
		manifest.Figures, manifest.Mapping = measure.Encoding, portable.Digest(fmt.Sprintf("%+v", p.pair.Options))
	}
	digest := xxh3.New()
	for _, one := range p.atlas.files {
		fmt.Fprintln(digest, one.File.Size())
	}
	// Configs say how values are decoded and divided.
	for _, file := range p.Companions {
		content := make([]byte, min(file.Size(), longestDigested))
		if err := file.ReadAt(ctx, content, 0); err != nil {
			return manifest, err
		}
		fmt.Fprintln(digest, xxh3.Hash(content))
	}
	for _, one := range p.all {
		fmt.Fprintln(digest, p.startOf(one.node))
		for _, node := range withParts([]*model.Node{one.node}) {
			fmt.Fprintln(digest, node.Address, node.TypeName(), node.Layout, p.bytesOf(node))
		}
	}
	manifest.Plan = fmt.Sprintf("%x", digest.Sum128().Bytes())
	return manifest, nil
}

// longestDigested covers any config. Only a shard index is longer, and the plan holds all that it says.
const longestDigested = 1 << 20

// deal gives each of so many parts one run of the matrices, of about equal bytes.
func (p *partPlan) deal(parts int64) [][]portion {
	// A tensor is dealt in lots of equal size: its matrices, or all of it at once.
	lotsOf := func(node *model.Node) (count, matrices, bytes int64) {
		if count = node.Layout.Matrices; p.hasFindings(node) {
			count = 1
		}
		return count, node.Layout.Matrices / count, max(p.bytesOf(node)/count, 1)
	}
	dealer := portable.Dealer{Parts: parts}
	for _, one := range p.all {
		count, _, bytes := lotsOf(one.node)
		dealer.Total += count * bytes
	}
	shares := make([][]portion, parts)
	for _, one := range p.all {
		count, matrices, bytes := lotsOf(one.node)
		for lot := range count {
			share := &shares[dealer.Deal(bytes)-1]
			if last := len(*share) - 1; last >= 0 && (*share)[last].node == one.node {
				(*share)[last].end += matrices
			} else {
				*share = append(*share, portion{one.node, lot * matrices, (lot + 1) * matrices})
			}
		}
	}
	return shares
}

// eachMatrix visits those of a portion, and then those of its parts.
func (p *partPlan) eachMatrix(s portion, visit func(node *model.Node, matrix int64)) {
	for _, node := range withParts([]*model.Node{s.node}) {
		if !p.hasFigures(node) {
			continue
		}
		for matrix := range node.Layout.Matrices {
			if home := homeOf(s.node, node, matrix); home >= s.first && home < s.end {
				visit(node, matrix)
			}
		}
	}
}

// homeOf is the matrix of a whole in which one of its own or of a part lies, or the first where that is not plain.
func homeOf(whole, node *model.Node, matrix int64) int64 {
	for part := node; part != whole; part = part.Parent {
		if part.Number != model.Unnumbered && part.Number < whole.Layout.Matrices {
			return part.Number
		}
	}
	if node.Layout.Matrices == whole.Layout.Matrices {
		return matrix
	}
	return 0
}

// asNode is what must be fetched for a portion, and what its progress is counted in.
func (s portion) asNode() (*model.Node, error) {
	if s.isWhole() {
		return s.node, nil
	}
	layout := s.node.Layout
	count := (s.end - s.first) * layout.Rows * layout.Cols
	view, err := tensor.NewView(s.node.Tensor, tensor.Shape{count}, layout.Position(s.first, 0, 0), tensor.Step{Count: count, Stride: 1})
	return &model.Node{
		Kind: model.KindTensor, Path: s.node.Path, Values: &model.Values{Tensor: view},
		Bytes: s.node.Bytes / layout.Matrices * (s.end - s.first),
	}, err
}
