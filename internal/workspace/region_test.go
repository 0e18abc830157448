package workspace_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/api"
	"tensormorph/internal/stats"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func figureValues(figures []api.Figure) map[string]float64 {
	values := map[string]float64{}
	for _, figure := range figures {
		if figure.Value != nil {
			values[figure.ID] = *figure.Value
		}
	}
	return values
}

func TestARegionsFiguresAreThoseOfItsValuesAndOfItsSlice(t *testing.T) {
	const rows, cols = 140, 200
	values := testkit.Normal(1, 2*rows*cols)
	for i := 0; i < len(values); i += 997 {
		values[i] = float32(math.NaN())
	}
	m := newMachine(t).openTensors(testkit.F32("stack", []int64{2, rows, cols}, values...))
	rapid.Check(t, func(r *rapid.T) {
		draw := func(label string, least, most int64) int64 { return rapid.Int64Range(least, most).Draw(r, label) }
		region := api.Region{Matrix: draw("matrix", 0, 1), Row: draw("row", 0, rows-1), Col: draw("col", 0, cols-1)}
		region.Rows, region.Cols = draw("rows", 1, rows-region.Row), draw("cols", 1, cols-region.Col)
		var want stats.Summary
		for row := range region.Rows {
			for _, value := range values[(region.Matrix*rows+region.Row+row)*cols+region.Col:][:region.Cols] {
				want.Add(float64(value))
			}
		}
		excerpt, err := m.Region(t.Context(), node(t, m, "stack"), region)
		testkit.Check(t, err)
		slice, err := m.Figures(t.Context(), node(t, m, excerpt.Reference))
		testkit.Check(t, err)
		for _, got := range []map[string]float64{figureValues(excerpt.Figures), figureValues(slice.Figures)} {
			if got["min"] != want.Min || got["max"] != want.Max || got["nan_count"] != float64(want.NaN) ||
				math.Abs(got["l1"]-want.SumAbs) > testkit.Tolerance*want.SumAbs {
				r.Fatalf("%s has %v, want %+v", excerpt.Reference, got, want)
			}
		}
		var counted int64
		for _, count := range excerpt.Distribution.Full.Counts {
			counted += count
		}
		if counted != want.Finite || excerpt.Values != want.Count() {
			r.Fatalf("%d of %d values are counted, want %d", counted, excerpt.Values, want.Finite)
		}
	})
	for _, outside := range []api.Region{{}, {Matrix: 2, Rows: 1, Cols: 1}, {Row: 1, Rows: rows, Cols: 1}, {Col: -1, Rows: 1, Cols: 1}} {
		_, err := m.Region(t.Context(), node(t, m, "stack"), outside)
		testkit.WantError(t, err, "outside the shape")
	}
}

// tinyGPT2 has four heads of 48, and a vocabulary of five tokens with a row of padding.
func tinyGPT2(t *testing.T, tokenizer string) map[string][]byte {
	t.Helper()
	return map[string][]byte{
		"config.json": []byte(`{"model_type": "gpt2", "n_embd": 192, "n_head": 4, "n_layer": 1, "vocab_size": 6}`),
		"vocab.json":  []byte(tokenizer),
		weightsFile: testkit.Safetensors(
			normalMatrix("wte.weight", 1, 6, 192), normalMatrix("wpe.weight", 2, 6, 192),
			normalMatrix("h.0.attn.c_attn.weight", 3, 192, 576),
		),
	}
}

const fiveTokens = `{"a": 0, "Ġthe": 1, "Ċ": 2, "Ġcat": 3, "the": 4}`

func TestARegionIsNamedAsWhatItIs(t *testing.T) {
	machine := newMachine(t)
	m := machine.open(testkit.Folder(t, tinyGPT2(t, fiveTokens)))
	for want, region := range map[string]api.Region{
		"k, head 1":              {Rows: 192, Col: 240, Cols: 48},
		"v":                      {Rows: 192, Col: 384, Cols: 192},
		"columns 241–288":        {Rows: 192, Col: 241, Cols: 48},
		"column 7":               {Rows: 192, Col: 7, Cols: 1},
		"row 7":                  {Row: 7, Rows: 1, Cols: 576},
		"tile (1, 4)":            {Row: 128, Rows: 64, Col: 512, Cols: 64},
		"rows 3–4, columns 5–10": {Row: 3, Rows: 2, Col: 5, Cols: 6},
		"all values":             {Rows: 192, Cols: 576},
	} {
		if got, err := m.Region(t.Context(), node(t, m, "h.0.attn.c_attn.weight"), region); err != nil || got.Name != want {
			t.Errorf("%+v is %q, error %v; want %q", region, got.Name, err, want)
		}
	}
	row, err := m.Region(t.Context(), node(t, m, "wte.weight"), api.Region{Row: 1, Rows: 1, Cols: 192})
	if err != nil || row.Token == nil || row.Token.Text != " the" {
		t.Errorf("%s has the token %v, error %v", row.Name, row.Token, err)
	}

	m = machine.openTensors(testkit.F32("kernel", []int64{2, 2, 3}, testkit.Normal(1, 12)...), testkit.F32("one", []int64{}, 5))
	if part, err := m.Region(t.Context(), node(t, m, "kernel"), api.Region{Rows: 1, Col: 1, Cols: 4}); err != nil || part.Reference != "" {
		t.Errorf("no slice takes %s, but %q is offered, error %v", part.Name, part.Reference, err)
	}
	if one, err := m.Region(t.Context(), node(t, m, "one"), api.Region{Rows: 1, Cols: 1}); err != nil || figureTexts(one.Figures)["max"] != "5" {
		t.Errorf("a lone value gives %+v, error %v", one, err)
	}
}

