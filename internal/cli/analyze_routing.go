package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/workspace"
)

func routingCommand(s *session) *cobra.Command {
	var alone bool
	command := &cobra.Command{
		Use:   "routing RUN",
		Short: "Count the tokens that each expert of a run was sent",
		Long: "Count the tokens that each expert was sent, from the run's first step to the one that RUN names, and set\n" +
			"them beside the even share. Padding is left out.\n\nRUN is a runtime trace: FILE.tmrun[@STEP] or demo:run.",
		Example: `  tmorph analyze routing demo:run
  # Step 0 alone, for a script
  tmorph analyze routing demo:run@0 --one-step --json`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := s.openWhole(command.Context(), args[0])
			if err != nil {
				return err
			}
			span := workspace.SpanRun
			if alone {
				span = workspace.SpanStep
			}
			report, err := m.RoutingReport(command.Context(), span)
			if err != nil {
				return err
			}
			return s.print(report, func(out *page) { printRouting(out, report) })
		},
	}
	command.Flags().BoolVar(&alone, "one-step", false, "count that step alone")
	return command
}

func printRouting(out *page, report workspace.RoutingReport) {
	var rows [][]string
	for _, layer := range report.Layers {
		var used []workspace.LoadedShare
		var unused []string
		for _, expert := range layer.Experts {
			if expert.Tokens > 0 {
				used = append(used, expert)
			} else {
				unused = append(unused, strconv.FormatInt(expert.Number, 10))
			}
		}
		slices.SortStableFunc(used, func(a, b workspace.LoadedShare) int { return cmp.Compare(b.Tokens, a.Tokens) })
		most, least := "", ""
		if len(used) > 0 {
			most, least = loadText(used[0]), loadText(used[len(used)-1])
		}
		rows = append(rows, []string{
			layer.Label, humanize.Comma(layer.Tokens), strconv.Itoa(len(layer.Experts)), most, least, cmp.Or(strings.Join(unused, ", "), "none"),
		})
	}
	out.table([]column{
		{"Layer", false}, {"Tokens", true}, {"Experts", true}, {"Most used", false}, {"Least used", false}, {"Never used", false},
	}, rows)
	out.line("Steps counted: %s. A load of 1× is the even share.", humanize.Comma(int64(report.Steps)))
}

func loadText(expert workspace.LoadedShare) string {
	return fmt.Sprintf("%d (%.2f×)", expert.Number, *expert.Load)
}
