package lora

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// conversion stores a model anew. Converting and merging must give the same in either order.
type conversion func(t testing.TB, original *model.Graph) []format.Named

var conversions = []struct {
	name    string
	convert conversion
}{
	{"llama-plain", renaming("model.", "")},
	{"resnet-dora", prefixing("backbone.resnet.")},
	{"llama-bias", prefixing("policy.")},
	{"llama-dora", toONNX},
	{"llama-saved", toONNX},
	{"tied-embedding", toONNX},
	{"tied-tokens", toONNX},
	{"llama-plain", toGGUF},
	{"llama-dora", toGGUF},
	{"llama-bias", toGGUF},
	{"llama-saved", toGGUF},
	{"llama-tokens", toGGUF},
	{"tied-head", toGGUF},
	{"tied-savedhead", toGGUF},
	{"gpt2-plain", toGGUF},
	{"gpt2-dora", toGGUF},
	{"gpt2-saved", toGGUF},
	{"neox-dora", toGGUF},
	{"mixtral-stacks", toGGUF},
	{"oss-stacks", toGGUF},
	{"mlx-lora", toGGUF},
	{"llama-dora", toPhi3},
}

func (f *fixture) converted(t testing.TB, convert conversion) *fixture {
	f.base.Entries, f.merged.Entries = convert(t, adapter.Build(f.base)), convert(t, adapter.Build(f.merged))
	return f
}

func TestConvertedBases(t *testing.T) {
	for _, row := range conversions {
		t.Run(row.name, func(t *testing.T) { load(t, row.name).converted(t, row.convert).check(t) })
	}
}

func eachEntry(edit func(testing.TB, *model.Node, *format.Named)) conversion {
	return func(t testing.TB, original *model.Graph) (entries []format.Named) {
		for _, node := range original.Tensors() {
			entry := format.Named{Name: node.Name, Tensor: node.Tensor}
			edit(t, node, &entry)
			entries = append(entries, entry)
		}
		return entries
	}
}

func renaming(oldAndNew ...string) conversion {
	replacer := strings.NewReplacer(oldAndNew...)
	return eachEntry(func(_ testing.TB, _ *model.Node, entry *format.Named) { entry.Name = replacer.Replace(entry.Name) })
}

func prefixing(prefix string) conversion {
	return eachEntry(func(_ testing.TB, _ *model.Node, entry *format.Named) { entry.Name = prefix + entry.Name })
}

func transposed(t testing.TB, matrix tensor.Tensor) tensor.Tensor {
	shape, values := matrix.Shape(), tensortest.Float32s(t, matrix)
	turned := make([]float32, len(values))
	tensor.Transpose(turned, values, shape[0], shape[1])
	return stored(t, tensor.Shape{shape[1], shape[0]}, turned)
}

// toONNX makes projections anonymous and transposed, and stores a tied head as one more of them.
func toONNX(t testing.TB, original *model.Graph) []format.Named {
	anonymous := func(name string, matrix tensor.Tensor) format.Named {
		id := "onnx::MatMul_" + strings.ReplaceAll(name, ".", "")
		return format.Named{Name: id, ReadAs: name, InOut: true, Tensor: transposed(t, matrix)}
	}
	entries := eachEntry(func(_ testing.TB, node *model.Node, entry *format.Named) {
		if len(node.Axes) == 2 && node.Axes[1].Meaning == "in" {
			*entry = anonymous(node.Name, node.Tensor)
		}
	})(t, original)
	if head := find(t, original, "/head/weight"); len(head.Aliases) > 0 {
		entries = append(entries, anonymous("lm_head.weight", head.Tensor))
	}
	return entries
}

// joined lays tensors end to end, as [out, in]. It is nil if one is absent.
func joined(t testing.TB, graph *model.Graph, addresses ...string) tensor.Tensor {
	var shape tensor.Shape
	var values []float32
	for _, address := range addresses {
		node, found := graph.Find(address)
		if !found || node.Address != address {
			return nil
		}
		matrix := node.Tensor
		if node.StoredInOut() {
			matrix = transposed(t, matrix)
		}
		shape, values = slices.Clone(matrix.Shape()), append(values, tensortest.Float32s(t, matrix)...)
	}
	shape[0] = int64(len(values)) / shape[1:].Count()
	return stored(t, shape, values)
}

// toPhi3 fuses the weights of q, k and v in layer 0.
func toPhi3(t testing.TB, original *model.Graph) []format.Named {
	entries := renaming()(t, original)
	for _, role := range []string{"q", "k", "v"} {
		entries = without(entries, "layers.0.self_attn."+role+"_proj.weight")
	}
	fused := joined(t, original, "/layer/0/attn/q/weight", "/layer/0/attn/k/weight", "/layer/0/attn/v/weight")
	return append(entries, format.Named{Name: "model.layers.0.self_attn.qkv_proj.weight", Tensor: fused})
}

var ggufNames = map[string]string{
	"token_embd": "/embed/token", "output": "/head", "output_norm": "/final_norm",
	"blk.#.attn_norm": "/layer/#/attn_norm", "blk.#.attn_output": "/layer/#/attn/o",
	"blk.#.attn_q": "/layer/#/attn/q", "blk.#.attn_k": "/layer/#/attn/k", "blk.#.attn_v": "/layer/#/attn/v",
	"blk.#.attn_qkv": "/layer/#/attn/q /layer/#/attn/k /layer/#/attn/v",
	"blk.#.ffn_up":   "/layer/#/mlp/up", "blk.#.ffn_down": "/layer/#/mlp/down",
	"blk.#.ffn_gate_exps": "/layer/#/moe/expert/0/gate /layer/#/moe/expert/1/gate /layer/#/moe/expert/2/gate",
	"blk.#.ffn_up_exps":   "/layer/#/moe/expert/0/up /layer/#/moe/expert/1/up /layer/#/moe/expert/2/up",
	"blk.#.ffn_down_exps": "/layer/#/moe/expert/0/down /layer/#/moe/expert/1/down /layer/#/moe/expert/2/down",
}

