package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/workspace"
)

type indexReport struct {
	workspace.Origin
	// Indexed and Reused count the tensors that were read now, and those that the index already held.
	Indexed   int      `json:"indexed"`
	Reused    int      `json:"reused"`
	BytesRead int64    `json:"bytes_read"`
	Folders   []string `json:"folders"`
}

func indexCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:   "index MODEL",
		Short: "Build a model's tile index ahead of time",
		Long: "Read every value once, and keep the statistics of each tile under TMORPH_CACHE.\n" +
			"A model on the Hub is downloaded into the Hub's cache.\n\n" + modelHelp,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error { return runIndex(command.Context(), s, args[0]) },
	}
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

func runIndex(ctx context.Context, s *session, ref string) error {
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	all := m.Graph.Tensors()
	due, start := m.Unindexed(all), time.Now()
	if err := s.measure(ctx, m, all); err != nil {
		return err
	}
	if err := s.index(ctx, m, due); err != nil {
		return err
	}
	took := time.Since(start).Round(time.Millisecond)
	report := indexReport{
		Origin:  m.Origin(),
		Indexed: len(due),
		Reused:  len(all) - len(due) - s.noteUndecodable(all),
		Folders: m.IndexFolders(),
	}
	for _, node := range due {
		report.BytesRead += node.Bytes
	}
	return s.print(report, func(out *page) {
		if report.Indexed > 0 {
			out.line("Indexed %s (%s) of %s in %v.", english.Plural(report.Indexed, "tensor", ""),
				humanize.IBytes(uint64(report.BytesRead)), m.Label, took)
		}
		if report.Reused > 0 || report.Indexed == 0 {
			out.line("The index already held %s of %s.", english.Plural(report.Reused, "tensor", ""), m.Label)
		}
		for _, folder := range report.Folders {
			out.line("%s", folder)
		}
	})
}

// noteUndecodable warns once of the tensors that can be listed and not read, and counts them.
func (s *session) noteUndecodable(nodes []*model.Node) (count int) {
	var first error
	for _, node := range nodes {
		if why := tensor.WhyUnmeasurable(node.Tensor); why != nil {
			if count++; first == nil {
				first = why
			}
		}
	}
	if count > 0 {
		s.console.note("tmorph: warning: no figures for %s: %v", english.Plural(count, "tensor", ""), first)
	}
	return count
}
