package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/metric"
)

// Ranked lists the tensors that changed: the corrupted first, and then by relf. A change from all zeros leads those.
func (d *Diff) Ranked() []*Tensor {
	var ranked []*Tensor
	for i := range d.Tensors {
		if d.Tensors[i].Figures.HasChanged() {
			ranked = append(ranked, &d.Tensors[i])
		}
	}
	slices.SortStableFunc(ranked, func(a, b *Tensor) int {
		return cmp.Or(cmp.Compare(b.Figures.Pair.NewNonFinite, a.Figures.Pair.NewNonFinite), cmp.Compare(b.Figures.size(), a.Figures.size()))
	})
	return ranked
}

func (f Figures) size() float64 {
	if relf := f.Pair.RelF(); !math.IsNaN(relf) {
		return relf
	}
	return math.Inf(1)
}

// rankings keeps vectors apart, since a bias that began near zero would nearly always lead.
func (d *Diff) rankings(detail Detail) []Section {
	var matrices, vectors []*Tensor
	for _, one := range d.Ranked() {
		if one.IsMatrix {
			matrices = append(matrices, one)
		} else {
			vectors = append(vectors, one)
		}
	}
	fewer := detail.Top
	if len(matrices) > 0 {
		fewer = (detail.Top + 1) / 2
	}
	return []Section{ranking("Matrices", matrices, detail.Top), ranking("Vectors", vectors, fewer)}
}

func ranking(kind string, ranked []*Tensor, top int) Section {
	figures := []string{"relf", "participation", "changed", "max_change"}
	section := Section{
		Heading: kind + " that changed most",
		Columns: slices.Concat([]Column{{Heading: "Tensor", Code: true}}, figureColumns(figures), []Column{{Heading: "Verdict"}}),
	}
	for _, one := range first(ranked, top) {
		section.Rows = append(section.Rows, slices.Concat([]string{one.Path}, one.Figures.texts(figures), []string{one.verdictText()}))
	}
	section.noteRest(len(ranked))
	return section
}

// evidence quotes one tensor for each verdict. That of a dense update would only repeat its row.
func (d *Diff) evidence() Section {
	section := Section{Heading: "Evidence"}
	ranked := d.Ranked()
	for _, kind := range verdict.Kinds {
		place := slices.IndexFunc(ranked, func(one *Tensor) bool { return one.Verdict == kind })
		if place >= 0 && kind != verdict.DenseUpdate {
			section.Facts = append(section.Facts, Fact{kind.Label(), ranked[place].Path + ": " + ranked[place].Evidence})
		}
	}
	return section
}

var barHeights = []rune("▁▂▃▄▅▆▇█")

const (
	unchangedMark, corruptedMark, missingMark = '·', '!', ' '
	// mostBars fit a terminal. A deeper model has a bar for several layers.
	mostBars = 48
)

// byRole is the change map in text: a line of bars for each role, all on one scale.
func (d *Diff) byRole(detail Detail) Section {
	if !slices.ContainsFunc(d.Roles, func(role Role) bool { return role.Figures.HasChanged() }) {
		return Section{}
	}
	var highest float64
	for _, role := range d.Roles {
		for _, cell := range role.ByLayer {
			if cell.HasChanged() && !math.IsInf(cell.size(), 0) {
				highest = max(highest, cell.size())
			}
		}
	}
	figures := []string{"relf", "participation"}
	section := Section{
		Heading: "By role",
		Columns: slices.Concat([]Column{{Heading: "Role", Code: true}}, figureColumns(figures),
			[]Column{{Heading: "Layers", Code: true}, {Heading: "Verdict"}}),
	}
	stride := (len(d.Layers) + mostBars - 1) / mostBars
	var drawn string
	for _, role := range first(d.Roles, 2*detail.Top) {
		bars := barsOf(role.ByLayer, stride, highest)
		drawn += bars
		section.Rows = append(section.Rows, slices.Concat([]string{role.Name}, role.Figures.texts(figures), []string{bars, mainVerdict(role.Verdicts)}))
	}
	section.noteRest(len(d.Roles))
	// A file has the change map itself, and a browser's fonts would not keep the bars in line.
	if len(d.Pictures) > 0 && detail.Full {
		section.dropColumn(len(figures) + 1)
		return section
	}
	section.Notes = append(section.Notes, d.keyToBars(drawn, stride, highest))
	return section
}

func (d *Diff) keyToBars(drawn string, stride int, highest float64) string {
	each := "each layer"
	if stride > 1 {
		each = fmt.Sprintf("the highest of %d layers", stride)
	}
	tallest := metric.Value{Defined: true, Number: highest}.Text(metric.Relative)
	key := fmt.Sprintf("Bars: relf of %s, %s to %s; █ %s", each, d.Layers[0].Path, d.Layers[len(d.Layers)-1].Path, tallest)
	if strings.ContainsRune(drawn, unchangedMark) {
		key += ", · unchanged"
	}
	if strings.ContainsRune(drawn, corruptedMark) {
		key += ", ! new NaN or Inf"
	}
	return key + "."
}

func barsOf(cells []Figures, stride int, highest float64) string {
	var bars []rune
	for some := range slices.Chunk(cells, stride) {
		bars = append(bars, barOf(some, highest))
	}
	return string(bars)
}

func barOf(cells []Figures, highest float64) rune {
	bar, height := missingMark, -1
	for _, cell := range cells {
		switch {
		case cell.Subject == nil || cell.Pair == nil:
		case cell.Pair.NewNonFinite > 0:
			return corruptedMark
		case !cell.HasChanged():
			bar = unchangedMark
		case cell.size() >= highest:
			height = len(barHeights) - 1
		default:
			height = max(height, int(cell.size()/highest*float64(len(barHeights))))
		}
	}
	if height < 0 {
		return bar
	}
	return barHeights[min(height, len(barHeights)-1)]
}