// toGGUF does what llama.cpp's converter does, for the tensors that the adapters touch.
func toGGUF(t testing.TB, original *model.Graph) (entries []format.Named) {
	_, fused := original.Find("/layer/0/attn/qkv")
	for name, modules := range ggufNames {
		isSeparate := strings.HasSuffix(name, "_q") || strings.HasSuffix(name, "_k") || strings.HasSuffix(name, "_v")
		if (fused && isSeparate) || (!fused && strings.HasSuffix(name, "qkv")) {
			continue
		}
		for _, variant := range [][2]string{{"0", "weight"}, {"0", "bias"}, {"1", "weight"}, {"1", "bias"}} {
			layer, leaf := variant[0], variant[1]
			addresses := strings.Fields(strings.NewReplacer("#", layer, " ", "/"+leaf+" ").Replace(modules + " "))
			entry := format.Named{Name: strings.ReplaceAll(name, "#", layer) + "." + leaf}
			entry.Tensor = joined(t, original, addresses...)
			if entry.Tensor != nil && (layer == "0" || strings.Contains(name, "#")) {
				entries = append(entries, relaid(t, entry, original.Architecture))
			}
		}
	}
	slices.SortFunc(entries, func(a, b format.Named) int { return strings.Compare(a.Name, b.Name) })
	return entries
}

func relaid(t testing.TB, entry format.Named, architecture model.Architecture) format.Named {
	shape, values := entry.Tensor.Shape(), tensortest.Float32s(t, entry.Tensor)
	rotary := strings.Contains(entry.Name, "attn_q.") || strings.Contains(entry.Name, "attn_k.")
	switch {
	case strings.Contains(entry.Name, "_exps"):
		shape = slices.Concat(tensor.Shape{3, shape[0] / 3}, shape[1:])
	case strings.Contains(entry.Name, "norm") && architecture.Type == "gemma":
		add(values, slices.Repeat([]float32{1}, len(values)))
	case rotary && (architecture.Type == "llama" || architecture.Type == "mixtral"):
		// A head of four holds the rows 0, 2, 1, 3.
		rows := slices.Collect(slices.Chunk(values, int(shape[1:].Count())))
		for head := range slices.Chunk(rows, 4) {
			head[1], head[2] = head[2], head[1]
		}
		values, entry.PairedHeads = slices.Concat(rows...), 4
	}
	entry.Tensor = stored(t, shape, values)
	return entry
}

func TestAdaptersOfSingleExpertsMergeIntoAStack(t *testing.T) {
	f := load(t, "mixtral-converted")
	var single []format.Named
	c, err := read(f.adapter, 8)
	testkit.Check(t, err)
	for _, change := range c.changes {
		for expert := range change.matrices {
			module := fmt.Sprintf("model.layers.0.block_sparse_moe.experts.%d.w2", expert)
			if strings.HasSuffix(change.target, downStack) {
				single = append(single,
					format.Named{Name: module + ".lora_A.weight", Tensor: change.a.view(expert, change.rank, change.ins)},
					format.Named{Name: module + ".lora_B.weight", Tensor: change.b.view(expert, change.outs, change.rank)})
			}
		}
	}
	f.adapter.Tensors = single
	graph, _ := f.converted(t, toGGUF).withOptions(t, map[string]any{"target_parameters": nil}).merge(t)
	const stack = "/layer/0/moe/experts/down/weight"
	expectClose(t, stack, find(t, graph, stack).Tensor, find(t, adapter.Build(f.merged), stack).Tensor)
	expect(t, "the third expert's factor", find(t, graph, stack+"/lora_a_3").Name, single[4].Name)
}

func TestStacksOfEarlyPEFT(t *testing.T) {
	// Those versions have A and B change places: [E, in, rank] becomes B, and [E, rank, out] becomes A.
	f := load(t, "mixtral-stacks")
	c, err := read(f.adapter, 8)
	testkit.Check(t, err)
	f.adapter.Tensors = without(f.adapter.Tensors, "experts")
	for _, s := range c.changes {
		if !s.stacked {
			continue
		}
		experts, ranks := tensor.Step{Count: s.matrices, Stride: s.b.matrix}, tensor.Step{Count: s.rank, Stride: s.b.col}
		a := tensor.ViewOrUnreadable(s.b.stored, tensor.Shape{s.matrices * s.rank, s.outs}, 0,
			experts, ranks, tensor.Step{Count: s.outs, Stride: s.b.row})
		experts.Stride, ranks.Stride = s.a.matrix, s.a.row
		b := tensor.ViewOrUnreadable(s.a.stored, tensor.Shape{s.ins, s.matrices * s.rank}, 0,
			tensor.Step{Count: s.ins, Stride: 1}, ranks, experts)
		f.adapter.Tensors = append(f.adapter.Tensors,
			format.Named{Name: s.storedA.Name, Tensor: a}, format.Named{Name: s.storedB.Name, Tensor: b})
	}
	f.check(t)
	const up = "/layer/0/moe/expert/1/up"
	expectClose(t, "alone", find(t, f.alone(t), up+"/delta").Tensor, f.change(t, up+"/weight"))
}
