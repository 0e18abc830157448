package plots

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/lineup"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
)

// Profile leaves the upright axis to the caller.
func Profile(profile *api.Profile) render.Chart {
	places := profile.Places
	chart := render.Chart{X: render.Axis{
		Title: "Layer", Whole: true, Range: &render.Range{Low: -0.5, High: float64(len(places)) - 0.5},
	}}
	if profile.Over == lineup.OverExperts {
		chart.X.Title = "Expert"
	}
	for i, place := range places {
		chart.X.Labels = append(chart.X.Labels, strconv.FormatInt(place.Number, 10))
		if place.Stack != "" && (i == 0 || place.Stack != places[i-1].Stack) {
			chart.Rules = append(chart.Rules, render.Rule{X: float64(i) - 0.5, Label: place.Stack + " →"})
		}
	}
	someAreLit := slices.ContainsFunc(profile.Lines, func(line api.ProfileLine) bool { return line.Lit })
	for _, line := range profile.Lines {
		series := render.Series{Label: line.Label, Faint: someAreLit && !line.Lit}
		for i, point := range line.Points {
			if i > 0 && places[point.Place].Stack != places[line.Points[i-1].Place].Stack {
				series.X, series.Y = append(series.X, math.NaN()), append(series.Y, math.NaN())
			}
			series.X, series.Y = append(series.X, float64(point.Place)), append(series.Y, point.Value)
		}
		for i, point := range slices.Concat(line.Points, line.Others) {
			dot := render.Dot{X: float64(point.Place), Y: point.Value}
			if i >= len(line.Points) {
				series.Others = append(series.Others, dot)
			}
			if point.Outlier {
				series.Ringed = append(series.Ringed, dot)
			}
		}
		chart.Series = append(chart.Series, series)
	}
	return chart
}

// ProfileSpacing is Log where a linear axis would press most lines to its foot.
func ProfileSpacing(profile *api.Profile) render.Spacing {
	const widestLinear = 20
	least, most := math.Inf(1), math.Inf(-1)
	for _, line := range profile.Lines {
		for _, point := range slices.Concat(line.Points, line.Others) {
			least, most = min(least, point.Value), max(most, point.Value)
		}
	}
	if least > 0 && most > widestLinear*least {
		return render.Log
	}
	return render.Linear
}

// ProfileNotes explain the figure, and the marks that the lines have.
func ProfileNotes(declared metric.Metric, lines []render.Series) []string {
	var notes []string
	if declared.Explanation != "" {
		notes = append(notes, declared.Label+": "+strings.TrimSuffix(declared.Explanation, ".")+".")
	}
	if slices.ContainsFunc(lines, func(line render.Series) bool { return len(line.Others) > 0 }) {
		notes = append(notes, "Where several tensors share a place, the line is their median and whiskers reach their extremes.")
	}
	if slices.ContainsFunc(lines, func(line render.Series) bool { return len(line.Ringed) > 0 }) {
		notes = append(notes, "A ring marks a tensor that stands far from the others of its role.")
	}
	return notes
}
