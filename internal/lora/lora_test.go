package lora

import (
	"fmt"
	"slices"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/testkit/fuzzkit"
)

func (f *fixture) alone(t testing.TB) *model.Graph {
	t.Helper()
	entries, findings := Alone(f.adapter)
	graph := adapter.Build(model.Inventory{Entries: entries})
	expect(t, "findings", fmt.Sprint(findings, graph.Warnings), "[] []")
	expect(t, "tensors listed", len(graph.Tensors()), len(f.adapter.Tensors))
	return graph
}

func TestAloneShowsWhatMergingAdds(t *testing.T) {
	for _, row := range [][4]string{
		{"llama-plain", "/layer/1/attn/q", "out in", "LoRA rank 3, alpha 7, scale 2.33333"},
		{"llama-patterns", "/layer/1/attn/v", "out in", "LoRA rank 2, alpha 3, scale 1.5"},
		{"gpt2-plain", "/layer/0/attn/o", "in out", "LoRA rank 3, alpha 7, scale 2.33333"},
		{"mlx-lora", "/layer/0/attn/k", "out in", "LoRA rank 3, scale 2.5"},
		{"mlx-lora", "/embed/token", "vocabulary channel", "LoRA rank 3, scale 2.5"},
		{"mlx-lora", "/layer/0/moe/experts/up", "expert out in", "LoRA rank 3, scale 2.5"},
		{"resnet-plain", "embedder.embedder.convolution", "", "LoRA rank 3, alpha 7, scale 2.33333"},
	} {
		f := load(t, row[0])
		separator := map[bool]string{true: "/", false: "."}[row[1][0] == '/']
		delta := find(t, f.alone(t), row[1]+separator+"delta")
		expectClose(t, row[0], delta.Tensor, f.change(t, row[1]+separator+"weight"))
		var meanings []string
		for _, axis := range delta.Axes {
			meanings = append(meanings, axis.Meaning)
		}
		expect(t, row[0]+" axes", fmt.Sprint(meanings), "["+row[2]+"]")
		expect(t, row[0]+" note", fmt.Sprint(delta.Notes), "[{"+row[3]+"}]")
	}
}

func TestAloneCountsOnlyWhatIsStored(t *testing.T) {
	for _, name := range caseNames(t) {
		f := load(t, name)
		var values int64
		for _, named := range f.adapter.Tensors {
			values += named.Tensor.Shape().Count()
		}
		if graph := f.alone(t); graph.Root.Parameters != values {
			t.Errorf("%s: %d parameters, want %d", name, graph.Root.Parameters, values)
		}
	}
}

func TestAlonePlacesTheFactorsOfEachStack(t *testing.T) {
	graph := load(t, "mixtral-stacks").alone(t)
	const experts = "base_model.model.model.layers.0.mlp.experts"
	expect(t, "inner", find(t, graph, experts+".base_layer.lora_A.weight").Address, "/layer/0/moe/experts/gate_up/lora_A/weight")
	expect(t, "outer", find(t, graph, experts+".lora_B.weight").Address, "/layer/0/moe/experts/down/lora_B/weight")
}

func TestAloneLeavesOtherCheckpointsAlone(t *testing.T) {
	f := load(t, "llama-plain")
	for _, config := range [][]byte{nil, f.adapter.Config} {
		other := Adapter{Tensors: f.base.Entries, Config: config}
		entries, findings := Alone(other)
		expect(t, "the same list, and no findings", &entries[0] == &f.base.Entries[0] && findings == nil, true)
		expect(t, "allocations", testing.AllocsPerRun(1, func() { Alone(other) }), 0)
	}
}

func TestAloneOpensWithoutAConfig(t *testing.T) {
	tensors := load(t, "llama-plain").adapter.Tensors
	entries, findings := Alone(Adapter{Tensors: tensors})
	expect(t, "entries", len(entries), len(tensors))
	expectWarning(t, findings, ConfigFile, "no ΔW")
}

