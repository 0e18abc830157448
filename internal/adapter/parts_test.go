package adapter

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// positionsOf says where a node's values lie in the stored tensor, with a matrix read as [out, in].
func positionsOf(node *model.Node) []int64 {
	shape := node.Tensor.Shape()
	positions := make([]int64, shape.Count())
	for i := range shape.Count() {
		position := i
		if len(node.Axes) == 2 && node.Axes[0].Meaning == axisIn {
			position = i%shape[0]*shape[1] + i/shape[0]
		}
		if view, ok := node.Tensor.(*tensor.View); ok {
			position = view.BasePosition(position)
		}
		positions[i] = position
	}
	return positions
}

func digestOf(node *model.Node) uint32 {
	var data []byte
	for _, position := range positionsOf(node) {
		data = binary.LittleEndian.AppendUint64(data, uint64(position))
	}
	return crc32.ChecksumIEEE(data)
}

func TestPartsOfFusedAttentionAreWhatTransformersAttendsWith(t *testing.T) {
	for _, f := range []*fixture{
		load(t, "gpt2"), load(t, "phi3"), load(t, "gpt_neox"), load(t, "deepseek_v3"),
		load(t, "falcon"), load(t, "falcon_grouped"),
	} {
		if len(f.Attention) == 0 {
			t.Fatal("the fixture records no attention")
		}
		graph := f.build()
		for address, want := range f.Attention {
			expect(t, graph.Architecture.Type+" "+address, digestOf(find(t, graph, address)), want)
		}
	}
}

func TestFusedAttentionSplitsWithoutAConfig(t *testing.T) {
	for _, name := range []string{"gpt2", "phi3"} {
		f := load(t, name)
		for address, want := range f.Attention {
			expect(t, name+" "+address, digestOf(find(t, f.withoutConfig().build(), address)), want)
		}
	}
}

func TestAddressesFindTheSameValuesInBothSpellings(t *testing.T) {
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		stored, converted := f.build(), f.v5().build()
		expect(t, "there are origins", len(f.Origins) > 0, f.TensorsV5 != nil)
		for _, o := range f.Origins {
			node := find(t, converted, find(t, stored, o.name).Address)
			expect(t, "values of "+o.name, digestOf(node), o.digest)
			if node.Kind == model.KindPart {
				node = node.Parent
			}
			expect(t, "source of "+o.name, node.Name, o.source)
		}
	})
}

func wave(position int64) float64 { return math.Sin(0.37*float64(position*position)) / 4 }

// project applies the linear module at an address, with every stored value set to wave(its position).
func project(t *testing.T, graph *model.Graph, address string, input []float64) []float64 {
	positions := positionsOf(find(t, graph, address+"/weight"))
	output := make([]float64, len(positions)/len(input))
	for i, position := range positions {
		output[i/len(input)] += wave(position) * input[i%len(input)]
	}
	if bias, ok := graph.Find(address + "/bias"); ok {
		for i, position := range positionsOf(bias) {
			output[i] += wave(position)
		}
	}
	return output
}

func gated(modelType string, gate, up float64) float64 {
	if modelType == "gpt_oss" {
		return gate / (1 + math.Exp(-1.702*gate)) * (up + 1)
	}
	return gate / (1 + math.Exp(-gate)) * up
}

func TestPartsOfFusedMLPsComputeWhatTransformersDoes(t *testing.T) {
	checked := 0
	forEachFixture(t, func(t *testing.T, _ string, f *fixture) {
		for _, graph := range []*model.Graph{f.v5().build(), f.v5().withoutConfig().build()} {
			for address, want := range f.MLPs {
				input := make([]float64, len(want))
				for i := range input {
					input[i] = 4 * wave(int64(i))
				}
				inner := project(t, graph, address+"/gate", input)
				for i, up := range project(t, graph, address+"/up", input) {
					inner[i] = gated(graph.Architecture.Type, inner[i], up)
				}
				got := project(t, graph, address+"/down", inner)
				if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-7 }) {
					t.Errorf("%s gives %v, want %v", address, got, want)
				}
				checked++
			}
		}
	})
	if checked == 0 {
		t.Error("no fixture records an MLP")
	}
}

