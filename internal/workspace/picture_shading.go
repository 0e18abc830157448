package workspace

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compare"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

const (
	usualRank      = 16
	usualThreshold = 4
	// supposedScheme gives its scales to a tensor that has none.
	supposedScheme = "int4_g128"
)

// pictureShading is one of the workbench's, under the same name.
type pictureShading struct {
	name      string
	far, near render.Shading
	// derive gives the tensor that is drawn in place of the picture's own, and says what it is.
	derive func(*Picture) (shown *model.Node, remark string, err error)
	// adjust fits the style to the tensor's figures, and says how.
	adjust func(p *Picture, style *render.Style, summary *stats.Summary) (remark string)
	// isRelative divides each block of a change by its RMS in A.
	isRelative bool
}

var (
	nearZero     = render.Shading{Figure: (*index.Block).Mean, OfBlock: "Share near zero", OfCell: "Near zero or not", IsShare: true}
	groupScale   = render.Shading{Figure: (*index.Block).RMS, OfBlock: "RMS scale", OfCell: "Scale"}
	groupError   = render.Shading{Figure: (*index.Block).RMS, OfBlock: "RMS error of the groups", OfCell: "Error of the group"}
	correlation  = render.Shading{Figure: (*index.Block).Mean, Ramp: render.Signed, OfBlock: "Mean correlation", OfCell: "Correlation"}
	relativeRMS  = render.Shading{Figure: (*index.Block).RMS, Ramp: render.ChangeSize, OfBlock: "‖Δ‖ ÷ ‖A‖", OfCell: "|Δ| ÷ |A|"}
	relativeMean = render.Shading{Figure: (*index.Block).Mean, Ramp: render.Change, OfBlock: "Mean Δ ÷ RMS of A", OfCell: "Δ ÷ |A|"}
)

var pictureShadings = []pictureShading{
	{name: "auto", far: render.RMS, near: render.Mean},
	{name: sidesShading, far: render.RMS, near: render.Mean},
	{name: "relative", far: relativeRMS, near: relativeMean, isRelative: true},
	{name: "mean", far: render.Mean, near: render.Mean},
	{name: "rms", far: render.RMS, near: render.RMS},
	{name: "extreme", far: render.Extreme, near: render.Extreme},
	{name: "sparsity", far: nearZero, near: nearZero, adjust: (*Picture).remarkOnSparsity},
	{name: "outliers", far: render.Extreme, near: render.Extreme, adjust: (*Picture).keepToOutliers},
	{name: "scales", far: groupScale, near: groupScale, derive: (*Picture).scales},
	{name: "quant_error", far: render.RMS, near: render.Mean, derive: byMethod("quant_error", "quantised − original, with any channel scales undone")},
	{name: "group_error", far: groupError, near: groupError, derive: byMethod("group_error", "the relative error of each group")},
	{name: "lowrank", far: render.RMS, near: render.Mean, derive: ranked("%[1]s.lowrank(%d)", "SVD reconstruction of rank %d")},
	{name: "residual", far: render.RMS, near: render.Mean, derive: ranked("%[1]s - %[1]s.lowrank(%d)", "residual after rank %d")},
	{name: "row_corr", far: correlation, near: correlation, derive: correlated("row_corr", "rows")},
	{name: "col_corr", far: correlation, near: correlation, derive: correlated("col_corr", "columns")},
}

func (p *Picture) shading() pictureShading {
	if metric.IsOfPlugin(p.request.Shading) {
		return p.pluginShading()
	}
	place := slices.IndexFunc(pictureShadings, func(s pictureShading) bool { return s.name == p.request.Shading })
	shading := pictureShadings[max(place, 0)]
	if place <= 0 && p.model.isAttention(p.node) {
		shading.far, shading.near = render.Probability, render.Probability
	}
	return shading
}

func (p *Picture) style() render.Style {
	shading := p.shading()
	if p.showsChange() {
		shading.far, shading.near = ofChange(shading.far), ofChange(shading.near)
	}
	return render.Style{Far: shading.far, Near: shading.near, Spacing: p.choices.spacing, Range: p.choices.limits}
}

