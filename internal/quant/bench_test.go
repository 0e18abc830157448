package quant

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

const side = 4096

func noisy(name string, dtype tensor.DType, shape ...int64) testkit.Tensor {
	noise := zeros("a."+name, dtype, shape...)
	random := rand.New(rand.NewPCG(7, 8))
	for i := range noise.Data {
		// As the top of a float these bytes are ordinary numbers: subnormal ones would be timed instead.
		noise.Data[i] = byte(0x30 + random.IntN(16))
	}
	return noise
}

// onDisk is mapped, as users' files are.
func onDisk(b *testing.B, config string, tensors ...testkit.Tensor) *fixture {
	path := filepath.Join(b.TempDir(), "model.safetensors")
	testkit.Write(b, path, testkit.Safetensors(tensors...))
	file := testkit.Must(storage.OpenLocal(path))
	b.Cleanup(func() { file.Close() })
	return loadFile(b, file).configure(config)
}

func benchmarkedGPTQ(b *testing.B, shuffle bool) *fixture {
	groups := make([]int32, side)
	for i, column := range rand.New(rand.NewPCG(9, 10)).Perm(side) {
		if groups[i] = int32(i / 128); shuffle {
			groups[i] = int32(column / 128)
		}
	}
	return onDisk(b, "",
		noisy("qweight", tensor.I32, side/8, side), noisy("qzeros", tensor.I32, side/128, side/8),
		noisy("scales", tensor.F16, side/128, side), plane("g_idx", "I32", testkit.Must(binary.Append(nil, binary.LittleEndian, groups)), side))
}

func benchmarkedMLX(b *testing.B, bits int64) *fixture {
	return onDisk(b, fmt.Sprintf(`{"quantization": {"bits": %d, "group_size": 64}}`, bits),
		noisy("weight", tensor.U32, side, side*bits/32), noisy("scales", tensor.BF16, side, side/64), noisy("biases", tensor.BF16, side, side/64))
}

// BenchmarkDecode reads a matrix in bands, as the index does. BF16 is there to compare with.
func BenchmarkDecode(b *testing.B) {
	state := fmt.Appendf(nil, `{"shape": [%d, %d], "blocksize": 64, "nested_blocksize": 256}`, side, side)
	for _, c := range []struct {
		name string
		*fixture
	}{
		{"BF16", onDisk(b, "", noisy("weight", tensor.BF16, side, side))},
		{"MLX4", benchmarkedMLX(b, 4)},
		{"MLX6", benchmarkedMLX(b, 6)},
		{"MLX8", benchmarkedMLX(b, 8)},
		{"GPTQ4", benchmarkedGPTQ(b, false)},
		{"GPTQ4-act-order", benchmarkedGPTQ(b, true)},
		{"AWQ4", onDisk(b, "", noisy("qweight", tensor.I32, side, side/8), noisy("qzeros", tensor.I32, side/128, side/8),
			noisy("scales", tensor.F16, side/128, side))},
		{"NF4", onDisk(b, "", noisy("weight", tensor.U8, side*side/2, 1), noisy("weight.absmax", tensor.U8, side*side/64),
			noisy("weight.quant_map", tensor.F32, 16), noisy("weight.nested_quant_map", tensor.F32, 256),
			noisy("weight.nested_absmax", tensor.F32, side*side/64/256),
			plane("weight.quant_state.bitsandbytes__nf4", "U8", state, int64(len(state))))},
		{"E4M3", onDisk(b, "", noisy("weight", tensor.F8E4M3, side, side))},
		{"E5M2", onDisk(b, "", noisy("weight", tensor.F8E5M2, side, side))},
		{"FP8-tensor", onDisk(b, "", noisy("weight", tensor.F8E4M3, side, side), noisy("weight_scale", tensor.F32))},
		{"FP8-rows", onDisk(b, "", noisy("weight", tensor.F8E4M3, side, side), noisy("weight_scale", tensor.F32, side, 1))},
		{"FP8-blocks", onDisk(b, "", noisy("weight", tensor.F8E4M3, side, side), noisy("weight_scale_inv", tensor.F32, side/128, side/128))},
		{"MXFP4-gpt-oss", onDisk(b, "", noisy("weight_blocks", tensor.U8, 1, side, side/32, 16), noisy("weight_scales", tensor.U8, 1, side, side/32))},
		{"NVFP4", onDisk(b, "", noisy("weight", tensor.U8, side, side/2), noisy("weight_scale", tensor.F8E4M3, side, side/16),
			noisy("weight_scale_2", tensor.F32))},
	} {
		b.Run(c.name, func(b *testing.B) {
			folded, _ := c.fold(b)
			weight, pieces := folded["a.weight"].Tensor, tensor.Box{Rows: side, Cols: side}.CutInto(1<<18, 128)
			values := make([]float32, pieces.Piece(0).Count())
			testkit.TimeDecoding(b, side*side, func() {
				for i := range pieces.Len() {
					testkit.Check(b, weight.Read32(b.Context(), pieces.Piece(i).Within(side), values))
				}
			})
		})
	}
}

func BenchmarkFold(b *testing.B) {
	for _, c := range []struct {
		name string
		*fixture
	}{
		{"plain", made(b, "", zeros("weight", tensor.BF16, 256, 256))},
		{"FP8", made(b, "", zeros("weight", tensor.F8E4M3, 256, 256), zeros("weight_scale_inv", tensor.F32, 2, 2))},
		{"GPTQ4", made(b, "", zeros("qweight", tensor.I32, 32, 256), zeros("qzeros", tensor.I32, 2, 32), zeros("scales", tensor.F16, 2, 256))},
	} {
		b.Run(c.name, func(b *testing.B) {
			var stored []format.Named
			for expert := 0; len(stored) < 500_000; expert++ {
				for _, named := range c.stored {
					named.Name = fmt.Sprintf("model.layers.%d.mlp.experts.%d.up_proj.%s", expert/512, expert%512, named.Name)
					stored = append(stored, named)
				}
			}
			b.ReportAllocs()
			for b.Loop() {
				_, _, err := Fold(b.Context(), stored, c.settings)
				testkit.Check(b, err)
			}
		})
	}
}
