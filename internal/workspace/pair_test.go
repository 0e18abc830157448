package workspace_test

import (
	"errors"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/validate"
	"tensormorph/internal/workspace"
)

func modelFolder(t testing.TB, config string, tensors ...testkit.Tensor) string {
	return testkit.Folder(t, map[string][]byte{weightsFile: testkit.Safetensors(tensors...), "config.json": []byte(config)})
}

func vector(name string, values ...float32) testkit.Tensor {
	return testkit.F32(name, []int64{int64(len(values))}, values...)
}

// smallPair has a tensor of each kind. The weights' change has the norm 3, and A's has 5.
func smallPair(t testing.TB) (a, b string) {
	a = modelFolder(t, `{"steps": 1}`,
		vector("moved.weight", 3, 4), vector("zero.weight", 0, 0), vector("grown.weight", 1, 2, 3), vector("old.weight", 1, 2, 3, 4, 5))
	b = modelFolder(t, `{"steps": 2}`,
		vector("moved.weight", 4, 2), vector("zero.weight", 0, 2), vector("grown.weight", 1, 2, 3, 4), vector("new.weight", 1, 2, 3, 4, 5, 6))
	return a, b
}

func valuesOf(t testing.TB, m *workspace.Model, reference string) []float64 {
	t.Helper()
	values := node(t, m, reference).Tensor
	return tensortest.Float64s(t, values)
}

func pairFigure(t testing.TB, m *workspace.Model, reference, id string) metric.Value {
	t.Helper()
	declared, _ := metric.Find(id)
	return declared.Of(m.Subject(node(t, m, reference)))
}

func tallied(tallies []api.Tally) map[string]int {
	counts := map[string]int{}
	for _, tally := range tallies {
		if tally.Count > 0 {
			counts[tally.ID] = tally.Count
		}
	}
	return counts
}

func TestAPairIsTheChangeWithBothSidesUnderIt(t *testing.T) {
	a, b := smallPair(t)
	m := newMachine(t).open(a + ".." + b)
	for reference, want := range map[string][]float64{
		"moved.weight": {1, -2}, "moved.weight.a": {3, 4}, "moved.weight.b": {4, 2},
		"grown.weight.a": {1, 2, 3}, "grown.weight.b": {1, 2, 3, 4}, "new.weight.b": {1, 2, 3, 4, 5, 6},
	} {
		if got := valuesOf(t, m, reference); !slices.Equal(got, want) {
			t.Errorf("%s is %v, want %v", reference, got, want)
		}
	}
	scalar, err := m.Scalar(t.Context(), node(t, m, "moved.weight"), api.Cell{Col: 1})
	testkit.Check(t, err)
	if terms := scalar.Terms; scalar.Text != "-2" || terms[0].Text != "4" || terms[1].Text != "2" || terms[1].Bits[:11] != "0 10000000 " {
		t.Errorf("the scalar is %+v", scalar)
	}
	_, err = m.Scalar(t.Context(), node(t, m, "grown.weight"), api.Cell{})
	testkit.WantError(t, err, "3 in A", "4 in B")

	described := m.Comparison()
	want := map[string]int{"identical": 2, "shape_changed": 1, "only_in_a": 1, "only_in_b": 1}
	if !reflect.DeepEqual(tallied(described.Counts), want) || described.Comparable != 2 || described.Measured != 0 {
		t.Errorf("the comparison is %+v", described)
	}
	if whole := m.Describe(); whole.Root.Health != (api.Health{Incomparable: 3}) || whole.BitsPerWeight != "" ||
		!slices.Equal(whole.Config, []api.Fact{{Label: "steps", Value: "1 → 2"}}) || whole.Ref != a+" .. "+b {
		t.Errorf("the model is %+v", whole)
	}
}

