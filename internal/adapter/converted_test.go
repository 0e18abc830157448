package adapter

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// convertedTensor is one row of scripts/fixtures/converted_names.py.
type convertedTensor struct {
	storedTensor
	originals []string
}

func (c *convertedTensor) UnmarshalJSON(data []byte) error {
	c.dtype = tensor.F32
	return json.Unmarshal(data, &[]any{&c.name, &c.shape, &c.originals})
}

func loadConversions(t testing.TB, form string) (models map[string][]convertedTensor) {
	t.Helper()
	data, err := os.ReadFile("testdata/converted/" + form + ".json")
	if err == nil {
		err = json.Unmarshal(data, &models)
	}
	if err != nil || len(models) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	return models
}

func (f *fixture) convertedTo(tensors []convertedTensor) *fixture {
	converted := &fixture{Config: f.Config}
	for _, c := range tensors {
		converted.Tensors = append(converted.Tensors, c.storedTensor)
	}
	return converted
}

func asGGUF(t testing.TB, name string) *fixture {
	return load(t, name).convertedTo(loadConversions(t, "gguf")[name]).withConfig(map[string]any{tieKey: nil})
}

// finest gives the address and the [out, in] shape of each part of a tensor, or of the tensor if it has none.
func finest(node *model.Node) (lines []string) {
	if len(node.Children) == 0 {
		return []string{fmt.Sprint(node.Address, " ", node.UsualShape())}
	}
	for _, part := range node.Children {
		lines = append(lines, finest(part)...)
	}
	return lines
}

func TestConvertedTensorsHaveTheAddressesOfTheirOriginals(t *testing.T) {
	for _, form := range []string{"gguf", "mlx"} {
		for name, tensors := range loadConversions(t, form) {
			t.Run(form+"/"+name, func(t *testing.T) {
				f := load(t, name)
				converted := f.convertedTo(tensors)
				original, graph := f.build(), converted.build()
				checkGraph(t, converted, graph)
				expectLines(t, graph.Warnings, nil)
				expect(t, "architecture", graph.Architecture, original.Architecture)
				compareAddresses(t, tensors, original, graph)
			})
		}
	}
}

func compareAddresses(t *testing.T, tensors []convertedTensor, original, graph *model.Graph) {
	got, want := map[string]bool{}, map[string]bool{}
	for _, c := range tensors {
		var allowed []string
		for _, name := range c.originals {
			allowed = append(allowed, finest(find(t, original, name))...)
		}
		for _, line := range allowed {
			want[line] = true
		}
		for _, line := range finest(find(t, graph, c.name)) {
			if got[line] = true; !slices.Contains(allowed, line) {
				t.Errorf("%s holds %s, and its originals %q", c.name, line, allowed)
			}
		}
	}
	expectLines(t, slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want)))
}

func TestGGUFTiesTheHeadThatItLeavesOut(t *testing.T) {
	for _, name := range []string{"qwen2", "gemma2", "gpt2", "t5"} {
		f := asGGUF(t, name)
		graph := f.build()
		expect(t, name+" head", find(t, graph, "/head/weight").Name, "token_embd.weight")
		expect(t, name+" parameters", graph.Root.Parameters, load(t, name).Parameters)
		expect(t, name+" with a head of its own", find(t, f.with(floats("output.weight", 50, 24)).build(), "/head").TiedTo, nil)
	}
}

func TestGGUFHoldsGemmasWholeGain(t *testing.T) {
	norm := find(t, asGGUF(t, "gemma2").build(), "/final_norm")
	expect(t, "GGUF", norm.GainFromOne || strings.Contains(norm.Role, "1 +"), false)
	expect(t, "the original", find(t, load(t, "gemma2").build(), "/final_norm").GainFromOne, true)
}

func TestAnUnknownGGUFArchitectureGetsRoles(t *testing.T) {
	for name, family := range map[string]string{
		"qwen3": "Llama-like", "gpt_neox": "Llama-like", "deepseek_v3": "Llama-like", "gpt_oss": "Llama-like",
		"gemma2": "Gemma 2/3-like", "bert": "BERT-like",
	} {
		f := asGGUF(t, name)
		graph := f.withConfig(map[string]any{"model_type": "novel"}).build()
		expect(t, name, graph.Architecture.Family, family)
		expectLines(t, addresses(graph), addresses(f.build()))
	}
}

func TestSplitLatentAttentionJoinsItsHeads(t *testing.T) {
	// k_b is 4 heads of 14 inputs by 5 outputs, and v_b 4 heads of 7 outputs by 14 inputs.
	graph := asGGUF(t, "deepseek_v3").build()
	k, v := find(t, graph, "/layer/0/attn/k/weight"), find(t, graph, "/layer/0/attn/v/weight")
	expect(t, "head 2, output 3, input 9 of k", positionsOf(k)[(2*5+3)*14+9], (2*14+9)*5+3)
	expect(t, "head 2, output 3, input 9 of v", positionsOf(v)[(2*7+3)*14+9], (2*7+3)*14+9)
	expect(t, "axes", axesOf(k), axesOf(find(t, load(t, "deepseek_v3").build(), k.Address)))
	expect(t, "layout", k.Parent.Layout.Matrices, 4)
}

func TestMLXKeepsItsOrientationWhenStacksAreSquare(t *testing.T) {
	for name, block := range map[string]string{
		"gpt_oss": "mlp.experts", "llama4_text": "feed_forward.experts", "granitemoeshared": "block_sparse_moe.switch_mlp",
	} {
		f := load(t, name)
		f.Tensors = slices.DeleteFunc(f.Tensors, func(s storedTensor) bool {
			return strings.Contains(s.name, ".experts.") || strings.Contains(s.name, "put_linear")
		})
		for _, role := range []string{"gate", "up", "down"} {
			graph := f.with(floats("model.layers.1."+block+"."+role+"_proj.weight", 3, 24, 24)).build()
			expect(t, name+" "+role, axesOf(find(t, graph, "/layer/1/moe/expert/2/"+role)), "out; in")
		}
	}
}