func TestAxes(t *testing.T) {
	for _, row := range [][3]string{
		{"llama", "/layer/0/attn/q", "out (0+32 head=8) by 2; in"},
		{"llama", "/layer/0/attn/v", "out (0+16 kv head=8); in"},
		{"llama", "/layer/0/attn/o", "out; in (0+32 head=8) by 2"},
		{"phi3", "/layer/0/attn/qkv", "out (q 0+32 head=8) (k 32+16 kv head=8) (v 48+16 kv head=8) by 2; in"},
		{"phi3", "/layer/0/attn/k", "out (0+16 kv head=8); in"},
		{"gpt2", "/layer/0/attn/qkv/weight", "in; out (q 0+24 head=6) (k 24+24 head=6) (v 48+24 head=6)"},
		{"gpt2", "/layer/0/attn/o/weight", "in (0+24 head=6); out"},
		{"gpt2", "/layer/0/attn/o/bias", "out"},
		{"gpt_neox", "/layer/0/attn/qkv/weight", "out (q, k, v in turn 0+72 head=18); in"},
		{"gpt_neox", "/layer/0/attn/v/weight", "out (0+24 head=6); in"},
		{"qwen3_next", "/layer/1/attn/q", "out (query, output gate in turn 0+64 head=16); in"},
		{"deepseek_v2", "/layer/0/attn/q", "out (0+36 head=9); in"},
		{"deepseek_v3", "/layer/0/attn/kv_a", "out (latent 0+14) (rotary key 14+4); in"},
		{"deepseek_v3", "/layer/0/attn/o", "out; in (0+28 head=7)"},
		{"gpt_oss", "/layer/0/moe/experts/gate_up/weight", "expert; in; out (gate, up in turn 0+24)"},
		{"whisper", "/encoder/layer/0/attn/k", "out (0+24 head=6); in"},
		{"whisper", "/decoder/layer/0/attn/k", "out (0+24 head=12); in"},
		{"llava", "/vision/layer/0/attn/q/bias", "out (0+12 head=4)"},
		{"vit", "/embed/position", "batch; position; channel"},
	} {
		expect(t, row[0]+" "+row[1], axesOf(find(t, load(t, row[0]).build(), row[1])), row[2])
	}
}

func TestLayouts(t *testing.T) {
	stack := find(t, load(t, "gpt_oss").build(), "/layer/0/moe/experts/down/weight")
	expect(t, "stack", stack.Layout, tensor.Layout{Matrices: 3, Rows: 12, Cols: 24, RowAxis: 1, ColAxis: 2})
	kernel := find(t, load(t, "vit").build(), "/embed/patch/weight")
	expect(t, "kernel", kernel.Layout, tensor.Layout{Matrices: 1, Rows: 24, Cols: 48, ColAxis: 1})
}

func TestShapesRevealHeadsWithoutAConfig(t *testing.T) {
	for _, name := range []string{"qwen3", "gemma3_text", "gpt_oss", "t5"} {
		f := load(t, name)
		got, want := f.withoutConfig().build().Architecture, f.build().Architecture
		expect(t, name, [3]int64{got.Heads, got.KVHeads, got.HeadSize}, [3]int64{want.Heads, want.KVHeads, 8})
	}
	expect(t, "Llama", axesOf(find(t, load(t, "llama").withoutConfig().build(), "/layer/0/attn/q")), "out; in")
}

func TestShapesCorrectATablesOrientation(t *testing.T) {
	turned := func(f *fixture, word string) *model.Graph {
		return f.edited(func(s *storedTensor) {
			if last := len(s.shape) - 1; last > 0 && strings.Contains(s.name, word) {
				s.shape = slices.Clone(s.shape)
				slices.Reverse(s.shape[last-1:])
			}
		}).build()
	}
	// nanoGPT has GPT-2's names and ordinary linear layers.
	graph := turned(load(t, "gpt2"), ".c_")
	expectLines(t, graph.Warnings, nil)
	expect(t, "square matrix", axesOf(find(t, graph, "/layer/0/attn/o/weight")), "out; in (0+24 head=6)")

	graph = turned(load(t, "qwen3_moe").v5(), ".experts.")
	expect(t, "expert", axesOf(find(t, graph, "/layer/0/moe/expert/2/up")), "in; out")
}

func TestAConfigThatContradictsTheShapes(t *testing.T) {
	for _, test := range []struct {
		fixture, key string
		value        float64
		warning      string
		keepsHeads   bool
	}{
		{"llama", "num_attention_heads", 6, `"model.layers.0.self_attn.o_proj.weight" has the shape 24 × 32`, false},
		{"llama", "num_key_value_heads", 4, "implies 4 heads and 4 KV heads of size 8", false},
		{"llama", "hidden_size", 48, "gives 48 as the hidden size, but the tensors show 24", false},
		{"gpt2", "n_head", 5, "so heads are not marked", false},
		{"phi3", "head_dim", 1 << 27, "so heads are not marked", false},
		{"llama", "num_hidden_layers", 32, "gives 32 as the number of layers, but the tensors show 2", true},
		{"mixtral", "num_local_experts", 8, "gives 8 as the number of experts, but the tensors show 3", true},
	} {
		f := load(t, test.fixture)
		graph := f.withConfig(map[string]any{test.key: test.value}).build()
		if len(graph.Warnings) != 1 || !strings.Contains(graph.Warnings[0], test.warning) {
			t.Errorf("%s: got the warnings %q, want one with %q", test.key, graph.Warnings, test.warning)
		}
		axes := axesOf(find(t, graph, "/layer/0/attn/q"))
		expect(t, test.key+": q has heads", strings.Contains(axes, "head"), test.keepsHeads)
		expectLines(t, addresses(graph), addresses(f.build()))
	}
}

func TestAnAbsurdStackGetsNoParts(t *testing.T) {
	graph := load(t, "gpt_oss").edited(func(s *storedTensor) {
		if len(s.shape) == 3 {
			s.shape = tensor.Shape{1 << 40, s.shape[1], s.shape[2]}
		}
	}).build()
	expect(t, "parts", len(find(t, graph, "/layer/0/moe/experts/down/weight").Children), 0)
}
