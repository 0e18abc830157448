package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/whatif"
	"tensormorph/internal/workspace"
)

type whatIfOptions struct {
	schemes []string
	top     int
}

func whatIfCommand(s *session) *cobra.Command {
	var options whatIfOptions
	command := &cobra.Command{
		Use:   "whatif MODEL [GLOB]",
		Short: "Measure what quantising would do to the weights",
		Long: "Quantise the matrices in memory, or those whose name, path or address matches GLOB, and print the error of\n" +
			"each scheme. The schemes are uncalibrated: they see the weights and no activations. Nothing is written.\n" +
			"A slice or a tensor expression may stand in place of GLOB.\n\n" +
			modelHelp + "\n\n" + whatIfHelp(),
		Example: `  # Every scheme, on one layer
  tmorph whatif demo:base layer.0
  # The tensors that two schemes would hurt most
  tmorph whatif demo:base --scheme q8_0,int3_affine_g64`,
		Args: arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if options.top < 0 {
				return wrongCall(command, "--top cannot be negative")
			}
			return runWhatIf(command.Context(), s, args[0], strings.Join(args[1:], ""), options)
		},
	}
	command.Flags().StringSliceVar(&options.schemes, "scheme", nil, "measure only these `SCHEMES`, and rank the tensors")
	command.Flags().IntVar(&options.top, "top", 10, "with --scheme, rank `N` tensors, or 0 for all")
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

func whatIfHelp() string {
	help := "Schemes:\n" +
		"  q8_0, q6_k, q4_k, nf4, mxfp4, or CODE_tensor, CODE_row or CODE_gN for groups of N inputs, where CODE is " +
		"int2 to int8, int2_affine to int8_affine, fp8_e4m3, fp8_e5m2, ternary_absmean, ternary_absmax or " +
		"ternary_threshold.\n\nFigures:"
	for _, figure := range whatif.Figures {
		help += fmt.Sprintf("\n  %-15s  %s", figure.ID, figure.Explanation)
	}
	return help
}

func parseSchemes(names []string) (schemes []whatif.Scheme, err error) {
	if len(names) == 0 {
		return whatif.Schemes(), nil
	}
	for _, name := range names {
		scheme, err := whatif.Parse(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		if !slices.Contains(schemes, scheme) {
			schemes = append(schemes, scheme)
		}
	}
	return schemes, nil
}

func runWhatIf(ctx context.Context, s *session, ref, glob string, options whatIfOptions) error {
	schemes, err := parseSchemes(options.schemes)
	if err != nil {
		return err
	}
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	nodes, err := m.Operands(glob)
	if err != nil {
		return err
	}
	study := m.Study(nodes, schemes)
	if err := s.allowCost(m, study.Cost()); err != nil {
		return err
	}
	if err := study.Download(ctx); err != nil {
		return err
	}
	if err := study.Run(ctx, m.Graph.Root); err != nil {
		return err
	}
	return s.print(study.Report(), func(out *page) { printStudy(out, study, options) })
}

func printStudy(out *page, study *workspace.Study, options whatIfOptions) {
	if len(study.Trials) == 0 {
		out.line("There is nothing to quantise.")
	} else {
		out.line("Uncalibrated error of %s weights in %s",
			humanize.Comma(study.Weights()), english.Plural(len(study.Trials), "tensor", ""))
	}
	printSkips(out, study.Skips())
	if count := study.NonFinite(); count > 0 {
		out.line("Left out, %s: NaN and infinities are in no figure.", english.Plural(int(count), "weight", ""))
	}
	if count := study.Requantised(); count > 0 {
		out.line("Already quantised, %s: the error is against the values as they decode.", english.Plural(count, "tensor", ""))
	}
	if len(study.Trials) == 0 {
		return
	}
	out.line("")
	printOutcomes(out, study)
	if len(options.schemes) > 0 && len(study.Trials) > 1 {
		for i := range study.Schemes {
			printRanking(out, study, i, options.top)
		}
	}
}

func printSkips(out *page, skips []api.WhatIfSkip) {
	for _, skip := range skips {
		out.line("Left out, %s: %s.", english.Plural(skip.Tensors, "tensor", ""), skip.Reason)
	}
}

func printOutcomes(out *page, study *workspace.Study) {
	columns := whatIfColumns("Scheme")
	if len(study.Trials) > 1 {
		columns = append(columns, column{"Largest relF in", false})
	}
	var rows [][]string
	var notes []string
	for i, scheme := range study.Schemes {
		outcome := study.Outcome(i)
		row := append(whatIfCells(scheme.Name, outcome.Tally), nameOrPath(outcome.Worst))
		if outcome.Note != "" {
			row[0] += " *"
			notes = append(notes, fmt.Sprintf("* %s: %s.", scheme.Name, outcome.Note))
		}
		rows = append(rows, row[:len(columns)])
	}
	out.table(columns, rows)
	for _, note := range notes {
		out.line("%s", note)
	}
}

func printRanking(out *page, study *workspace.Study, scheme, top int) {
	ranked := study.Ranking(scheme, whatif.Tally.RelF)
	if len(ranked) == 0 {
		return
	}
	if top > 0 {
		ranked = ranked[:min(top, len(ranked))]
	}
	rows := make([][]string, len(ranked))
	for i, trial := range ranked {
		rows[i] = whatIfCells(nameOrPath(trial.Node), trial.Tallies[scheme])
	}
	out.line("")
	out.table(whatIfColumns("Hurt most by "+study.Schemes[scheme].Name), rows)
}

func whatIfColumns(first string) []column {
	columns := []column{{first, false}}
	for _, figure := range whatif.Figures {
		columns = append(columns, column{figure.Label, true})
	}
	return columns
}

func whatIfCells(first string, tally whatif.Tally) []string {
	cells := []string{first}
	for _, figure := range whatif.Figures {
		cells = append(cells, figure.Text(tally))
	}
	return cells
}

func nameOrPath(node *model.Node) string {
	switch {
	case node == nil:
		return ""
	case node.Name == "":
		return node.Path
	}
	return node.Name
}
