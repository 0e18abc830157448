package architecture

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tensormorph/internal/adapter"
	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/tensor"
)

// The adapter's fixtures list the tensors of a tiny model of each family, as transformers saves them.
const families = "../../adapter/testdata"

type header struct {
	name  string
	shape tensor.Shape
}

func (h *header) UnmarshalJSON(data []byte) error {
	var dtype string
	return json.Unmarshal(data, &[]any{&h.name, &dtype, &h.shape})
}

func stored(name string, shape ...int64) header { return header{name, shape} }

type fixture struct {
	Config  map[string]any
	Tensors []header
	Stacked []header `json:"tensors_v5"`
}

func family(t testing.TB, name string) fixture {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(families, name+".json"))
	if err != nil {
		t.Fatal(err)
	}
	var f fixture
	if err := json.Unmarshal(data, &f); err != nil {
		t.Fatal(err)
	}
	return f
}

// mixtureOfExperts has the sizes of Kimi K2's experts.
func mixtureOfExperts(layers, experts int) (f fixture) {
	const hidden, inner = 7168, 2048
	for layer := range layers {
		add := func(name string, shape ...int64) {
			f.Tensors = append(f.Tensors, stored(fmt.Sprintf("model.layers.%d.%s.weight", layer, name), shape...))
		}
		add("input_layernorm", hidden)
		add("post_attention_layernorm", hidden)
		add("mlp.gate", int64(experts), hidden)
		for _, role := range []string{"q", "k", "v", "o"} {
			add("self_attn."+role+"_proj", hidden, hidden)
		}
		for expert := range experts {
			add(fmt.Sprintf("mlp.experts.%d.gate_proj", expert), inner, hidden)
			add(fmt.Sprintf("mlp.experts.%d.up_proj", expert), inner, hidden)
			add(fmt.Sprintf("mlp.experts.%d.down_proj", expert), hidden, inner)
		}
	}
	return f
}

func (f fixture) source() Source {
	inventory := model.Inventory{Name: "test", Config: f.Config}
	for _, h := range f.Tensors {
		values := tensor.NewUnreadable(tensor.F32, h.shape, 4*h.shape.Count(), os.ErrNotExist)
		inventory.Entries = append(inventory.Entries, model.Entry{Name: h.name, Tensor: values})
	}
	healthOf := func(node *model.Node) api.Health { return api.Health{Unreadable: node.Tensors} }
	return Source{Graph: adapter.Build(inventory), Config: f.Config, HealthOf: healthOf}
}

type failer interface {
	Helper()
	Fatalf(format string, args ...any)
}

// scene is a layout with everything opened.
type scene struct {
	t      failer
	layout *Layout
	graph  *model.Graph
	solids []api.Solid
	links  []api.Link
}

func (f fixture) scene(t failer) *scene { return sceneOf(t, f.source()) }

func sceneOf(t failer, source Source) *scene {
	s := &scene{t: t, layout: New(source), graph: source.Graph}
	s.walk(api.Solid{ID: space.Top}, func(_ api.Solid, contents api.Contents) {
		s.solids, s.links = append(s.solids, contents.Solids...), append(s.links, contents.Links...)
	})
	return s
}

func (s *scene) walk(parent api.Solid, visit func(api.Solid, api.Contents)) {
	contents, ok := s.layout.Open(parent.ID)
	if !ok {
		s.t.Fatalf("%q (%s) does not open", parent.ID, parent.Label)
	}
	visit(parent, contents)
	for _, solid := range contents.Solids {
		if solid.Inside > 0 {
			s.walk(solid, visit)
		}
	}
}

// at is the solid that shows a node.
func (s *scene) at(reference string) api.Solid {
	s.t.Helper()
	node, ok := s.graph.Find(reference)
	if !ok {
		s.t.Fatalf("the model has no %s", reference)
	}
	path := s.layout.Locate(node)
	if len(path) == 0 {
		s.t.Fatalf("%s is not located", reference)
	}
	return path[len(path)-1]
}

func (s *scene) labelled(label string) (solids []api.Solid) {
	for _, solid := range s.solids {
		if solid.Label == label {
			solids = append(solids, solid)
		}
	}
	return solids
}

func size(solid api.Solid) (width, depth float64) {
	return solid.Max.X - solid.Min.X, solid.Max.Z - solid.Min.Z
}
