package workspace_test

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func TestEachNameOfAScalarLeadsBackToIt(t *testing.T) {
	m := newMachine(t).open("../../testdata/figures.safetensors")
	for _, reference := range []string{"range.u64[-1]", "shape.scalar[]", "shape.conv[129]", "shape.stack[2, 64, 129]"} {
		detail, err := m.Detail(reference)
		testkit.Check(t, err)
		scalar, err := m.Scalar(t.Context(), node(t, m, reference), *detail.Cell)
		testkit.Check(t, err)
		for _, name := range []string{scalar.Name, scalar.Path, scalar.Address} {
			if back, err := m.Detail(name); err != nil || *back.Cell != *detail.Cell || back.Node.Name != detail.Node.Name {
				t.Errorf("%s leads to %+v, error %v", name, back.Cell, err)
			}
		}
	}
}

func TestWideValuesKeepEveryDigit(t *testing.T) {
	encode := func(values any) []byte {
		data, _ := binary.Append(nil, binary.LittleEndian, values)
		return data
	}
	m := newMachine(t).openTensors(
		testkit.Tensor{Name: "i", DType: "I64", Shape: []int64{2, 2}, Data: encode([]int64{0, 1<<53 + 1, 0, math.MinInt64})},
		testkit.Tensor{Name: "f", DType: "F64", Shape: []int64{2, 2}, Data: encode([]float64{0, 1 + 0x1p-52, 0, 1e300})},
	)
	for name, want := range map[string][]string{
		"i": {"9007199254740993", "-9223372036854775808"},
		"f": {"1.0000000000000002", "1e+300"},
	} {
		if got, err := m.Texts(t.Context(), node(t, m, name), api.Cell{Col: 1}, 2, 1); err != nil || !slices.Equal(got.Texts, want) {
			t.Errorf("%s reads %q, error %v", name, got.Texts, err)
		}
	}
	huge := decodePatch(t, m, "f", workspace.PatchPlace{RowLevel: 1, ColLevel: 1})
	if got := float64(huge.blocks[0].Extreme) * huge.Scale; math.Abs(got/1e300-1) > 1e-6 {
		t.Errorf("the heatmap holds %v for 1e300", got)
	}
}

func TestScalarOfAPartNamesItsPlaceInTheStoredTensor(t *testing.T) {
	const hidden = 8
	fused := normalMatrix("h.0.attn.c_attn.weight", 1, hidden, 3*hidden)
	m := newMachine(t).open(testkit.Folder(t, map[string][]byte{
		"config.json":       []byte(`{"model_type": "gpt2", "n_embd": 8, "n_head": 2, "n_layer": 1}`),
		"model.safetensors": testkit.Safetensors(fused, normalMatrix("wte.weight", 2, 5, hidden)),
	}))
	inPart, err := m.Scalar(t.Context(), node(t, m, "/layer/0/attn/k/weight"), api.Cell{Row: 3, Col: 5})
	testkit.Check(t, err)
	inWhole, err := m.Scalar(t.Context(), node(t, m, fused.Name), api.Cell{Row: 3, Col: hidden + 5})
	testkit.Check(t, err)
	if inPart.Name != fused.Name+"[3, 13]" || inPart.Hex != inWhole.Hex {
		t.Errorf("the part's value is %+v", inPart)
	}
	if !slices.Contains(inWhole.Facts, api.Fact{Label: "Axis 1", Value: "out 13 (k, head 1, place 1)"}) {
		t.Errorf("facts %v", inWhole.Facts)
	}
}

type patch struct {
	patchHeader
	blocks []struct{ RMS, Mean, Extreme, NonFinite float32 }
}

type patchHeader struct {
	Rows, Cols uint32
	Scale      float64
}

func decodePatch(t *testing.T, m *workspace.Model, name string, place workspace.PatchPlace) (p patch) {
	t.Helper()
	data, err := m.Patch(t.Context(), node(t, m, name), place)
	testkit.Check(t, err)
	used, err := binary.Decode(data, binary.LittleEndian, &p.patchHeader)
	testkit.Check(t, err)
	p.blocks = slices.Grow(p.blocks, int(p.Rows*p.Cols))[:p.Rows*p.Cols]
	_, err = binary.Decode(data[used:], binary.LittleEndian, p.blocks)
	testkit.Check(t, err)
	return p
}

