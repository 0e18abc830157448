package cli

import (
	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/workspace"
)

func infoCommand(s *session) *cobra.Command {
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
			return s.print(m.Info(), func(out *page) { printInfo(out, m) })
		},
	}
	s.addJSONFlag(command)
	s.addYesFlag(command)
	return command
}

// printInfo ends with the totals, so that they are still on the screen after a long list.
func printInfo(out *page, m *workspace.Model) {
	var rows [][]string
	for _, node := range m.Graph.Tensors() {
		rows = append(rows, []string{
			node.Name, string(node.Tensor.DType()), node.Tensor.Shape().String(),
			humanize.IBytes(uint64(node.Bytes)), node.Address, remark(node),
		})
	}
	out.table([]column{{"Name", false}, {"Type", false}, {"Shape", true}, {"Bytes", true}, {"Address", false}, {}}, rows)

	out.line("")
	out.heading(m.Label)
	out.table(make([]column, 2), summaryRows(m))
	if len(m.Choices) > 1 {
		out.line("")
		printChoices(out, m)
	}
}

func remark(node *model.Node) string {
	switch {
	case tensor.WhyUnreadable(node.Tensor) != nil:
		return "cannot be decoded"
	case node.Buffer:
		return "buffer"
	case node.TiedTo != nil:
		return "tied to " + node.TiedTo.Name
	}
	return ""
}

func summaryRows(m *workspace.Model) [][]string {
	var rows [][]string
	whole := m.Subject(m.Graph.Root)
	for _, declared := range metric.All() {
		if declared.Cost == metric.Header {
			rows = append(rows, []string{declared.Label, declared.Of(whole).Text(declared.Unit)})
		}
	}
	for _, fact := range m.Facts() {
		rows = append(rows, []string{fact.Label, fact.Value})
	}
	return rows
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
