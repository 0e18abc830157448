package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

// usualFigures fit the width of a terminal.
var usualFigures = []string{"min", "max", "mean", "rms", "kurtosis", "sparsity", "nan_count", "inf_count"}

type statsOptions struct {
	sortBy     string
	allFigures bool
	spectral   bool
	sample     bool
}

func statsCommand(s *session) *cobra.Command {
	var options statsOptions
	command := &cobra.Command{
		Use:   "stats MODEL [GLOB]",
		Short: "Print each tensor's statistics: RMS, extremes, kurtosis and more",
		Long: "Print the figures of every tensor, or of those whose name, path or address matches GLOB.\n" +
			"Only those tensors are read or downloaded.\n\n" + modelHelp + "\n\n" + figureHelp(),
		Example: `  # The tensors with the heaviest tails first
  tmorph stats demo:base --sort kurtosis
  # Only the query projections; the quotes keep * from the shell
  tmorph stats demo:base '*.q_proj.*'
  # One layer, for a script
  tmorph stats demo:base layer.2 --json`,
		Args: arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if by, _ := metric.Find(options.sortBy); options.sample && (options.spectral || by.Cost == metric.Analysis) {
				return wrongCall(command, "a spectrum needs all the values, so it does not go with --sample")
			}
			return runStats(command.Context(), s, args[0], strings.Join(args[1:], ""), options)
		},
	}
	command.Flags().StringVar(&options.sortBy, "sort", "", "order by `FIGURE`, largest first, or by name")
	command.Flags().BoolVar(&options.allFigures, "all", false, "print every figure, as --json does")
	command.Flags().BoolVar(&options.spectral, "spectral", false, "also compute each matrix's spectral norm and ranks")
	command.Flags().BoolVar(&options.sample, "sample", false, "download at most 8 MiB of each remote tensor, for partial figures")
	s.listPluginFigures(command)
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

func figureHelp() string {
	help := "Figures:"
	for _, declared := range metric.OfValues() {
		if declared.Cost != metric.Header {
			help += "\n  " + declared.ID + strings.Repeat(" ", max(2, 16-len(declared.ID))) + declared.Explanation
		}
	}
	return help
}

func runStats(ctx context.Context, s *session, ref, glob string, options statsOptions) error {
	order := workspace.Order{By: options.sortBy, Descending: options.sortBy != "" && options.sortBy != "name"}
	if err := order.Check(); err != nil {
		return err
	}
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	s.noteStep(m, "")
	nodes, err := m.Select(glob)
	if err != nil {
		return err
	}
	// Sorting nothing finds a plugin that is not installed, before any values are read.
	if err := m.Sort(nil, order); err != nil && metric.IsOfPlugin(order.By) {
		return err
	}
	if options.sample {
		return runSampledStats(ctx, s, m, nodes, order, options)
	}
	if err := s.indexBy(ctx, m, nodes, m.IndexAndPlug); err != nil {
		return err
	}
	if err := s.plugRemote(ctx, m, nodes, metric.IsOfPlugin(order.By)); err != nil {
		return err
	}
	s.noteUndecodable(nodes)
	if by, _ := metric.Find(options.sortBy); by.Cost == metric.Analysis || options.spectral {
		options.spectral = true
		if err := s.stating(m)(m.SpectraCost(nodes)); err != nil {
			return err
		}
		if err := m.ComputeSpectra(ctx, nodes); err != nil {
			return err
		}
	}
	if err := m.Sort(nodes, order); err != nil {
		return err
	}
	report := m.Stats(nodes)
	for i := range report.Tensors {
		report.Tensors[i].Analysed = options.spectral
	}
	return s.print(report, func(out *page) { printStats(out, report, options) })
}

// plugRemote deals with tensors whose index is known and whose values are elsewhere. It downloads them only if wanted.
func (s *session) plugRemote(ctx context.Context, m *workspace.Model, nodes []*model.Node, wanted bool) error {
	lacking := m.Unplugged(nodes)
	cost := tql.Cost{Download: workspace.RemoteBytes(lacking)}
	if cost.Download == 0 {
		return nil
	}
	if !wanted {
		s.console.note("tmorph: warning: no figures of plugins for %s, since they need %s; --sort by one to get them",
			english.Plural(len(lacking), "tensor", ""), cost)
		return nil
	}
	if err := s.allowCost(m, cost); err != nil {
		return err
	}
	return m.Plug(ctx, lacking)
}

func runSampledStats(
	ctx context.Context, s *session, m *workspace.Model, nodes []*model.Node, order workspace.Order, options statsOptions,
) error {
	if err := s.allowCost(m, m.SampledStatsCost(nodes)); err != nil {
		return err
	}
	report, err := m.SampledStats(ctx, nodes, order)
	if err != nil {
		return err
	}
	s.noteUndecodable(nodes)
	return s.print(report, func(out *page) { printStats(out, report, options) })
}

func printStats(out *page, report workspace.Stats, options statsOptions) {
	shown := slices.DeleteFunc(slices.Clone(metric.OfValues()), func(declared metric.Metric) bool {
		wanted := slices.Contains(usualFigures, declared.ID) || (options.allFigures && declared.Cost == metric.Index) ||
			(options.spectral && declared.Cost == metric.Analysis)
		return !wanted && declared.ID != options.sortBy
	})
	if len(report.Tensors) > 0 {
		shown = append(shown, report.Tensors[0].Subject.Added()...)
	}
	columns := []column{{"Name", false}, {"Type", false}, {"Shape", true}}
	for _, declared := range shown {
		columns = append(columns, column{declared.Label, true})
	}
	rows := make([][]string, len(report.Tensors))
	for i, one := range report.Tensors {
		rows[i] = []string{one.Name, one.DType, tensor.Shape(one.Shape).String()}
		for _, declared := range shown {
			rows[i] = append(rows[i], workspace.TensorFigure(declared, one.Subject).Text(declared.Unit))
		}
	}
	out.table(columns, rows)
}
