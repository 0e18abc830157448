package cli

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/export"
	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/workspace"
)

// standardOutput is the path that stands for stdout.
const standardOutput = "-"

type exporter struct {
	*session
	output, format string
	stored, force  bool
}

func exportCommand(s *session) *cobra.Command {
	e := &exporter{session: s}
	command := &cobra.Command{
		Use:   "export MODEL TENSOR",
		Short: "Write a tensor's values to .npy, CSV or safetensors",
		Long: "Write a tensor, a slice or an expression to the file that -o names, in the format of its extension.\n" +
			"A safetensors file also takes a whole module or layer, or / for the model. A .tmrun file takes / of a run.\n\n" + modelHelp,
		Example: `  tmorph export demo:base layer.0.attn.q_proj -o q.npy
  # Eight values of one row, on stdout
  tmorph export demo:base 'embed.token[3, :8]' -o - --format csv
  # A quantised layer, as its codes and scales
  tmorph export demo:q4 layer.0 --stored -o packed.safetensors`,
		Args: arguments(2, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if e.output == "" {
				return wrongCall(command, "-o FILE is missing")
			}
			return e.run(command.Context(), args[0], args[1])
		},
	}
	flags := command.Flags()
	flags.StringVarP(&e.output, "output", "o", "", "the `FILE` to write, or - for stdout")
	flags.StringVar(&e.format, "format", "", "the `FORMAT`: npy, csv, safetensors or tmrun, if the extension does not say")
	flags.BoolVar(&e.stored, "stored", false, "write packed codes and scales as they are, and BF16 or FP8 to .npy as bits")
	flags.BoolVar(&e.force, "force", false, "replace a safetensors or .tmrun file that exists")
	s.addYesFlag(command)
	return command
}

func (e *exporter) run(ctx context.Context, ref, reference string) error {
	if err := e.chooseFormat(); err != nil {
		return err
	}
	m, err := e.workspace().Open(ctx, ref)
	if err != nil {
		return err
	}
	e.noteFindings(m)
	if e.format == runFormat {
		return e.exportRun(ctx, m, reference)
	}
	planned, err := m.Export(reference, e.format, e.stored)
	if err != nil {
		return err
	}
	// One tensor can be saved from a damaged checkpoint, but a group might silently lack some.
	if err := m.Damage(); err != nil && len(planned.Parts) != 1 {
		return err
	}
	if planned.LeftOut > 0 {
		e.console.note(`tmorph: warning: left out %s with only statistics; the level "full" captures the values`,
			english.Plural(planned.LeftOut, "tensor", ""))
	}
	if err := e.checkOutput(m); err != nil {
		return err
	}
	if err := e.allowCost(m, planned.Cost()); err != nil {
		return err
	}
	if err := planned.Fetch(ctx); err != nil {
		return err
	}
	if e.output == standardOutput {
		e.console.hideBars()
		return planned.Write(ctx, os.Stdout)
	}
	return e.save(planned.Describe().Contents, func(out io.Writer) error { return planned.Write(ctx, out) })
}

func (e *exporter) chooseFormat() error {
	if e.format == "" {
		e.format = strings.ToLower(strings.TrimPrefix(filepath.Ext(e.output), "."))
	}
	if e.format == "" && e.output == standardOutput {
		e.format = string(export.CSV)
	}
	if e.format != runFormat && !slices.Contains(export.Formats, export.Format(e.format)) {
		return fault.New(e.output, "%q is no format of values", e.format).
			WithCure("end the name in .npy, .csv or .safetensors, or give one of those to --format")
	}
	return nil
}

func (e *exporter) checkOutput(m *workspace.Model) error {
	if e.output == standardOutput {
		if e.format != string(export.CSV) && isTerminal(os.Stdout) {
			return fault.New("", "a terminal cannot show %s", e.format).WithCure("name a file, or pipe the output")
		}
		return nil
	}
	if err := m.CheckOutput(e.output); err != nil {
		return err
	}
	if _, err := os.Stat(e.output); err == nil && (e.format == string(export.Safetensors) || e.format == runFormat) && !e.force {
		return fault.New(e.output, "this file exists, and may be a model").WithCure("name another, or give --force")
	}
	return nil
}

func (e *exporter) save(contents string, write func(io.Writer) error) error {
	if err := storage.StreamAtomic(storage.FollowLink(e.output), write); err != nil {
		return storage.CannotWrite(e.output, err)
	}
	written, err := os.Stat(e.output)
	if err != nil {
		return err
	}
	e.console.note("tmorph: wrote %s: %s, %s", e.output, contents, humanize.IBytes(uint64(written.Size())))
	return nil
}
