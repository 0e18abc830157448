package render

import (
	"cmp"
	"math"
	"slices"

	"tensormorph/internal/stats"
)

// Axis is one of a chart's two.
type Axis struct {
	Title string
	// Spacing is Linear if empty.
	Spacing Spacing
	// Range, if nil, spans the data with a little room to spare.
	Range *Range
	// FromZero makes a linear axis hold zero.
	FromZero bool
	// Whole keeps ticks to whole numbers, and Percent writes shares as percentages.
	Whole, Percent bool
	// Labels, if there are any, name the places 0, 1, 2 and so on.
	Labels []string
}

// holds reports whether a value has a place on the axis.
func (a Axis) holds(value float64) bool {
	return stats.IsFinite(value) && (a.Spacing != Log || value > 0)
}

func (a Axis) scaleFor(values []float64) scale {
	s := scale{spacing: cmp.Or(a.Spacing, Linear)}
	if a.Range != nil {
		s.Range = *a.Range
		return s
	}
	values = slices.DeleteFunc(slices.Clone(values), func(value float64) bool { return !a.holds(value) })
	if len(values) == 0 {
		values = []float64{1}
	}
	low, high := slices.Min(values), slices.Max(values)
	const spare = 0.04
	if s.spacing == Log {
		factor := math.Exp(spare * (math.Log(high) - math.Log(low)))
		if low == high {
			factor = 2
		}
		s.Range = Range{max(low/factor, math.SmallestNonzeroFloat64), min(high*factor, math.MaxFloat64)}
		return s
	}
	if a.FromZero {
		low, high = min(low, 0), max(high, 0)
	}
	room := cmp.Or(spare*high-spare*low, math.Abs(high)/2, 1)
	s.Range = Range{max(low-room, -math.MaxFloat64), min(high+room, math.MaxFloat64)}
	if a.FromZero && low == 0 && high > 0 {
		s.Low = 0
	}
	return s
}

func (a Axis) ticks(s scale, most float64) []tick {
	ticks := s.ticks(most, a.Whole)
	for i, one := range ticks {
		switch {
		case a.Percent:
			ticks[i].label = percent(one.value)
		case len(a.Labels) > 0 && one.value >= 0 && one.value < float64(len(a.Labels)):
			ticks[i].label = a.Labels[int(one.value)]
		case len(a.Labels) > 0 || (a.Whole && one.value != math.Trunc(one.value)):
			ticks[i].label = ""
		}
	}
	return slices.DeleteFunc(ticks, func(one tick) bool { return one.label == "" })
}

const uprightTickSpacing = 42

// uprightDepth is how far drawUpright reaches to the left of a frame.
func (a Axis) uprightDepth(p *pen, frame rect, s scale) float64 {
	var widest float64
	for _, one := range a.ticks(s, frame.height()/uprightTickSpacing) {
		widest = max(widest, p.label().width(one.label))
	}
	return widest + tickLength + 8 + strip
}

// drawUpright draws the axis at a frame's left, and its grid across the frame.
func (a Axis) drawUpright(p *pen, frame rect, s scale) {
	for _, one := range a.ticks(s, frame.height()/uprightTickSpacing) {
		y := frame.bottom - s.share(one.value)*frame.height()
		paint := faded(p.theme.Border, 0.7)
		if one.value == 0 {
			paint = p.theme.Axis
		}
		p.across(frame.left, frame.right, y, paint)
		p.text(point{frame.left - tickLength - 3, y}, one.label, p.label().anchored(end))
	}
	p.across(frame.left, frame.right, frame.bottom, p.theme.Axis)
	title := p.caption().turned()
	x := max(frame.left-a.uprightDepth(p, frame, s)+strip/2-2, margin/2)
	p.text(point{x, frame.middle().y}, title.fit(a.Title, frame.height()+margin), title)
}

const levelDepth = tickLength + 2*strip + 2

// drawLevel draws the axis beneath a frame.
func (a Axis) drawLevel(p *pen, frame rect, s scale) {
	spacing := 55.0
	if len(a.Labels) > 0 {
		spacing = p.label().widest(a.Labels) + 22
	}
	free := math.Inf(-1)
	for _, one := range a.ticks(s, frame.width()/spacing) {
		x := frame.left + s.share(one.value)*frame.width()
		p.down(x, frame.bottom, frame.bottom+tickLength, p.theme.Muted)
		if half := p.label().width(one.label) / 2; x-half > free {
			p.text(point{x, frame.bottom + tickLength + strip/2}, one.label, p.label().anchored(middle))
			free = x + half + 6
		}
	}
	p.text(point{frame.middle().x, frame.bottom + levelDepth - strip/2}, p.caption().fit(a.Title, frame.width()), p.caption())
}
