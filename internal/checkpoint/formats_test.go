package checkpoint_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// recorded returns a file that another package's fixture script wrote.
func recorded(t *testing.T, path string) []byte {
	content, err := os.ReadFile(filepath.Join("..", path))
	testkit.Check(t, err)
	return content
}

func samples(t *testing.T) map[string][]byte {
	return map[string][]byte{
		"safetensors": weights("w"),
		"GGUF":        recorded(t, "format/gguf/testdata/assorted.gguf"),
		"PyTorch":     recorded(t, "format/pytorch/testdata/protocol.2.pt"),
		"ONNX":        recorded(t, "format/onnx/testdata/packed.onnx"),
		"NumPy":       recorded(t, "format/numpy/testdata/deflated.npz"),
	}
}

func TestFormatsAreRecognisedByContent(t *testing.T) {
	for want, content := range samples(t) {
		for _, name := range []string{"model.safetensors", "model.bin", "model.onnx", "sha256-0123"} {
			f := newFixture(t)
			f.hub.Repo("org/model").Commit(files{name: content, "notes": []byte("text")})
			folder := testkit.Folder(t, files{name: content, "notes": []byte("text")})
			for _, ref := range []string{folder, filepath.Join(folder, name), "org/model"} {
				if opened := f.open(ref); opened.Format != want || opened.Graph.Root.Tensors == 0 {
					t.Errorf("%s saved as %s opens as %s", want, name, opened.Format)
				}
			}
		}
	}
	newFixture(t).refuse(filepath.Join(testkit.Folder(t, files{"notes": []byte("text")}), "notes"), "not a file of any format")
}

func TestFolderOffersItsFormatsInOrder(t *testing.T) {
	all := samples(t)
	opened := newFixture(t).open(testkit.Folder(t, files{
		"model.safetensors": all["safetensors"], "m-Q4_0.gguf": all["GGUF"], "mmproj-m.gguf": all["GGUF"],
		"pytorch_model.bin": all["PyTorch"], "training_args.bin": all["PyTorch"], "onnx/model.onnx": all["ONNX"],
	}))
	var got []string
	for _, choice := range opened.Choices {
		got = append(got, choice.Label)
	}
	if want := []string{"model.safetensors", "m-Q4_0.gguf", "pytorch_model.bin", "onnx/model.onnx", "mmproj-m.gguf"}; !slices.Equal(got, want) {
		t.Errorf("offers %q", got)
	}
}

func TestShardedPyTorch(t *testing.T) {
	const shard = "pytorch_model-00001-of-00002.bin"
	opened := newFixture(t).open(testkit.Folder(t, files{
		shard:                          samples(t)["PyTorch"],
		"pytorch_model.bin.index.json": indexOf(map[string]string{"any": shard, "lost": "pytorch_model-00002-of-00002.bin"}),
	}))
	testkit.WantError(t, opened.Damage(), "pytorch_model-00002-of-00002.bin", "missing")
	if opened.Format != "PyTorch" || !opened.Incomplete || len(opened.Choices) != 1 {
		t.Errorf("opened as %s, of %v", opened.Format, opened.Choices)
	}
}

func TestExportInItsOwnFolderFindsTheConfigAbove(t *testing.T) {
	root := testkit.Folder(t, files{"config.json": []byte(`{"model_type": "found"}`), "onnx/model.onnx": samples(t)["ONNX"]})
	for _, ref := range []string{"", "onnx", "onnx/model.onnx"} {
		f := newFixture(t)
		if opened := f.open(f.open(filepath.Join(root, ref)).Ref); opened.Graph.Architecture.Type != "found" {
			t.Errorf("%q has the architecture %+v", ref, opened.Graph.Architecture)
		}
	}
}

func TestExternalDataStaysInTheModelsFolder(t *testing.T) {
	graph, data := recorded(t, "format/onnx/testdata/types.onnx"), recorded(t, "format/onnx/testdata/types.data")
	f := newFixture(t)
	f.hub.Repo("org/model").Commit(files{"model.onnx": graph, "types.data": data})
	if opened := f.open("org/model"); opened.Damage() != nil || len(opened.Weights) != 2 {
		t.Errorf("%d files, damage %v", len(opened.Weights), opened.Damage())
	}

	// A name of the same length keeps the protobuf valid.
	climbing := []byte(strings.ReplaceAll(string(graph), "types.data", "../es.data"))
	root := testkit.Folder(t, files{"es.data": data, "climbs/model.onnx": climbing, "links/model.onnx": graph, "lacks/model.onnx": graph})
	testkit.Check(t, os.Symlink("../es.data", filepath.Join(root, "links", "types.data")))
	for folder, phrase := range map[string]string{"climbs": "outside the model's folder", "links": "out of the model's folder", "lacks": "missing"} {
		testkit.WantError(t, f.open(filepath.Join(root, folder)).Damage(), phrase)
	}
}