func TestTotalsMergeTheMeasuredTensorsAndSayWhenTheyArePartial(t *testing.T) {
	a, b := smallPair(t)
	machine := newMachine(t)
	m := machine.open(a + ".." + b)
	_, err := m.Figures(t.Context(), node(t, m, "zero.weight"))
	testkit.Check(t, err)
	relf, rms := pairFigure(t, m, "zero.weight", "relf"), pairFigure(t, m, "zero.weight", "rms_change")
	if relf.Defined || math.Abs(rms.Number-math.Sqrt2) > testkit.Tolerance {
		t.Errorf("a change from zero has relf %v and RMS %v", relf, rms)
	}
	if largest := pairFigure(t, m, "/", "max_change"); largest.Bound != metric.AtLeast {
		t.Errorf("half the model gives %+v", largest)
	}
	testkit.Check(t, m.Measure(t.Context(), m.Graph.Tensors()))
	if relf := pairFigure(t, m, "/", "relf"); math.Abs(relf.Number-0.6) > testkit.Tolerance || m.Subject(m.Graph.Root).PairPartial {
		t.Errorf("the whole has relf %+v", relf)
	}
	region, err := m.Region(t.Context(), node(t, m, "moved.weight"), api.Region{Col: 1, Rows: 1, Cols: 1})
	testkit.Check(t, err)
	if got := figureTexts(region.Figures); got["mean_change"] != "-2" || got["rms_a"] != "4" {
		t.Errorf("one cell has %v", got)
	}
	if again := machine.open(m.Ref); len(again.Unmeasured(again.Graph.Tensors())) > 0 {
		t.Error("the next run measures again")
	}
}

func TestANewNaNCountsEvenInABufferAndAnOldOneIsNoFault(t *testing.T) {
	const buffer = "bn.running_var"
	nan := float32(math.NaN())
	a := modelFolder(t, "{}", vector("bn.weight", 1, nan), vector(buffer, 1, 1, 1))
	b := modelFolder(t, "{}", vector("bn.weight", 1, nan), vector(buffer, 9, 1, nan))
	m := newMachine(t).open(a + ".." + b)
	testkit.Check(t, m.Fetch(t.Context(), m.Graph.Root))
	if !node(t, m, buffer).Buffer || pairFigure(t, m, "/", "max_change").Number != 0 || pairFigure(t, m, "/", "new_nonfinite").Number != 1 {
		t.Errorf("the totals are %+v", m.Subject(m.Graph.Root).Pair)
	}
	report, err := m.Validate(t.Context(), validate.Options{})
	testkit.Check(t, err)
	if found := report.Findings; len(found) != 1 || found[0].Name() != buffer || !slices.Equal(found[0].Coordinates, []int64{2}) {
		t.Errorf("the findings are %+v", found)
	}
	if health := m.Describe().Root.Health; health.NonFinite != 1 {
		t.Errorf("the health is %+v", health)
	}
}

func TestThePartsOfAFusedTensorAreComparedOneByOne(t *testing.T) {
	const fused, config = "h.0.attn.c_attn.weight", `{"model_type": "gpt2", "n_embd": 2, "n_head": 1, "n_layer": 1}`
	side := func(k float32) string {
		return modelFolder(t, config, testkit.F32(fused, []int64{2, 6}, 1, 2, 3, 4, 5, 6, 7, 8, 9, k, 11, 12))
	}
	m := newMachine(t).open(side(10) + ".." + side(13))
	testkit.Check(t, m.Fetch(t.Context(), m.Graph.Root))
	const q, k = "/layer/0/attn/q/weight", "/layer/0/attn/k/weight"
	if got := valuesOf(t, m, k); !slices.Equal(got, []float64{0, 0, 0, 3}) || !slices.Equal(valuesOf(t, m, k+"/b"), []float64{3, 4, 9, 13}) {
		t.Errorf("k changes by %v", got)
	}
	if found, _ := m.Verdict(node(t, m, q)); found.Kind != "unchanged" || pairFigure(t, m, k, "changed").Number != 0.25 {
		t.Errorf("q is %+v", found)
	}
	if scalar, _ := m.Scalar(t.Context(), node(t, m, k), api.Cell{Row: 1, Col: 1}); scalar.Name != fused+"[1, 3]" {
		t.Errorf("the value lies at %s", scalar.Name)
	}
}

