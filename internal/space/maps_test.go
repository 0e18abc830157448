package space_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/adapter"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/space/stack"
	"tensormorph/internal/space/treemap"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func graphOfShapes(shapes map[string]tensor.Shape) *model.Graph {
	return adapter.Build(inventoryOfShapes(shapes))
}

func inventoryOfShapes(shapes map[string]tensor.Shape) model.Inventory {
	var entries []model.Entry
	for name, shape := range shapes {
		values := tensor.NewUnreadable(tensor.F32, shape, 4*shape.Count(), errors.New("only a header"))
		entries = append(entries, model.Entry{Name: name, Tensor: values})
	}
	return model.Inventory{Name: "model", Entries: entries}
}

// sourceAmong gives each node one of some figures, by its address. NaN is an unknown one.
func sourceAmong(figures ...float64) gauge.Source {
	return gauge.Source{
		Health: func(*model.Node) api.Health { return api.Health{} },
		Figures: func(_ context.Context, id string, nodes []*model.Node) (gauge.Figures, error) {
			declared, _ := metric.Find(id)
			values := map[*model.Node]metric.Value{}
			for _, node := range nodes {
				figure := figures[crc32.ChecksumIEEE([]byte(node.Address))%uint32(len(figures))]
				values[node] = metric.Value{Defined: !math.IsNaN(figure), Number: figure}
			}
			return gauge.Figures{Metric: declared, Values: values}, nil
		},
	}
}

// explore opens every solid, checks that those beside each other lie apart and within the one that holds them, and
// returns the ids from the top down to each address.
func explore(t rapid.TB, layout space.Layout, mostAtOnce int) map[string][]string {
	ways := map[string][]string{}
	var open func(holder *api.Solid, way []string)
	open = func(holder *api.Solid, way []string) {
		id := space.Top
		if holder != nil {
			id = holder.ID
		}
		contents, found := layout.Open(id)
		if _, err := json.Marshal(contents); !found || err != nil || len(contents.Solids) > mostAtOnce {
			t.Fatalf("%q opens (%v) to %d solids: %v", id, found, len(contents.Solids), err)
		}
		if holder != nil && len(contents.Solids) != holder.Inside {
			t.Fatalf("%+v holds %d solids", holder, len(contents.Solids))
		}
		for i, solid := range contents.Solids {
			if holder != nil && !liesWithin(solid, *holder) {
				t.Fatalf("%+v leaves %+v", solid, holder)
			}
			if slices.ContainsFunc(contents.Solids[:i], func(other api.Solid) bool { return standOnEachOther(solid, other) }) {
				t.Fatalf("%+v overlaps another", solid)
			}
			further := append(slices.Clone(way), solid.ID)
			ways[solid.Address] = further
			if solid.Inside > 0 {
				open(&solid, further)
			}
		}
	}
	open(nil, nil)
	return ways
}

func liesWithin(a, b api.Solid) bool {
	return b.Min.X <= a.Min.X && a.Min.X < a.Max.X && a.Max.X <= b.Max.X &&
		b.Min.Y <= a.Min.Y && a.Min.Y < a.Max.Y && a.Max.Y <= b.Max.Y &&
		b.Min.Z <= a.Min.Z && a.Min.Z < a.Max.Z && a.Max.Z <= b.Max.Z
}

func standOnEachOther(a, b api.Solid) bool {
	return a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Z < b.Max.Z && b.Min.Z < a.Max.Z
}

func wantLocated(t rapid.TB, layout space.Layout, ways map[string][]string, node *model.Node) {
	var ids []string
	for _, solid := range layout.Locate(node) {
		ids = append(ids, solid.ID)
	}
	if len(ids) == 0 || !slices.Equal(ids, ways[node.Address]) {
		t.Fatalf("%s is located at %q, and drawn at %q", node.Address, ids, ways[node.Address])
	}
}