func ranked(expression, remark string) func(*Picture) (*model.Node, string, error) {
	return func(p *Picture) (*model.Node, string, error) {
		rank := min(cmp.Or(p.request.Rank, usualRank), p.node.Layout.Rows, p.node.Layout.Cols)
		shown, err := p.model.Node(tql.ReferencePrefix + fmt.Sprintf(expression, asOperand(p.node), rank))
		return shown, fmt.Sprintf(remark, rank), err
	}
}

func correlated(method, lines string) func(*Picture) (*model.Node, string, error) {
	return byMethod(method, "Pearson's r of every two "+lines)
}

func byMethod(method, remark string) func(*Picture) (*model.Node, string, error) {
	return func(p *Picture) (*model.Node, string, error) {
		shown, err := p.model.Node(tql.ReferencePrefix + asOperand(p.node) + "." + method + "()")
		return shown, remark, err
	}
}

func (p *Picture) scales() (shown *model.Node, remark string, err error) {
	quantised := p.node
	if tensor.GroupingOf(quantised.Tensor) == nil {
		remark = "what if " + supposedScheme + ": "
		if quantised, err = p.model.Node(fmt.Sprintf("=%s.quantize(%q)", asOperand(p.node), supposedScheme)); err != nil {
			return nil, "", err
		}
	}
	grouping := groupingOf(quantised)
	if grouping == nil || grouping.Scales == "" {
		return nil, "", fault.New(p.node.Path, "its format stores no scales").WithCure("choose another shading")
	}
	shown, err = p.model.Node(grouping.Scales)
	return shown, fmt.Sprintf("%sone scale for every %d × %d values", remark, grouping.Rows, grouping.Cols), err
}

func sigmaOf(summary *stats.Summary) float64 {
	return min(math.Sqrt(summary.SumSquares/float64(max(summary.Finite, 1))), summary.AbsMax())
}

func (p *Picture) remarkOnSparsity(_ *render.Style, summary *stats.Summary) string {
	if p.request.Threshold > 0 {
		limit := p.request.Threshold * sigmaOf(summary)
		return fmt.Sprintf("Near zero is within %s σ, or ±%s.", render.Number(p.request.Threshold), render.Number(limit))
	}
	if summary.Zero == 0 {
		return "No value is exactly 0."
	}
	return fmt.Sprintf("Near zero is exactly 0, as %s%% of the values are.", render.Number(100*float64(summary.Zero)/float64(summary.Finite)))
}

func (p *Picture) keepToOutliers(style *render.Style, summary *stats.Summary) string {
	beyond, sigma := cmp.Or(p.request.Threshold, usualThreshold), cmp.Or(sigmaOf(summary), 1)
	style.Floor = min(beyond*sigma, math.MaxFloat64/4)
	high := max(summary.AbsMax(), 2*style.Floor)
	style.Spacing, style.Range = render.Linear, &render.Range{Low: -high, High: high}
	return fmt.Sprintf("Only values beyond %s σ are coloured. The largest lies at %s σ.",
		render.Number(beyond), render.Number(summary.AbsMax()/sigma))
}

// matrixOf lets a drawing read one matrix of an indexed node, in the picture's shading.
func (p *Picture) matrixOf(ctx context.Context, node *model.Node, number int64, cells tensor.Box) render.Matrix {
	tiles := p.model.workspace.index
	matrix := node.Matrix(number)
	read := func(cells tensor.Box, zoom index.Zoom) (*index.Blocks, error) {
		if !p.shading().far.IsShare {
			return tiles.Blocks(ctx, matrix, cells, zoom)
		}
		within := index.Interval{High: p.request.Threshold * sigmaOf(&p.model.recall(node).Summary), Magnitudes: true}
		return tiles.Shares(ctx, matrix, cells, zoom, within)
	}
	drawn := render.Matrix{Cells: cells, Blocks: read, IndexLevel: index.FinestLevel(node.Layout), OnlyIndexed: recordOf(node) != nil}
	drawn.Masked = p.maskedShares(ctx, node, number)
	if p.shading().isRelative {
		base := tensor.Matrix{Tensor: compare.PlaneOf(node, compare.PlaneA).Tensor, Layout: node.Layout, Number: number}
		drawn.Blocks, drawn.FarLevel = plots.RelativeBlocks(ctx, tiles, matrix, base), plots.RelativeFarLevel
	}
	return drawn
}
