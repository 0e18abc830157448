package lora

import (
	"encoding/json"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/format"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// fixture is one case of scripts/fixtures/lora_merges.py.
type fixture struct {
	base, merged model.Inventory
	adapter      Adapter
}

func parse(t testing.TB, data []byte) []format.Named {
	t.Helper()
	contents, err := safetensors.Read(t.Context(), storage.NewMemoryFile("test", data))
	testkit.Check(t, err)
	return contents.Tensors
}

func readPair(t testing.TB, name string) (tensors []format.Named, config []byte) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".safetensors"))
	testkit.Check(t, err)
	config, err = os.ReadFile(filepath.Join("testdata", name+".json"))
	testkit.Check(t, err)
	return parse(t, data), config
}

func load(t testing.TB, name string) *fixture {
	t.Helper()
	baseName, _, _ := strings.Cut(name, "-")
	entries, config := readPair(t, baseName)
	f := &fixture{base: model.Inventory{Entries: entries}, adapter: Adapter{Name: name}}
	testkit.Check(t, json.Unmarshal(config, &f.base.Config))
	f.merged = f.base
	f.merged.Entries = slices.Clone(entries)
	entries, f.adapter.Config = readPair(t, name)
	for _, entry := range entries {
		var isResult bool
		if entry.Name, isResult = strings.CutPrefix(entry.Name, "merged/"); isResult {
			replaced := func(old format.Named) bool { return old.Name == entry.Name }
			f.merged.Entries = append(slices.DeleteFunc(f.merged.Entries, replaced), entry)
		} else {
			f.adapter.Tensors = append(f.adapter.Tensors, entry)
		}
	}
	return f
}

func caseNames(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/*-*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for i, file := range files {
		files[i] = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return files
}

func without(entries []format.Named, part string) []format.Named {
	return slices.DeleteFunc(slices.Clone(entries), func(e format.Named) bool { return strings.Contains(e.Name, part) })
}

func (f *fixture) withOptions(t testing.TB, changes map[string]any) *fixture {
	t.Helper()
	var options map[string]any
	testkit.Check(t, json.Unmarshal(f.adapter.Config, &options))
	maps.Copy(options, changes)
	var err error
	f.adapter.Config, err = json.Marshal(options)
	testkit.Check(t, err)
	return f
}

func (f *fixture) merge(t testing.TB) (*model.Graph, []format.Finding) {
	t.Helper()
	merged, findings, err := Merge(f.base, f.adapter)
	testkit.Check(t, err)
	return adapter.Build(merged), findings
}

// check compares every tensor with the library's. A tied one may be stored on one side only.
func (f *fixture) check(t testing.TB) *model.Graph {
	t.Helper()
	got, _ := f.merge(t)
	want := adapter.Build(f.merged)
	for _, node := range slices.Concat(want.Tensors(), got.Tensors()) {
		expectClose(t, node.Name, find(t, got, node.Name).Tensor, find(t, want, node.Name).Tensor)
	}
	if len(got.Warnings) > 0 {
		t.Errorf("the merged model has the warnings %q", got.Warnings)
	}
	return got
}

func find(t testing.TB, graph *model.Graph, reference string) *model.Node {
	t.Helper()
	node, _, err := graph.Resolve(reference)
	testkit.Check(t, err)
	return node
}

func stored(t testing.TB, shape tensor.Shape, values []float32) tensor.Tensor {
	t.Helper()
	return parse(t, testkit.Safetensors(testkit.F32("values", shape, values...)))[0].Tensor
}

// expectClose allows a millionth of the largest value.
func expectClose(t testing.TB, what string, got, want tensor.Tensor) {
	t.Helper()
	if !slices.Equal(got.Shape(), want.Shape()) {
		t.Fatalf("%s: the shape is %v, want %v", what, got.Shape(), want.Shape())
	}
	wanted := tensortest.Float32s(t, want)
	tolerance := 1e-6 * float64(max(slices.Max(wanted), -slices.Min(wanted)))
	for i, value := range tensortest.Float32s(t, got) {
		if !(math.Abs(float64(value-wanted[i])) <= tolerance) {
			t.Fatalf("%s%v: got %v, want %v", what, got.Shape().Coordinates(int64(i)), value, wanted[i])
		}
	}
}

// change is the library's merged tensor less the base's.
func (f *fixture) change(t testing.TB, reference string) tensor.Tensor {
	t.Helper()
	after := find(t, adapter.Build(f.merged), reference).Tensor
	values := tensortest.Float32s(t, after)
	subtract(values, tensortest.Float32s(t, find(t, adapter.Build(f.base), reference).Tensor))
	return stored(t, after.Shape(), values)
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectWarning(t testing.TB, findings []format.Finding, phrases ...string) {
	t.Helper()
	if len(findings) != 1 || findings[0].Severity != format.Warning {
		t.Fatalf("got %+v, want one warning", findings)
	}
	testkit.WantError(t, findings[0].Fault, phrases...)
}