func TestOptionsThatAreRefused(t *testing.T) {
	for phrase, options := range map[string]map[string]any{
		`"IA3", and only LORA`:       {"peft_type": "IA3"},
		"sets layer_replication":     {"layer_replication": [][]int{{0, 1}}},
		"sets use_qalora":            {"use_qalora": true},
		"alora_invocation_tokens":    {"alora_invocation_tokens": []int{5}},
		"gives it the rank 4":        {"r": 4},
		"gives it the rank 1;":       {"r": 1},
		"gives it the rank 0":        {"r": 0},
		"DoRA magnitude":             {"use_dora": true},
		"lora_alpha cannot be a str": {"lora_alpha": "7"},
		"no regular expression":      {"alpha_pattern": map[string]int{"(?!q)_proj": 2}},
		"has no number":              {"rank_pattern": map[string]string{"q_proj": "two"}},
		"must be objects":            {"rank_pattern": 3},
	} {
		f := load(t, "llama-plain").withOptions(t, options)
		_, _, err := Merge(f.base, f.adapter)
		testkit.WantError(t, err, "llama-plain", phrase)
	}
}

func header(name string, dtype tensor.DType, shape ...int64) format.Named {
	return format.Named{Name: name, Tensor: tensor.NewUnreadable(dtype, shape, 0, nil)}
}

func TestNothingIsDroppedSilently(t *testing.T) {
	const q = "model.layers.0.self_attn.q_proj"
	inBase := func(named format.Named) func(*fixture) {
		return func(f *fixture) { f.base.Entries = append(without(f.base.Entries, named.Name), named) }
	}
	baseLacks := func(part string) func(*fixture) {
		return func(f *fixture) { f.base.Entries = without(f.base.Entries, part) }
	}
	adapterLacks := func(part string) func(*fixture) {
		return func(f *fixture) { f.adapter.Tensors = without(f.adapter.Tensors, part) }
	}
	inAdapter := func(name string, shape ...int64) func(*fixture) {
		return func(f *fixture) {
			f.adapter.Tensors = append(without(f.adapter.Tensors, name), header(peftPrefix+name, tensor.F32, shape...))
		}
	}
	for _, row := range []struct {
		name    string
		spoil   func(*fixture)
		phrases []string
	}{
		{"llama-plain", func(f *fixture) { f.adapter.Config = nil }, []string{"no adapter_config.json"}},
		{"llama-plain", func(f *fixture) { f.adapter.Tensors = nil }, []string{"no tensors"}},
		{"llama-plain", baseLacks("layers.1"), []string{"layers.1", "lacks", "tiny/base"}},
		{"llama-plain", adapterLacks(q + ".lora_B"), []string{q, "both A and B"}},
		{"llama-bias", baseLacks(q + ".bias"), []string{q + ".bias", "lacks"}},
		{"llama-plain", inBase(header(q+".weight", tensor.F32, 8, 16)), []string{"8 × 8", "8 × 16", "tiny/base"}},
		{"llama-plain", inBase(header(q+".weight", tensor.I8, 8, 8)), []string{"integers"}},
		{"llama-plain", inAdapter(q+".lora_E", 3, 1), []string{"lora_E", "lacks"}},
		{"llama-plain", inAdapter(q+".lora_B.weight", 8, 4), []string{"does not go with"}},
		{"llama-plain", inAdapter(q+".lora_B.default.weight", 8, 3), []string{"twice"}},
		{"llama-plain", inAdapter("model.norm.weight", 9), []string{"model.norm.weight", "tiny/base"}},
		{"llama-dora", inAdapter(q+".lora_magnitude_vector", 9), []string{"does not go with"}},
		{"llama-saved", inAdapter("model.layers.5.self_attn.k_proj.weight", 4, 8), []string{"layers.5", "lacks"}},
		{"llama-saved", inAdapter("lm_head.weight", 12, 9), []string{"12 × 9"}},
		{"llama-saved", func(f *fixture) { f.converted(t, toPhi3) }, []string{"k_proj.weight", "fused otherwise"}},
		{"tied-tokens", adapterLacks(".weight"), []string{"outside the 10 rows"}},
		{"mixtral-stacks", baseLacks("experts.2"), []string{"/expert/2/", "lacks"}},
		{"mixtral-stacks", func(f *fixture) {
			f.withOptions(t, map[string]any{"target_parameters": []string{"experts.w1", "experts.w2"}})
		}, []string{"which of the target_parameters"}},
		{"mlx-lora", baseLacks("k_proj"), []string{"lacks", "tiny/base"}},
	} {
		f := load(t, row.name)
		row.spoil(f)
		_, _, err := Merge(f.base, f.adapter)
		testkit.WantError(t, err, row.phrases...)
	}
}

