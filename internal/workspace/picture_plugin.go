package workspace

import (
	"fmt"
	"slices"

	"tensormorph/internal/index"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/stats"
)

var (
	shadeSize   = render.Shading{Figure: (*index.Block).RMS, OfBlock: "RMS shade", OfCell: "Shade"}
	shadeSigned = render.Shading{Figure: (*index.Block).Mean, Ramp: render.Signed, OfBlock: "Mean shade", OfCell: "Shade"}
	tileFigure  = render.Shading{Figure: (*index.Block).Mean, Ramp: render.Signed, OfBlock: "Tile's figure, mean", OfCell: "Tile's figure"}
)

// pluginShading fails when it derives its tensor, if no plugin has it.
func (p *Picture) pluginShading() pictureShading {
	id, all := p.request.Shading, p.model.workspace.plugged.Shadings()
	place := slices.IndexFunc(all, func(one metric.Shading) bool { return one.ID == id })
	shading := pictureShading{name: id, far: shadeSize, near: shadeSize}
	shading.derive = func(p *Picture) (*model.Node, string, error) {
		if place < 0 {
			return nil, "", p.model.workspace.plugged.Absent(id)
		}
		shown, err := p.model.Node(fmt.Sprintf("=%s.shade(%q)", asOperand(p.node), id))
		return shown, all[place].Label, err
	}
	switch {
	case place < 0:
	case all[place].ByTile:
		shading.far, shading.near, shading.adjust = tileFigure, tileFigure, (*Picture).spanTiles
	case all[place].Signed:
		shading.near = shadeSigned
	}
	return shading
}

// spanTiles spreads the colours over figures of one sign, which may all lie close together and far from zero.
func (p *Picture) spanTiles(style *render.Style, summary *stats.Summary) string {
	if isOfOneSign := summary.Min > 0 || summary.Max < 0; style.Range == nil && isOfOneSign && summary.Min < summary.Max {
		style.Range = &render.Range{Low: summary.Min, High: summary.Max}
	}
	return "One figure for every 128 × 128 values."
}
