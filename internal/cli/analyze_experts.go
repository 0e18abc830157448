package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/metric"
	"tensormorph/internal/workspace"
)

const printedPairsOfLayer = 3

func expertsCommand(s *session) *cobra.Command {
	var by string
	command := &cobra.Command{
		Use:   "experts MODEL",
		Short: "Rank the layers by their most alike experts",
		Long: "Compare the experts within each layer, and print the nearest pairs. The layer with the most alike pair\n" +
			"comes first.\n\n" + modelHelp,
		Example: "  tmorph analyze experts demo:base --by subspaces",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := s.openWhole(command.Context(), args[0])
			if err != nil {
				return err
			}
			report, err := m.ExpertsReport(command.Context(), by, s.stating(m))
			if err != nil {
				return err
			}
			return s.print(report, func(out *page) { printExperts(out, report, by) })
		},
	}
	command.Flags().StringVar(&by, "by", units.ByWeights, measureHelp)
	return command
}

func printExperts(out *page, report workspace.ExpertsReport, by string) {
	measure := "Cosine"
	if by == units.BySubspaces {
		measure = "Overlap"
	}
	var rows [][]string
	for _, layer := range report.Layers {
		lead := []string{layer.Path, strconv.Itoa(layer.Experts), figureText(layer.Median, metric.Ratio, report.Exactness)}
		for _, pair := range layer.Nearest[:min(len(layer.Nearest), printedPairsOfLayer)] {
			rows = append(rows, append(lead, fmt.Sprint(pair.A, " and ", pair.B), figureText(pair.Value, metric.Ratio, report.Exactness)))
			lead = make([]string, len(lead))
		}
	}
	out.table([]column{{"Layer", false}, {"Experts", true}, {"Median pair", true}, {"Nearest pairs", false}, {measure, true}}, rows)
	for _, reason := range report.Skipped {
		out.line("Skipped %s", reason)
	}
	printExactness(out, report.Exactness)
}
