package cli

import (
	"cmp"
	"os"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/dustin/go-humanize"
	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/workspace"
)

// mostListedBuffers keeps the thousands of constants in an operator graph from burying its weights.
const mostListedBuffers = 200

// listingGCPercent lets the heap grow far between collections, since a listing keeps nearly all that it allocates.
const listingGCPercent = 1200

func infoCommand(s *session) *cobra.Command {
	var withPlanes, withPin bool
	command := &cobra.Command{
		Use:   "info MODEL",
		Short: "List a model's tensors, from its headers",
		Long:  "List a model's architecture and tensors. Only headers are read.\n\n" + modelHelp,
		Example: `  tmorph info demo:base
  # On the Hub, with no download of weights
  tmorph info openai-community/gpt2
  # The codes and scales of a quantised model
  tmorph info demo:q4 --planes`,
		Args: arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			debug.SetGCPercent(listingGCPercent)
			m, err := s.openWhole(command.Context(), args[0])
			if err != nil {
				return err
			}
			s.noteStale(command.Context(), m)
			var pins []workspace.SourcePin
			if withPin {
				if pins, err = m.Pin(command.Context()); err != nil {
					return err
				}
			}
			s.console.hideBars()
			out := newPage(os.Stdout)
			if s.asJSON {
				err = m.WriteInfo(out.Writer, pins)
			} else {
				printInfo(out, m, withPlanes)
				printPins(out, pins)
			}
			return cmp.Or(err, out.Flush())
		},
	}
	command.Flags().BoolVar(&withPlanes, "planes", false, "also list the codes and scales under each packed tensor, as --json does")
	command.Flags().BoolVar(&withPin, "pin", false, "also give the commit and the SHA-256 of the weights, which may mean reading them once")
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

// printInfo ends with the totals, so that they are still on the screen after a long list.
func printInfo(out *page, m *workspace.Model, withPlanes bool) {
	// The totals are added up on another core meanwhile.
	var described api.Model
	var describing sync.WaitGroup
	describing.Go(func() {
		// The facts of a comparison have the sizes of each side.
		if described = m.Describe(); m.Pair() == nil {
			described.Facts = append(totals(m), described.Facts...)
		}
	})
	list := tensorList{rows: make([][]string, 0, len(m.Graph.Tensors())), withPlanes: withPlanes, sizes: map[int64][]sizeWords{}}
	buffers := 0
	for _, node := range m.Graph.Tensors() {
		if node.IsState() {
			buffers++
		}
		if !node.IsState() || buffers <= mostListedBuffers {
			list.add(node, "")
		}
	}
	out.table([]column{{"Name", false}, {"Type", false}, {"Shape", true}, {"Bytes", true}, {"Address", false}, {}}, list.rows)
	if buffers > mostListedBuffers {
		out.line("… and %s more buffers, which --json lists", humanize.Comma(int64(buffers-mostListedBuffers)))
	}

	describing.Wait()
	printFacts(out, "Config", described.Config)
	printFacts(out, "Metadata", described.Metadata)
	printFacts(out, "Operators", described.Operators)
	printFacts(out, "Model card", described.Card)
	printTypes(out, described.Types)
	printFacts(out, m.Label, described.Facts)
	if len(m.Choices) > 1 {
		out.line("")
		printChoices(out, m)
	}
}

// tensorList is the rows of the table of tensors.
type tensorList struct {
	rows       [][]string
	withPlanes bool
	cells      model.Slab[string]
	sizes      map[int64][]sizeWords // by bytes: thousands of tensors have the same few
}

type sizeWords struct {
	of           tensor.Shape
	shape, bytes string
}

// mostShapes bounds the search among the shapes of one size.
const mostShapes = 8

func (l *tensorList) sizeOf(node *model.Node) sizeWords {
	shape, known := node.Tensor.Shape(), l.sizes[node.Bytes]
	for _, size := range known {
		if slices.Equal(size.of, shape) {
			return size
		}
	}
	size := sizeWords{shape, shape.String(), humanize.IBytes(uint64(node.Bytes))}
	l.sizes[node.Bytes] = append(known[:min(len(known), mostShapes)], size)
	return size
}

func (l *tensorList) add(node *model.Node, indent string) {
	size := l.sizeOf(node)
	row := [...]string{indent + cmp.Or(node.Name, node.Label), node.TypeName(), size.shape, size.bytes, node.Address, remark(node)}
	l.rows = append(l.rows, append(l.cells.Make(len(row))[:0], row[:]...))
	for _, child := range node.Children {
		if l.withPlanes && child.Kind == model.KindPlane {
			l.add(child, indent+"  ")
		}
	}
}

func remark(node *model.Node) string {
	why := tensor.WhyUnreadable(node.Tensor)
	switch {
	case tensor.RecordOf(node.Tensor) != nil && tensor.WhyUntiled(node.Tensor) == nil:
		return "statistics of tiles only"
	case tensor.RecordOf(node.Tensor) != nil:
		return "statistics only"
	case why != nil:
		return "no values: " + fault.From(why).Cause
	case node.IsState():
		return "buffer"
	case node.Capture != nil && node.Bytes == 0 && len(node.Notes) > 0:
		return "same as " + node.Notes[0].Text
	case node.TiedTo != nil:
		return "tied to " + node.TiedTo.Name
	case node.Inferred:
		return "address inferred"
	}
	return ""
}

// printFacts cuts long values, such as a chat template, to one line. The JSON has them whole.
func printFacts(out *page, title string, facts []api.Fact) {
	if len(facts) == 0 {
		return
	}
	rows := make([][]string, len(facts))
	for i, fact := range facts {
		rows[i] = []string{fact.Label, runewidth.Truncate(fact.Value, widestColumn, "…")}
	}
	out.line("")
	out.heading(title)
	out.table(make([]column, 2), rows)
}

func printTypes(out *page, types []api.TypeShare) {
	rows := make([][]string, len(types))
	for i, one := range types {
		rows[i] = []string{
			one.DType, humanize.Comma(int64(one.Tensors)), humanize.Comma(one.Values), humanize.IBytes(uint64(one.Bytes)),
			metric.Value{Defined: true, Number: one.Share}.Text(metric.Share),
		}
	}
	out.line("")
	out.table([]column{{"Type", false}, {"Tensors", true}, {"Values", true}, {"Bytes", true}, {"Share", true}}, rows)
}

func totals(m *workspace.Model) (facts []api.Fact) {
	whole := m.Whole()
	hasOnlyCaptures := m.Run() != nil && m.Graph.Root.Parameters == 0
	for _, declared := range metric.All() {
		isOfWeights := declared.ID == "parameters" || declared.ID == "bits_per_weight"
		if declared.Cost == metric.Header && (!isOfWeights || !hasOnlyCaptures) {
			facts = append(facts, api.Fact{Label: declared.Label, Value: declared.Of(whole).Text(declared.Unit)})
		}
	}
	return facts
}

func printChoices(out *page, m *workspace.Model) {
	var rows [][]string
	for _, choice := range m.Choices {
		state := ""
		if choice.Label == m.Chosen {
			state = "shown above"
		}
		rows = append(rows, []string{choice.Ref, choice.Detail, state})
	}
	out.table([]column{{"Checkpoints (name one as MODEL to choose it)", false}, {"Size", true}, {}}, rows)
}
