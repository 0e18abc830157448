package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

type renderer struct {
	*session
	command *cobra.Command
	output  string
	request api.PictureRequest
}

func renderCommand(s *session) *cobra.Command {
	r := &renderer{session: s}
	r.command = &cobra.Command{
		Use:   "render MODEL [TENSOR]",
		Short: "Draw a heatmap, a plot or an overview to PNG or SVG",
		Long: "Draw a picture to the file that -o names, in the format of its extension. TENSOR is a name, a slice or an\n" +
			"expression, which gets a heatmap. A layer, a module or the whole model gets an overview.\n\n" + modelHelp,
		Example: `  # A heatmap of one tensor, and every layer in one picture
  tmorph render demo:base layer.0.attn.q_proj -o q.png
  tmorph render demo:base -o model.png
  # Singular values, for a paper
  tmorph render demo:base layer.0.attn.q_proj --view spectrum --theme light -o q.svg
  # One figure over the layers
  tmorph render demo:base --view profile --metric kurtosis -o kurtosis.svg
  # What a fine-tune changed in one tensor
  tmorph render demo:base..demo:tuned layer.0.attn.q_proj --shading diff -o change.png`,
		Args: arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return r.run(command.Context(), args[0], strings.Join(args[1:], ""))
		},
	}
	r.addFlags()
	s.addMappingFlags(r.command)
	s.addYesFlag(r.command)
	return r.command
}

func (r *renderer) addFlags() {
	flags, request, words := r.command.Flags(), &r.request, workspace.KnownPictureWords()
	flags.SortFlags = false
	flags.StringVarP(&r.output, "output", "o", "", "the `FILE` to write, or - for stdout")
	flags.StringVar(&request.Format, "format", "", "the `FORMAT`, png or svg, if the extension does not say")
	flags.StringVar(&request.View, "view", "", "the `VIEW`: "+english.WordSeries(words.Views, "or"))
	flags.StringVar(&request.Theme, "theme", "dark", "the `THEME`: dark or light")
	flags.StringVar(&request.Size, "size", "", "`WIDTHxHEIGHT` in pixels; text grows with it")
	flags.StringVar(&request.Title, "title", "", "the `TEXT` above the picture")
	flags.StringVar(&request.Scale, "scale", "", "the `SCALE` of the colours or the upright axis: linear, log or symlog")
	flags.StringVar(&request.Range, "range", "", "the `LOW,HIGH` of that scale; for a histogram that of the values, or all")
	flags.StringVar(&request.Shading, "shading", "", "a heatmap's `SHADING`: "+strings.Join(words.Shadings, ", ")+" or plugin.ID")
	flags.Int64Var(&request.Rank, "rank", 0, "the rank `K` of lowrank and residual (default 16)")
	flags.Float64Var(&request.Threshold, "threshold", 0, "in `SIGMAS`, for sparsity (default 0) and outliers (default 4)")
	flags.BoolVar(&request.NoRings, "no-rings", false, "leave a heatmap's outliers unmarked")
	flags.StringVar(&request.Matrix, "matrix", "", "keep to matrix `N` of a stack, or to FROM:TO")
	flags.StringVar(&request.Rows, "rows", "", "keep to the rows `FROM:TO`, or to one")
	flags.StringVar(&request.Cols, "cols", "", "keep to the columns `FROM:TO`, or to one")
	flags.BoolVar(&request.Magnitudes, "magnitudes", false, "count a histogram's magnitudes, on a log axis")
	flags.IntVar(&request.Top, "top", 0, "keep a spectrum to its `K` largest values")
	flags.BoolVar(&request.LogRank, "log-rank", false, "give a spectrum's ranks a log axis")
	flags.StringVar(&request.Components, "components", "", "the two `X,Y` to draw, counted from 1 (default 1,2)")
	flags.StringVar(&request.Of, "of", "", "the `UNIT` that a similarity compares: head, expert or layer")
	flags.StringVar(&request.By, "by", "", "its `MEASURE`: weights (the default) or subspaces")
	flags.StringVar(&request.Metric, "metric", "", "the `FIGURE` of a profile, or a numeric TQL expression (default rms)")
	flags.StringVar(&request.Over, "over", "", "the `UNITS` that a profile runs over: layers or experts")
	flags.StringVar(&request.Kinds, "kinds", "", "the `KINDS` of tensor in a profile: matrices, vectors or all")
	flags.StringVar(&request.Filter, "filter", "", "keep a picture of a group to the tensors that match `TQL`")
}

