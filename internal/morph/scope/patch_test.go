package scope_test

import (
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/scope"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// anyView takes a stepped range of each axis, and the axes in any order.
func anyView(r *rapid.T, of tensor.Tensor) *tensor.View {
	var offset int64
	var steps []tensor.Step
	for axis, length := range of.Shape() {
		first, step := rapid.Int64Range(0, length-1).Draw(r, "first"), rapid.Int64Range(1, 3).Draw(r, "step")
		count := rapid.Int64Range(1, tensor.CeilDiv(length-first, step)).Draw(r, "count")
		stride := of.Shape()[axis+1:].Count()
		offset, steps = offset+first*stride, append(steps, tensor.Step{Count: count, Stride: step * stride})
	}
	steps = rapid.Permutation(steps).Draw(r, "axes")
	shape := tensor.Shape{}
	for _, step := range steps {
		shape = append(shape, step.Count)
	}
	view, err := tensor.NewView(of, shape, offset, steps...)
	if err != nil {
		r.Fatal(err)
	}
	return view
}

func anyRegion(r *rapid.T, shape tensor.Shape) tensor.Region {
	start := rapid.Int64Range(0, shape.Count()-1).Draw(r, "start")
	cols := rapid.Int64Range(1, shape.Count()-start).Draw(r, "cols")
	stride := cols + rapid.Int64Range(0, 5).Draw(r, "gap")
	if len(shape) > 0 && rapid.Bool().Draw(r, "is a box") {
		stride = shape[len(shape)-1]
		cols = min(cols, stride-start%stride)
	}
	rows := rapid.Int64Range(1, (shape.Count()-start-cols)/stride+1).Draw(r, "rows")
	return tensor.Region{Start: start, Rows: rows, Cols: cols, Stride: stride}
}

func TestAnyRegionOfAnyPatchHasItsValuesAndReadsNoOthers(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		shape := rapid.SliceOfN(rapid.Int64Range(1, 7), 0, 4).Draw(r, "shape")
		whole := &watched{Tensor: counting(shape...)}
		view := anyView(r, whole)
		negated, err := ops.Find("scale").Tensor(ops.Call{Operands: []ops.Operand{{Values: counting(view.Shape()...)}}, Params: negate})
		testkit.Check(t, err)
		inner := &watched{Tensor: negated}
		patched, err := scope.Patch(whole, view, inner)
		testkit.Check(t, err)
		want := readAll(t, whole.Tensor)
		for i := range view.Shape().Count() {
			want[view.BasePosition(i)] = -float32(i + 1)
		}

		for range 5 {
			region := anyRegion(r, shape)
			whole.read, inner.read = 0, 0
			var inside int64
			for i, got := range read(t, patched, region) {
				position := region.Start + int64(i)/region.Cols*region.Stride + int64(i)%region.Cols
				if got != want[position] {
					r.Fatalf("%v has %v at %d, want %v", region, got, position, want[position])
				}
				if got < 0 {
					inside++
				}
			}
			if inner.read != inside || whole.read > region.Count() || (inside == region.Count() && whole.read > 0) {
				r.Fatalf("%v has %d values inside, and reads %d of them and %d of the whole", region, inside, inner.read, whole.read)
			}
		}
	})
}

func TestChosenValuesAreTheSameInAnyRegion(t *testing.T) {
	graph := stackedModel()
	for where, isChosen := range map[string]func(value int64) bool{
		"model.where(value in 20..150 and value != 77)":           func(v int64) bool { return 20 <= v && v <= 150 && v != 77 },
		"model.highest(13)":                                       func(v int64) bool { return v > 288-13 },
		"model.where(rank == 3)[:, :, 1:] | where value % 3 == 0": func(v int64) bool { return v%8 != 1 && v%3 == 0 },
		"model.where(expert.index != 1)[::2].where(value > 9)":    func(v int64) bool { return (v-1)/96 != 1 && (v-1)/8%2 == 0 && v > 9 },
	} {
		result := applied(t, graph, gateUp, where, "scale", negate)
		rapid.Check(t, func(r *rapid.T) {
			region := anyRegion(r, result.Shape())
			for i, got := range read(t, result, region) {
				want := region.Start + int64(i)/region.Cols*region.Stride + int64(i)%region.Cols + 1
				if isChosen(want) {
					want = -want
				}
				if got != float32(want) {
					r.Fatalf("%s gives %v for %v", where, got, want)
				}
			}
		})
	}
}

