package workspace

import (
	"context"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/lineup"
	"tensormorph/internal/model"
	"tensormorph/internal/render"
	"tensormorph/internal/report"
	"tensormorph/internal/tql"
)

// sizeOfReportedChange keeps a picture of noise, which PNG cannot shrink, under 1 MiB.
const sizeOfReportedChange = "1400x560"

// ReportFile writes the report of a comparison for the workbench, in the format of the name's extension. It downloads nothing.
func (m *Model) ReportFile(ctx context.Context, name string) ([]byte, error) {
	format, err := report.FormatOf(name)
	if err != nil {
		return nil, err
	}
	diff, err := m.Diff(ctx, DiffRequest{Depth: LocalValues, Pictures: UsualPictures}, func(tql.Cost) error { return nil })
	if err != nil {
		return nil, err
	}
	return report.Account([]*report.Diff{diff}, report.Detail{Top: UsualRowsOfReport, Full: true}).Encode(format)
}

func (d *differ) illustrate(ctx context.Context, diff *report.Diff) error {
	if d.Pictures == NoPictures || diff.Total.Pair == nil || diff.Unrelated || d.comparesRuns() {
		return nil
	}
	picture := render.Picture{Title: "Where it changed", Subtitle: d.Label}
	d.drawChangeMap(d.Graph.Root, render.Style{}, &picture)
	file, err := picture.Encode(render.Options{Format: render.PNG, Theme: render.Dark})
	if err != nil {
		return err
	}
	diff.Pictures = []report.Picture{{Description: "The relf of each role in each layer", PNG: file}}
	for _, node := range d.mostChanged(diff) {
		request := api.PictureRequest{Format: string(render.PNG), Shading: sidesShading, Matrix: "0"}
		if node.HasMatrices() {
			request.Size = sizeOfReportedChange
		}
		planned, err := d.Picture(ctx, node, request)
		if err != nil {
			return err
		}
		if file, err = planned.Draw(ctx); err != nil {
			return err
		}
		diff.Pictures = append(diff.Pictures, report.Picture{Description: "A, B and their change in " + node.Path, PNG: file})
	}
	return nil
}

// mostChanged prefers matrices, and among them a verdict or a role that has no picture yet.
func (d *differ) mostChanged(diff *report.Diff) (chosen []*model.Node) {
	ranked := diff.Ranked()
	if slices.ContainsFunc(ranked, func(one *report.Tensor) bool { return one.IsMatrix }) {
		ranked = slices.DeleteFunc(ranked, func(one *report.Tensor) bool { return !one.IsMatrix && one.Figures.Pair.NewNonFinite == 0 })
	}
	for _, isAlike := range []func(a, b *model.Node) bool{
		func(a, b *model.Node) bool { return d.verdictFor(a).Kind == d.verdictFor(b).Kind },
		func(a, b *model.Node) bool { return lineup.SeatOf(a).Role == lineup.SeatOf(b).Role },
		func(a, b *model.Node) bool { return a == b },
	} {
		for _, one := range ranked {
			if len(chosen) == d.Pictures {
				return chosen
			}
			node, found := d.Graph.Find(one.Address)
			if found && !isRemote(node) && !slices.ContainsFunc(chosen, func(other *model.Node) bool { return isAlike(node, other) }) {
				chosen = append(chosen, node)
			}
		}
	}
	return chosen
}
