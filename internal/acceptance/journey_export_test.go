package acceptance

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const (
	upOfLayer1 = "model.layers.1.mlp.up_proj.weight"
	// A block of Q8_0 is an F16 scale and 32 codes. Block 100 begins at row 5, column 320.
	blockBytes, damagedBlock = 34, 100
)

// sourceWeights are two layers of a llama. The last token was never trained, and is too faint for Q8_0 to store its scale.
func sourceWeights() map[string]weight {
	const tokens, inner, keyWidth = 64, 64, hiddenWidth / queryHeads * keyHeads
	weights := map[string]weight{}
	add := func(name string, shape ...int64) {
		weights[name+".weight"] = weight{shape, testkit.Normal(uint64(len(weights)), tensor.Shape(shape).Count())}
	}
	add("model.embed_tokens", tokens, hiddenWidth)
	add("model.norm", hiddenWidth)
	for layer := range 2 {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		add(prefix+"input_layernorm", hiddenWidth)
		add(prefix+"self_attn.k_proj", keyWidth, hiddenWidth)
		add(prefix+"self_attn.v_proj", keyWidth, hiddenWidth)
		add(prefix+"mlp.up_proj", inner, hiddenWidth)
		add(prefix+"mlp.down_proj", hiddenWidth, inner)
	}
	untrained := weights["model.embed_tokens.weight"].values[(tokens-1)*hiddenWidth:]
	for i := range untrained {
		untrained[i] *= 1e-12
	}
	return weights
}

func sourceFolder(t *testing.T, weights map[string]weight) string {
	var tensors []testkit.Tensor
	for name, one := range weights {
		tensors = append(tensors, testkit.F32(name, one.shape, one.values...))
	}
	config := fmt.Appendf(nil, `{"model_type": "llama", "hidden_size": %d, "num_attention_heads": %d, "num_key_value_heads": %d}`,
		hiddenWidth, queryHeads, keyHeads)
	return testkit.Folder(t, map[string][]byte{"model.safetensors": testkit.Safetensors(tensors...), "config.json": config})
}

// exportAfter converts a changed copy of the weights.
func exportAfter(weights map[string]weight, change func(map[string]weight)) []byte {
	changed := maps.Clone(weights)
	change(changed)
	file, _ := convertToQ8(changed)
	return file
}

func swapLayers(weights map[string]weight) {
	for name, first := range maps.Clone(weights) {
		if other := strings.Replace(name, "layers.0.", "layers.1.", 1); other != name {
			weights[name], weights[other] = weights[other], first
		}
	}
}

// tuneSlightly moves the matrices by about as much as Q8_0 does, and leaves the norms, as a merged LoRA would.
func tuneSlightly(weights map[string]weight) {
	for name, one := range weights {
		if len(one.shape) == 1 {
			continue
		}
		tuned := testkit.Normal(99, one.shape.Count())
		for i, value := range one.values {
			tuned[i] = value * (1 + tuned[i]/200)
		}
		weights[name] = weight{one.shape, tuned}
	}
}

// The journey of docs/guide/quantised-export.md.
func TestOneGatePassesASoundExportAndSaysWhyItFailsOthers(t *testing.T) {
	weights := sourceWeights()
	source := sourceFolder(t, weights)
	sound, _ := convertToQ8(weights)
	overwritten := func(with []byte) []byte {
		file := slices.Clone(sound)
		copy(file[bytes.Index(file, blocksOfQ8(weights[upOfLayer1].values))+damagedBlock*blockBytes:], with)
		return file
	}
	without := func(weights map[string]weight) { delete(weights, upOfLayer1) }
	exports := map[string]struct {
		file []byte
		code int
		log  []string
	}{
		"sound":     {sound, 0, []string{"Passed"}},
		"truncated": {sound[:len(sound)-5000], 2, []string{"the file is cut off"}},
		"NaN scale": {overwritten([]byte{0, 0x7e}), 1, []string{"Failed: 1 tensor", "layer.1.mlp.up_proj.weight 32 new NaN or Inf"}},
		"zeroed block": {overwritten(make([]byte, blockBytes)), 1, []string{
			"Failed: 1 tensor", "layer.1.mlp.up_proj.weight the 32 weights at [5, 320] have a relf of 100%, over 50%",
		}},
		"swapped layers": {exportAfter(weights, swapLayers), 1, []string{
			"layer.0.mlp.up_proj.weight it holds the values of A's layer.1.mlp.up_proj.weight",
		}},
		"missing tensor":   {exportAfter(weights, without), 1, []string{"Failed: 1 tensor", "B lacks layer.1.mlp.up_proj"}},
		"wrong checkpoint": {exportAfter(weights, tuneSlightly), 1, []string{"made from another checkpoint", "dense update, not quantisation"}},
	}
	for name, export := range exports {
		t.Run(name, func(t *testing.T) {
			job := newProgram(t)
			testkit.Write(t, job.file("export.gguf"), export.file)
			result := job.run("diff", source, "export.gguf", "--expect", "quantization", "--max-group-relf", "50%")
			log := strings.Join(strings.Fields(result.stdout+result.stderr), " ")
			isAbsent := func(phrase string) bool { return !strings.Contains(log, phrase) }
			if result.code != export.code || slices.ContainsFunc(export.log, isAbsent) {
				t.Errorf("it exited with %d, want %d and %q:\n%s%s", result.code, export.code, export.log, result.stdout, result.stderr)
			}
		})
	}
}
