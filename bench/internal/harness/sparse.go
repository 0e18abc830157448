//go:build unix

package harness

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// MoE is the sizes of a mixture of experts whose tensors are named as Qwen3-MoE's are.
type MoE struct {
	Layers, Experts, Hidden, Inner int64
}

// Trillion has 1.04 trillion parameters in 70,824 tensors.
var Trillion = MoE{Layers: 61, Experts: 384, Hidden: 7168, Inner: 2048}

// shards gives the header of each file.
func (m MoE) shards() []map[string]entry {
	var shards []map[string]entry
	begin := func() { shards = append(shards, map[string]entry{}) }
	add := func(name string, shape ...int64) {
		shards[len(shards)-1][name+".weight"] = entry{DType: "BF16", Shape: shape}
	}
	for layer := range m.Layers {
		begin()
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		add(prefix+"input_layernorm", m.Hidden)
		add(prefix+"self_attn.q_proj", m.Hidden, m.Hidden)
		add(prefix+"self_attn.k_proj", m.Hidden/headsPerGroup, m.Hidden)
		add(prefix+"self_attn.v_proj", m.Hidden/headsPerGroup, m.Hidden)
		add(prefix+"self_attn.o_proj", m.Hidden, m.Hidden)
		add(prefix+"self_attn.q_norm", headSize)
		add(prefix+"self_attn.k_norm", headSize)
		add(prefix+"post_attention_layernorm", m.Hidden)
		add(prefix+"mlp.gate", m.Experts, m.Hidden)
		for expert := range m.Experts {
			prefix := fmt.Sprintf("%smlp.experts.%d.", prefix, expert)
			add(prefix+"gate_proj", m.Inner, m.Hidden)
			add(prefix+"up_proj", m.Inner, m.Hidden)
			add(prefix+"down_proj", m.Hidden, m.Inner)
		}
	}
	begin()
	add("model.embed_tokens", vocabulary, m.Hidden)
	add("model.norm", m.Hidden)
	add("lm_head", vocabulary, m.Hidden)
	return shards
}

// WriteSparse writes a shard for each layer, their index and a config. Only the headers take room on the disk, and
// every value is zero: such a model serves to measure structure and latency, and never throughput.
func (m MoE) WriteSparse(folder string) error {
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return err
	}
	shards, shardOf := m.shards(), map[string]string{}
	for i, header := range shards {
		file := fmt.Sprintf("model-%05d-of-%05d.safetensors", i+1, len(shards))
		for name := range header {
			shardOf[name] = file
		}
		if err := writeSparseShard(filepath.Join(folder, file), header); err != nil {
			return err
		}
	}
	return errors.Join(
		writeIndented(filepath.Join(folder, "model.safetensors.index.json"), map[string]any{"weight_map": shardOf}),
		writeIndented(filepath.Join(folder, "config.json"), map[string]any{
			"architectures": []string{"Qwen3MoeForCausalLM"}, "model_type": "qwen3_moe", "torch_dtype": "bfloat16",
			"num_hidden_layers": m.Layers, "hidden_size": m.Hidden, "vocab_size": vocabulary, "head_dim": headSize,
			"num_attention_heads": m.Hidden / headSize, "num_key_value_heads": m.Hidden / headSize / headsPerGroup,
			"num_experts": m.Experts, "num_experts_per_tok": 8, "moe_intermediate_size": m.Inner,
			"tie_word_embeddings": false,
		}),
	)
}

func writeSparseShard(path string, header map[string]entry) error {
	// The safetensors library lays tensors out in the order of their names.
	var dataBytes int64
	for _, name := range slices.Sorted(maps.Keys(header)) {
		one, size := header[name], int64(2)
		for _, length := range one.Shape {
			size *= length
		}
		one.Offsets = [2]int64{dataBytes, dataBytes + size}
		header[name], dataBytes = one, dataBytes+size
	}
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	encoded = append(encoded, strings.Repeat(" ", -len(encoded)&7)...)
	head := append(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))), encoded...)
	if err := os.WriteFile(path, head, 0o644); err != nil {
		return err
	}
	return os.Truncate(path, int64(len(head))+dataBytes)
}

func writeIndented(path string, value any) error {
	encoded, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, encoded, 0o644)
}
