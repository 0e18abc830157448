package cli

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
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
	// File is the index that was written to go with the model.
	File string `json:"file,omitempty"`
}

const indexHelp = `Read every value once, and keep the statistics of each tile under TMORPH_CACHE.
A remote model is downloaded, or streamed if it is large.

Several machines can share the work: each runs one --part, and --join makes the parts this machine's index.
An index that lies beside a model is used by whoever opens it, without reading the weights. --beside writes it
there, and -o writes it, with the weights' SHA-256, to be uploaded with them.`

type indexer struct {
	*session
	part, parts, join, output string
	beside                    bool
}

func indexCommand(s *session) *cobra.Command {
	x := &indexer{session: s}
	command := &cobra.Command{
		Use:   "index MODEL",
		Short: "Read a model once, so that views and commands need not wait",
		Long:  indexHelp + "\n\n" + modelHelp,
		Example: `  tmorph index demo:base
  # For everyone who opens this folder
  tmorph index ./model --beside
  # On two machines, and then on the one that wants the index
  tmorph index demo:tuned --part 1/2 --parts parts
  tmorph index demo:tuned --part 2/2 --parts parts
  tmorph index demo:tuned --join parts`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			if err := x.checkFlags(command); err != nil {
				return err
			}
			return x.run(command.Context(), args[0])
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.BoolVar(&x.beside, "beside", false, "also write the index beside the model")
	flags.StringVarP(&x.output, "output", "o", "", "also write the index into `DIR`, for upload")
	flags.StringVar(&x.part, "part", "", "index only share `I/N`, with I from 1 to N")
	flags.StringVar(&x.parts, "parts", "", "write the part into `DIR`")
	flags.StringVar(&x.join, "join", "", "take the index from the parts, or the published index, in `DIR`")
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

func (x *indexer) checkFlags(command *cobra.Command) error {
	if err := refuseEmpty(command, "part", "parts", "join", "output"); err != nil {
		return err
	}
	switch {
	case (x.part != "") != (x.parts != ""):
		return wrongCall(command, "--part I/N and --parts DIR go together")
	case x.part != "" && (x.join != "" || x.publishes()):
		return wrongCall(command, "--part writes one share, so it does not go with --join, --beside or -o")
	case x.beside && x.output != "":
		return wrongCall(command, "--beside and -o each say where the index goes, so give one")
	}
	x.makesFigures = x.part != "" || x.join != "" || x.publishes()
	if x.makesFigures {
		x.settings.Belief = workspace.NeedProof
	}
	return nil
}

func (x *indexer) publishes() bool { return x.beside || x.output != "" }

func (x *indexer) run(ctx context.Context, ref string) error {
	part, err := parsePart(x.part)
	if err != nil {
		return err
	}
	m, err := x.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	if m.Pair() != nil && (x.part != "" || x.join != "") {
		return fault.New(m.Label, "this is a comparison").WithCure("give --part and --join to `tmorph diff`")
	}
	if x.part != "" {
		return x.writePart(ctx, m, part, x.parts)
	}
	if x.publishes() {
		if _, err := m.PublishedPath(x.output); err != nil {
			return err
		}
	}
	if x.join != "" {
		folder := x.join
		if folder == ref && !storage.IsFolder(folder) {
			folder = m.Ref
		}
		if err := x.joinParts(ctx, m, folder, []string{"index", ref}); err != nil {
			return err
		}
	}
	return x.complete(ctx, m)
}

// complete indexes what is left, and publishes if that was asked for.
func (x *indexer) complete(ctx context.Context, m *workspace.Model) error {
	all := m.Graph.Tensors()
	due, start := m.Unindexed(all), time.Now()
	report := indexReport{Origin: m.Origin(), Indexed: len(due)}
	for _, node := range due {
		report.BytesRead += node.Bytes
	}
	if x.publishes() {
		done, err := m.Publish(ctx, x.output, x.allowingDownload(m))
		if err != nil {
			return err
		}
		report.File, report.Indexed, report.BytesRead = done.File, done.Tensors, done.BytesRead
	}
	if err := x.measure(ctx, m, all); err != nil {
		return err
	}
	if err := x.index(ctx, m, due); err != nil {
		return err
	}
	took := time.Since(start).Round(time.Millisecond)
	report.Reused, report.Folders = len(all)-report.Indexed-x.noteUndecodable(all), m.IndexFolders()
	return x.print(report, func(out *page) {
		if report.Indexed > 0 {
			out.line("Indexed %s (%s) of %s in %v.", english.Plural(report.Indexed, "tensor", ""),
				humanize.IBytes(uint64(report.BytesRead)), m.Label, took)
		}
		switch reused := english.Plural(report.Reused, "tensor", ""); {
		case x.join != "":
			out.line("The joined index holds %s of %s.", reused, m.Label)
		case report.Reused > 0 || report.Indexed == 0:
			out.line("The index already held %s of %s.", reused, m.Label)
		}
		for _, folder := range report.Folders {
			if storage.IsFolder(folder) { // there is none for what a published index holds
				out.line("%s", folder)
			}
		}
		if report.File != "" {
			out.line("Wrote %s.", report.File)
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