func TestMapsOfAnyModelAreTidyAndComplete(t *testing.T) {
	name := rapid.StringMatching(`(encoder\.|decoder\.)?(layers\.[0-7]\.)?(attn\.|mlp\.(experts\.[0-5]\.)?)?(q_proj|up|x)\.(weight|bias)`)
	shape := rapid.Map(rapid.SliceOfN(rapid.Int64Range(0, 300), 0, 3), func(sides []int64) tensor.Shape { return sides })
	figure := rapid.SampledFrom([]float64{0, 1, 1.5, 40, -3, 1e-300, math.MaxFloat64, -math.MaxFloat64, math.NaN()})
	rapid.Check(t, func(t *rapid.T) {
		graph := graphOfShapes(rapid.MapOfN(name, shape, 0, 60).Draw(t, "tensors"))
		source := sourceAmong(rapid.SliceOfN(figure, 1, 5).Draw(t, "figures")...)
		against := rapid.SampledFrom([]string{"median", "nothing"}).Draw(t, "against")
		grouping := rapid.SampledFrom([]string{"tree", "role", "dtype"}).Draw(t, "grouping")
		bars, err := stack.New(t.Context(), graph, source, space.Options{"against": against})
		if err != nil {
			t.Fatal(err)
		}
		areas, err := treemap.New(t.Context(), graph, source, space.Options{"group": grouping, "color": "max", "height": "max"})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := json.Marshal([]any{bars.Summary(func(*model.Node) bool { return true }), areas.Summary()}); err != nil {
			t.Fatal(err)
		}
		barWays, areaWays := explore(t, bars, 60), explore(t, areas, 60)
		for _, node := range graph.Tensors() {
			if slices.ContainsFunc(node.Ancestors(), func(above *model.Node) bool { return above.Kind == model.KindLayer }) {
				wantLocated(t, bars, barWays, node)
			}
			if node.Parameters > 0 {
				wantLocated(t, areas, areaWays, node)
			}
		}
	})
}

func TestMapsOfLargeModelsOpenByDegrees(t *testing.T) {
	for _, pattern := range []string{"layers.%d.mlp.up.weight", "layers.0.mlp.experts.%d.up.weight"} {
		shapes := map[string]tensor.Shape{}
		for i := range 5000 {
			shapes[fmt.Sprintf(pattern, i)] = tensor.Shape{4, 4}
		}
		graph, source := graphOfShapes(shapes), sourceAmong(1, 2, 3)
		bars, err := stack.New(t.Context(), graph, source, nil)
		testkit.Check(t, err)
		areas, err := treemap.New(t.Context(), graph, source, space.Options{"group": "role"})
		testkit.Check(t, err)
		for layout, mostAtOnce := range map[space.Layout]int{bars: 4096, areas: 512} {
			ways := explore(t, layout, mostAtOnce)
			for _, place := range []int{0, 2500, 4999} {
				wantLocated(t, layout, ways, graph.Tensors()[place])
			}
		}
	}
}

// footprints has the place of each bar on the floor, by its address.
func footprints(t *testing.T, shapes map[string]tensor.Shape, config string) map[string][2]float64 {
	t.Helper()
	inventory := inventoryOfShapes(shapes)
	testkit.Check(t, json.Unmarshal([]byte(config), &inventory.Config))
	bars, err := stack.New(t.Context(), adapter.Build(inventory), sourceAmong(1), nil)
	testkit.Check(t, err)
	top, _ := bars.Open(space.Top)
	places := map[string][2]float64{}
	for _, solid := range top.Solids {
		places[solid.Address] = [2]float64{solid.Min.X, solid.Min.Z}
	}
	return places
}

func TestDifferentModelsLineUpInTheLayerStack(t *testing.T) {
	fused, apart := map[string]tensor.Shape{}, map[string]tensor.Shape{}
	for layer := range 4 {
		fused[fmt.Sprintf("h.%d.attn.c_attn.weight", layer)] = tensor.Shape{8, 24}
		fused[fmt.Sprintf("h.%d.attn.c_attn.bias", layer)] = tensor.Shape{24}
		fused[fmt.Sprintf("h.%d.mlp.c_fc.weight", layer)] = tensor.Shape{8, 32}
	}
	for _, layer := range []int{1, 3} {
		for _, role := range []string{"q", "k", "v"} {
			apart[fmt.Sprintf("model.layers.%d.self_attn.%s_proj.weight", layer, role)] = tensor.Shape{16, 16}
			apart[fmt.Sprintf("model.layers.%d.self_attn.%s_proj.bias", layer, role)] = tensor.Shape{16}
		}
		apart[fmt.Sprintf("model.layers.%d.mlp.up_proj.weight", layer)] = tensor.Shape{64, 16}
	}
	want := footprints(t, fused, `{"model_type": "gpt2", "n_embd": 8, "n_head": 2}`)
	got := footprints(t, apart, `{"model_type": "qwen2", "hidden_size": 16, "num_attention_heads": 2}`)
	if len(got) != len(apart) {
		t.Fatalf("%d tensors have the bars %v", len(apart), got)
	}
	for address, place := range got {
		if place != want[address] {
			t.Errorf("%s stands at %v in one model, and at %v in the other", address, place, want[address])
		}
	}
}