func TestAValueIsExplainedByWhatMadeIt(t *testing.T) {
	graph := stackedModel()
	for _, where := range []string{`model["final_norm"][3]`, "model.where(value == 4)", `model["final_norm"][:4].highest(1)`} {
		result := applied(t, graph, norm, where, "scale", negate)
		for position, want := range map[int64]string{2: "", 3: "factor × x"} {
			scalar, err := result.Scalar(t.Context(), position)
			if testkit.Check(t, err); scalar.Formula != want {
				t.Errorf("%s explains position %d as %q", where, position, scalar.Formula)
			}
		}
	}
}

func TestAPatchKeepsItsOperationsPass(t *testing.T) {
	result := applied(t, stackedModel(), norm, `model["final_norm"][1:5]`, "prune", ops.Params{"density": 0.5, "threshold": 0.0})
	if tensor.PendingWork(result) == 0 {
		t.Error("no pass is pending")
	}
	testkit.Check(t, tensor.Prepare(t.Context(), result))
	if got := readAll(t, result); [8]float32(got) != [8]float32{1, 0, 0, 4, 5, 6, 7, 8} {
		t.Errorf("the values are %v", got)
	}
}

func TestIdentitiesFollowWhatIsChosenAndNotItsSpelling(t *testing.T) {
	graph := stackedModel()
	seen := map[tensor.Identity]string{}
	for _, spellings := range [][]string{
		{"model", "rank == 1", `model["final_norm"][:]`},
		{`model["final_norm"][1:3]`, `model["final_norm"][2:0:-1]`, `model.where(rank == 1)[1:][:2]`},
		{`model["final_norm"][2:4]`},
		{"model.where(value > 4)", "model.where(value > 4 or value > 6)", "model.where(value > tensor.absmax / 2)"},
		{"model.where(value >= 4)"},
		{"model.where(not value <= 4)"},
		{"model.where(value > 4 or rank == 1)"},
		{"model.nonfinite()", "model.where(isnan(value) or isinf(value))"},
		{`model["final_norm"].lowest(2)`},
		{`model["final_norm"].highest(2)`, `model["final_norm"].largest(2)`},
	} {
		identity := applied(t, graph, norm, spellings[0], "scale", negate).Identity()
		if earlier, isTaken := seen[identity]; isTaken {
			t.Errorf("%s has the identity of %s", spellings[0], earlier)
		}
		seen[identity] = spellings[0]
		for _, other := range spellings[1:] {
			if applied(t, graph, norm, other, "scale", negate).Identity() != identity {
				t.Errorf("%s has not the identity of %s", other, spellings[0])
			}
		}
	}
}

func TestManyEditsOfOneTensorStayCheap(t *testing.T) {
	const edits = 60
	original := &watched{Tensor: counting(edits, 4)}
	var result tensor.Tensor = original
	for row := range int64(edits) {
		view, err := tensor.NewView(result, tensor.Shape{4}, 4*row, tensor.Step{Count: 4, Stride: 1})
		testkit.Check(t, err)
		result, err = scope.Patch(result, view, view)
		testkit.Check(t, err)
	}
	readAll(t, result)
	if key := result.Identity().Key; len(key) > 100 || original.read != 2*4*edits || tensor.WhyUnreadable(result) != nil {
		t.Errorf("the key has %d bytes, and %d values were read", len(key), original.read)
	}
}
