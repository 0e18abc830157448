package whatif

import (
	"fmt"
	"math"

	"tensormorph/internal/metric"
)

// Figure is one column of a what-if table.
type Figure struct {
	ID, Label, Explanation string
	Unit                   metric.Unit
	// Of is NaN where the figure is undefined.
	Of func(Tally) float64
}

// Figures lists the columns.
var Figures = []Figure{
	{
		ID: "bits_per_weight", Label: "bits", Unit: metric.Bits, Of: Tally.BitsPerWeight,
		Explanation: "Effective bits per weight: the codes, and their scales spread over the weights that share them. " +
			"A ternary code counts log₂ 3 = 1.58.",
	},
	{
		ID: "relf", Label: "relF", Unit: metric.Ratio, Of: Tally.RelF,
		Explanation: "The size of the error against the size of the weights, ‖Q(W) − W‖ ÷ ‖W‖. Read it beside p₀: " +
			"keeping a few huge weights and erasing the rest can score well.",
	},
	{
		ID: "p0", Label: "p₀", Unit: metric.Share, Of: Tally.P0,
		Explanation: "The share of weights that become exactly 0. Near 100%, the scale serves a few outliers and most " +
			"of the tensor is gone, whatever relF says.",
	},
	{
		ID: "saturation", Label: "saturation", Unit: metric.Share, Of: Tally.Saturation,
		Explanation: "The share of weights that are clipped: they lie more than half a step beyond the outermost " +
			"level. A scale taken from max |w| clips none, and pays with coarser steps.",
	},
	{
		ID: "max_error", Label: "max error", Unit: metric.Ratio, Of: Tally.MaxError,
		Explanation: "The furthest that any one weight moves, in the weights' own units.",
	},
}

// Number is nil where the figure is undefined.
func (f Figure) Number(t Tally) *float64 { return defined(f.Of(t)) }

// Text writes the figure for people. It keeps trailing zeros, so that a column reads evenly.
func (f Figure) Text(t Tally) string {
	number := f.Of(t)
	isShare := f.Unit == metric.Share && number > 0
	switch {
	case f.Unit == metric.Ratio && number > 0 && number < 99:
		return fmt.Sprintf("%#.3g", number)
	case isShare && number < 1e-4:
		return "< 0.01%"
	case isShare && number < 0.01:
		return fmt.Sprintf("%.2f%%", 100*number)
	case isShare && number < 0.999:
		return fmt.Sprintf("%.1f%%", 100*number)
	}
	return metric.Value{Defined: !math.IsNaN(number), Number: number}.Text(f.Unit)
}

// Summary is a tally's figures as programs get them: a key, once out, stays.
type Summary struct {
	BitsPerWeight *float64 `json:"bits_per_weight"`
	RelF          *float64 `json:"relf"`
	P0            *float64 `json:"p0"`
	Saturation    *float64 `json:"saturation"`
	MaxError      *float64 `json:"max_error"`
}

// Summary has nil for what is undefined.
func (t Tally) Summary() Summary {
	return Summary{
		defined(t.BitsPerWeight()), defined(t.RelF()), defined(t.P0()), defined(t.Saturation()), defined(t.MaxError()),
	}
}

func defined(number float64) *float64 {
	if math.IsNaN(number) {
		return nil
	}
	return &number
}