func TestOtherModelsAreNotMistakenForTheBase(t *testing.T) {
	factors := func(module string, outs, ins int64) []format.Named {
		return []format.Named{
			header(module+".lora_A.weight", tensor.F32, 3, ins), header(module+".lora_B.weight", tensor.F32, outs, 3),
		}
	}
	f := load(t, "llama-plain").converted(t, toGGUF)
	f.adapter.Tensors = factors("vision_tower.encoder.layers.0.self_attn.q_proj", 8, 8)
	_, _, err := Merge(f.base, f.adapter)
	testkit.WantError(t, err, "vision_tower", "lacks")

	f.adapter.Tensors = factors("model.layers.0.self_attn.kv_b_proj", 12, 5)
	f.base.Config = map[string]any{
		"model_type": "deepseek_v3", "num_attention_heads": 2.0, "kv_lora_rank": 5.0,
		"qk_nope_head_dim": 2.0, "qk_rope_head_dim": 2.0, "v_head_dim": 4.0,
	}
	f.base.Entries = []format.Named{
		header("blk.0.attn_k_b.weight", tensor.F32, 2, 5, 2), header("blk.0.attn_v_b.weight", tensor.F32, 2, 4, 5),
	}
	_, _, err = Merge(f.base, f.adapter)
	testkit.WantError(t, err, "kv_b_proj", "head by head", "attn_k_b")

	f = load(t, "resnet-plain")
	f.adapter.Tensors = slices.Concat(factors("one.fc", 4, 4), factors("two.fc", 4, 4))
	f.base.Entries = []format.Named{header("fc.weight", tensor.F32, 4, 4)}
	_, _, err = Merge(f.base, f.adapter)
	testkit.WantError(t, err, "both fall on")
}

func TestWarnings(t *testing.T) {
	for _, row := range []struct {
		name, phrase string
		options      map[string]any
	}{
		{"llama-plain", "alters the base", map[string]any{"init_lora_weights": "pissa_niter_4"}},
		{"llama-plain", "alters the base", map[string]any{"init_lora_weights": "OLoRA"}},
		{"llama-plain", `unknown option "use_magic"`, map[string]any{"use_magic": true, "unset_magic": false}},
		{"tied-head", "is tied", nil},
	} {
		_, findings := load(t, row.name).withOptions(t, row.options).merge(t)
		expectWarning(t, findings, row.phrase)
	}
	for _, name := range []string{"llama-patterns", "gpt2-dora", "oss-stacks", "mixtral-converted", "mlx-dora", "tied-savedhead"} {
		_, findings := load(t, name).merge(t)
		expect(t, name+" findings", fmt.Sprint(findings), "[]")
	}
}

// FuzzAdapter varies a case's config, and the name and the shape of one of its tensors.
func FuzzAdapter(f *testing.F) {
	var fixtures []*fixture
	for i, name := range caseNames(f) {
		fixtures = append(fixtures, load(f, name))
		first := fixtures[i].adapter.Tensors[0]
		var shape []byte
		for _, size := range first.Tensor.Shape() {
			shape = append(shape, byte(size))
		}
		f.Add(uint(i), fixtures[i].adapter.Config, uint(0), first.Name, shape, []byte{})
	}
	f.Fuzz(func(t *testing.T, which uint, config []byte, at uint, name string, sizes, swaps []byte) {
		config = fuzzkit.Swapped(config, swaps)
		fuzzkit.LimitMemory(t, len(config)+len(name))
		chosen := fixtures[which%uint(len(fixtures))]
		var shape tensor.Shape
		for _, size := range sizes[:min(len(sizes), 4)] {
			shape = append(shape, int64(size%32))
		}
		tensors := slices.Clone(chosen.adapter.Tensors)
		at %= uint(len(tensors))
		tensors = append(without(slices.Delete(tensors, int(at), int(at)+1), name),
			format.Named{Name: name, Tensor: stored(t, shape, make([]float32, shape.Count()))})
		lora := Adapter{Tensors: tensors, Config: config}
		entries, _ := Alone(lora)
		merged, _, err := Merge(chosen.base, lora)
		fuzzkit.Refused(t, err)
		for _, inventory := range []model.Inventory{{Entries: entries}, merged} {
			adapter.Build(inventory).Root.Walk(func(node *model.Node) bool {
				if node.Values != nil {
					tensortest.Float32s(t, node.Tensor)
				}
				return true
			})
		}
	})
}
