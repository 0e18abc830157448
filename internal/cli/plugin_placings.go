package cli

import (
	"context"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/workspace"
)

// checkPlugin takes one model or none.
func (s *session) checkPlugin(ctx context.Context, path string, models []string) (workspace.PluginReport, error) {
	if len(models) == 0 {
		report, err := s.settings.CheckPlugin(ctx, path)
		return workspace.PluginReport{Report: report}, err
	}
	if s.settings.TakesSample(ctx, path, models[0]) {
		report, err := s.settings.CheckProbe(ctx, path, models[0])
		return workspace.PluginReport{Report: report}, err
	}
	m, err := s.open(ctx, models[0])
	if err != nil {
		return workspace.PluginReport{}, err
	}
	return s.workspace().CheckAdapter(ctx, path, m)
}

func printPlacings(out *page, report workspace.PluginReport) {
	if len(report.Placings) == 0 {
		return
	}
	var rows [][]string
	var placed, all int64
	for _, p := range report.Placings {
		remark := "not placed"
		if all += p.Count; p.Placed {
			placed, remark = placed+p.Count, ""
		}
		rows = append(rows, []string{p.Name, p.Shape.String(), humanize.Comma(p.Count), p.Address, remark})
	}
	out.table([]column{{"Name", false}, {"Shape", true}, {"Tensors", true}, {"Address", false}, {}}, rows)
	out.line("It placed %s of %s tensors.", humanize.Comma(placed), humanize.Comma(all))
	out.line("")
}
