package workspace

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
)

// This file draws principal components and similarity.

// mostNamedPoints is as many as a scatter has room to number.
const mostNamedPoints = 64

// noteCost stands in for the user's consent while a picture is planned: it keeps the work, and lets nothing be read.
func (p *Picture) noteCost(cost tql.Cost) error {
	p.work = cost.Work
	return unconfirmedError{cost}
}

// unlessNoted drops the refusal of noteCost.
func unlessNoted(err error) error {
	if _, is := errors.AsType[unconfirmedError](err); is {
		return nil
	}
	return err
}

func analysisNotes(isEstimate bool, nonFinite int64) (notes []string) {
	if isEstimate {
		notes = append(notes, "These are estimates from a randomised factorisation.")
	}
	if nonFinite > 0 {
		notes = append(notes, humanize.Comma(nonFinite)+" NaN or Inf were taken as 0.")
	}
	return notes
}

// parseComponents counts them from 0.
func parseComponents(written string) (x, y int, err error) {
	first, second, _ := strings.Cut(cmp.Or(written, "1,2"), ",")
	x, badX := strconv.Atoi(strings.TrimSpace(first))
	y, badY := strconv.Atoi(strings.TrimSpace(second))
	if badX != nil || badY != nil || min(x, y) < 1 || max(x, y) > shownComponents {
		return 0, 0, fault.New(written, "these are not two components").
			WithCure("write two numbers from 1 to %d, as in 1,2", shownComponents)
	}
	return x - 1, y - 1, nil
}

func (p *Picture) planComponents(ctx context.Context) error {
	part, badMatrix := plots.CropOf(api.PictureRequest{Matrix: p.request.Matrix}, p.node.Layout)
	x, y, badComponents := parseComponents(p.request.Components)
	if err := cmp.Or(badMatrix, badComponents, part.RequireOneMatrix(p.node.Path, "scatter of components")); err != nil {
		return err
	}
	if layout := p.node.Layout; min(layout.Rows, layout.Cols) <= int64(max(x, y)) {
		p.compose = saying(fmt.Sprintf("A tensor of shape %v has no component %d.", p.node.Tensor.Shape(), max(x, y)+1))
		return nil
	}
	if p.node.Layout.Rows > mostPoints {
		return fault.New(p.node.Path, "it has more than 1,048,576 rows, too many to draw").WithCure("take a slice of it")
	}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		found, err := p.model.Components(ctx, p.node, part.Matrices.First, shownComponents, allowIf(true))
		if err != nil {
			return err
		}
		into.Subtitle, into.Notes = plots.JoinFacts(into.Subtitle, part.String()), analysisNotes(found.Estimate, found.NonFinite)
		into.Drawing, err = p.scatterOf(ctx, found, x, y)
		return err
	}
	_, err := p.model.Components(ctx, p.node, part.Matrices.First, shownComponents, p.noteCost)
	return unlessNoted(err)
}

func (p *Picture) scatterOf(ctx context.Context, found Components, x, y int) (render.Drawing, error) {
	if !found.HasVariance() {
		return render.Sentence("Every row is the same, so there are no components."), nil
	}
	rows := p.node.Layout.Rows
	points := render.Series{Label: english.Plural(int(rows), "row", ""), Stroke: render.Points}
	err := p.model.eachScores(ctx, found, func(row int64, scores []float32) {
		points.X, points.Y = append(points.X, float64(scores[x])), append(points.Y, float64(scores[y]))
		if rows <= mostNamedPoints {
			points.Names = append(points.Names, strconv.FormatInt(row, 10))
		}
	})
	axis := func(number int) render.Axis {
		return render.Axis{Title: fmt.Sprintf("Component %d, %s%% of the variance", number+1, render.Number(100*found.Explained[number]))}
	}
	return render.Charts{{X: axis(x), Y: axis(y), Series: []render.Series{points}}}, err
}

// filtered lists the tensors of the picture's node. A filter narrows a group, but does not take away one tensor.
func (p *Picture) filtered(ctx context.Context) ([]*model.Node, error) {
	filter, err := p.model.Filter(ctx, p.request.Filter)
	if p.node.Values != nil {
		filter = nil
	}
	return filter.narrow(p.node.ValuesUnder()), err
}

