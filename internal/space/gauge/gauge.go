// Package gauge turns figures into the colours and heights of solids, and words their legends.
package gauge

import (
	"context"
	"math"
	"slices"
	"strconv"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
)

// Source is what is known of a model's nodes now.
type Source struct {
	// Figures takes a metric's id or a formula. It reads no values.
	Figures func(ctx context.Context, figure string, nodes []*model.Node) (Figures, error)
	Health  func(*model.Node) api.Health
	// Companion is the figure that another must not be shown without. It is undefined if there is none.
	Companion func(of metric.Metric, node *model.Node) (metric.Metric, metric.Value)
}

// Beside is what follows a figure's text, such as ", participation 31%". It is empty for one that stands alone.
func (s Source) Beside(of metric.Metric, node *model.Node) string {
	if s.Companion == nil {
		return ""
	}
	companion, value := s.Companion(of, node)
	if !value.Defined {
		return ""
	}
	return ", " + companion.ID + " " + Brief(value.Number, companion.Unit)
}

// Figures are the values of one metric.
type Figures struct {
	Metric metric.Metric
	Values map[*model.Node]metric.Value
	// Lacking are the nodes whose values would take reading.
	Lacking []*model.Node
}

// AddHealth counts more tensors into a total.
func AddHealth(total *api.Health, more api.Health) {
	total.Indexed += more.Indexed
	total.Unreadable += more.Unreadable
	total.NonFinite += more.NonFinite
	total.Incomparable += more.Incomparable
	total.Measured += more.Measured
	total.Explained += more.Explained
}

// logSpan is the ratio of the greatest figure to the least from which a linear scale would show only the greatest.
const logSpan = 30

type spacing int

const (
	linear spacing = iota
	logarithmic
	aroundZero
)

// Scale spreads a metric's figures from 0 to 1.
type Scale struct {
	metric    metric.Metric
	spacing   spacing
	low, high float64
	// hasZeros says that a logarithmic scale has figures below its low end.
	hasZeros, isEmpty bool
}

// ScaleOf fits a scale to all the figures that it is to show.
func ScaleOf(declared metric.Metric, figures []float64) Scale {
	if len(figures) == 0 {
		return Scale{metric: declared, isEmpty: true}
	}
	s := Scale{metric: declared, low: slices.Min(figures), high: slices.Max(figures)}
	leastPositive := s.high
	for _, figure := range figures {
		if figure > 0 {
			leastPositive = min(leastPositive, figure)
		}
	}
	switch {
	case s.low < 0 && s.high > 0:
		s.spacing, s.high = aroundZero, max(-s.low, s.high)
		s.low = -s.high
	case s.low >= 0 && s.high > logSpan*leastPositive:
		s.spacing, s.hasZeros, s.low = logarithmic, s.low == 0, leastPositive
		if s.hasZeros {
			// Room below the least keeps one NaN apart from none.
			s.low = max(leastPositive/4, math.SmallestNonzeroFloat64)
		}
	}
	return s
}

// IsFlat says that the figures are all the same.
func (s Scale) IsFlat() bool { return s.low == s.high }

// IsLogarithmic says that equal steps along the scale are equal factors.
func (s Scale) IsLogarithmic() bool { return s.spacing == logarithmic }

// Shade is a figure's place among the colours.
func (s Scale) Shade(figure float64) float64 {
	switch {
	case s.IsFlat() && figure == 0:
		return 0
	case s.IsFlat():
		return 0.5
	case s.spacing == logarithmic:
		return (math.Log(max(figure, s.low)) - math.Log(s.low)) / (math.Log(s.high) - math.Log(s.low))
	}
	unit := s.reach() // so that the width of the range cannot overflow
	return (figure/unit - s.low/unit) / (s.high/unit - s.low/unit)
}

// Rise is a figure's share of the greatest height. Unless the scale is logarithmic, it is in proportion to its magnitude.
func (s Scale) Rise(figure float64) float64 {
	switch {
	case figure == 0:
		return 0
	case s.spacing == logarithmic:
		return s.Shade(figure)
	}
	return math.Abs(figure) / s.reach()
}

func (s Scale) reach() float64 { return max(math.Abs(s.low), math.Abs(s.high)) }

// Legend has the ends of the scale, and its middle.
func (s Scale) Legend() api.Gauge {
	legend := api.Gauge{Metric: s.metric.ID, Signed: s.spacing == aroundZero, Meaning: s.metric.Label, Ticks: []api.GaugeTick{}}
	legend.Change = legend.Signed && s.metric.OfPair
	if s.isEmpty {
		return legend
	}
	middle := s.low/2 + s.high/2
	if s.spacing == logarithmic {
		legend.Meaning += ", log scale"
		middle = math.Sqrt(s.low) * math.Sqrt(s.high)
	}
	if s.metric.Unit == metric.Count {
		middle = math.Round(middle)
	}
	figures := []float64{s.low, middle, s.high}
	if s.hasZeros {
		figures[0] = 0
	}
	for _, figure := range slices.Compact(figures) {
		legend.Ticks = append(legend.Ticks, api.GaugeTick{At: s.Shade(figure), Text: Brief(figure, s.metric.Unit)})
	}
	return legend
}

// Brief writes a figure to three digits.
func Brief(figure float64, unit metric.Unit) string {
	if unit == metric.Count {
		return compact(figure)
	}
	if unit != metric.Bytes && unit != metric.Share {
		figure = threeDigits(figure)
	}
	return metric.Value{Defined: true, Number: figure}.Text(unit)
}

func threeDigits(figure float64) float64 {
	rounded, err := strconv.ParseFloat(strconv.FormatFloat(figure, 'g', 3, 64), 64)
	if err != nil {
		return figure
	}
	return rounded
}

// compact writes 124,439,808 as 124M.
func compact(count float64) string {
	units := []string{"", "K", "M", "B", "T"}
	for count >= 999.5 && len(units) > 1 {
		count, units = count/1000, units[1:]
	}
	return strconv.FormatFloat(threeDigits(count), 'f', -1, 64) + units[0]
}
