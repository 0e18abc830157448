package workspace

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/align"
	"tensormorph/internal/compare"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/report"
)

// This file draws what only a comparison has: both sides beside their change, and the change map.

// sidesShading is the workbench's name for A, B and Δ side by side.
const sidesShading = "diff"

// showsChange is true of a comparison's tensors and groups, and false of their sides.
func (p *Picture) showsChange() bool {
	return p.model.pair != nil && (p.node.Values == nil || p.node.IsChange())
}

// needsSides is true of the shadings that read a side of a change as well.
func (p *Picture) needsSides() bool {
	return p.request.Shading == sidesShading || p.shading().isRelative
}

// ofChange gives a shading of values the colours and the words of a change. Others stay as they are.
func ofChange(shading render.Shading) render.Shading {
	switch shading.OfBlock {
	case render.RMS.OfBlock:
		return render.RMSChange
	case render.Mean.OfBlock:
		return render.MeanChange
	case render.Extreme.OfBlock:
		return render.ExtremeChange
	}
	return shading
}

// changeNotes say how large a change is, which its colours do not, since they are fitted to it.
func (p *Picture) changeNotes() []string {
	figures := p.model.knownFigures(p.node)
	switch {
	case figures.Pair == nil:
		return nil
	case !figures.HasChanged():
		return []string{"No value changed."}
	}
	return []string{"Of the whole tensor: " + figures.Sentence() + "."}
}

func (m *Model) knownFigures(nodes ...*model.Node) report.Figures {
	return (&differ{Model: m}).figuresOf(nodes...)
}

func (p *Picture) planSides() error {
	part, err := plots.CropOf(p.request, p.node.Layout)
	if err != nil {
		return err
	}
	p.reads = []*model.Node{compare.PlaneOf(p.node, compare.PlaneA), compare.PlaneOf(p.node, compare.PlaneB), p.node}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		into.Subtitle, into.Notes = plots.JoinFacts(into.Subtitle, part.String()), p.changeNotes()
		sides := p.sidesDrawing(ctx, part)
		sides.Change.Outliers, sides.Keys.Outliers, err = p.ringsOf(ctx, p.node)
		into.Drawing = sides
		return err
	}
	return part.RequireOneMatrix(p.node.Path, "picture of both sides")
}

func (p *Picture) sidesDrawing(ctx context.Context, part plots.Crop) render.Sides {
	layout := p.node.Layout
	heatmapOf := func(node *model.Node, style render.Style) render.Heatmap {
		return render.Heatmap{
			Matrix: p.matrixOf(ctx, node, part.Matrices.First, part.Cells()), Style: style,
			Rows: render.SideOf(p.node.Values, layout.RowAxis, layout.ColAxis),
			Cols: render.SideOf(p.node.Values, layout.ColAxis, len(p.node.Tensor.Shape())),
		}
	}
	a, b, ofValues := p.reads[0], p.reads[1], render.Style{Far: render.RMS, Near: render.Mean}
	// Vectors are drawn one by one, so they are told the range that they share.
	if reach := max(p.model.recall(a).AbsMax(), p.model.recall(b).AbsMax()); min(part.Rows.Count, part.Cols.Count) == 1 && reach > 0 {
		ofValues.Range = &render.Range{Low: -reach, High: reach}
	}
	sides := render.Sides{
		A: heatmapOf(a, ofValues), B: heatmapOf(b, ofValues), Change: heatmapOf(p.node, p.style()),
		Captions: [3]string{"A: " + p.model.pair.a.Label, "B: " + p.model.pair.b.Label, "Δ = B − A: red down, cyan up"},
	}
	if count := p.model.nonFiniteAmong([]*model.Node{p.node}); count > 0 {
		sides.Keys.NonFinite = fmt.Sprintf("%d NaN or Inf on either side", count)
	}
	return sides
}

