package workspace

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
)

func (p *Picture) planProfile(ctx context.Context) error {
	request := api.ProfileRequest{
		Metric: p.request.Metric, Over: p.request.Over, Tensors: p.request.Kinds, Filter: p.request.Filter, Compute: true,
	}
	declared, l, err := p.model.planProfile(ctx, p.node, request)
	if err != nil {
		return err
	}
	known := p.model.standingOf(ctx, declared, l.nodes())
	p.reads, p.work = known.Lacking, known.Cost.Work
	p.compose = func(ctx context.Context, into *render.Picture) error {
		profile, err := p.model.Profile(ctx, p.node, request)
		if err != nil {
			return err
		}
		into.Title = declared.Label + " over " + profile.Over
		into.Subtitle = joinFacts(p.model.Label, profile.Within, request.Filter)
		if len(profile.Lines) == 0 {
			into.Drawing = render.Sentence("No tensor in a layer or an expert has this figure.")
			return nil
		}
		chart := profileChart(&profile)
		chart.Y = p.uprightAxis(declared.Label, spacingFor(&profile))
		chart.Y.Percent = declared.Unit == metric.Share || declared.Unit == metric.Relative
		into.Drawing, into.Notes = render.Charts{chart}, profileNotes(declared.Metric, chart.Series)
		if faults := profile.Faults; len(faults) > 0 {
			into.Notes = append(into.Notes, "Figures leave out NaN and Inf. The leftmost is in "+faults[0].Path+".")
		}
		return nil
	}
	return p.checkUprightRange(render.Linear)
}

// uprightAxis has the request's scale and range.
func (p *Picture) uprightAxis(title string, usual render.Spacing) render.Axis {
	axis := render.Axis{Title: title, Spacing: cmp.Or(p.choices.spacing, usual), Range: p.choices.limits}
	if p.choices.spacing == "" && axis.Range != nil && axis.Range.Low <= 0 {
		axis.Spacing = render.Linear
	}
	if axis.Spacing != render.Linear {
		axis.Title += ", " + string(axis.Spacing) + " scale"
	}
	return axis
}

func (p *Picture) checkUprightRange(usual render.Spacing) error {
	if axis := p.uprightAxis("", usual); axis.Spacing == render.Log && axis.Range != nil && axis.Range.Low <= 0 {
		return fault.New(p.request.Range, "a log scale cannot reach %g", axis.Range.Low).WithCure("begin the range above zero")
	}
	return nil
}

// spacingFor is Log where a linear axis would press most lines to its foot.
func spacingFor(profile *api.Profile) render.Spacing {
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

func profileChart(profile *api.Profile) render.Chart {
	places := profile.Places
	chart := render.Chart{X: render.Axis{
		Title: "Layer", Whole: true, Range: &render.Range{Low: -0.5, High: float64(len(places)) - 0.5},
	}}
	if profile.Over == overExperts {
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

func profileNotes(declared metric.Metric, lines []render.Series) []string {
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