func TestPatchesCarryValuesAndMarks(t *testing.T) {
	const rows, cols = 300, 260
	values := make([]float32, rows*cols)
	values[299*cols+258], values[299*cols+259], values[298*cols+259] = float32(math.Inf(-1)), -4, 3
	m := newMachine(t).openTensors(testkit.F32("w", []int64{rows, cols}, values...))

	cells := decodePatch(t, m, "w", workspace.PatchPlace{Y: 1, X: 1})
	corner := cells.blocks[len(cells.blocks)-2:]
	if cells.Rows != 44 || cells.Cols != 4 || !math.IsInf(float64(corner[0].Extreme), -1) || corner[1].Mean != -4 {
		t.Errorf("%+v ends in %+v", cells.patchHeader, corner)
	}
	for level, finite := range map[int]float64{1: 3, 7: 44*4 - 1, 40: rows*cols - 1} {
		coarse := decodePatch(t, m, "w", workspace.PatchPlace{RowLevel: level, ColLevel: level})
		got := coarse.blocks[len(coarse.blocks)-1]
		if got.Extreme != -4 || got.NonFinite != 1 || got.RMS != float32(math.Sqrt(25/finite)) {
			t.Errorf("level %d ends in %+v", level, got)
		}
	}
}

func TestPlacesOutsideATensorAreRefused(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 200, 200), testkit.F32("empty", []int64{0, 3}))
	w := node(t, m, "w")
	for _, place := range []workspace.PatchPlace{{Y: 1}, {X: -1}, {Matrix: 1}, {RowLevel: 64}, {ColLevel: -1}, {Y: math.MaxInt64}} {
		_, err := m.Patch(t.Context(), w, place)
		testkit.WantError(t, err, "outside")
	}
	for _, cell := range []api.Cell{{Row: 200}, {Col: -1}, {Matrix: 1}, {Row: math.MaxInt64}} {
		_, err := m.Scalar(t.Context(), w, cell)
		testkit.WantError(t, err, "outside")
	}
	_, err := m.Scalar(t.Context(), node(t, m, "empty"), api.Cell{})
	testkit.WantError(t, err, "outside")
	_, err = m.Texts(t.Context(), w, api.Cell{}, 200, 200)
	testkit.WantError(t, err, "too many")
	_, err = m.Patch(t.Context(), m.Graph.Root, workspace.PatchPlace{})
	testkit.WantError(t, err, "no values of its own")
}

func TestWholeTensorsOfACutOffFileOpen(t *testing.T) {
	content := testkit.Safetensors(testkit.F32("whole", nil, 3), testkit.F32("lost", []int64{2}, 1, 2))
	m := newMachine(t).open(testkit.Folder(t, map[string][]byte{"model.safetensors": content[:len(content)-1]}))
	testkit.Check(t, m.Index(t.Context(), m.Graph.Tensors()))
	described := m.Describe()
	problems, err := m.Problems(t.Context(), "")
	testkit.Check(t, err)
	lost, err := m.Detail(problems.Findings[0].Reference)
	if err != nil || lost.Node.Name != "lost" || lost.Tensor.Problem == nil {
		t.Errorf("the finding leads to %+v, error %v", lost, err)
	}
	figures, err := m.Figures(t.Context(), m.Graph.Root)
	if err != nil || figureTexts(figures.Figures)["max"] != "≥ 3" || described.Root.Health != (api.Health{Indexed: 1, Unreadable: 1}) {
		t.Errorf("figures %+v, health %+v, error %v", figures, described.Root.Health, err)
	}
}

func TestPackedScalarShowsItsTermsAndItsPlanesAreReachable(t *testing.T) {
	m := newMachine(t).open("demo:q4")
	const name = "model.layers.0.self_attn.q_proj"
	scalar, err := m.Scalar(t.Context(), node(t, m, name+".weight"), api.Cell{Row: 3, Col: 70})
	testkit.Check(t, err)
	terms := map[string]string{}
	for _, term := range scalar.Terms {
		terms[term.Label] = term.Text
	}
	for label, reference := range map[string]string{
		"code": "/layer/0/attn/q/weight/codes[3, 70]", "scale": name + ".scales[3, 2]", "bias": name + ".biases[3, 2]",
	} {
		detail, err := m.Detail(reference)
		testkit.Check(t, err)
		if stored, err := m.Scalar(t.Context(), node(t, m, reference), *detail.Cell); err != nil || stored.Text != terms[label] {
			t.Errorf("the %s is %q, and %s holds %q; error %v", label, terms[label], reference, stored.Text, err)
		}
	}
	if planes, err := m.Select("*.q_proj.scales"); err != nil || len(planes) != int(m.Graph.Architecture.Layers) {
		t.Errorf("selected %d planes, error %v", len(planes), err)
	}
}
