//go:build unix

package harness

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

type entry struct {
	DType   string   `json:"dtype"`
	Shape   []int64  `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

// Llama is the sizes of a model.
type Llama struct {
	Layers, Hidden, Inner int64
	// DType is BF16, F16 or F32. The default is BF16.
	DType string
}

// TinyLlama has 1.1 billion parameters, which take 2.05 GiB.
var TinyLlama = Llama{Layers: 22, Hidden: 2048, Inner: 5632}

const vocabulary, headSize, headsPerGroup = 32000, 64, 8

// header describes the tensors, and returns the bytes that they take.
func (l Llama) header() (header map[string]entry, bytes int64) {
	layers, hidden, kv, inner := l.Layers, l.Hidden, l.Hidden/headsPerGroup, l.Inner
	header = map[string]entry{}
	dtype := cmp.Or(l.DType, "BF16")
	add := func(name string, shape ...int64) {
		size := int64(len(appendValue(nil, dtype, 0)))
		for _, length := range shape {
			size *= length
		}
		header[name+".weight"] = entry{dtype, shape, [2]int64{bytes, bytes + size}}
		bytes += size
	}
	add("model.embed_tokens", vocabulary, hidden)
	for layer := range layers {
		prefix := fmt.Sprintf("model.layers.%d.", layer)
		add(prefix+"input_layernorm", hidden)
		add(prefix+"self_attn.q_proj", hidden, hidden)
		add(prefix+"self_attn.k_proj", kv, hidden)
		add(prefix+"self_attn.v_proj", kv, hidden)
		add(prefix+"self_attn.o_proj", hidden, hidden)
		add(prefix+"post_attention_layernorm", hidden)
		add(prefix+"mlp.gate_proj", inner, hidden)
		add(prefix+"mlp.up_proj", inner, hidden)
		add(prefix+"mlp.down_proj", hidden, inner)
	}
	add("model.norm", hidden)
	add("lm_head", vocabulary, hidden)
	return header, bytes
}

// WriteFolder writes weights as WriteWeights does, and then their config.
func (l Llama) WriteFolder(folder string, step float64, seed uint64) error {
	config, err := json.Marshal(map[string]any{
		"architectures": []string{"LlamaForCausalLM"}, "model_type": "llama", "torch_dtype": "bfloat16",
		"num_hidden_layers": l.Layers, "hidden_size": l.Hidden, "intermediate_size": l.Inner, "vocab_size": vocabulary,
		"num_attention_heads": l.Hidden / headSize, "num_key_value_heads": l.Hidden / headSize / headsPerGroup,
		"tie_word_embeddings": false,
	})
	if err := errors.Join(err, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	if err := l.WriteWeights(filepath.Join(folder, "model.safetensors"), step, seed); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, "config.json"), config, 0o644)
}

// WriteWeights writes one file of normal values with σ = 0.02, always the same, each moved by the normal noise of a seed
// with σ = step.
func (l Llama) WriteWeights(path string, step float64, seed uint64) (err error) {
	header, bytes := l.header()
	encoded, err := json.Marshal(header)
	if err != nil {
		return err
	}
	encoded = append(encoded, strings.Repeat(" ", -len(encoded)&7)...)
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Sync(), file.Close()) }()

	// A bufio.Writer keeps its first error for Flush.
	out := bufio.NewWriter(file)
	_, _ = out.Write(binary.LittleEndian.AppendUint64(nil, uint64(len(encoded))))
	_, _ = out.Write(encoded)
	// A prime number of values repeats without ever lining up with a row or a tile.
	values := normalValues(l.DType, 2_000_003, step, seed)
	for ; bytes > 0; bytes -= int64(len(values)) {
		_, _ = out.Write(values[:min(bytes, int64(len(values)))])
	}
	return out.Flush()
}

func normalValues(dtype string, count int, step float64, seed uint64) (data []byte) {
	random, noise := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(seed, 4))
	for range count {
		data = appendValue(data, dtype, float32(0.02*random.NormFloat64()+step*noise.NormFloat64()))
	}
	return data
}

// appendValue rounds towards zero. The value lies within the type's range.
func appendValue(data []byte, dtype string, value float32) []byte {
	bits := math.Float32bits(value)
	switch dtype {
	case "F32":
		return binary.LittleEndian.AppendUint32(data, bits)
	case "F16":
		// The product has the exponent field that F16 wants, and is subnormal exactly where F16 is.
		magnitude := math.Float32bits(value*0x1p-112) >> 13 & 0x7fff
		return binary.LittleEndian.AppendUint16(data, uint16(bits>>16&0x8000|magnitude))
	}
	return binary.LittleEndian.AppendUint16(data, uint16(bits>>16))
}
