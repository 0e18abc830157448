package report

import (
	"slices"

	"github.com/dustin/go-humanize"
)

// Scheme is the loss of all the tensors that are quantised to one type.
type Scheme struct {
	Type    string
	Tensors int
	Figures Figures
}

func (d *Diff) quantisation() Section {
	figures := []string{"quant.bits_per_weight", "quant.relf", "quant.max_group_relf", "quant.collapsed", "quant.saturation"}
	if d.Total.Quant != nil && d.Total.Quant.Scaled > 0 {
		figures = slices.Insert(figures, 1, "quant.stored_relf")
	}
	section := Section{
		Heading: "Quantisation",
		Columns: slices.Concat([]Column{{Heading: "Type"}, {Heading: "Tensors", Numeric: true}}, figureColumns(figures)),
	}
	for _, scheme := range d.Schemes {
		section.Rows = append(section.Rows, slices.Concat([]string{scheme.Type, humanize.Comma(int64(scheme.Tensors))}, scheme.Figures.texts(figures)))
	}
	return section
}
