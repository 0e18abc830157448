package adapter

import (
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// annotated builds the fixture with what a reader may know of one of its tensors.
func (f *fixture) annotated(name string, annotate func(*model.Entry)) *model.Graph {
	inventory := f.inventory()
	annotate(&inventory.Entries[slices.IndexFunc(inventory.Entries, func(e model.Entry) bool { return e.Name == name })])
	return Build(inventory)
}

func TestAnAnonymousWeightTakesThePlaceOfItsOriginal(t *testing.T) {
	const original, anonymous = "model.layers.1.self_attn.q_proj.weight", "onnx::MatMul_7"
	f := load(t, "llama").renamed(original, anonymous).edited(func(s *storedTensor) {
		if s.name == anonymous {
			s.shape = tensor.Shape{24, 32}
		}
	})
	note := format.Note{Label: "Name", Text: "inferred"}
	graph := f.annotated(anonymous, func(e *model.Entry) {
		e.ReadAs, e.Inferred, e.InOut, e.Notes = original, true, true, []format.Note{note}
	})
	checkGraph(t, f, graph)
	expectLines(t, graph.Warnings, nil)
	node := find(t, graph, "/layer/1/attn/q/weight")
	expect(t, "name", node.Name, anonymous)
	expect(t, "by its original name", find(t, graph, original+"[0]"), node)
	expect(t, "marks", node.Inferred && node.Notes[0] == note, true)
	expect(t, "axes", axesOf(node), "in; out (0+32 head=8) by 2")
}

func TestAStoredNameOutranksAGuess(t *testing.T) {
	const taken = "model.norm.weight"
	f := load(t, "llama").with(floats("val_3", 24))
	graph := f.annotated("val_3", func(e *model.Entry) { e.ReadAs, e.Inferred = taken, true })
	expect(t, "holder", find(t, graph, "/final_norm/weight").Name, taken)
	expect(t, "inferred", find(t, graph, "val_3").Inferred, false)
}

func TestInOutSaysNothingOfOtherMatrices(t *testing.T) {
	// MLX's GPT-2 is [out, in] throughout. The first matrix that could show it is stored [in, out] here.
	const first = "transformer.h.0.attn.c_attn.weight"
	graph := load(t, "gpt2").edited(func(s *storedTensor) {
		if strings.Contains(s.name, ".c_") && s.name != first {
			s.shape = slices.Clone(s.shape)
			slices.Reverse(s.shape)
		}
	}).annotated(first, func(e *model.Entry) { e.InOut = true })
	expect(t, "the marked matrix", find(t, graph, first).StoredInOut(), true)
	expect(t, "a square one", find(t, graph, "/layer/1/attn/o/weight").StoredInOut(), false)
}

func TestWhatIsNotCounted(t *testing.T) {
	f := load(t, "qwen2")
	for what, annotate := range map[string]func(*model.Entry){
		"a buffer":          func(e *model.Entry) { e.Buffer = true },
		"a derived tensor":  func(e *model.Entry) { e.Derived = true },
		"a transposed head": func(e *model.Entry) { e.ReadAs, e.InOut = "lm_head.weight", true },
	} {
		expect(t, what, f.with(floats("extra", 24, 50)).annotated("extra", annotate).Root.Parameters, f.Parameters)
	}
	graph := f.with(floats("extra", 24)).annotated("extra", func(e *model.Entry) { e.SameAs = "model.norm.weight" })
	expect(t, "shared values", graph.Root.Parameters, f.Parameters)
	expect(t, "their original", find(t, graph, "extra").TiedTo.Address, "/final_norm/weight")
}

func TestOnlyAWholeModelContradictsTheNumberOfLayers(t *testing.T) {
	f := load(t, "llama").withConfig(map[string]any{"num_hidden_layers": 8.0})
	expect(t, "a whole model", len(f.build().Warnings), 1)
	expectLines(t, f.renamed("model.norm.", "elsewhere.").build().Warnings, nil)
	expectLines(t, f.renamed("layers.0.", "layers.7.").build().Warnings, nil)
	expectLines(t, BuildPartial(f.inventory()).Warnings, nil)
}

func TestAFewTensorsHaveTheAddressesOfTheWhole(t *testing.T) {
	for _, row := range [][2]string{
		{"llama", "embed_tokens"},
		{"gemma2", "post_attention_layernorm"},
		{"whisper", "decoder.layers.0.self_attn.q_proj"},
		{"llava", "vision_tower.encoder.layers.0.self_attn.v_proj"},
	} {
		f := load(t, row[0])
		whole := f.build()
		f.Tensors = slices.DeleteFunc(f.Tensors, func(s storedTensor) bool { return !strings.Contains(s.name, row[1]) })
		node := BuildPartial(f.inventory()).Tensors()[0]
		expect(t, node.Name, node.Address, find(t, whole, node.Name).Address)
	}
}
