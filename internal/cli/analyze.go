package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

const matrixHelp = "TENSOR is a name, path or address, a slice such as 'wte.weight[:1000]', or a TQL expression."

const measureHelp = "the `MEASURE`: weights for their cosine, or subspaces for their overlap"

func analyzeCommand(s *session) *cobra.Command {
	command := &cobra.Command{
		Use:     "analyze",
		Aliases: []string{"analyse"},
		Short:   "Find outlier channels, singular values, similar heads and experts",
		Long: "Look into the structure of matrices, which costs more than their figures do. A high cost is stated first,\n" +
			"results are kept for next time, and an estimate is marked with ≈.",
		Example: `  tmorph analyze spectrum demo:base layer.0.attn.q_proj
  tmorph analyze experts demo:base`,
		Annotations: map[string]string{onlyGroups: "yes"},
		Args: func(command *cobra.Command, args []string) error {
			// Anything but a slip is likely a model, which the message below suits better.
			if len(args) > 0 && similarCommand(command, args[0]) != "" {
				return noSuchCommand(command, args[0])
			}
			return nil
		},
		RunE: func(command *cobra.Command, _ []string) error {
			return wrongCall(command, "it takes spectrum, components, similarity, outliers, experts or routing first")
		},
	}
	analyses := []*cobra.Command{
		spectrumCommand(s), componentsCommand(s), similarityCommand(s), outliersCommand(s), expertsCommand(s), routingCommand(s),
	}
	for _, one := range analyses {
		s.addJSONFlag(one)
		s.addYesFlag(one)
		command.AddCommand(one)
	}
	return command
}

// stating says a high cost, and asks only about a large download: the computation is what the command was called for.
func (s *session) stating(m *workspace.Model) func(tql.Cost) error {
	return func(cost tql.Cost) error {
		if cost.String() == "" {
			return nil
		}
		return s.consent(m.Label, "this needs "+cost.String(), cost.Download)
	}
}

// openMatrix refuses a stack, since a report is of one matrix.
func (s *session) openMatrix(ctx context.Context, ref, reference string) (*workspace.Model, *model.Node, error) {
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return nil, nil, err
	}
	node, err := m.Operand(reference)
	if err == nil && node.Values != nil && node.Layout.Matrices > 1 {
		err = fault.New(node.Path, "it is a stack of %d matrices", node.Layout.Matrices).WithCure("take one, as in '%s[0]'", reference)
	}
	return m, node, err
}

func spectrumCommand(s *session) *cobra.Command {
	var top int
	command := &cobra.Command{
		Use:   "spectrum MODEL TENSOR",
		Short: "Print a matrix's singular values, spectral norm and ranks",
		Long: "Print a matrix's singular values, its spectral norm, and its stable and effective rank.\n\n" +
			matrixHelp + "\n\n" + modelHelp,
		Example: `  tmorph analyze spectrum demo:base layer.0.attn.q_proj
  # Is a change of low rank? The 16 largest values tell
  tmorph analyze spectrum demo:base..demo:tuned layer.0.attn.q_proj --top 16`,
		Args: arguments(2, 2),
		RunE: func(command *cobra.Command, args []string) error {
			m, node, err := s.openMatrix(command.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			report, err := m.SpectrumReport(command.Context(), node, top, s.stating(m))
			if err != nil {
				return err
			}
			return s.print(report, func(out *page) { printSpectrum(out, report, top > 0) })
		},
	}
	command.Flags().IntVar(&top, "top", 0, "find only the largest `N`, which is quicker for a large matrix")
	return command
}

func componentsCommand(s *session) *cobra.Command {
	var top int
	command := &cobra.Command{
		Use:   "components MODEL TENSOR",
		Short: "Print the principal components of a matrix's rows",
		Long: "Print how much of the variance of a matrix's rows lies along each principal component, and the rows or\n" +
			"tokens at its two ends.\n\n" + matrixHelp + "\n\n" + modelHelp,
		Example: "  tmorph analyze components demo:base embed.token",
		Args:    arguments(2, 2),
		RunE: func(command *cobra.Command, args []string) error {
			if top < 1 {
				return wrongCall(command, "--top takes a number from 1 up")
			}
			m, node, err := s.openMatrix(command.Context(), args[0], args[1])
			if err != nil {
				return err
			}
			report, err := m.ComponentsReport(command.Context(), node, top, s.stating(m))
			if err != nil {
				return err
			}
			return s.print(report, func(out *page) { printComponents(out, report) })
		},
	}
	command.Flags().IntVar(&top, "top", 8, "find the first `N`")
	return command
}

func similarityCommand(s *session) *cobra.Command {
	var of, by string
	command := &cobra.Command{
		Use:   "similarity MODEL [NODE]",
		Short: "Compare heads, experts or layers, each with each",
		Long: "Compare the heads, experts or layers of a model, of one layer, block or tensor, or of the tensors that\n" +
			"match a glob.\n\n" + modelHelp,
		Example: `  # The experts of one layer
  tmorph analyze similarity demo:base layer.2 --of expert --by subspaces
  # The layers, by their query projections
  tmorph analyze similarity demo:base '*.q_proj.*' --of layer`,
		Args: arguments(1, 2),
		RunE: func(command *cobra.Command, args []string) error {
			return runSimilarity(command.Context(), s, args[0], strings.Join(args[1:], ""), of, by)
		},
	}
	command.Flags().StringVar(&of, "of", "", "the `UNIT` to compare: head, expert or layer (default: the largest of which there are two)")
	command.Flags().StringVar(&by, "by", units.ByWeights, measureHelp)
	return command
}

func runSimilarity(ctx context.Context, s *session, ref, reference, of, by string) error {
	m, err := s.openWhole(ctx, ref)
	if err != nil {
		return err
	}
	subject, tensors := m.Graph.Root, []*model.Node(nil)
	if node, found := m.Graph.Find(reference); found {
		subject, tensors = node, node.ValuesUnder()
	} else if tensors, err = m.Select(reference); err != nil {
		return err
	}
	if of == "" {
		kinds := units.KindsIn(tensors)
		if len(kinds) == 0 {
			return fault.New(reference, "there are no two heads, experts or layers here").
				WithCure("name a layer or an attention block, or leave NODE out")
		}
		of = string(kinds[len(kinds)-1])
	}
	found, err := m.Similarity(ctx, subject, tensors, of, by, s.stating(m))
	if err != nil {
		return err
	}
	report := m.SimilarityReport(found)
	return s.print(report, func(out *page) { printSimilarity(out, report) })
}
