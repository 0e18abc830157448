package acceptance

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

// The sizes of SmolLM2-135M.
const hiddenWidth, queryHeads, keyHeads = 576, 9, 3

var ggufNames = strings.NewReplacer(
	"model.layers", "blk", "model.embed_tokens", "token_embd", "model.norm", "output_norm",
	"input_layernorm", "attn_norm", "post_attention_layernorm", "ffn_norm",
	"self_attn.q_proj", "attn_q", "self_attn.k_proj", "attn_k", "self_attn.v_proj", "attn_v", "self_attn.o_proj", "attn_output",
	"mlp.gate_proj", "ffn_gate", "mlp.up_proj", "ffn_up", "mlp.down_proj", "ffn_down",
)

// ggufBytes is a part of a file.
type ggufBytes struct{ bytes.Buffer }

func (b *ggufBytes) put(fields ...any) {
	for _, field := range fields {
		if words, isText := field.(string); isText {
			b.put(uint64(len(words)), []byte(words))
		} else {
			_ = binary.Write(b, binary.LittleEndian, field) // a Buffer cannot fail
		}
	}
}

func (b *ggufBytes) pad() { b.Write(make([]byte, -b.Len()&31)) }

// weight is a tensor under the name that transformers gives it.
type weight struct {
	shape  tensor.Shape
	values []float32
}

// writeQ8 converts SmolLM2-135M. It returns a hash of the tensors' names and bytes.
func writeQ8(t *testing.T, m *workspace.Model, path string) string {
	weights := map[string]weight{}
	for _, node := range m.Graph.Tensors() {
		shape := node.Tensor.Shape()
		weights[node.Name] = weight{shape, make([]float32, shape.Count())}
		testkit.Check(t, node.Tensor.Read32(t.Context(), tensor.Run(0, shape.Count()), weights[node.Name].values))
	}
	file, hash := convertToQ8(weights)
	testkit.Write(t, path, file)
	return hash
}

// convertToQ8 does as llama.cpp would, with no Python, for a model with the width and the heads of SmolLM2-135M.
func convertToQ8(weights map[string]weight) (file []byte, hashOfTensors string) {
	const version, typeUint32, typeString, typeF32, typeQ8 = uint32(3), uint32(4), uint32(8), uint32(0), uint32(8)
	var header, data ggufBytes
	header.put([]byte("GGUF"), version, uint64(len(weights)), uint64(4), "general.architecture", typeString, "llama",
		"llama.embedding_length", typeUint32, uint32(hiddenWidth),
		"llama.attention.head_count", typeUint32, uint32(queryHeads), "llama.attention.head_count_kv", typeUint32, uint32(keyHeads))
	hash := sha256.New()
	for _, stored := range slices.Sorted(maps.Keys(weights)) {
		name, shape, values, start := ggufNames.Replace(stored), weights[stored].shape, weights[stored].values, data.Len()
		if len(shape) == 1 {
			header.put(name, uint32(1), shape[0], typeF32, uint64(start))
			data.put(values)
		} else {
			header.put(name, uint32(2), shape[1], shape[0], typeQ8, uint64(start))
			data.Write(blocksOfQ8(inRotaryOrder(name, values, int(shape[1]))))
		}
		hash.Write(slices.Concat([]byte(name), data.Bytes()[start:]))
		data.pad()
	}
	header.pad()
	return slices.Concat(header.Bytes(), data.Bytes()), hex.EncodeToString(hash.Sum(nil))
}

// inRotaryOrder interleaves the halves of each head of q and k.
func inRotaryOrder(name string, values []float32, cols int) (ordered []float32) {
	words := strings.Split(name, ".")
	heads := map[string]int{"attn_q": queryHeads, "attn_k": keyHeads}[words[len(words)-2]]
	if heads == 0 {
		return values
	}
	for head := range slices.Chunk(values, len(values)/heads) {
		for first := 0; first < len(head)/2; first += cols {
			ordered = append(append(ordered, head[first:][:cols]...), head[first+len(head)/2:][:cols]...)
		}
	}
	return ordered
}

func blocksOfQ8(values []float32) (blocks []byte) {
	for block := range slices.Chunk(values, 32) {
		var inverse float32
		scale := max(slices.Max(block), -slices.Min(block)) / 127
		if scale != 0 {
			inverse = 1 / scale
		}
		blocks = binary.LittleEndian.AppendUint16(blocks, halfBits(float64(scale)))
		for _, value := range block {
			blocks = append(blocks, byte(int8(math.Round(float64(value*inverse)))))
		}
	}
	return blocks
}

// halfBits rounds a magnitude that F16 can hold. A carry out of the fraction raises the exponent, as it should.
func halfBits(value float64) uint16 {
	const leastExponent, fractionBits = -14, 10
	exponent := max(math.Ilogb(value), leastExponent)
	return uint16((exponent-leastExponent)<<fractionBits + int(math.RoundToEven(math.Ldexp(value, fractionBits-exponent))))
}
