package workspace

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/api"
	"tensormorph/internal/render"
	"tensormorph/internal/render/plots"
	"tensormorph/internal/whatif"
)

func (p *Picture) planWhatIf(ctx context.Context) error {
	tensors, err := p.filtered(ctx)
	if err != nil {
		return err
	}
	study := p.model.Study(tensors, whatif.Schemes())
	if len(study.Trials) == 0 {
		p.compose = saying("There is nothing here that a quantiser would take.")
		return nil
	}
	p.reads = study.Unmeasured()
	p.compose = func(ctx context.Context, into *render.Picture) error {
		if err := study.Run(ctx, p.node); err != nil {
			return err
		}
		into.Subtitle = plots.JoinFacts(into.Subtitle, "uncalibrated quantisation", p.request.Filter)
		into.Drawing = render.Charts{{
			X: render.Axis{Title: "Bits per weight"}, Y: p.uprightAxis("relF", render.Log), Series: errorsByFamily(study),
		}}
		into.Notes = []string{
			fmt.Sprintf("The error of %s weights in %s.", humanize.Comma(study.Weights()), english.Plural(len(study.Trials), "tensor", "")),
			"A * marks a scheme that takes only some of them.",
		}
		if !slices.ContainsFunc(study.table().Rows, takesOnlySome) {
			into.Notes = into.Notes[:1]
		}
		return nil
	}
	return p.checkUprightRange(render.Log)
}

func takesOnlySome(row api.WhatIfRow) bool { return row.Coverage > 0 && row.Coverage < 1 }

// errorsByFamily has a point for each scheme that takes any of the weights.
func errorsByFamily(study *Study) (families []render.Series) {
	for i, scheme := range study.Schemes {
		outcome := study.Outcome(i)
		if outcome.Tensors == 0 {
			continue
		}
		place := slices.IndexFunc(families, func(series render.Series) bool { return series.Label == scheme.Family })
		if place < 0 {
			place, families = len(families), append(families, render.Series{Label: scheme.Family, Stroke: render.Points})
		}
		name := scheme.Name
		if outcome.Coverage < 1 {
			name += "*"
		}
		family := &families[place]
		family.X, family.Y = append(family.X, outcome.BitsPerWeight()), append(family.Y, outcome.RelF())
		family.Names = append(family.Names, name)
	}
	return families
}