func (p *Picture) planSimilarity(ctx context.Context) error {
	tensors, err := p.filtered(ctx)
	if err != nil {
		return err
	}
	kinds := units.KindsIn(tensors)
	if len(kinds) == 0 && p.request.Of == "" {
		p.compose = saying("There are no heads, experts or layers here to compare.")
		return nil
	}
	kind, measure := p.request.Of, cmp.Or(p.request.By, units.ByWeights)
	if kind == "" {
		kind = string(kinds[len(kinds)-1])
	}
	if err := units.Check(units.Kind(kind), measure); err != nil {
		return err
	}
	comparison, err := units.Compare(tensors, units.Kind(kind), measure)
	if err != nil {
		return err
	}
	p.reads = comparison.Weights()
	p.compose = func(ctx context.Context, into *render.Picture) error {
		found, err := p.model.Similarity(ctx, p.node, tensors, kind, measure, allowIf(true))
		if err != nil {
			return err
		}
		into.Subtitle = plots.JoinFacts(into.Subtitle, "similarity of "+kind+"s by "+measure, p.request.Filter)
		into.Notes = append(similarityNotes(found), analysisNotes(found.Estimate, found.NonFinite)...)
		into.Drawing = p.similarityHeatmap(ctx, found, kind)
		return nil
	}
	_, err = p.model.Similarity(ctx, p.node, tensors, kind, measure, p.noteCost)
	return unlessNoted(err)
}

func similarityNotes(found Similarity) (notes []string) {
	if nearest := found.Nearest(); len(nearest) > 0 {
		pair := nearest[0]
		notes = append(notes, fmt.Sprintf("Most alike are %s and %s, at %s.",
			found.Units[pair.A].Label, found.Units[pair.B].Label, render.Number(pair.Value)))
	}
	if found.Rank > 0 {
		notes = append(notes, fmt.Sprintf("Random subspaces of dimension %d would score %s.", found.Rank, render.Number(found.Chance)))
	}
	return append(notes, "The diagonal does not set the colours.")
}

func (p *Picture) similarityHeatmap(ctx context.Context, found Similarity, kind string) render.Heatmap {
	var data []byte
	var reach float64
	for i, value := range found.Values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(float32(value)))
		if i/found.Count != i%found.Count && math.Abs(value) > reach {
			reach = math.Abs(value)
		}
	}
	count := int64(found.Count)
	shape := tensor.Shape{count, count}
	values := tensor.NewStored(storage.NewMemoryFile("", data), "similarity", 0, tensor.F32, shape)
	matrix := tensor.Matrix{Tensor: values, Layout: tensor.StackLayout(shape)}
	read := func(cells tensor.Box, zoom index.Zoom) (*index.Blocks, error) {
		return p.model.workspace.index.Blocks(ctx, matrix, cells, zoom)
	}

	shading := render.Shading{Figure: (*index.Block).Mean, Ramp: render.Signed, OfBlock: "Mean cosine", OfCell: "Cosine"}
	limits := render.Range{Low: -cmp.Or(reach, 1), High: cmp.Or(reach, 1)}
	if found.Rank > 0 {
		shading.Ramp, shading.OfBlock, shading.OfCell, limits.Low = render.Magnitude, "Mean overlap", "Overlap", 0
	}
	rows := render.Side{Title: kind}
	if last := found.Count - 1; found.Units[last].Label != kind+" "+strconv.Itoa(last) {
		for _, unit := range found.Units {
			rows.Names = append(rows.Names, unit.Label)
		}
	}
	return render.Heatmap{
		Matrix: render.Matrix{Cells: matrix.Whole(), Blocks: read, IndexLevel: index.FinestLevel(matrix.Layout)},
		Style:  render.Style{Far: shading, Near: shading, Spacing: render.Linear, Range: cmp.Or(p.choices.limits, &limits)},
		Rows:   rows, Cols: render.Side{Title: kind},
	}
}