func TestNormsKeepAHotAndADeadRowAtEveryStep(t *testing.T) {
	const rows, hot, dead = 250_001, 250_000, 123_457
	values := slices.Repeat([]float32{3, 4}, rows)
	values[2*hot], values[2*hot+1], values[2*dead], values[2*dead+1] = 30, 40, 0, float32(math.NaN())
	m := newMachine(t).openTensors(testkit.F32("tall", []int64{rows, 2}, values...), testkit.F32("vector", []int64{2}, 1, 2))
	for _, request := range []workspace.NormsRequest{
		{Count: math.MaxInt64, Bins: 500}, {First: 123_001, Count: rows, Bins: 1}, {First: 99_999, Count: 150_002, Bins: 1 << 40},
	} {
		request.Axis = "rows"
		norms, err := m.Norms(t.Context(), node(t, m, "tall"), request)
		testkit.Check(t, err)
		hotBin, deadBin := (hot-norms.First)/norms.Step, (dead-norms.First)/norms.Step
		if int64(len(norms.High)) > min(request.Bins, 8192) || norms.First%norms.Step != 0 || norms.First > request.First ||
			norms.High[hotBin] != 50 || norms.HighAt[hotBin] != hot || norms.Low[deadBin] != 0 ||
			[3]float64{norms.Least, norms.Median, norms.Greatest} != [3]float64{0, 5, 50} {
			t.Errorf("%+v gives %d bins of %d from %d", request, len(norms.High), norms.Step, norms.First)
		}
	}
	if norms, err := m.Norms(t.Context(), node(t, m, "vector"), workspace.NormsRequest{Axis: "cols", Count: 2}); err != nil || len(norms.Low) > 0 {
		t.Errorf("a vector has %+v, error %v", norms, err)
	}
	_, err := m.Norms(t.Context(), node(t, m, "tall"), workspace.NormsRequest{Axis: "depth"})
	testkit.WantError(t, err, "rows or cols")
}

func TestFindingGoesThroughTheLargestAndRoundTheNonFinite(t *testing.T) {
	const side = 300
	values := make([]float32, side*side)
	nan, inf := float32(math.NaN()), float32(math.Inf(-1))
	// In row-major order the non-finite values go back and forth between tiles.
	for cell, value := range map[[2]int]float32{{3, 290}: nan, {4, 2}: inf, {5, 290}: nan, {299, 0}: nan, {200, 7}: -9, {1, 1}: 8.5} {
		values[cell[0]*side+cell[1]] = value
	}
	m := newMachine(t).openTensors(testkit.F32("w", []int64{side, side}, values...), testkit.F32("one", []int64{}, 1))
	w := node(t, m, "w")
	var trail []string
	note := func(found api.Found, err error) *api.Cell {
		testkit.Check(t, err)
		trail = append(trail, fmt.Sprintf("%v %s of %d", found.Cell, found.Text, found.Total))
		return found.Cell
	}
	var after *api.Cell
	for range 5 {
		after = note(m.FindNonFinite(t.Context(), w, after))
	}
	note(m.FindLargest(t.Context(), w, 0))
	note(m.FindLargest(t.Context(), w, 1))
	note(m.FindLargest(t.Context(), node(t, m, "one"), 1))
	note(m.FindNonFinite(t.Context(), node(t, m, "one"), nil))
	want := []string{
		"&{0 3 290} NaN of 4", "&{0 4 2} -Inf of 4", "&{0 5 290} NaN of 4", "&{0 299 0} NaN of 4", "&{0 3 290} NaN of 4",
		"&{0 200 7} -9 of 89996", "&{0 1 1} 8.5 of 89996", "<nil>  of 1", "<nil>  of 0",
	}
	if !slices.Equal(trail, want) {
		t.Errorf("%q", trail)
	}
}

func TestDetailGivesGroupsWhoseScalesOpenAndTheStridesOfAPart(t *testing.T) {
	machine := newMachine(t)
	m := machine.open("demo:q4")
	detail, err := m.Detail("/layer/0/attn/q/weight")
	testkit.Check(t, err)
	cell := api.Cell{Row: 3, Col: detail.Tensor.Grouping.Cols + 1}
	value, err := m.Scalar(t.Context(), node(t, m, detail.Node.Address), cell)
	testkit.Check(t, err)
	scale, err := m.Scalar(t.Context(), node(t, m, detail.Tensor.Grouping.Scales), cell)
	testkit.Check(t, err)
	if !slices.ContainsFunc(value.Terms, func(term api.Term) bool { return term.Label == "scale" && term.Text == scale.Text }) {
		t.Errorf("the scale is %s, and the terms are %v", scale.Text, value.Terms)
	}

	detail, err = machine.open(testkit.Folder(t, tinyGPT2(t, fiveTokens))).Detail("/layer/0/attn/k/weight")
	if got := fmt.Sprintf("%+v", detail.Tensor.Strides); err != nil || got != "&{Steps:[576 1] Offset:192 View:true Contiguous:false}" {
		t.Errorf("%s, error %v", got, err)
	}
}
