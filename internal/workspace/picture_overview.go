package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/tensor"
)

func (p *Picture) planOverview(ctx context.Context) error {
	if shading := p.shading(); shading.derive != nil || shading.name == "outliers" || p.needsSides() {
		return fault.New(shading.name, "this shading is of one tensor").WithCure("use auto, mean, rms, extreme or sparsity")
	}
	filter, err := p.model.Filter(ctx, p.request.Filter)
	if err != nil {
		return err
	}
	all := filter.narrow(p.node.ValuesUnder())
	if p.model.pair != nil && p.request.Shading == "" && !p.node.IsSide() {
		p.planChangeMap(all)
		return nil
	}
	p.reads = slices.DeleteFunc(slices.Clone(all), func(node *model.Node) bool {
		return tensor.WhyUntiled(node.Tensor) != nil || node.Tensor.Shape().Count() == 0
	})
	// Beside the matrices, the gains of norms would all be off the scale.
	drawn := slices.DeleteFunc(slices.Clone(p.reads), func(node *model.Node) bool {
		return len(node.Tensor.Shape()) < 2 || !node.IsWeight()
	})
	if len(drawn) == 0 {
		drawn = p.reads
	}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		p.drawOverview(ctx, drawn, into)
		into.Subtitle = plots.JoinFacts(into.Subtitle, p.request.Filter)
		if rest := len(all) - len(drawn); rest > 0 {
			into.Notes = append(into.Notes, fmt.Sprintf("Left out: %s (vectors, buffers, tied copies and any that are empty or have no values).",
				english.Plural(rest, "tensor", "")))
		}
		if hidden := p.model.nonFiniteAmong(p.reads) - p.model.nonFiniteAmong(drawn); hidden > 0 {
			into.Notes = append(into.Notes, fmt.Sprintf("Those hold %d NaN or Inf.", hidden))
		}
		return nil
	}
	if len(drawn) == 0 {
		p.compose = saying("There is no tensor with values to draw.")
	}
	return nil
}

func (m *Model) nonFiniteAmong(nodes []*model.Node) (count int64) {
	for _, node := range nodes {
		profile := m.recall(node)
		count += profile.NaN + profile.Inf
	}
	return count
}

func (p *Picture) drawOverview(ctx context.Context, nodes []*model.Node, into *render.Picture) {
	var isCut bool
	tileOf := func(caption string, nodes ...*model.Node) render.Tile {
		tile := render.Tile{Caption: caption}
		for _, node := range nodes {
			count := min(node.Layout.Matrices, int64(mostMultiples-len(tile.Matrices)))
			isCut = isCut || count < node.Layout.Matrices
			for number := range count {
				whole := tensor.Box{Rows: node.Layout.Rows, Cols: node.Layout.Cols}
				tile.Matrices = append(tile.Matrices, p.matrixOf(ctx, node, number, whole))
			}
		}
		return tile
	}
	sheet, notes := plots.Overview(p.node, nodes, tileOf)
	sheet.Style = p.style()
	if count := p.model.nonFiniteAmong(nodes); count > 0 {
		sheet.Keys.NonFinite = fmt.Sprintf("%d NaN or Inf", count)
	}
	into.Drawing = sheet
	into.Notes = append([]string{"Each tensor is stretched to its tile, and all share one scale."}, notes...)
	if isCut {
		into.Notes = append(into.Notes, fmt.Sprintf("A tile shows only its first %d matrices.", mostMultiples))
	}
}
