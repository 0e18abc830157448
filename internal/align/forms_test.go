package align

import (
	"compress/gzip"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// forms unpacks what scripts/fixtures/align_forms.py wrote.
func forms(t *testing.T) string {
	t.Helper()
	return testkit.Unzip(t, "testdata/forms.zip")
}

func TestEveryFormOfAModelHoldsTheSameValues(t *testing.T) {
	root := forms(t)
	for _, c := range []struct{ model, a, b, undone string }{
		{"llama", "original", "gguf", "q/k row permutation"},
		{"llama", "original", "native", "q/k row permutation"},
		{"llama", "native", "gguf", ""},
		{"llama", "gguf", "gguf", ""},
		{"llama", "untied", "original", ""},
		{"llama", "untied", "gguf", "q/k row permutation"},
		{"llama-bias", "original", "gguf", "q/k row permutation"},
		{"qwen2", "original", "gguf", ""},
		{"mixtral", "original", "stacked", "fusion, stacking of experts"},
		{"mixtral", "original", "gguf", "q/k row permutation, stacking of experts"},
		{"mixtral", "stacked", "gguf", "q/k row permutation, split"},
		{"gemma2-bf16", "original", "gguf", "norm offset"},
		{"gemma2-f16", "original", "gguf", "norm offset"},
		{"gemma2-f16", "gguf", "gguf", ""},
		{"phi3", "original", "split", "split"},
		{"phi3", "split", "gguf", "fusion"},
		{"phi3", "original", "gguf", ""},
		{"gpt2", "original", "gguf", "transpose"},
		{"gpt-neox", "original", "gguf", "order of fused parts"},
		{"gpt-oss", "original", "gguf", "split, transpose"},
		{"deepseek", "original", "gguf", "split"},
	} {
		t.Run(c.model+" "+c.a+" "+c.b, func(t *testing.T) {
			a, b := open(t, filepath.Join(root, c.model, c.a)), open(t, filepath.Join(root, c.model, c.b))
			forth := aligned(t, a, b)
			wantAllEqual(t, forth)
			wantAllEqual(t, aligned(t, b, a))
			var all reading
			for _, match := range forth.Matches {
				all.note(match.Undone...)
			}
			if slices.Sort(all.undone); listTransforms(all.undone) != c.undone {
				t.Errorf("undid %q, want %q", all.undone, c.undone)
			}
			if c.b == "gguf" && len(forth.Config) > 0 {
				t.Errorf("the configs differ in %v", forth.Config)
			}
		})
	}
}

func wantAllEqual(t *testing.T, alignment *Alignment) {
	t.Helper()
	if len(alignment.Proposals) > 0 || alignment.Unrelated != "" {
		t.Errorf("proposes %v, and says %q", accepting(alignment), alignment.Unrelated)
	}
	for _, match := range alignment.Matches {
		if !match.Comparable() {
			t.Errorf("%s ~ %s is %s: %s", match.NameA(), match.NameB(), match.Status, match.How())
			continue
		}
		want := tensortest.Float32s(t, match.ValuesA)
		if !slices.Equal(match.ValuesA.Shape(), match.ValuesB.Shape()) || !slices.Equal(want, tensortest.Float32s(t, match.ValuesB)) {
			t.Errorf("%s differs from %s, matched %s", match.NameA(), match.NameB(), match.How())
		}
		if len(match.Undone) == 0 && match.ValuesB != match.B[0].Tensor {
			t.Errorf("%s is read through a view for no reason", match.NameB())
		}
		for position := 0; position < len(want); position += 7 {
			scalar, err := match.ValuesB.Scalar(t.Context(), int64(position))
			if err != nil || scalar.Value != float64(want[position]) {
				t.Fatalf("value %d of %s is %v (%v), want %v", position, match.NameB(), scalar.Value, err, want[position])
			}
		}
	}
}

func TestAChangedNormShowsThroughTheOffset(t *testing.T) {
	original := stored("a", tensor.Shape{3}, []float32{1e-9, 0.25, 0.5})
	converted := stored("b", tensor.Shape{3}, []float32{1, 1.25, math.Nextafter32(1.5, 2)})
	wantValues(t, withoutOffset(original, converted, true), 1e-9, 0.25, 0.5+0x1p-23)
	wantValues(t, withoutOffset(converted, original, false), 1, 1.25, 1.5)
}

func TestAFusedOrderThatNoConfigTellsIsOnlyProposed(t *testing.T) {
	folder := filepath.Join(forms(t), "gpt-neox")
	testkit.Check(t, os.Remove(filepath.Join(folder, "original", "config.json")))
	alignment := aligned(t, open(t, filepath.Join(folder, "original")), open(t, filepath.Join(folder, "gguf")))
	wantMatch(t, alignment, "gpt_neox.layers.0.attention.query_key_value.weight", "only_in_a : its only counterpart is doubtful")
	if len(alignment.Proposals) != 2 {
		t.Errorf("proposes %v, want the weight and the bias", accepting(alignment))
	}
}

func TestNativeRowsNeedTheSizeOfAHead(t *testing.T) {
	folder := filepath.Join(forms(t), "llama")
	testkit.Check(t, os.Remove(filepath.Join(folder, "native", "config.json")))
	native := open(t, filepath.Join(folder, "native"))
	wantAllEqual(t, aligned(t, native, open(t, filepath.Join(folder, "original"))))
	testkit.Check(t, os.Remove(filepath.Join(folder, "original", "config.json")))
	alignment := aligned(t, native, open(t, filepath.Join(folder, "original")))
	wantCounts(t, alignment, map[Status]int{Identical: 9, OnlyInA: 2, OnlyInB: 2})
}

const exports = "../format/onnx/testdata/exports"

func openExport(t *testing.T, name string) Side {
	t.Helper()
	file, err := os.Open(filepath.Join(exports, name+".onnx.gz"))
	testkit.Check(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	testkit.Check(t, err)
	content, err := io.ReadAll(unpacked)
	testkit.Check(t, err)
	return open(t, testkit.Folder(t, map[string][]byte{"model.onnx": content}))
}

func TestONNXExportsHoldTheirOriginals(t *testing.T) {
	for export, tolerance := range map[string]float64{
		"bert.traced": 0, "bert.dynamo": 0, "bert.unscoped": 0, "bert.dynamic": 0.02, "bert.q4": 0.2, "bert.q4-qdq": 0.2,
		"gpt2.traced": 0, "gpt2.dynamo": 0, "llama.traced": 0, "llama.dynamo": 0, "llama.dynamic": 0.02, "llama.q4": 0.2,
	} {
		t.Run(export, func(t *testing.T) {
			family, _, _ := strings.Cut(export, ".")
			original, exported := open(t, filepath.Join(exports, family+".safetensors")), openExport(t, export)
			for _, alignment := range []*Alignment{aligned(t, original, exported), aligned(t, exported, original)} {
				wantClose(t, alignment, tolerance)
			}
		})
	}
}

func wantClose(t *testing.T, alignment *Alignment, tolerance float64) {
	t.Helper()
	quantised := false
	for _, match := range alignment.Matches {
		if !match.Comparable() {
			node := append(slices.Clone(match.B), match.A)[0]
			// The newer exporter keeps only the rows that its example looked up in these tables.
			isFolded := strings.Contains(t.Name(), "dynamo") && node.Block == model.BlockEmbedding && node.Role != "token embedding"
			if !node.Buffer && !isFolded {
				t.Errorf("%s ~ %s is %s: %s", match.NameA(), match.NameB(), match.Status, match.How())
			}
			continue
		}
		var change, size float64
		b := tensortest.Float32s(t, match.ValuesB)
		for i, a := range tensortest.Float32s(t, match.ValuesA) {
			change, size = math.Hypot(change, float64(a-b[i])), math.Hypot(size, float64(a))
		}
		if change > tolerance*size {
			t.Errorf("%s differs from %s by %g, matched %s", match.NameA(), match.NameB(), change/size, match.How())
		}
		quantised = quantised || match.Status == Quantized || match.Status == Dequantized
	}
	if quantised != (tolerance > 0) {
		t.Errorf("found quantised tensors: %v", quantised)
	}
}

func TestAConvolutionWithAFoldedNormIsOnlyProposed(t *testing.T) {
	alignment := aligned(t, open(t, filepath.Join(exports, "cnn.safetensors")), openExport(t, "cnn.traced"))
	wantMatch(t, alignment, "stem.weight", "only_in_a : its only counterpart is doubtful")
	// No table knows this square matrix.
	twice := matchOf(t, alignment, "twice.weight")
	wantValues(t, twice.ValuesB, tensortest.Float32s(t, twice.ValuesA)...)
}

func TestAnyTwoModelsGiveValuesOfOneShape(t *testing.T) {
	folders, err := filepath.Glob(filepath.Join(forms(t), "*", "*"))
	testkit.Check(t, err)
	var sides []Side
	for _, folder := range folders {
		sides = append(sides, open(t, folder))
	}
	for i, a := range sides {
		for j, b := range sides {
			alignment, err := Align(a, b, Options{SharedRows: true})
			testkit.Check(t, err)
			for _, match := range alignment.Matches {
				if match.Comparable() && len(tensortest.Float32s(t, match.ValuesB)) != int(match.A.Tensor.Shape().Count()) {
					t.Errorf("%s of %s has the shape %v in %s", match.NameA(), folders[i], match.ValuesB.Shape(), folders[j])
				}
			}
		}
	}
}
