package workspace_test

import (
	"fmt"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/search"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func openMixture(t testing.TB, layers, experts int) *workspace.Model {
	modules := strings.Fields("input_layernorm post_attention_layernorm mlp.gate self_attn.q_norm self_attn.k_norm")
	for _, role := range []string{"q", "k", "v", "o"} {
		modules = append(modules, "self_attn."+role+"_proj")
	}
	for expert := range experts {
		for _, role := range []string{"gate", "up", "down"} {
			modules = append(modules, fmt.Sprintf("mlp.experts.%d.%s_proj", expert, role))
		}
	}
	tensors := []testkit.Tensor{normalMatrix("model.embed_tokens.weight", 0, 1, 1), normalMatrix("Größe<b>", 0, 1, 1)}
	for layer := range layers {
		for _, module := range modules {
			tensors = append(tensors, testkit.F32(fmt.Sprintf("model.layers.%d.%s.weight", layer, module), []int64{1, 1}, 0))
		}
	}
	w := workspace.New(workspace.Settings{CacheDir: t.TempDir(), ConfigDir: t.TempDir()}, new(progress.Board))
	t.Cleanup(func() { _ = w.Close() })
	m, err := w.Open(t.Context(), testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...)}))
	testkit.Check(t, err)
	return m
}

func TestSearchPutsWhatWasMeantFirst(t *testing.T) {
	m := openMixture(t, 14, 13)
	for want, queries := range map[string][]string{
		"/layer/12/attn/q/weight": {
			"l12 q", "12qproj", "12 q_prj", "q_proj 12", "L12 Q", "12 query proj", "12 q_porj", "lyr12 attn qproj",
			"/layer/12/attn/q", " model.layers.12.self_attn.q_proj.weight[0, 0] ", "layers.12.*q_p",
		},
		"/layer/1/attn/q/weight":             {"1 qproj", "l1 q_proj"},
		"/layer/0/attn/q/weight":             {"q_prj", "qproj", "query projection"},
		"/layer/12":                          {"12", "l12", "layer 12", "layer12", "lyaer 12"},
		"/layer/1":                           {"1", "layer 1"},
		"/layer/3/moe/expert/12":             {"l3 e12", "3 12", "expert 12 layer 3", "l3e12"},
		"/layer/12/moe/expert/3/down/weight": {"12 3 down", "l12 e3 dwn"},
		"/layer/2/moe/router/weight":         {"2 router", "2 mlp.gate"},
		"/layer/0/attn":                      {"attn", "atnn", "attention"},
		"/embed/token/weight":                {"emb", "embed_tokens", "embedding"},
	} {
		for _, query := range queries {
			if found := m.SearchWithin(query, nil).Nodes; len(found) == 0 || found[0].Address != want {
				t.Errorf("%q finds %.300s, want %s", query, fmt.Sprint(found), want)
			}
		}
	}
	for query, want := range map[string]int{
		"zebra": 0, "14 q_proj": 0, "12 qproj": 1, "GRÖßE": 1, "<": 1, "\xff": 0, strings.Repeat("l ", 5000): 0,
	} {
		if got := m.SearchWithin(query, nil).Total; got != want {
			t.Errorf("%.20q has %d matches, want %d", query, got, want)
		}
	}
}

func TestSearchListsLayerOneBeforeLongerNumbers(t *testing.T) {
	m := openMixture(t, 14, 13)
	var layers []string
	for _, found := range m.SearchWithin("1 q_proj", nil).Nodes {
		layers = append(layers, strings.Split(found.Path, ".")[1])
	}
	if got := strings.Join(layers, " "); got != "1 10 11 12 13" {
		t.Errorf("layers %s", got)
	}
	if all := m.SearchWithin("weight", nil); len(all.Nodes) != 500 || all.Total != m.Graph.Root.Tensors-1 {
		t.Errorf("%d of %d", len(all.Nodes), all.Total)
	}
	found, total := search.New(m.Graph).Among("layer.1", func(node *model.Node) bool { return node.Role == "router" })
	if len(found) != total || total != 5 || found[0].Address != "/layer/1/moe/router/weight" {
		t.Errorf("%d admitted nodes of %d", len(found), total)
	}
}

// BenchmarkSearch searches about 500,000 tensors.
func BenchmarkSearch(b *testing.B) {
	m := openMixture(b, 324, 512)
	for _, query := range []string{"l12 q", "weight", "l12 e300 dwn_proj", "*.q_proj.*"} {
		b.Run(query, func(b *testing.B) {
			for b.Loop() {
				m.SearchWithin(query, nil)
			}
		})
	}
}
