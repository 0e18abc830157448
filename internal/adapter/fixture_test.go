package adapter

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// fixture is one file of scripts/fixtures/families.py, which explains the keys.
type fixture struct {
	Config     map[string]any
	Parameters int64
	Tensors    []storedTensor
	Tied       map[string]string
	TensorsV5  []storedTensor `json:"tensors_v5"`
	Origins    []origin
	Attention  map[string]uint32
	MLPs       map[string][]float64
}

type storedTensor struct {
	name  string
	dtype tensor.DType
	shape tensor.Shape
}

func (s *storedTensor) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&s.name, &s.dtype, &s.shape})
}

type origin struct {
	name, source string
	digest       uint32
}

func (o *origin) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&o.name, &o.source, &o.digest})
}

func load(t testing.TB, name string) *fixture {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	var f fixture
	if err := json.Unmarshal(data, &f); err != nil {
		t.Fatal(err)
	}
	return &f
}

func fixtureNames(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/*.json")
	if err != nil || len(files) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for i, file := range files {
		files[i] = strings.TrimSuffix(filepath.Base(file), ".json")
	}
	return files
}

func forEachFixture(t *testing.T, test func(t *testing.T, name string, f *fixture)) {
	for _, name := range fixtureNames(t) {
		t.Run(name, func(t *testing.T) { test(t, name, load(t, name)) })
	}
}

// v5 is the fixture as transformers 5 holds it in memory.
func (f *fixture) v5() *fixture {
	converted := *f
	if f.TensorsV5 != nil {
		converted.Tensors = f.TensorsV5
	}
	return &converted
}

func (f *fixture) withConfig(changes map[string]any) *fixture {
	changed := *f
	changed.Config = maps.Clone(f.Config)
	maps.Copy(changed.Config, changes)
	return &changed
}

func (f *fixture) withoutConfig() *fixture { return &fixture{Tensors: f.Tensors} }

func (f *fixture) with(extra ...storedTensor) *fixture {
	return &fixture{Config: f.Config, Tensors: slices.Concat(f.Tensors, extra)}
}

func (f *fixture) edited(edit func(*storedTensor)) *fixture {
	changed := f.with()
	for i := range changed.Tensors {
		edit(&changed.Tensors[i])
	}
	return changed
}

func (f *fixture) renamed(oldAndNew ...string) *fixture {
	replacer := strings.NewReplacer(oldAndNew...)
	return f.edited(func(s *storedTensor) { s.name = replacer.Replace(s.name) })
}

func (f *fixture) prefixed(prefix string) *fixture {
	return f.edited(func(s *storedTensor) { s.name = prefix + s.name })
}

func (f *fixture) inventory() model.Inventory {
	inventory := model.Inventory{Name: "test", Config: f.Config}
	for _, s := range f.Tensors {
		header := tensor.NewUnreadable(s.dtype, s.shape, 4*s.shape.Count(), os.ErrNotExist)
		inventory.Entries = append(inventory.Entries, model.Entry{Name: s.name, Tensor: header})
	}
	return inventory
}

func (f *fixture) build() *model.Graph { return Build(f.inventory()) }

func floats(name string, shape ...int64) storedTensor { return storedTensor{name, tensor.F32, shape} }

// named is a checkpoint of small matrices with the given names.
func named(names ...string) *fixture {
	f := &fixture{}
	for _, name := range names {
		f.Tensors = append(f.Tensors, floats(name, 4, 2))
	}
	return f
}

func find(t testing.TB, graph *model.Graph, reference string) *model.Node {
	t.Helper()
	node, _, err := graph.Resolve(reference)
	if err != nil {
		t.Fatal(err)
	}
	return node
}

func addresses(graph *model.Graph) []string {
	var list []string
	for _, node := range graph.Tensors() {
		list = append(list, node.Address)
	}
	return list
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func expectLines(t testing.TB, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// axesOf writes a tensor's axes as in "in; out (q 0+24 head=6)".
func axesOf(node *model.Node) string {
	var axes []string
	for _, axis := range node.Axes {
		text := axis.Meaning
		for _, band := range axis.Bands {
			unit := ""
			if band.Unit != "" {
				unit = fmt.Sprintf(" %s=%d", band.Unit, band.UnitLength)
			}
			text += " (" + strings.TrimSpace(fmt.Sprintf("%s %d+%d%s", band.Label, band.Start, band.Length, unit)) + ")"
		}
		if axis.HeadsPerGroup > 0 {
			text += fmt.Sprintf(" by %d", axis.HeadsPerGroup)
		}
		axes = append(axes, text)
	}
	return strings.Join(axes, "; ")
}