func adapterFiles(folder string) files {
	return files{
		folder + "adapter_config.json": []byte(`{"peft_type": "LORA", "r": 1, "lora_alpha": 2}`),
		folder + "adapter_model.safetensors": testkit.Safetensors(
			testkit.F32("base_model.model.proj.lora_A.weight", []int64{1, 1}, 3),
			testkit.F32("base_model.model.proj.lora_B.weight", []int64{1, 1}, 5),
		),
	}
}

func TestBasePlusAdapter(t *testing.T) {
	base := testkit.Safetensors(testkit.F32("proj.weight", []int64{1, 1}, 1))
	f := newFixture(t)
	f.hub.Repo("org/base").Commit(files{"model.safetensors": base, "c++.safetensors": base})
	f.hub.Repo("org/lora").Commit(adapterFiles(""))
	content := adapterFiles("a+b/")
	content["c++/model.safetensors"] = base
	t.Chdir(testkit.Folder(t, content))
	for ref, want := range map[string]float64{
		"c++": 1, "org/base:c++.safetensors": 1, "c+++a+b": 31, "org/base+org/lora": 31, "org/base@main+./a+b": 31,
		"c++ + org/lora": 31, "org/base+org/lora+a+b": 61,
	} {
		opened := f.open(f.open(ref).Ref)
		node, _ := opened.Graph.Find("proj.weight")
		if got, err := node.Tensor.Scalar(t.Context(), 0); err != nil || got.Value != want {
			t.Errorf("%s holds %v, want %v; error %v", ref, got.Value, want, err)
		}
	}
	if options, _ := f.open("org/base+org/lora").Config["adapter"].(map[string]any); options["lora_alpha"] != 2.0 {
		t.Errorf("the adapter's config is shown as %v", options)
	}
	f.refuse("org/lora+org/base", "where the base should")
	f.refuse("org/base+org/typo", "org/typo", "no such repository")
	f.refuse("demo:base+./typo", "./typo", "no such file")
	f.refuse("demo:base+demo:tuned", "demo:tuned")
}

func TestAdapterOfAShallowerModelIsAWarning(t *testing.T) {
	cell := []int64{1, 1}
	t.Chdir(testkit.Folder(t, files{
		"base.safetensors":      testkit.Safetensors(testkit.F32("layers.0.p.weight", cell, 1), testkit.F32("layers.1.p.weight", cell, 1)),
		"a/adapter_config.json": []byte(`{"peft_type": "LORA", "r": 1, "target_modules": ["p"], "layers_to_transform": null}`),
		"a/adapter_model.safetensors": testkit.Safetensors(
			testkit.F32("layers.0.p.lora_A.weight", cell, 1), testkit.F32("layers.0.p.lora_B.weight", cell, 1)),
	}))
	wantFinding(t, newFixture(t).open("base.safetensors+a"), format.Warning, "only 1 of the base's 2 layers")
}

func TestQuantisedDemoIsTheSameLogicalModel(t *testing.T) {
	f := newFixture(t)
	base, q4 := f.open("demo:base").Graph, f.open("demo:q4")
	if q4.Graph.Root.Parameters != base.Root.Parameters || q4.Graph.Root.Tensors != base.Root.Tensors || q4.Graph.Root.Bytes > base.Root.Bytes/2 {
		t.Errorf("the root is %+v", q4.Graph.Root)
	}
	for _, want := range base.Tensors() {
		got, found := q4.Graph.Find(want.Address)
		if !found || got.Name != want.Name || !slices.Equal(got.Tensor.Shape(), want.Tensor.Shape()) || tensor.WhyUnreadable(got.Tensor) != nil {
			t.Errorf("%s is %+v", want.Address, got)
		}
	}
	if len(q4.Findings) > 0 || q4.Card["base_model"] == nil {
		t.Errorf("findings %v, card %v", q4.Findings, q4.Card)
	}
}

func TestIndexOfASingleFileIsNoSecondCheckpoint(t *testing.T) {
	content := files{"model.safetensors": weights("w"), indexFile: indexOf(map[string]string{"w": "model.safetensors"})}
	if opened := newFixture(t).open(testkit.Folder(t, content)); len(opened.Choices) != 1 {
		t.Errorf("offers %v", opened.Choices)
	}
}

func TestSharedStorageTakesItsBytesOnce(t *testing.T) {
	opened := newFixture(t).open("../format/pytorch/testdata/views.pt")
	tied := slices.IndexFunc(opened.Graph.Tensors(), func(node *model.Node) bool { return node.TiedTo != nil })
	if node := opened.Graph.Tensors()[tied]; node.Bytes != 0 || node.TiedTo.Bytes == 0 {
		t.Errorf("%s takes %d bytes, and its original %d", node.Name, node.Bytes, node.TiedTo.Bytes)
	}
}
