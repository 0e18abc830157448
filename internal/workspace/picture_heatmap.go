package workspace

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/compare"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// mostMultiples is how many matrices of a stack, or experts of a layer, are drawn side by side.
	mostMultiples = 256
	// No picture has the room to name more rows than this.
	mostNamedRows = 128
)

func (p *Picture) planHeatmap(context.Context) (err error) {
	if p.model.isComparable(p.node) {
		p.measured = []*model.Node{p.node}
	} else if p.needsSides() {
		return fault.New(p.request.Shading, "this shading is for a tensor of a comparison").WithCure("name two models, as in A..B")
	}
	if p.request.Shading == sidesShading {
		return p.planSides()
	}
	shown, remark := p.node, ""
	if derive := p.shading().derive; derive != nil {
		if shown, remark, err = derive(p); err != nil {
			return err
		}
	}
	part, err := plots.CropOf(p.request, shown.Layout)
	p.reads = []*model.Node{shown}
	if p.shading().isRelative {
		p.reads = append(p.reads, compare.PlaneOf(shown, compare.PlaneA))
	}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		into.Subtitle = plots.JoinFacts(into.Subtitle, remark, part.String())
		return p.drawHeatmap(ctx, shown, part, into)
	}
	return err
}

func (p *Picture) drawHeatmap(ctx context.Context, shown *model.Node, part plots.Crop, into *render.Picture) error {
	profile, err := p.model.profile(ctx, shown, nil)
	if err != nil {
		return err
	}
	style := p.style()
	into.Notes = p.notesOn(shown, &profile.Summary, &style)
	keys, outliers, err := p.keysOf(ctx, shown, part, &profile.Summary)
	if err != nil {
		return err
	}
	matrixAt := func(number int64) render.Matrix {
		matrix := p.matrixOf(ctx, shown, number, part.Cells())
		matrix.Outliers = outliers
		return matrix
	}
	layout := shown.Layout
	rows := render.SideOf(shown.Values, layout.RowAxis, layout.ColAxis)
	cols := render.SideOf(shown.Values, layout.ColAxis, len(shown.Tensor.Shape()))
	captionOf := captionOfMatrix
	if p.model.isAttention(shown) {
		captionOf = captionOfHead
	}
	if p.nameByTokens(shown, part, &rows, &cols) {
		into.Notes = append(into.Notes, "The matrices of one sequence alone are labelled with its tokens.")
	}
	if part.Matrices.Count == 1 {
		if rows.Names == nil {
			rows.Names = p.rowTokens(ctx, shown, part.Rows)
		}
		into.Drawing = render.Heatmap{Matrix: matrixAt(part.Matrices.First), Style: style, Keys: keys, Rows: rows, Cols: cols}
		return nil
	}
	tiles := make([]render.Tile, min(part.Matrices.Count, mostMultiples))
	for i := range tiles {
		number := part.Matrices.First + int64(i)
		tiles[i] = render.Tile{Caption: captionOf(shown, number), Matrices: []render.Matrix{matrixAt(number)}}
	}
	into.Notes = append(into.Notes, fmt.Sprintf("In each, %s runs down and %s across.", rows.Title, cols.Title))
	if part.Matrices.Count > mostMultiples {
		into.Notes = append(into.Notes, fmt.Sprintf("These are the first %d of %s matrices.", mostMultiples, humanize.Comma(part.Matrices.Count)))
	}
	sheet := render.Sheet{Style: style, Keys: keys, Down: rows, Across: cols}
	sheet.Rows, sheet.Columns = plots.Wrapped(tiles)
	into.Drawing = sheet
	return nil
}

// notesOn also fits the style to the figures, if the shading does that.
func (p *Picture) notesOn(shown *model.Node, summary *stats.Summary, style *render.Style) []string {
	notes := remarksOn(summary)
	if spread := p.model.hiddenSpread(shown); spread != "" {
		notes = []string{spread}
	}
	if ofChange := p.changeNotes(); ofChange != nil {
		notes = ofChange
	}
	if adjust := p.shading().adjust; adjust != nil && summary.Finite > 0 {
		notes = append(notes, adjust(p, style, summary))
	}
	if recordOf(shown) != nil {
		notes = append(notes, `Each block is a tile of up to 128 × 128 values. The level "full" captures the values themselves.`)
	}
	return notes
}

