package cli

import (
	"cmp"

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

func infoCommand(s *session) *cobra.Command {
	var withPlanes, withPin bool
	command := &cobra.Command{
		Use:     "info MODEL",
		Short:   "List a model's tensors, from its headers",
		Long:    "List a model's architecture and tensors. Only headers are read.\n\n" + modelHelp,
		Example: "  tmorph info openai-community/gpt2",
		Args:    arguments(1, 1),
		RunE: func(command *cobra.Command, args []string) error {
			m, err := s.openWhole(command.Context(), args[0])
			if err != nil {
				return err
			}
			s.noteStale(command.Context(), m)
			info := m.Info()
			if withPin {
				if info.Pins, err = m.Pin(command.Context()); err != nil {
					return err
				}
			}
			return s.print(info, func(out *page) {
				printInfo(out, m, withPlanes)
				printPins(out, info.Pins)
			})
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
	var rows [][]string
	buffers := 0
	for _, node := range m.Graph.Tensors() {
		if node.IsState() {
			buffers++
		}
		if !node.IsState() || buffers <= mostListedBuffers {
			rows = appendTensorRows(rows, node, "", withPlanes)
		}
	}
	out.table([]column{{"Name", false}, {"Type", false}, {"Shape", true}, {"Bytes", true}, {"Address", false}, {}}, rows)
	if buffers > mostListedBuffers {
		out.line("… and %s more buffers, which --json lists", humanize.Comma(int64(buffers-mostListedBuffers)))
	}

	described := m.Describe()
	printFacts(out, "Config", described.Config)
	printFacts(out, "Metadata", described.Metadata)
	printFacts(out, "Operators", described.Operators)
	printFacts(out, "Model card", described.Card)
	printTypes(out, described.Types)
	// The facts of a comparison have the sizes of each side.
	if m.Pair() == nil {
		described.Facts = append(totals(m), described.Facts...)
	}
	printFacts(out, m.Label, described.Facts)
	if len(m.Choices) > 1 {
		out.line("")
		printChoices(out, m)
	}
}

func appendTensorRows(rows [][]string, node *model.Node, indent string, withPlanes bool) [][]string {
	rows = append(rows, []string{
		indent + cmp.Or(node.Name, node.Label), node.TypeName(), node.Tensor.Shape().String(),
		humanize.IBytes(uint64(node.Bytes)), node.Address, remark(node),
	})
	for _, child := range node.Children {
		if withPlanes && child.Kind == model.KindPlane {
			rows = appendTensorRows(rows, child, indent+"  ", true)
		}
	}
	return rows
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
	whole := m.Subject(m.Graph.Root)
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
