package ops

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
)

const savedWhole = "whole"

func init() {
	register(Operation{
		ID: "extract_lora", Title: "Extract a LoRA", Group: Structure, Base: RequiredBase, Least: 1, Most: 1,
		Summary: "A PEFT adapter that brings the base as near to the operand as its rank allows. " +
			"Norms, biases and heads for a task are saved whole.",
		Params: []Param{
			{
				Name: "rank", Summary: "That of each pair of factors, or the matrix's own if that is lower.", Kind: Whole,
				Required: true, Default: 16, Limits: rankLimits, Slider: [2]float64{1, 256},
			},
			{
				Name: "embeddings", Kind: Text, Choices: []string{"factors", savedWhole},
				Summary: "How the token embedding and the output head are saved. If they are tied, they are always whole.",
			},
		},
		Model: extractLoRA,
	})
}

func extractLoRA(m ModelCall) (*form.Model, error) {
	if m.Base.IsAdapter || m.Operands[0].IsAdapter {
		return nil, fault.New("", "extract_lora takes two whole models, and was given an adapter").WithCure("give that as BASE+ADAPTER")
	}
	calls, err := m.Calls()
	if err != nil {
		return nil, err
	}
	adapter := newPEFTAdapter(m.Base, m.Operands[0])
	var unplaced []string
	for _, c := range calls {
		if c.Node.TiedTo != nil || (c.Base != nil && c.Base.Identity() == c.Operands[0].Values.Identity()) {
			continue
		}
		switch module, leaf := adapter.split(c.Node.Name); {
		case c.Node.Buffer:
		case module == "" || (leaf != weightLeaf && leaf != biasLeaf) || (c.Layout.Matrices > 1 && isStackOfExperts(c.Node)):
			unplaced = append(unplaced, c.Node.Name)
		case leaf == weightLeaf && adapter.takesFactors(c):
			if err := adapter.addFactors(c); err != nil {
				return nil, err
			}
		default:
			adapter.addWhole(c)
		}
	}
	if len(adapter.ranks) == 0 {
		return nil, fault.New("", "no projection or embedding in its scope differs from the base's, so there are no factors").
			WithCure("give the tuned model as the operand, and widen the scope to one of them")
	}
	if len(unplaced) > 0 {
		m.Notify(fault.New("", "the adapter leaves out %s, such as %s: it holds only modules' weights and biases, and no stack of experts",
			english.Plural(len(unplaced), "tensor", ""), unplaced[0]).
			WithCure("if they changed, use low_rank with a base, which gives a whole model"))
	}
	return adapter.model(m.BaseReference)
}

func meaningOf(node *model.Node, axis int) string {
	if axis >= len(node.Axes) {
		return ""
	}
	return node.Axes[axis].Meaning
}

func isStackOfExperts(node *model.Node) bool { return meaningOf(node, 0) == "expert" }

func isTokenEmbedding(node *model.Node) bool {
	return node.Block == model.BlockEmbedding && meaningOf(node, 0) == "vocabulary"
}

// takesFactors is true of the weights of linear layers and of the token embedding, which are all that PEFT surely wraps.
func (p *peftAdapter) takesFactors(c Call) bool {
	if c.Base == nil || len(c.Shape()) != 2 {
		return false
	}
	switch meaningOf(c.Node, 0) {
	case "out", "in":
		return true
	case "vocabulary":
		// With factors for weights that are tied, PEFT gives one model while it runs and another once it has merged.
		own, found := p.base.Graph().Find(c.Node.Name)
		wasUntied := !found || own.Name != c.Node.Name || len(own.Aliases) > len(c.Node.Aliases)
		return c.Params.Text("embeddings") != savedWhole && !wasUntied && !p.isTied(c.Node)
	case "":
		inLayer := slices.ContainsFunc(c.Node.Ancestors(), func(above *model.Node) bool { return above.Kind == model.KindLayer })
		return inLayer && !strings.Contains(strings.ToLower(c.Node.Name), "embed")
	}
	return false
}