func TestEveryTensorOfEitherSideHasOnePlaceInThePair(t *testing.T) {
	var names []string
	for _, layer := range []string{"0", "1", "2"} {
		for _, role := range []string{"self_attn.q_proj.weight", "self_attn.q_proj.bias", "mlp.up_proj.weight", "extra"} {
			names = append(names, "model.layers."+layer+"."+role)
		}
	}
	names = append(names, "model.norm.weight", "score", "score.a")
	w, root := newMachine(t).launch(), t.TempDir()
	rapid.Check(t, func(r *rapid.T) {
		stored := map[string]bool{}
		side := func(label string) string {
			var tensors []testkit.Tensor
			for _, name := range rapid.SliceOfNDistinct(rapid.SampledFrom(names), 1, -1, rapid.ID).Draw(r, label) {
				tensors, stored[name] = append(tensors, normalMatrix(name, 1, 2, 2+int64(slices.Index(names, name)))), true
			}
			path := filepath.Join(root, label+".safetensors")
			testkit.Write(t, path, testkit.Safetensors(tensors...))
			return path
		}
		m, err := w.Compare(t.Context(), side("a"), side("b"), align.Options{})
		testkit.Check(t, err)
		defer m.Close()
		for _, tensor := range m.Graph.Tensors() {
			found, _ := m.Graph.Find(tensor.Address)
			if found != tensor || m.Pair().MatchOf(tensor) == nil || tensor.Ancestors()[0] != m.Graph.Root {
				r.Fatalf("%s is misplaced", tensor.Name)
			}
		}
		if count := len(m.Pair().Alignment.Matches); m.Graph.Root.Tensors != count || len(m.Graph.Tensors()) != count {
			r.Fatalf("%d tensors stand for %d matches", m.Graph.Root.Tensors, count)
		}
		for name := range stored {
			if _, found := m.Graph.Find(name); !found {
				r.Fatalf("%s is lost", name)
			}
		}
	})
}

func TestALayerThatOnlyBHasTakesItsPlaceInTheStack(t *testing.T) {
	side := func(layers ...string) string {
		tensors := []testkit.Tensor{normalMatrix("model.embed_tokens.weight", 1, 4, 2), vector("model.norm.weight", 1, 1)}
		for _, layer := range layers {
			tensors = append(tensors, normalMatrix("model.layers."+layer+".mlp.up_proj.weight", 1, 4, 2))
		}
		return modelFolder(t, `{"model_type": "llama"}`, tensors...)
	}
	var paths []string
	for _, tensor := range newMachine(t).open(side("0") + ".." + side("0", "1", "2")).Graph.Tensors() {
		paths = append(paths, tensor.Name)
	}
	if len(paths) != 5 || !strings.Contains(paths[2], ".1.") || !strings.Contains(paths[3], ".2.") || paths[4] != "model.norm.weight" {
		t.Errorf("the order is %v", paths)
	}
}

func TestAPairOutlivesItsSidesAndNoticesTheirFiles(t *testing.T) {
	a, b := smallPair(t)
	w := newMachine(t).launch()
	alone, err := w.Open(t.Context(), a)
	testkit.Check(t, err)
	m, err := w.Open(t.Context(), a+".."+b)
	testkit.Check(t, errors.Join(err, alone.Close()))
	if again, _ := w.Open(t.Context(), m.Ref); again != m || valuesOf(t, m, "moved.weight")[0] != 1 || m.Stale() {
		t.Error("the pair did not stay as it was")
	}
	testkit.Check(t, os.Remove(filepath.Join(b, weightsFile)))
	testkit.Write(t, filepath.Join(b, weightsFile), testkit.Safetensors(vector("moved.weight", 9, 9)))
	wasStale := m.Stale()
	fresh, err := w.Open(t.Context(), m.Ref)
	testkit.Check(t, err)
	if _, err := w.Model(m.ID()); !wasStale || !errors.Is(err, workspace.ErrNotOpen) || valuesOf(t, fresh, "moved.weight")[0] != 6 {
		t.Errorf("stale %v, and the old pair gives %v", wasStale, err)
	}
	_, err = w.Open(t.Context(), a+" .. "+b+" .. "+a)
	testkit.WantError(t, err, "a side of another")
}

