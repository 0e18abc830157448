package workspace_test

import (
	"encoding/binary"
	"fmt"
	"image/color"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

const (
	attendingModule = "model.layers.0.self_attn"
	plantedProbs    = "/layer/0/attn/probs"
)

// attendingRun has two sequences of three tokens, of which the second begins with padding. Heads 0 and 2 look at the
// previous token, and the others at all alike. Step 1 adds a token, and keeps only the last three keys.
func attendingRun(t *testing.T) string {
	w := tmruntest.New(tmruntest.Llama(1))
	const third = float32(1) / 3
	probs := slices.Concat(
		slices.Repeat([]float32{1, 0, 0, 1, 0, 0, 0, 1, 0 /**/, 1, 0, 0, .5, .5, 0, third, third, third}, 2),
		slices.Repeat([]float32{third, third, third, 0, 1, 0, 0, 1, 0 /**/, third, third, third, 0, 1, 0, 0, .5, .5}, 2),
	)
	mask := []float32{1, 0, 0, 1, 1, 0, 1, 1, 1 /**/, 0, 0, 0, 0, 1, 0, 0, 1, 1}
	full := func(module string, kind tmrun.Kind, shape ...int64) tmrun.Capture {
		return w.Full(module, kind, shape, tmruntest.Ramp(shape, 0))
	}
	query := full(attendingModule, tmrun.Query, 2, 4, 3, 2)
	query.Device, query.Strides = "cuda:1", []int64{24, 2, 8, 1}
	query.View, query.Offset = new(true), 48
	w.Record(tmrun.StepFrame, tmrun.Step{
		Tokens: &tmrun.Tokens{
			IDs: [][]int64{{1, 2, 3}, {0, 4, 5}}, Mask: [][]int64{{1, 1, 1}, {0, 1, 1}},
			Texts: [][]string{{"The", " <b>", " sat"}, {"<pad>", "A", " dog"}},
		},
		Captures: []tmrun.Capture{
			query,
			w.FullAs(tensor.Bool, attendingModule, tmrun.Mask, tensor.Shape{2, 1, 3, 3}, mask),
			w.Full(attendingModule, tmrun.Probs, tensor.Shape{2, 4, 3, 3}, probs),
			full("lm_head", tmrun.Output, 2, 1, 32),
			full("model", tmrun.Probs, 2, 1, 2, 2),
		},
	})
	w.Record(tmrun.StepFrame, tmrun.Step{
		Number: 1, Tokens: &tmrun.Tokens{IDs: [][]int64{{6}, {7}}, Texts: [][]string{{" down"}, {" ran"}}, Past: 3},
		Captures: []tmrun.Capture{full(attendingModule, tmrun.Probs, 2, 4, 1, 3), full(attendingModule, tmrun.CacheKey, 2, 2, 4, 2)},
	})
	return w.Done().Save(t)
}

func scalarOfRun(t *testing.T, m *workspace.Model, reference string, cell api.Cell) api.Scalar {
	t.Helper()
	scalar, err := m.Scalar(t.Context(), node(t, m, reference), cell)
	testkit.Check(t, err)
	return scalar
}

// maskedCounts are those that follow the figures of a patch's blocks.
func maskedCounts(patch []byte) (counts []float32) {
	blocks := binary.LittleEndian.Uint32(patch) * binary.LittleEndian.Uint32(patch[4:])
	for count := range slices.Chunk(patch[16+16*blocks:], 4) {
		counts = append(counts, math.Float32frombits(binary.LittleEndian.Uint32(count)))
	}
	return counts
}

func TestMaskedCellsAreToldFromZeros(t *testing.T) {
	m := newMachine(t).open(attendingRun(t) + "@0")
	for cell, want := range map[api.Cell]bool{{Row: 1, Col: 1}: false, {Row: 1, Col: 2}: true, {Matrix: 6, Row: 2}: true} {
		if scalar := scalarOfRun(t, m, plantedProbs, cell); scalar.Text != "0" || scalar.Masked != want {
			t.Errorf("%v is %s, masked %v", cell, scalar.Text, scalar.Masked)
		}
	}
	for place, want := range map[workspace.PatchPlace][]float32{
		{Matrix: 3}:                           {0, 1, 1, 0, 0, 1, 0, 0, 0},
		{Matrix: 4, RowLevel: 1, ColLevel: 1}: {3, 2, 1, 0},
		{Matrix: 7, RowLevel: 7, ColLevel: 7}: {6},
	} {
		patch, err := m.Patch(t.Context(), node(t, m, plantedProbs), place)
		testkit.Check(t, err)
		if got := maskedCounts(patch); !slices.Equal(got, want) {
			t.Errorf("%+v has %v masked, want %v", place, got, want)
		}
	}
	request := wholeLattice(8, 3, 3)
	request.Lattices[0] = []api.LatticeSpan{{Start: 3, Length: 3, Step: 2}, {Start: 1, Length: 2, Step: 2}, {Length: 3, Step: 1}}
	patch, err := m.Lattices(t.Context(), node(t, m, plantedProbs), request)
	testkit.Check(t, err)
	if got, want := maskedCounts(patch), []float32{2, 0, 2, 2, 0, 1}; !slices.Equal(got, want) {
		t.Errorf("the lattice has %v masked, want %v", got, want)
	}
}

func TestCapturedValuesLieAtTheirTokens(t *testing.T) {
	machine, file := newMachine(t), attendingRun(t)
	prompt, next := machine.open(file+"@0"), machine.open(file+"@1")
	if positions := scalarOfRun(t, prompt, "model.probs", api.Cell{}).Positions; positions != nil {
		t.Errorf("an attention over two other things lies at %v", positions)
	}
	for want, scalar := range map[string]api.Scalar{
		"[{query 2  dog false} {key 0 <pad> true}]": scalarOfRun(t, prompt, plantedProbs, api.Cell{Matrix: 5, Row: 2}),
		"[{token 2  sat false}]":                    scalarOfRun(t, prompt, "lm_head.output", api.Cell{Col: 9}),
		"[{query 3  ran false} {key 1 A false}]":    scalarOfRun(t, next, plantedProbs, api.Cell{Matrix: 4}),
		"[{key 0 The false}]":                       scalarOfRun(t, next, "/layer/0/attn/cache_key", api.Cell{Matrix: 1}),
		"[]":                                        scalarOfRun(t, prompt, `=model["/layer/0/attn/probs"] * 2`, api.Cell{}),
	} {
		if got := fmt.Sprint(scalar.Positions); got != want {
			t.Errorf("%s lies at %s, want %s", scalar.Path, got, want)
		}
	}
}

func TestCrossAttentionLabelsItsQueriesAlone(t *testing.T) {
	const module = "model.layers.0.cross_attn"
	head := tmruntest.Llama(1)
	tmruntest.AddWeight(&head, module+".k_proj", "Linear", 4, 8)
	w, shape := tmruntest.New(head), tensor.Shape{1, 1, 2, 2}
	w.Record(tmrun.StepFrame, tmrun.Step{
		Tokens:   &tmrun.Tokens{IDs: [][]int64{{1, 2}}, Texts: [][]string{{"Le", " chat"}}},
		Captures: []tmrun.Capture{w.Full(module, tmrun.Probs, shape, []float32{1, 0, 0, 1})},
	})
	m := newMachine(t).open(w.Done().Save(t))
	if got := fmt.Sprint(scalarOfRun(t, m, module+".probs", api.Cell{Row: 1}).Positions); got != "[{query 1  chat false}]" {
		t.Errorf("the value lies at %s", got)
	}
	heads, err := m.Heads(t.Context(), node(t, m, module+".probs"), 0)
	testkit.Check(t, err)
	if heads[0].First != nil || heads[0].Previous != nil || heads[0].Entropy == nil {
		t.Errorf("figures %+v", heads[0])
	}
}

func TestHeadsLeavePaddingOut(t *testing.T) {
	m := newMachine(t).open(attendingRun(t) + "@0")
	for sequence, wanted := range [][][3]float64{
		{{0, 2.0 / 3, 1}, {(1 + math.Log2(3)) / 3, 11.0 / 18, 5.0 / 12}},
		{{0, 1, 1}, {0.5, 0.75, 0.5}},
	} {
		heads, err := m.Heads(t.Context(), node(t, m, plantedProbs), int64(sequence))
		testkit.Check(t, err)
		for head, want := range wanted {
			got := []float64{*heads[head].Entropy, *heads[head].First, *heads[head].Previous}
			if !slices.EqualFunc(got, want[:], func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
				t.Errorf("sequence %d, head %d: %v, want %v", sequence, head, got, want)
			}
		}
	}
	_, err := m.Heads(t.Context(), node(t, m, plantedProbs), 2)
	testkit.WantError(t, err, "outside the shape")
	_, err = m.Heads(t.Context(), node(t, m, "lm_head.output"), 0)
	testkit.WantError(t, err, "no attention probabilities")
}

func TestACaptureSaysWhereItLay(t *testing.T) {
	m := newMachine(t).open(attendingRun(t) + "@0")
	detail, err := m.Detail(plantedProbs)
	testkit.Check(t, err)
	scalar := scalarOfRun(t, m, "/layer/0/attn/query", api.Cell{Matrix: 3, Col: 1})
	for facts, phrases := range map[string][]string{
		fmt.Sprint(scalar.Facts):        {"{Device cuda:1}", "storage, from offset 48}", "{Strides (24, 2, 8, 1), not contiguous}", "head 3 (kv head 1", "channel 1"},
		fmt.Sprint(detail.Tensor.Facts): {attendingModule, "{Kind probs}", "{Order 2 in", "{Level full}", "(36, 9, 3, 1), contiguous"},
	} {
		for _, phrase := range phrases {
			if !strings.Contains(facts, phrase) {
				t.Errorf("%s lacks %q", facts, phrase)
			}
		}
	}
}

func TestAPictureOfAttentionHatchesItsMask(t *testing.T) {
	m := newMachine(t).open(attendingRun(t) + "@0")
	wantInPicture(t, m, plantedProbs, api.PictureRequest{Matrix: "4:8"}, "Masked", "batch 1", "head 3", "KV 1", "&lt;pad&gt;", "·dog")
	// The cell is masked in the second sequence, and a zero of the model's own in the first.
	isHatched := func(matrix string) bool {
		pixels := pixelsOf(t, picture(t, m, plantedProbs, api.PictureRequest{Matrix: matrix, Rows: "2", Cols: "0", Size: "640x480"}))
		const swatchPixels = 1000
		var ground int
		for pixel := range slices.Chunk(pixels.Pix, 4) {
			if paint := (color.RGBA{pixel[0], pixel[1], pixel[2], 0}); paint == (color.RGBA{0x30, 0x32, 0x37, 0}) {
				ground++
			}
		}
		return ground > swatchPixels
	}
	if isHatched("0") || !isHatched("4") {
		t.Errorf("hatched: the zero %v, the masked cell %v", isHatched("0"), isHatched("4"))
	}
}
