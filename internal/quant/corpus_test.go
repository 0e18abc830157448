package quant

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// corpusFile reads the one file in a folder of the corpus.
func corpusFile(t *testing.T, folder string) []byte {
	corpus := os.Getenv("TMORPH_TEST_CORPUS")
	if corpus == "" {
		t.Skip("set TMORPH_TEST_CORPUS to the folder of public test files")
	}
	paths := testkit.Must(filepath.Glob(filepath.Join(corpus, folder, "*")))
	if len(paths) != 1 {
		t.Fatalf("%s holds %v, want one file", folder, paths)
	}
	return testkit.Must(os.ReadFile(paths[0]))
}

func TestPublicLayoutsAreRecognised(t *testing.T) {
	for layout, want := range map[string]string{"awq": "AWQ4 32 × 64", "gptq": "GPTQ4 32 × 64", "fp8": "FP8 8 × 8", "bnb-nf4": "NF4 8 × 8"} {
		folded, findings := loadFile(t, storage.NewMemoryFile(layout, corpusFile(t, "safetensors/"+layout+"-layout"))).fold(t)
		weight := folded["model.layers.0.weight"].Tensor
		if len(folded) != 2 || len(findings) > 0 || fmt.Sprint(weight.DType(), " ", weight.Shape()) != want {
			t.Errorf("%s gives %v and %v", layout, folded, faultsOf(findings))
		}
		tensortest.Float32s(t, weight)
	}
}

// publicBlock splits a file into its fields, and then the payloads whose lengths follow them.
func publicBlock(t *testing.T, folder string, fieldCount, payloadCount, skipped int) (fields []int64, payloads [][]byte) {
	data := corpusFile(t, "quant-blocks/"+folder)
	for i := range fieldCount + payloadCount + skipped {
		fields = append(fields, int64(binary.LittleEndian.Uint32(data[4*i:])))
	}
	data = data[4*len(fields):]
	for _, length := range fields[fieldCount:][:payloadCount] {
		payloads, data = append(payloads, data[:length]), data[length:]
	}
	return fields, payloads
}

// wantPublicValues demands the very BF16 that each value rounds to.
func wantPublicValues(t *testing.T, f *fixture, expected []byte, turned bool) {
	folded, findings := f.fold(t)
	if len(folded) != 1 || len(findings) > 0 {
		t.Fatalf("%v and %v", folded, faultsOf(findings))
	}
	weight := folded["a.weight"].Tensor
	if turned {
		weight = Transpose(weight)
	}
	var got []byte
	for _, value := range tensortest.Float32s(t, weight) {
		bits := math.Float32bits(value)
		got = binary.LittleEndian.AppendUint16(got, uint16((bits+0x7FFF+bits>>16&1)>>16))
	}
	if !slices.Equal(got, expected) {
		t.Errorf("%d bytes differ from the %d expected", len(got), len(expected))
	}
}

func plane(name, dtype string, data []byte, shape ...int64) testkit.Tensor {
	return testkit.Tensor{Name: "a." + name, DType: dtype, Shape: shape, Data: data}
}

var publicScaleTypes = []string{"F32", "BF16", "F16"}

func TestPublicFP8Block(t *testing.T) {
	fields, payloads := publicBlock(t, "fp8", 4, 3, 0)
	rows, cols := fields[2], fields[3]
	wantPublicValues(t, made(t, `{"quantization_config": {"weight_block_size": [128, 128]}}`,
		plane("weight", "F8_E4M3", payloads[0], rows, cols),
		plane("weight_scale_inv", publicScaleTypes[fields[1]], payloads[1], tensor.CeilDiv(rows, 128), tensor.CeilDiv(cols, 128)),
	), payloads[2], false)
}

func TestPublicGPTQBlock(t *testing.T) {
	fields, payloads := publicBlock(t, "gptq", 6, 5, 0)
	bits, groups, inputs, outputs := fields[0], fields[2]/fields[1], fields[2], fields[3]
	wantPublicValues(t, made(t, `{"quantization_config": {"quant_method": "gptq", "bits": 4}}`,
		plane("qweight", "I32", payloads[0], inputs*bits/32, outputs),
		plane("scales", publicScaleTypes[fields[4]], payloads[1], groups, outputs),
		plane("qzeros", "I32", payloads[2], groups, outputs*bits/32),
		plane("g_idx", "I32", payloads[3], inputs),
	), payloads[4], true)
}

func TestPublicAWQBlock(t *testing.T) {
	fields, payloads := publicBlock(t, "awq", 5, 4, 0)
	groups, inputs, outputs := fields[2]/fields[1], fields[2], fields[3]
	wantPublicValues(t, made(t, "",
		plane("qweight", "I32", payloads[0], inputs, outputs/8),
		plane("scales", publicScaleTypes[fields[4]], payloads[1], groups, outputs),
		plane("qzeros", "I32", payloads[2], groups, outputs/8),
	), payloads[3], true)
}

func TestPublicNF4Block(t *testing.T) {
	fields, payloads := publicBlock(t, "bnb-nf4", 3, 6, 1)
	state := fmt.Appendf(nil, `{"shape": [1, %d], "blocksize": %d, "nested_blocksize": 256, "nested_offset": %v}`,
		fields[1], fields[2], math.Float32frombits(uint32(fields[9])))
	wantPublicValues(t, made(t, "",
		plane("weight", "U8", payloads[0], fields[3], 1),
		plane("weight.absmax", "U8", payloads[1], fields[4]),
		plane("weight.quant_map", "F32", payloads[2], 16),
		plane("weight.nested_absmax", "F32", payloads[3], fields[6]/4),
		plane("weight.nested_quant_map", "F32", payloads[4], 256),
		plane("weight.quant_state.bitsandbytes__nf4", "U8", state, int64(len(state))),
	), payloads[5], false)
}