// narrowFlags mean something only to some views, and then perhaps only to some shadings.
var narrowFlags = []struct{ flag, views, shadings string }{
	{"shading", "heatmap or overview", ""},
	{"rank", "heatmap", "lowrank or residual"},
	{"threshold", "heatmap or overview", "sparsity or outliers"},
	{"no-rings", "heatmap", ""},
	{"matrix", "heatmap or histogram or spectrum or components", ""},
	{"rows", "heatmap or histogram", ""},
	{"cols", "heatmap or histogram", ""},
	{"magnitudes", "histogram", ""},
	{"top", "spectrum", ""},
	{"log-rank", "spectrum", ""},
	{"components", "components", ""},
	{"of", "similarity", ""},
	{"by", "similarity", ""},
	{"scale", "heatmap or histogram or profile or spectrum or whatif or overview", ""},
	{"range", "heatmap or histogram or profile or spectrum or similarity or whatif or overview", ""},
	{"metric", "profile", ""},
	{"over", "profile", ""},
	{"kinds", "profile", ""},
	{"filter", "profile or similarity or whatif or overview", ""},
}

// checkFlags refuses one that would be ignored.
func (r *renderer) checkFlags(view string) error {
	isAmong := func(word, choices string) bool { return slices.Contains(strings.Split(choices, " or "), word) }
	for _, narrow := range narrowFlags {
		switch {
		case !r.command.Flags().Changed(narrow.flag):
		case !isAmong(view, narrow.views):
			return wrongCall(r.command, "--%s goes with --view %s, not %s", narrow.flag, narrow.views, view)
		case narrow.shadings != "" && !isAmong(r.request.Shading, narrow.shadings):
			return wrongCall(r.command, "--%s goes with --shading %s", narrow.flag, narrow.shadings)
		}
	}
	return nil
}

func (r *renderer) chooseFormat() error {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(r.output), "."))
	switch {
	case r.output == "":
		return wrongCall(r.command, "-o FILE is missing")
	case r.output == standardOutput && r.request.Format != "svg" && isTerminal(os.Stdout):
		return fault.New("", "a terminal cannot show png").WithCure("name a file, or pipe the output")
	case r.request.Format != "" || r.output == standardOutput:
	case extension == "png" || extension == "svg":
		r.request.Format = extension
	default:
		return fault.New(r.output, "the name does not say what kind of picture this is").WithCure("end it in .png or .svg")
	}
	return workspace.CheckPicture(r.request)
}

func (r *renderer) run(ctx context.Context, ref, reference string) error {
	if err := r.chooseFormat(); err != nil {
		return err
	}
	m, err := r.open(ctx, ref)
	if err != nil {
		return err
	}
	planned, err := r.plan(ctx, m, reference)
	if err != nil {
		return err
	}
	r.noteFindings(m)
	if err := r.allowCost(m, planned.Cost()); err != nil {
		return err
	}
	if err := planned.Fetch(ctx); err != nil {
		return err
	}
	file, err := planned.Draw(ctx)
	if err != nil {
		return err
	}
	return r.write(file)
}

func (r *renderer) plan(ctx context.Context, m *workspace.Model, reference string) (*workspace.Picture, error) {
	if r.output != standardOutput {
		if err := m.CheckOutput(r.output); err != nil {
			return nil, err
		}
	}
	node, err := m.Operand(reference)
	if err != nil {
		return nil, err
	}
	// One tensor of a damaged checkpoint can be drawn, but a group might silently lack some.
	if err := m.Damage(); err != nil && (node.Values == nil || r.request.View == "profile") {
		return nil, err
	}
	// A filter knows only the figures that are indexed.
	if r.request.Filter != "" {
		if err := r.indexFor(ctx, m, r.request.Filter); err != nil {
			return nil, err
		}
	}
	planned, err := m.Picture(ctx, node, r.request)
	if err != nil {
		return nil, err
	}
	return planned, r.checkFlags(planned.View())
}

func (r *renderer) indexFor(ctx context.Context, m *workspace.Model, filter string) error {
	query, err := tql.CompileFilter(filter)
	if err != nil || !query.NeedsIndex() {
		return err
	}
	if err := r.measure(ctx, m, m.Graph.Tensors()); err != nil {
		return err
	}
	return r.index(ctx, m, m.Graph.Tensors())
}

func (r *renderer) write(file []byte) error {
	if r.output == standardOutput {
		r.console.hideBars()
		_, err := os.Stdout.Write(file)
		return err
	}
	return r.writeFile(r.output, file)
}

func (s *session) writeFile(path string, file []byte) error {
	err := storage.CannotWrite(path, storage.WriteAtomic(storage.FollowLink(path), file))
	if err == nil {
		s.console.note("tmorph: wrote %s", path)
	}
	return err
}
