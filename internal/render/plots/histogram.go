package plots

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/render"
)

// Histogram is a sentence where bars would show nothing.
func Histogram(counted *api.FineHistogram, counts render.Spacing, isChange bool) render.Drawing {
	switch {
	case counted.Finite == 0:
		return render.Sentence("No value is finite.")
	case counted.Zero == counted.Finite:
		return render.Sentence("Every finite value is 0.")
	case counted.Deviation == 0 && counted.Min == counted.Max:
		return render.Sentence("Every finite value is " + render.Number(counted.Mean) + ".")
	case len(counted.Heights) == 0 || slices.Max(counted.Heights) == 0:
		return render.Sentence("No value lies in this range.")
	}
	edges := counted.Edges
	chart := render.Chart{
		X: render.Axis{Title: "Value", Range: &render.Range{Low: edges[0], High: edges[len(edges)-1]}},
		Y: render.Axis{Title: "Values in a bin", Spacing: counts, Whole: true},
	}
	peak := max(slices.Max(counted.Heights), slices.Max(append([]float64{0}, counted.Gaussian...)))
	chart.Y.Range = &render.Range{High: peak * 1.04}
	if counts == render.Log {
		chart.Y.Title += ", log scale"
		// A bin of one value still has a bar.
		chart.Y.Range = &render.Range{Low: 0.5, High: peak * 1.5}
	}
	middleOf := func(low, high float64) float64 { return low/2 + high/2 }
	if counted.Magnitudes {
		chart.X.Title, chart.X.Spacing = "Magnitude", render.Log
		middleOf = func(low, high float64) float64 { return math.Sqrt(low) * math.Sqrt(high) }
	}
	if isChange {
		chart.X.Title += " of Δ = B − A"
	}
	chart.Series = barsOf(counted, isChange)
	if len(counted.Gaussian) > 0 {
		reference := render.Series{Label: "Gaussian of the same mean and deviation", Stroke: render.Reference, Y: counted.Gaussian}
		for bin := range counted.Gaussian {
			reference.X = append(reference.X, middleOf(edges[bin], edges[bin+1]))
		}
		chart.Series = append(chart.Series, reference)
	}
	for _, quantile := range counted.Quantiles {
		rule := render.Rule{X: quantile.Value, Label: quantile.Label + ": " + render.Number(quantile.Value)}
		// Where labels would touch, the earlier one stays.
		if quantile.Share == 0.5 {
			chart.Rules = slices.Insert(chart.Rules, 0, rule)
		} else {
			chart.Rules = append(chart.Rules, rule)
		}
	}
	return render.Charts{chart}
}

// barsOf colours signed values as a heatmap does.
func barsOf(counted *api.FineHistogram, isChange bool) []render.Series {
	bars := func(label string, first, end int, paint func(*render.Theme) color.NRGBA) []render.Series {
		if first == end {
			return nil
		}
		return []render.Series{{Label: label, Stroke: render.Bars, X: counted.Edges[first : end+1], Y: counted.Heights[first:end], Color: paint}}
	}
	bins := len(counted.Heights)
	if counted.Magnitudes {
		return bars("Magnitudes", 0, bins, func(t *render.Theme) color.NRGBA { return t.Magnitude })
	}
	negative := 0
	for negative < bins && counted.Edges[negative+1] <= 0 {
		negative++
	}
	if isChange {
		return slices.Concat(
			bars("Down", 0, negative, func(t *render.Theme) color.NRGBA { return t.Down }),
			bars("Unchanged or up", negative, bins, func(t *render.Theme) color.NRGBA { return t.Up }),
		)
	}
	return slices.Concat(
		bars("Negative", 0, negative, func(t *render.Theme) color.NRGBA { return t.Negative }),
		bars("Zero or positive", negative, bins, func(t *render.Theme) color.NRGBA { return t.Positive }),
	)
}

// HistogramNotes give the moments, and count what the bars leave out.
func HistogramNotes(counted *api.FineHistogram) (notes []string) {
	if counted.Deviation > 0 {
		notes = append(notes, fmt.Sprintf("%s, with mean %s and standard deviation %s.",
			english.Plural(int(counted.Finite), "value", ""), render.Number(counted.Mean), render.Number(counted.Deviation)))
	}
	if counted.Below > 0 {
		notes = append(notes, fmt.Sprintf("Off the left: %s, down to %s.", humanize.Comma(counted.Below), render.Number(counted.Min)))
	}
	if counted.Above > 0 {
		notes = append(notes, fmt.Sprintf("Off the right: %s, up to %s.", humanize.Comma(counted.Above), render.Number(counted.Max)))
	}
	if counted.Magnitudes && counted.Zero > 0 {
		notes = append(notes, "Left out: "+english.Plural(int(counted.Zero), "zero", "")+".")
	}
	if counted.NonFinite > 0 {
		notes = append(notes, "Left out: "+humanize.Comma(counted.NonFinite)+" NaN or Inf.")
	}
	return notes
}