// addRoundingFloor marks, in the spectrum of a change, the singular values that rounding alone could give.
func (p *Picture) addRoundingFloor(ctx context.Context, matrix int64, values []float64, into *render.Picture) error {
	charts, isDrawn := into.Drawing.(render.Charts)
	if !isDrawn || !p.model.isComparable(p.node) {
		return nil
	}
	floor, err := p.model.RoundingFloor(ctx, p.node, matrix)
	if err != nil || floor.Edge == 0 {
		return err
	}
	charts[0].Series[1] = render.Series{
		Label: "Most that rounding to " + floor.DType + " could give", Stroke: render.Reference,
		X: []float64{1, float64(len(values))}, Y: []float64{floor.Edge, floor.Edge},
	}
	above := sort.Search(len(values), func(i int) bool { return values[i] <= floor.Edge })
	into.Notes = append(into.Notes, fmt.Sprintf("Above the rounding of B, at %s: %d of these %d.", render.Number(floor.Edge), above, len(values)))
	return nil
}

func (p *Picture) planChangeMap(nodes []*model.Node) {
	p.measured = nodes
	p.compose = func(_ context.Context, into *render.Picture) error {
		into.Subtitle = plots.JoinFacts(into.Subtitle, p.request.Filter)
		style := render.Style{Spacing: p.choices.spacing, Range: p.choices.limits}
		(&differ{Model: p.model, nodes: nodes}).drawChangeMap(p.node, style, into)
		return nil
	}
}

// drawChangeMap leaves out vectors and buffers where there are matrices, unless they alone tell of a change or a fault.
func (d *differ) drawChangeMap(under *model.Node, style render.Style, into *render.Picture) {
	isMain := func(node *model.Node) bool { return node.HasMatrices() && node.IsWeight() }
	movedInMain := slices.ContainsFunc(d.nodes, func(node *model.Node) bool { return isMain(node) && d.figuresOf(node).HasChanged() })
	showsVectors := !movedInMain && (!slices.ContainsFunc(d.nodes, isMain) || d.figuresOf(d.nodes...).HasChanged())
	drawn := slices.DeleteFunc(slices.Clone(d.nodes), func(node *model.Node) bool {
		sums := d.sumsOf(node)
		isShown := isMain(node) || (showsVectors && node.IsWeight())
		return !isShown && (sums == nil || sums.NewNonFinite == 0)
	})
	if len(drawn) == 0 {
		into.Drawing = render.Sentence("There is no weight to draw.")
		return
	}
	sheet, notes := plots.Overview(under, drawn, func(caption string, nodes ...*model.Node) render.Tile {
		return render.Tile{Caption: caption, Change: d.cellOf(nodes)}
	})
	sheet.Style = style
	into.Drawing = render.ChangeMap{Sheet: sheet}
	into.Notes = append([]string{"A cell's colour and number are its relf, ‖B − A‖ ÷ ‖A‖ in percent. " +
		"The bar at its foot is participation, about the share of values that carry the change; normal noise fills a third."}, notes...)
	if rest := len(d.nodes) - len(drawn); rest > 0 {
		into.Notes = append(into.Notes, "Left out: "+english.Plural(rest, "tensor", "")+" (vectors, buffers and tied copies).")
	}
	if total := d.figuresOf(d.nodes...); total.Pair != nil && total.PairPartial {
		into.Notes = append(into.Notes, "Only some of the values were read.")
	}
}

var statusMarks = map[align.Status]string{align.OnlyInA: "A", align.OnlyInB: "B", align.ShapeChanged: "shape"}

func (d *differ) cellOf(nodes []*model.Node) *render.CellChange {
	if len(nodes) == 0 {
		return nil
	}
	figures := d.figuresOf(nodes...)
	switch sums := figures.Pair; {
	case sums == nil && slices.ContainsFunc(nodes, d.isComparable):
		return &render.CellChange{State: render.Worded, Words: []string{"not read", "?"}}
	case sums == nil:
		words := []string{"unreadable", "?"}
		if status := d.pair.MatchOf(nodes[0]).Status; statusMarks[status] != "" {
			words = []string{status.Label(), statusMarks[status], "≠"}
		}
		return &render.CellChange{State: render.Worded, Words: words}
	case sums.NewNonFinite > 0:
		return &render.CellChange{State: render.Corrupted}
	case sums.Changed == 0:
		return &render.CellChange{State: render.Unchanged}
	case sums.IsOutOfRange():
		return &render.CellChange{State: render.Worded, Words: []string{"out of range", "?"}}
	case sums.SumAA == 0:
		return &render.CellChange{RelF: math.Inf(1), Participation: sums.Participation()}
	default:
		return &render.CellChange{RelF: sums.RelF(), Participation: sums.Participation()}
	}
}
