package form_test

import (
	"cmp"
	"compress/gzip"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/morph/form/formtest"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

type files = map[string][]byte

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../..", path))
	testkit.Check(t, err)
	return data
}

func open(t *testing.T, ref string) *form.Model {
	t.Helper()
	m, _ := formtest.Open(t, "input", ref)
	return m
}

func names(m *form.Model) []string { return slices.Sorted(maps.Keys(m.ByName())) }

// wantWeights holds each of a model's tensors to the original's of its name.
func wantWeights(t *testing.T, got, original *form.Model, tolerance float64) {
	t.Helper()
	if !slices.Equal(names(got), names(original)) {
		t.Fatalf("the names are\n%q, want\n%q", names(got), names(original))
	}
	isClose := func(a, b float32) bool { return math.Abs(float64(a-b)) <= tolerance }
	for _, own := range got.Tensors {
		want := original.ByName()[own.Name].Tensor
		if !slices.Equal(own.Tensor.Shape(), want.Shape()) {
			t.Errorf("%s is %v, want %v", own.Name, own.Tensor.Shape(), want.Shape())
		} else if !slices.EqualFunc(formtest.Values(t, own.Tensor), formtest.Values(t, want), isClose) {
			t.Errorf("%s has other values than the original", own.Name)
		}
		if origin := own.Origins[0]; origin.Values != own.Tensor || origin.Input != "input" || origin.Name != own.Name {
			t.Errorf("%s has the origin %v", own.Name, origin)
		}
	}
}

// convertedForms unpacks what scripts/fixtures/align_forms.py wrote with transformers and gguf.
func convertedForms(t *testing.T) string {
	return testkit.Unzip(t, "../../align/testdata/forms.zip")
}

func TestGGUFIsRestoredToWhatTransformersSaved(t *testing.T) {
	folder := convertedForms(t)
	for family, tolerance := range map[string]float64{
		"llama": 0, "llama-bias": 0, "qwen2": 0, "mixtral": 0, "phi3": 0, "gpt2": 0, "gpt-neox": 0, "gemma2-bf16": 1e-7,
	} {
		t.Run(family, func(t *testing.T) {
			restored, original := open(t, filepath.Join(folder, family, "gguf")), open(t, filepath.Join(folder, family, "original"))
			wantWeights(t, restored, original, tolerance)
			for _, key := range []string{"model_type", "vocab_size", "tie_word_embeddings", "intermediate_size", "n_inner", "n_layer"} {
				if got, want := restored.Config[key], original.Config[key]; got != want {
					t.Errorf("%s is %v, want %v", key, got, want)
				}
			}
			if !restored.Foreign || original.Foreign || original.Caveat != nil {
				t.Errorf("foreign: %t and %t", restored.Foreign, original.Foreign)
			}
			testkit.WantError(t, restored.Caveat, "no tokenizer files")
		})
	}
	for ref, phrase := range map[string]string{"deepseek/gguf": "llama.cpp's names", "llama/native": "Meta's"} {
		testkit.WantError(t, open(t, filepath.Join(folder, ref)).Caveat, phrase)
	}
}

func TestONNXIsRestoredToWhatTransformersSaved(t *testing.T) {
	for _, family := range []string{"llama", "gpt2"} {
		packed, err := gzip.NewReader(strings.NewReader(string(read(t, "format/onnx/testdata/exports/"+family+".traced.onnx.gz"))))
		testkit.Check(t, err)
		graph, err := io.ReadAll(packed)
		testkit.Check(t, err)
		restored := open(t, testkit.Folder(t, files{"model.onnx": graph}))
		original := open(t, "../../format/onnx/testdata/exports/"+family+".safetensors")
		for _, want := range original.Tensors {
			got, found := restored.ByName()[want.Name]
			if !found || !slices.Equal(formtest.Values(t, got.Tensor), formtest.Values(t, want.Tensor)) {
				t.Errorf("%s: %s is not the original's, among %q", family, want.Name, names(restored))
			}
		}
	}
}

func TestAQuantisedModelIsPlainUnderItsOriginalNames(t *testing.T) {
	quantised := open(t, "demo:q4")
	if !slices.Equal(names(quantised), names(open(t, "demo:base"))) || quantised.Foreign {
		t.Errorf("it has the names %q, and foreign is %t", names(quantised), quantised.Foreign)
	}
	for _, own := range quantised.Tensors {
		if own.WrittenAs != tensor.BF16 {
			t.Fatalf("%s is written as %s", own.Name, own.WrittenAs)
		}
	}
	if config := formtest.Written(t, quantised, form.ConfigFile); config != string(read(t, "demo/base/config.json")) {
		t.Errorf("its config is not the original's:\n%s", config)
	}
}

func TestOnlyFoldedScalesGetAWarning(t *testing.T) {
	_, notices := formtest.Open(t, "small", "../../quant/testdata/awq.safetensors")
	if len(notices) != 1 {
		t.Fatalf("notices: %v", notices)
	}
	testkit.WantError(t, notices[0], "small", "AWQ", "channel scales")
	if _, notices := formtest.Open(t, "small", "../../quant/testdata/gptq-v1.safetensors"); len(notices) > 0 {
		t.Errorf("GPTQ has the notices %v", notices)
	}
}