// keysOf words the marks of a heatmap, and gives the magnitude beyond which a value is ringed.
func (p *Picture) keysOf(
	ctx context.Context, shown *model.Node, part plots.Crop, summary *stats.Summary,
) (keys render.Keys, outliers float64, err error) {
	keys = render.Keys{NonFinite: nonFiniteKey(summary.NaN, summary.Inf)}
	// Rings point at stored values, so they go with neither shares, ratios nor what is derived.
	if shading := p.shading(); shading.derive == nil && !shading.far.IsShare && !shading.isRelative {
		if outliers, keys.Outliers, err = p.ringsOf(ctx, shown); err != nil {
			return keys, 0, err
		}
	}
	for _, key := range []*string{&keys.NonFinite, &keys.Outliers} {
		if *key != "" && part.String() != "" {
			*key += " in the whole tensor"
		}
	}
	if p.model.maskOf(shown) != nil {
		keys.Masked = "Masked"
	}
	return keys, outliers, nil
}

// ringsOf gives the magnitude beyond which a value is ringed, or 0, and the key that says so.
func (p *Picture) ringsOf(ctx context.Context, node *model.Node) (beyond float64, key string, err error) {
	if p.request.NoRings || recordOf(node) != nil || p.model.isAttention(node) {
		return 0, "", nil
	}
	// A few edits may be all that is not zero, and would then be no outliers among themselves.
	const mostRingedEdits = 200
	if sums := p.model.known.pairOf(node); sums != nil && sums.Changed > 0 && sums.Changed <= min(mostRingedEdits, sums.Finite/100) {
		return math.SmallestNonzeroFloat64, english.Plural(int(sums.Changed), "changed value", ""), nil
	}
	found, err := p.model.Distribution(ctx, node)
	if err != nil || found.Outliers == 0 {
		return 0, "", err
	}
	return found.OutlierThreshold, english.Plural(found.Outliers, "outlier", "") + " beyond ±" + render.Number(found.OutlierThreshold), nil
}

// captionOfMatrix is such as "expert 3", or "[0, 3]" where several axes choose the matrix.
func captionOfMatrix(node *model.Node, number int64) string {
	leading := node.Tensor.Shape()[:node.Layout.RowAxis]
	if len(leading) == 1 && len(node.Axes) > 0 && node.Axes[0].Meaning != "" {
		return fmt.Sprintf("%s %d", node.Axes[0].Meaning, number)
	}
	return tensor.Subscript(leading.Coordinates(number))
}

// remarksOn says what a picture of one colour cannot.
func remarksOn(summary *stats.Summary) []string {
	switch {
	case summary.Finite == 0:
		return []string{"No value is finite."}
	case summary.Finite > 1 && summary.Min == summary.Max:
		return []string{"Every finite value is " + render.Number(summary.Min) + "."}
	}
	return nil
}

func nonFiniteKey(nans, infs int64) string {
	var counts []string
	if nans > 0 {
		counts = append(counts, humanize.Comma(nans)+" NaN")
	}
	if infs > 0 {
		counts = append(counts, humanize.Comma(infs)+" Inf")
	}
	return strings.Join(counts, ", ")
}

// rowTokens is nil unless there are few rows, and a tokenizer on this machine that names them.
func (p *Picture) rowTokens(ctx context.Context, node *model.Node, rows plots.Run) []string {
	if side, _ := p.model.tokenSide(node); side != alongRows || rows.Count > mostNamedRows {
		return nil
	}
	listed, err := p.model.Tokens(ctx, node, rows.First, rows.Count, 1)
	if err != nil {
		return nil // the numbers will do
	}
	names := make([]string, rows.Count)
	for _, token := range listed.Tokens {
		names[token.ID-rows.First] = "“" + token.Text + "”"
	}
	return names
}
