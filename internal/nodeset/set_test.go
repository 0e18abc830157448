package nodeset_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/adapter"
	"tensormorph/internal/model"
	"tensormorph/internal/nodeset"
	"tensormorph/internal/tensor"
)

// mixture is a header-only model whose experts are separate tensors, or stacks with parts.
func mixture(layers, experts int64, isStacked bool) *model.Graph {
	inventory := model.Inventory{Name: "mixture", Config: map[string]any{"model_type": "qwen3_moe"}}
	add := func(name string, shape ...int64) {
		header := tensor.NewUnreadable(tensor.F32, shape, 0, errors.New("only a header"))
		inventory.Entries = append(inventory.Entries, model.Entry{Name: name, Tensor: header})
	}
	add("model.embed_tokens.weight", 32, 8)
	add("model.norm.weight", 8)
	for layer := range layers {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		for _, role := range []string{"q", "k", "v", "o"} {
			add(prefix+"self_attn."+role+"_proj.weight", 8, 8)
		}
		add(prefix+"input_layernorm.weight", 8)
		add(prefix+"mlp.gate.weight", experts, 8)
		if isStacked {
			add(prefix+"mlp.experts.gate_up_proj", experts, 6, 8)
			add(prefix+"mlp.experts.down_proj", experts, 8, 3)
			continue
		}
		for expert := range experts {
			add(fmt.Sprintf("%smlp.experts.%d.up_proj.weight", prefix, expert), 3, 8)
			add(fmt.Sprintf("%smlp.experts.%d.down_proj.weight", prefix, expert), 8, 3)
		}
	}
	return adapter.Build(inventory)
}

func read(graph *model.Graph, text string) *nodeset.Set {
	return nodeset.Of(graph.Root, nodeset.NewReader(graph).Nodes(text)...)
}

func nodesUnder(root *model.Node, keep func(*model.Node) bool) (nodes []*model.Node) {
	root.Walk(func(node *model.Node) bool {
		if keep(node) {
			nodes = append(nodes, node)
		}
		return true
	})
	return nodes
}

func leavesUnder(root *model.Node) []*model.Node {
	return nodesUnder(root, func(node *model.Node) bool { return len(node.Children) == 0 })
}

func TestSetsAreSpeltByTheirOutermostNodesInRanges(t *testing.T) {
	separate, stacked := mixture(4, 3, false), mixture(4, 3, true)
	for _, c := range []struct {
		graph      *model.Graph
		text, want string
	}{
		{separate, "/layer/*/attn/q", "/layer/0..3/attn/q/weight"},
		{separate, "/layer/3/attn;/layer/0..1/attn", "/layer/0..1/attn;/layer/3/attn"},
		{separate, "/layer/1..2/moe/expert/*/up/weight", "/layer/1..2/moe/expert/0..2/up/weight"},
		{separate, "/layer/2/attn/q;/layer/2/attn/k;/layer/2/attn/v;/layer/2/attn/o", "/layer/2/attn"},
		{separate, "/layer/*;/embed;/final_norm", "/"},
		{separate, "/layer/3..99;/vision;/layer/01;;/layer/2..1", "/layer/3"},
		{stacked, "/layer/0/moe/expert/*/down/weight", "/layer/0/moe/experts/down/weight"},
		{stacked, "/layer/0/moe/expert/1", "/layer/0/moe/expert/1/gate/weight;/layer/0/moe/expert/1/up/weight;" +
			"/layer/0/moe/expert/1/down/weight"},
	} {
		if got := read(c.graph, c.text).String(); got != c.want {
			t.Errorf("%s is spelt %s, want %s", c.text, got, c.want)
		}
	}
}

func TestSetsAgreeWithPlainListsOfLeavesAndSurviveTheirText(t *testing.T) {
	graphs := []*model.Graph{mixture(4, 3, false), mixture(3, 3, true)}
	rapid.Check(t, func(t *rapid.T) {
		graph := graphs[rapid.IntRange(0, 1).Draw(t, "graph")]
		all := nodesUnder(graph.Root, func(*model.Node) bool { return true })
		set, held := nodeset.Of(graph.Root), map[*model.Node]bool{}
		for range rapid.IntRange(1, 30).Draw(t, "edits") {
			node := all[rapid.IntRange(0, len(all)-1).Draw(t, "node")]
			adds := rapid.Bool().Draw(t, "adds")
			if adds {
				set = set.Union(nodeset.Of(graph.Root, node))
			} else {
				set = set.Minus(nodeset.Of(graph.Root, node))
			}
			for _, leaf := range leavesUnder(node) {
				held[leaf] = adds
			}
		}
		for _, node := range all {
			want := shareByCounting(node, held)
			if got, asSet := set.Share(node), set.ShareOfSet(nodeset.Of(graph.Root, node)); got != want || asSet != want {
				t.Fatalf("%s holds %v of %s, and %v of its set, want %v", set, got, node.Address, asSet, want)
			}
		}
		if again := read(graph, set.String()); !slices.Equal(again.Outermost(), set.Outermost()) {
			t.Fatalf("%s is read back as %s", set, again)
		}
	})
}

func shareByCounting(node *model.Node, held map[*model.Node]bool) nodeset.Share {
	leaves := leavesUnder(node)
	total := len(leaves)
	switch len(slices.DeleteFunc(leaves, func(leaf *model.Node) bool { return !held[leaf] })) {
	case 0:
		return nodeset.None
	case total:
		return nodeset.All
	}
	return nodeset.Some
}

func BenchmarkLinkedExperts(b *testing.B) {
	graph := mixture(61, 384, false)
	reader := nodeset.NewReader(graph)
	for b.Loop() {
		if text := nodeset.Of(graph.Root, reader.Nodes("/layer/*/moe/expert/*/up/weight")...).String(); len(text) > 50 {
			b.Fatal(text)
		}
	}
}
