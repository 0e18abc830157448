package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/space"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func openPairOf(t *testing.T, a, b []testkit.Tensor) *workspace.Model {
	folderOf := func(tensors []testkit.Tensor) string {
		return testkit.Folder(t, map[string][]byte{weightsFile: testkit.Safetensors(tensors...)})
	}
	return newMachine(t).open(workspace.PairRef(folderOf(a), folderOf(b)))
}

// eventfulPair has one of everything that the map tells apart. A's values are 2, but for one matrix of zeros.
func eventfulPair(t *testing.T) *workspace.Model {
	up := func(layer int) string { return fmt.Sprintf("layers.%d.mlp.up_proj.weight", layer) }
	down := func(layer int) string { return fmt.Sprintf("layers.%d.mlp.down_proj.weight", layer) }
	a := []testkit.Tensor{filled("embed_tokens.weight", 2, 4, 2), filled(down(2), 0, 2, 2), filled(down(3), 2, 2, 2)}
	for layer := range 4 {
		a = append(a, filled(up(layer), 2, 2, 2))
	}
	a = append(a, filled(down(0), 2, 2, 2), filled(down(1), 2, 2, 2))
	square := []int64{2, 2}
	return openPairOf(t, a, []testkit.Tensor{
		filled("embed_tokens.weight", 2, 4, 2), filled("score.weight", 1, 3, 2),
		filled(up(0), 2, 2, 2), filled(up(1), 1.5, 2, 2), testkit.F32(up(2), square, 2, 2, 2, 4),
		testkit.F32(down(0), square, 2, 2, 2, float32(math.NaN())), filled(down(1), 2, 2, 3), filled(down(2), 1, 2, 2),
		filled(down(3), 2, 2, 2),
	})
}

func changeMapOf(t *testing.T, m *workspace.Model, options space.Options) (api.ChangeMap, map[string]api.ChangeCell) {
	t.Helper()
	changes, err := m.ChangeMap(t.Context(), api.MapRequest{Options: options, Compute: true})
	testkit.Check(t, err)
	cells := map[string]api.ChangeCell{}
	for _, cell := range changes.Cells {
		cells[changes.Columns[cell.Column].Label+" "+changes.Rows[cell.Row].Name] = cell
	}
	for _, cell := range changes.Outside {
		cells[cell.Name] = cell
	}
	return changes, cells
}

func TestTheChangeMapTellsEveryKindOfCellApart(t *testing.T) {
	changes, cells := changeMapOf(t, eventfulPair(t), nil)
	var got []string
	for place, cell := range cells {
		got = append(got, strings.Join(strings.Fields(fmt.Sprintf("%s: %s %s %s", place, cell.State, cell.Mark, cell.Text)), " "))
	}
	slices.Sort(got)
	wantTexts(t, got,
		"0 mlp.down: unchanged corrupted", "0 mlp.up: unchanged", "1 mlp.down: incomparable shape_changed", "1 mlp.up: changed 25%",
		"2 mlp.down: undefined", "2 mlp.up: changed 50%", "3 mlp.down: unchanged", "3 mlp.up: incomparable only_in_a",
		"classifier.weight: incomparable only_in_b", "embed.token.weight: unchanged")

	// All four values carry the one change, and one of four the other. The scale runs from no change to the greatest.
	spread, single := cells["1 mlp.up"], cells["2 mlp.up"]
	if *spread.Participation != 1 || *single.Participation != 0.25 || spread.Shade != 0.5 || single.Shade != 1 || changes.Gauge.Signed {
		t.Errorf("the changed cells are %+v and %+v, on %+v", spread, single, changes.Gauge)
	}
	wantTexts(t, single.Notes[:1], "Relative change 50%, participation 25%")
	wantTexts(t, cells["1 mlp.down"].Notes, "shape changed", "2 × 2 in A, 2 × 3 in B")
}

func TestAFigureWithADirectionHasNoChangeInTheMiddle(t *testing.T) {
	changes, cells := changeMapOf(t, eventfulPair(t), space.Options{"metric": "rms_ratio"})
	shrunk, grown := cells["1 mlp.up"], cells["2 mlp.up"]
	want := 0.5 - 0.25/(math.Sqrt(7)/2-1)/2
	if !changes.Gauge.Change || grown.Shade != 1 || math.Abs(shrunk.Shade-want) > 1e-6 {
		t.Errorf("the shrunk cell is %+v, want the shade %g, and the grown one %+v, on %+v", shrunk, want, grown, changes.Gauge)
	}
}

func liesBehind(back, front api.Solid) bool {
	return back.Min.X == front.Min.X && back.Max.Z < front.Min.Z
}