func TestMLXStacksAreSeparated(t *testing.T) {
	stack := testkit.F32("model.layers.0.block_sparse_moe.switch_mlp.down_proj.weight", []int64{2, 1, 2}, 1, 2, 3, 4)
	header := `{"__metadata__":{"format":"mlx"},"` + stack.Name + `":{"dtype":"F32","shape":[2,1,2],"data_offsets":[0,16]}}`
	m := open(t, testkit.Folder(t, files{
		"model.safetensors": testkit.WithHeader(header, stack.Data), "config.json": []byte(`{"model_type": "mixtral"}`),
	}))
	second := m.ByName()["model.layers.0.block_sparse_moe.experts.1.w2.weight"]
	if len(m.Tensors) != 2 || second.Tensor == nil || !slices.Equal(formtest.Values(t, second.Tensor), []float32{3, 4}) {
		t.Errorf("it has %q", names(m))
	}
}

func TestATrainingCheckpointLeavesItsStateBehind(t *testing.T) {
	m := open(t, "../../format/pytorch/testdata/training.pt")
	// With no config to tie them again, tensors that share their storage are both written.
	want := strings.Fields(`embed.weight lm_head.weight scaler.0.bias scaler.0.weight scaler.1.bias
		scaler.1.num_batches_tracked scaler.1.running_mean scaler.1.running_var scaler.1.weight`)
	if !slices.Equal(names(m), want) {
		t.Errorf("it has %q, want %q", names(m), want)
	}
	if pickled := names(open(t, "../../format/pytorch/testdata/module.pt")); !slices.Contains(pickled, "scaler.1.running_var") {
		t.Errorf("a pickled module has lost its buffers: %q", pickled)
	}
	testkit.WantError(t, m.Caveat, "no config.json")
}

func TestAnAdapterAloneAndOnItsBase(t *testing.T) {
	base := testkit.Folder(t, files{
		"model.safetensors": testkit.Safetensors(testkit.Tensor{Name: "fc.weight", DType: "F16", Shape: []int64{2, 2}, Data: make([]byte, 8)}),
		"config.json":       []byte(`{"torch_dtype": "float32"}`), "tokenizer.json": []byte("base"), "merges.txt": []byte("base"),
	})
	adapter := testkit.Folder(t, files{
		"adapter_model.safetensors": testkit.Safetensors(
			testkit.F32("base_model.model.fc.lora_A.weight", []int64{1, 2}, 1, 2),
			testkit.F32("base_model.model.fc.lora_B.weight", []int64{2, 1}, 3, 4)),
		"adapter_config.json": []byte(`{"peft_type": "LORA", "r": 1, "lora_alpha": 2}`), "tokenizer.json": []byte("grown"),
	})
	merged := open(t, base+"+"+adapter)
	if own := merged.Tensors[0]; own.WrittenAs != tensor.F16 || !slices.Equal(formtest.Values(t, own.Tensor), []float32{6, 12, 8, 16}) {
		t.Errorf("it is %v in %s", formtest.Values(t, own.Tensor), own.WrittenAs)
	}
	wantCompanions(t, merged, map[string]string{"config.json": "{\n  \"torch_dtype\": \"float16\"\n}\n", "tokenizer.json": "grown"})

	alone, notices := formtest.Open(t, "input", adapter)
	if !alone.IsAdapter || len(alone.Tensors) != 2 || len(notices) != 1 {
		t.Fatalf("it has %q, and the notices %v", names(alone), notices)
	}
	testkit.WantError(t, notices[0], "not the merge of their products")
	wantCompanions(t, alone, map[string]string{
		"adapter_config.json": `{"peft_type": "LORA", "r": 1, "lora_alpha": 2}`, "tokenizer.json": "grown",
	})
}

func TestADamagedTensorStaysUnreadable(t *testing.T) {
	whole := testkit.Safetensors(testkit.F32("a", []int64{2}, 1, 2), testkit.F32("b", []int64{2}, 3, 4))
	m := open(t, testkit.Folder(t, files{"model.safetensors": whole[:len(whole)-2]})).ByName()
	if tensor.WhyUnreadable(m["a"].Tensor) != nil || tensor.WhyUnreadable(m["b"].Tensor) == nil {
		t.Error("the wrong tensors are unreadable")
	}
}

func TestEverySchemeIsWrittenAsPlainWeights(t *testing.T) {
	paths, _ := filepath.Glob("../../quant/testdata/*.safetensors")
	for _, path := range paths {
		weights := read(t, "quant/testdata/"+filepath.Base(path))
		header, err := safetensors.Read(t.Context(), storage.NewMemoryFile(path, weights))
		testkit.Check(t, err)
		config := cmp.Or(header.Metadata["config"], "{}")
		all := open(t, testkit.Folder(t, files{"model.safetensors": weights, "config.json": []byte(config)})).ByName()
		for name, want := range all {
			name, isExpected := strings.CutPrefix(name, "expected/")
			if got := all[name]; isExpected && (got.Tensor == nil || !slices.Equal(got.Tensor.Shape(), want.Tensor.Shape())) {
				t.Errorf("%s lacks %s of %v", path, name, want.Tensor.Shape())
			} else if isExpected && !slices.Contains([]tensor.DType{tensor.BF16, tensor.F16, tensor.F32}, got.WrittenAs) {
				t.Errorf("%s: %s would be written as %s", path, name, got.WrittenAs)
			}
		}
	}
}