func TestDiffFieldsReadOnlyWhatTheQueryNeeds(t *testing.T) {
	a, b := smallPair(t)
	machine := newMachine(t)
	m := machine.open(a + ".." + b)
	run := func(text string) (rows []string, notes []string) {
		result, err := m.Query(t.Context(), text, func(tql.Cost) error { return nil })
		testkit.Check(t, err)
		for _, row := range result.Rows {
			rows = append(rows, strings.Join(result.Texts(row), " "))
		}
		return rows, result.Notes
	}
	if rows, _ := run(`diff.status == "only_in_b" | select diff.name_a, diff.dtype_b`); !slices.Equal(rows, []string{"new.weight – F32"}) {
		t.Errorf("only B has %q", rows)
	}
	filter, err := m.FilterState(t.Context(), "diff.max_change > 0", m.Graph.Root)
	if testkit.Check(t, err); filter.Undecided != 2 || m.Comparison().Measured != 0 {
		t.Errorf("headers and a filter have measured something: %+v", filter)
	}
	if rows, _ := run(`name == "moved.weight" | select diff.mean_change`); rows[0] != "moved.weight -0.5" || m.Comparison().Measured != 1 {
		t.Errorf("one tensor gives %q, after %d were measured", rows, m.Comparison().Measured)
	}
	rows, notes := run("diff.relf > 0.4")
	if !slices.Equal(rows, []string{"moved.weight F32 2 44.7% 73.5%"}) || !strings.Contains(notes[0], "not comparable") {
		t.Errorf("the rows are %q, and the notes %q", rows, notes)
	}
	if filter, _ = m.FilterState(t.Context(), "diff.max_change > 0", m.Graph.Root); filter.Matches != 2 {
		t.Errorf("the filter has not caught up: %+v", filter)
	}
	if rows, _ := run(`diff.verdict != "unchanged" | select count()`); rows[0] != "2" || m.Comparison().Unexplained != 0 {
		t.Errorf("%q have changed, and %d are unexplained", rows, m.Comparison().Unexplained)
	}
	if len(m.Unindexed(m.Graph.Tensors())) != 2 {
		t.Error("the change was indexed for nothing")
	}

	plain := machine.open(a)
	_, err = plain.Query(t.Context(), "diff.relf > 0", nil)
	testkit.WantError(t, err, "A..B")
	if len(plain.CompleteQuery("diff.r", 6)) > 0 || m.CompleteQuery(`diff.verdict == "low`, 20)[0].Text != `low_rank"` {
		t.Error("completion does not follow the model")
	}
}

func TestTablesSortByStatus(t *testing.T) {
	a, b := smallPair(t)
	m := newMachine(t).open(a + ".." + b)
	table, err := m.Table(m.Graph.Root, nil, workspace.Order{By: "status", Descending: true}, 0, 3)
	testkit.Check(t, err)
	var statuses []string
	for _, row := range table.Rows {
		statuses = append(statuses, row.Node.Match.Status)
	}
	if !slices.Equal(statuses, []string{"only_in_b", "only_in_a", "shape_changed"}) {
		t.Errorf("the order is %v", statuses)
	}
}

func TestAHeadThatBHasUntiedIsSetAgainstAsEmbedding(t *testing.T) {
	embedding, norm := testkit.F32("model.embed_tokens.weight", []int64{2, 2}, 1, 2, 3, 4), vector("model.norm.weight", 1, 1)
	layer, head := normalMatrix("model.layers.0.mlp.up_proj.weight", 1, 4, 2), testkit.F32("lm_head.weight", []int64{2, 2}, 1, 2, 3, 9)
	a := modelFolder(t, `{"model_type": "llama", "tie_word_embeddings": true}`, embedding, layer, norm)
	b := modelFolder(t, `{"model_type": "llama", "tie_word_embeddings": false}`, embedding, layer, norm, head)
	m := newMachine(t).open(a + ".." + b)
	if last := m.Graph.Tensors()[3]; last != node(t, m, "lm_head.weight") || last.Address != "/head/weight" || last.Parameters != 4 {
		t.Errorf("the last tensor is %s at %s", last.Name, last.Address)
	}
	if got := valuesOf(t, m, "/head/weight"); !slices.Equal(got, []float64{0, 0, 0, 5}) {
		t.Errorf("the head changes by %v", got)
	}
}

func TestAnExportOfAPairHoldsTheTensorsThatHaveAChange(t *testing.T) {
	a, b := smallPair(t)
	m := newMachine(t).open(a + ".." + b)
	planned, err := m.Export("/", "safetensors", false)
	if testkit.Check(t, err); len(planned.Parts) != 2 {
		t.Errorf("the export has %+v", planned.Describe())
	}
	_, err = m.Export("old.weight", "npy", false)
	testkit.WantError(t, err, "only A has")
}