func TestTheDiffViewLinesUpBothSidesAroundTheChange(t *testing.T) {
	m := eventfulPair(t)
	changeMapOf(t, m, nil)
	for _, sides := range []string{"apart", "together"} {
		options := space.Options{"sides": sides}
		slab := func(reference string) api.Solid { return wayTo(t, m, "diff", options, reference)[0] }
		const weight = "/layer/2/mlp/up/weight"
		a, change, b := slab(weight+"/a"), slab(weight), slab(weight+"/b")
		// Apart, the floors of so few layers lie abreast.
		inLine := a.Min.Z == b.Min.Z && a.Min.Z < change.Min.Z && change.Min.Z < a.Max.Z && a.Max.X < change.Min.X && change.Max.X < b.Min.X
		if sides == "together" {
			inLine = liesBehind(a, change) && liesBehind(change, b)
		}
		if !inLine {
			t.Errorf("%s, A, the change and B lie at %+v, %+v and %+v", sides, a.Min, change.Min, b.Min)
		}
		wantTexts(t, []string{a.Face.Address, change.Face.Address, b.Face.Address}, weight+"/a", weight, weight+"/b")
		if lower := slab("/layer/1/mlp/up"); change.Max.Y <= lower.Max.Y || lower.Max.Y <= a.Max.Y {
			t.Errorf("%s, the heights are %g, %g and %g", sides, change.Max.Y, lower.Max.Y, a.Max.Y)
		}
		if lost := slab("/layer/3/mlp/up"); lost.Form != "frame" || lost.Label != "only in A" || lost.Face != nil {
			t.Errorf("%s, what B lacks is %+v", sides, lost)
		}

		solids := solidsIn(t, m, "diff", options, space.Top)
		for i, one := range solids {
			for _, other := range solids[:i] {
				if one.Min.X < other.Max.X && other.Min.X < one.Max.X && one.Min.Z < other.Max.Z && other.Min.Z < one.Max.Z {
					t.Errorf("%s, %s lies on %s", sides, one.Address, other.Address)
				}
			}
		}
	}
}

// The view looks down 1.6 for each 1 forward, so a slab covers its height ÷ 1.6 of the floor behind it.
func TestARaisedChangeHidesNoRowBehindIt(t *testing.T) {
	var a, b []testkit.Tensor
	for i := range 2 * 30 {
		name := fmt.Sprintf("layers.%d.self_attn.%c_proj.weight", i/2, "kv"[i%2])
		a, b = append(a, filled(name, 2, 2, 2)), append(b, filled(name, float32(2+i%2), 2, 2))
	}
	m := openPairOf(t, a, b)
	changeMapOf(t, m, nil)
	flat, raised := wayTo(t, m, "diff", nil, "/layer/0/attn/k")[0], wayTo(t, m, "diff", nil, "/layer/0/attn/v")[0]
	if covered := raised.Min.Z - raised.Max.Y/1.6; covered < flat.Max.Z || raised.Max.Y < 10*flat.Max.Y {
		t.Errorf("v is %g high and covers the floor back to %g, but k reaches %g", raised.Max.Y, covered, flat.Max.Z)
	}
}

func TestALogarithmicChangeMapBeginsAtTheLeastChange(t *testing.T) {
	var a, b []testkit.Tensor
	for layer, value := range []float32{1000, 1001, 1001, 2000} {
		name := fmt.Sprintf("layers.%d.mlp.up_proj.weight", layer)
		a, b = append(a, filled(name, 1000, 2, 2)), append(b, filled(name, value, 2, 2))
	}
	changes, _ := changeMapOf(t, openPairOf(t, a, b), nil)
	ticks := changes.Gauge.Ticks
	wantTexts(t, []string{ticks[0].Text, ticks[1].Text, ticks[2].Text}, "0.1%", "3.16%", "100%")
}

func TestAGroupOfAPairSaysWhatBecameOfIt(t *testing.T) {
	name := func(layer int, role string) string { return fmt.Sprintf("layers.%d.mlp.%s_proj.weight", layer, role) }
	var a []testkit.Tensor
	for layer := range 3 {
		a = append(a, filled(name(layer, "up"), 3, 2, 2), filled(name(layer, "down"), 4, 2, 2))
	}
	m := openPairOf(t, a, []testkit.Tensor{a[0], a[1], a[2], filled(name(1, "down"), 5, 2, 2)})
	changeMapOf(t, m, nil)
	var got []string
	for _, layer := range m.Graph.Root.Children {
		detail, err := m.Detail(layer.Address)
		testkit.Check(t, err)
		got = append(got, detail.Node.Change.Outcome+detail.Node.Change.Text)
	}
	wantTexts(t, got, "unchanged", "Relative change 20%, participation 50%", "only in A")
	if methods := m.Comparison().Methods; !slices.Equal(methods, []api.MatchMethod{{How: "by name", Count: 4}}) {
		t.Errorf("the methods are %+v", methods)
	}
}

