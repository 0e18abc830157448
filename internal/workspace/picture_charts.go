package workspace

import (
	"cmp"
	"context"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
)

func (p *Picture) planHistogram(context.Context) error {
	part, err := plots.CropOf(p.request, p.node.Layout)
	if err != nil {
		return err
	}
	request := api.HistogramRequest{Magnitudes: p.request.Magnitudes, Whole: p.request.Range == wholeRange}
	if limits := p.choices.limits; limits != nil {
		request.Low, request.High = limits.Low, limits.High
	}
	if part.String() != "" {
		cells := part.Cells()
		request.Region = &api.Region{Matrix: part.Matrices.First, Row: cells.Row, Col: cells.Col, Rows: cells.Rows, Cols: cells.Cols}
		err = part.RequireOneMatrix(p.node.Path, "histogram of a region")
	}
	p.compose = func(ctx context.Context, into *render.Picture) error {
		counted, err := p.model.Histogram(ctx, p.node, request)
		if err != nil {
			return err
		}
		into.Subtitle = plots.JoinFacts(into.Subtitle, part.String())
		into.Drawing, into.Notes = plots.Histogram(&counted, cmp.Or(p.choices.spacing, render.Log), p.showsChange()), plots.HistogramNotes(&counted)
		if spread := p.model.hiddenSpread(p.node); spread != "" {
			into.Drawing = render.Sentence(spread)
		}
		return nil
	}
	return err
}

func (p *Picture) planSpectrum(context.Context) error {
	part, err := plots.CropOf(api.PictureRequest{Matrix: p.request.Matrix}, p.node.Layout)
	if err != nil {
		return err
	}
	if err := part.RequireOneMatrix(p.node.Path, "spectrum"); err != nil {
		return err
	}
	if len(p.node.Tensor.Shape()) < 2 {
		p.compose = saying("Only a matrix has singular values, and this tensor's shape is " + p.node.Tensor.Shape().String() + ".")
		return nil
	}
	p.work = p.model.SpectrumCost(p.node, part.Matrices.First, p.request.Top).Work
	p.compose = func(ctx context.Context, into *render.Picture) error {
		spectrum, err := p.model.Spectrum(ctx, p.node, part.Matrices.First, p.request.Top)
		if err != nil {
			return err
		}
		into.Subtitle = plots.JoinFacts(into.Subtitle, part.String())
		into.Drawing = plots.Spectrum(&spectrum, p.uprightAxis("Singular value", render.Log), p.request.LogRank)
		into.Notes = plots.SpectrumNotes(&spectrum)
		return p.addRoundingFloor(ctx, part.Matrices.First, spectrum.Values, into)
	}
	return p.checkUprightRange(render.Log)
}

func (p *Picture) planProfile(ctx context.Context) error {
	request := api.ProfileRequest{
		Metric: p.request.Metric, Over: p.request.Over, Tensors: p.request.Kinds, Filter: p.request.Filter, Compute: true,
	}
	declared, l, err := p.model.planProfile(ctx, p.node, request)
	if err != nil {
		return err
	}
	known := p.model.standingOf(ctx, declared, l.Nodes())
	p.reads, p.work = known.Lacking, known.Cost.Work
	p.compose = func(ctx context.Context, into *render.Picture) error {
		profile, err := p.model.Profile(ctx, p.node, request)
		if err != nil {
			return err
		}
		into.Title = declared.Label + " over " + profile.Over
		into.Subtitle = plots.JoinFacts(p.model.Label, profile.Within, request.Filter)
		if len(profile.Lines) == 0 {
			into.Drawing = render.Sentence("No tensor in a layer or an expert has this figure.")
			return nil
		}
		chart := plots.Profile(&profile)
		chart.Y = p.uprightAxis(declared.Label, plots.ProfileSpacing(&profile))
		chart.Y.Percent = declared.Unit == metric.Share || declared.Unit == metric.Relative
		into.Drawing, into.Notes = render.Charts{chart}, plots.ProfileNotes(declared.Metric, chart.Series)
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
