package cli

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/text"
	"tensormorph/internal/workspace"
)

func outliersCommand(s *session) *cobra.Command {
	var search workspace.OutlierSearch
	command := &cobra.Command{
		Use:   "outliers MODEL [GLOB]",
		Short: "Name the outlier channels, and what they cost under quantisation",
		Long: "Find the rows and columns whose norm stands out, and join those that are one dimension of the residual\n" +
			"stream or one neuron. Then measure how much of a scheme's squared error goes if they stay in 16 bits.\n" +
			"The channel that recurs in most tensors comes first. `tmorph whatif --help` lists the schemes.\n\n" + modelHelp,
		Example: "  tmorph analyze outliers openai-community/gpt2\n  tmorph analyze outliers ./model '*.mlp.*' --scheme q4_k --ratio 5",
		Args:    arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if search.Top < 0 {
				return wrongCall(command, "--top cannot be negative")
			}
			return runOutliers(command.Context(), s, args[0], strings.Join(args[1:], ""), search)
		},
	}
	command.Flags().StringVar(&search.Scheme, "scheme", "int4_g128", "measure the cost under `SCHEME`")
	command.Flags().Float64Var(&search.Ratio, "ratio", 3, "a norm stands out from `RATIO` times the median")
	command.Flags().IntVar(&search.Top, "top", 10, "list and keep `N` channels, or 0 for all")
	return command
}

func runOutliers(ctx context.Context, s *session, ref, glob string, search workspace.OutlierSearch) error {
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	nodes, err := m.Operands(glob)
	if err != nil {
		return err
	}
	study, err := m.OutlierStudy(nodes, search)
	if err != nil {
		return err
	}
	if err := s.allowCost(m, study.Cost()); err != nil {
		return err
	}
	if err := study.Download(ctx); err != nil {
		return err
	}
	if err := study.Run(ctx, m.Graph.Root); err != nil {
		return err
	}
	report := study.Report()
	return s.print(report, func(out *page) { printOutliers(out, report.Outliers, study.Skips()) })
}

func printOutliers(out *page, report api.Outliers, skips []api.WhatIfSkip) {
	if report.Tensors == 0 {
		out.line("There is nothing to quantise.")
	} else {
		out.line("%s a norm of at least %g times the median, among %s.",
			english.Plural(report.Found, "channel has", "channels have"), report.Ratio, english.Plural(report.Tensors, "matrix", "matrices"))
	}
	printSkips(out, skips)
	if report.Found == 0 {
		return
	}
	var rows [][]string
	for _, channel := range report.Channels {
		peak := slices.MaxFunc(channel.Lines, func(a, b api.OutlierLine) int { return cmp.Compare(a.Ratio, b.Ratio) })
		rows = append(rows, []string{
			channel.Name, strconv.Itoa(len(channel.Lines)), fmt.Sprintf("%.1f×", peak.Ratio), savedText(channel.Kept), placesOf(channel),
		})
	}
	out.line("")
	out.table([]column{{"Channel", false}, {"Tensors", true}, {"Peak", true}, {"Error saved", true}, {"Stands out in, by layer", false}}, rows)
	out.line("")
	out.table(
		[]column{{report.Scheme + ", uncalibrated", false}, {"bits", true}, {"relF", true}, {"max error", true}, {"Error saved", true}},
		[][]string{
			append(costCells("All quantised", report.Quantised), ""),
			append(costCells(english.Plural(len(report.Channels), "channel", "")+" in 16 bits", report.Kept), savedText(report.Kept)),
		})
	out.line("That keeps %s of %s weights. What is saved is a share of the squared error.",
		humanize.Comma(report.Kept.KeptWeights), humanize.Comma(report.Parameters))
}

func costCells(label string, cost api.OutlierCost) []string {
	return []string{label, ifDefined("%.3f", cost.BitsPerWeight), ifDefined("%#.4g", cost.RelF), ifDefined("%#.3g", cost.MaxError)}
}

func savedText(cost api.OutlierCost) string {
	if cost.Saved == nil {
		return ifDefined("", nil)
	}
	return fmt.Sprintf("%.2f%%", 100**cost.Saved)
}

func ifDefined(format string, number *float64) string {
	if number == nil {
		return "–"
	}
	return fmt.Sprintf(format, *number)
}

// numberedSteps are those that tell tensors of one role apart.
var numberedSteps = regexp.MustCompile(`layer\.\d+\.|expert\.\d+\.|\.weight$`)

// placesOf lists a channel's tensors by role and layer, as in "embed.token; attn.o_proj 0–3, 11".
func placesOf(channel api.OutlierChannel) string {
	var roles []string
	layers := map[string][]int{}
	for _, line := range channel.Lines {
		role := numberedSteps.ReplaceAllString(line.Path, "")
		if !slices.Contains(roles, role) {
			roles = append(roles, role)
		}
		if line.Layer != nil {
			layers[role] = append(layers[role], int(*line.Layer))
		}
	}
	for i, role := range roles {
		slices.Sort(layers[role])
		roles[i] = strings.TrimSpace(role + " " + strings.Join(text.Spans(slices.Compact(layers[role])), ", "))
	}
	return strings.Join(roles, "; ")
}