func TestLayersThatOneSideLacksAreNamedOnce(t *testing.T) {
	var tensors []testkit.Tensor
	for layer := range 3 {
		tensors = append(tensors, filled(fmt.Sprintf("layers.%d.mlp.up_proj.weight", layer), 2, 2, 2))
	}
	m := openPairOf(t, tensors[:1], tensors)
	opened, err := m.OpenSolids(t.Context(), "diff", api.SceneRequest{IDs: []string{space.Top}})
	testkit.Check(t, err)
	signs := slices.DeleteFunc(opened[0].Signs, func(sign api.Sign) bool { return sign.Text != "only in B" })
	second, third := wayTo(t, m, "diff", nil, "/layer/1")[0], wayTo(t, m, "diff", nil, "/layer/2")[0]
	if len(signs) != 1 || signs[0].At.X < second.Max.X || signs[0].At.X > third.Min.X || second.Label != "" {
		t.Errorf("the signs are %+v, over %+v and %+v", signs, second, third)
	}
}

func TestTheSidesAreIndexedOnRequest(t *testing.T) {
	m := eventfulPair(t)
	planes := []*model.Node{node(t, m, "/layer/1/mlp/up/weight/b"), node(t, m, "/layer/3/mlp/up/weight/a")}
	before := len(m.Unindexed(planes))
	testkit.Check(t, m.IndexSides(t.Context()))
	if after := len(m.Unindexed(planes)); before != 2 || after != 0 {
		t.Errorf("%d planes lacked an index before, and %d after", before, after)
	}
}

func TestOneChangedExpertShowsThroughItsCell(t *testing.T) {
	var a, b []testkit.Tensor
	for i := range 2 * 6 {
		name := fmt.Sprintf("layers.%d.mlp.experts.%d.up.weight", i/6, i%6)
		a, b = append(a, filled(name, 2, 2, 2)), append(b, filled(name, map[bool]float32{true: 3, false: 2}[i == 10], 2, 2))
	}
	m := openPairOf(t, a, b)
	_, cells := changeMapOf(t, m, nil)
	cell := cells["1 mlp.expert.up"]
	wantTexts(t, []string{cells["0 mlp.expert.up"].State, cell.Text, cell.Address, cell.Members},
		"unchanged", "50%", "/layer/1/mlp/expert/4/up/weight", "/layer/1/mlp/expert/0..5/up/weight")

	way := wayTo(t, m, "diff", nil, cell.Address)
	inside := solidsIn(t, m, "diff", nil, way[0].ID)
	if len(inside) != 6 || way[0].Inside != 6 || inside[4].ID != way[1].ID || way[1].Address != cell.Address || way[1].Max.Y != way[0].Max.Y {
		t.Errorf("the way is %+v, through %+v", way, inside)
	}
	ofA := solidsIn(t, m, "diff", nil, wayTo(t, m, "diff", nil, cell.Address+"/a")[0].ID)
	for i := range inside {
		if (inside[i].Min.Z < inside[0].Max.Z) != (ofA[i].Min.Z < ofA[0].Max.Z) {
			t.Errorf("expert %d lies in the first row of only one of A and the change", i)
		}
	}
	for _, id := range []string{"1", "3.0", "1.2", "1.0.6", "1.0.0.0", "1.-1", "x"} {
		if solids := solidsIn(t, m, "diff", nil, id); len(solids) > 0 {
			t.Errorf("%q opens to %+v", id, solids)
		}
	}
}

func TestManyLayersShareColumns(t *testing.T) {
	var a, b []testkit.Tensor
	for layer := range 130 {
		name := fmt.Sprintf("layers.%d.mlp.up_proj.weight", layer)
		a, b = append(a, filled(name, 2, 1, 1)), append(b, filled(name, map[bool]float32{true: 3, false: 2}[layer == 129], 1, 1))
	}
	m := openPairOf(t, a, b)
	slab := func(plane string) api.Solid { return wayTo(t, m, "diff", nil, "/layer/7/mlp/up/weight"+plane)[0] }
	if !liesBehind(slab("/a"), slab("")) || !liesBehind(slab(""), slab("/b")) {
		t.Errorf("A, the change and B lie at %+v, %+v and %+v", slab("/a").Min, slab("").Min, slab("/b").Min)
	}
	changes, cells := changeMapOf(t, m, nil)
	if last := cells["128–129 mlp.up"]; len(changes.Columns) != 65 || last.Address != "/layer/129/mlp/up/weight" {
		t.Errorf("%d columns end in %+v", len(changes.Columns), last)
	}
}

func TestTheChangeMapRefusesWhatItCannotDraw(t *testing.T) {
	_, err := plantedGPT2(t).ChangeMap(t.Context(), api.MapRequest{})
	testkit.WantError(t, err, "not a comparison")
	m := eventfulPair(t)
	for _, key := range []string{"metric", "tensors", "sides"} {
		_, err := m.ChangeMap(t.Context(), api.MapRequest{Options: space.Options{key: "beauty"}})
		testkit.WantError(t, err, "beauty", "use ")
	}
}
