package workspace_test

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/report"
	"tensormorph/internal/storage/hub/hubtest"
	"tensormorph/internal/testkit"
	"tensormorph/internal/tql"
	"tensormorph/internal/workspace"
)

func reportOn(t *testing.T, m *workspace.Model, request workspace.DiffRequest) (diff *report.Diff, stated int64) {
	t.Helper()
	diff, err := m.Diff(t.Context(), request, func(cost tql.Cost) error {
		stated += cost.Download
		return nil
	})
	testkit.Check(t, err)
	return diff, stated
}

func TestARemoteReportReadsNoMoreThanItStates(t *testing.T) {
	const rows, cols = 1200, 1024
	machine := newMachine(t)
	values := testkit.Normal(1, rows*cols)
	for _, name := range []string{"org/base", "org/doubled"} {
		machine.hub.Repo(name).Commit(hubtest.Files{weightsFile: testkit.Safetensors(testkit.F32("w", []int64{rows, cols}, values...))})
		for i := range values {
			values[i] *= 2
		}
	}
	m := machine.open("org/base..org/doubled")
	machine.hub.ClearLog()
	reportOn(t, m, workspace.DiffRequest{Depth: workspace.HeadersOnly})
	file, err := m.ReportFile(t.Context(), "report.md")
	testkit.Check(t, err)
	if requests := machine.hub.Requests(); len(requests) > 0 || !bytes.Contains(file, []byte("no values have been read")) {
		t.Fatalf("after %v, the report is %s", requests, file)
	}
	diff, stated := reportOn(t, m, workspace.DiffRequest{Depth: workspace.SampledValues, Pictures: workspace.UsualPictures})
	if fetched := machine.hub.BytesOf(weightsFile); fetched > stated || stated > api.SampleBytes {
		t.Errorf("%d bytes were stated, and %d fetched", stated, fetched)
	}
	total := diff.Total.Sentence()
	if !diff.Tensors[0].Figures.PairPartial || !diff.Tensors[0].Provisional || !strings.HasPrefix(total, "relf ≈ 100%") || len(diff.Pictures) != 1 {
		t.Errorf("the sample reads %q, with %d pictures", total, len(diff.Pictures))
	}
}

// fusedPair has one of three parts changed: the value of a GPT-2's first layer, doubled.
func fusedPair(t *testing.T) *workspace.Model {
	const config, width = `{"model_type": "gpt2", "n_embd": 4, "n_head": 1}`, 4
	before := testkit.Normal(1, 3*width*width)
	after := slices.Clone(before)
	for i := range after {
		if i%(3*width) >= 2*width {
			after[i] *= 2
		}
	}
	folderOf := func(first []float32) string {
		shape := []int64{width, 3 * width}
		return modelFolder(t, config, testkit.F32("h.0.attn.c_attn.weight", shape, first...), testkit.F32("h.1.attn.c_attn.weight", shape, before...))
	}
	return newMachine(t).open(folderOf(before) + ".." + folderOf(after))
}

func TestAReportCanKeepToPartsOrLeaveThemOut(t *testing.T) {
	m, strict := fusedPair(t), &report.Tolerance{}
	diff, _ := reportOn(t, m, workspace.DiffRequest{Only: []string{"/layer/*/attn/v/weight"}, Tolerance: strict, Pictures: workspace.NoPictures})
	if len(diff.Tensors) != 2 || len(diff.Failures) != 1 || math.Abs(diff.Layers[0].Figures.Pair.RelF()-1) > testkit.Tolerance {
		t.Errorf("the values have %d rows, and fail with %v", len(diff.Tensors), diff.Failures)
	}
	diff, _ = reportOn(t, m, workspace.DiffRequest{Ignore: []string{"/layer/0/attn/v/weight"}, Tolerance: strict, Pictures: workspace.NoPictures})
	if len(diff.Failures) > 0 || diff.Verdicts[verdict.Unchanged] != 3 {
		t.Errorf("the rest fails with %v, and has the verdicts %v", diff.Failures, diff.Verdicts)
	}
	if diff, _ = reportOn(t, m, workspace.DiffRequest{Depth: workspace.HeadersOnly}); diff.Total.Pair != nil || len(diff.Verdicts) > 0 {
		t.Error("a report of headers shows figures that were known before")
	}
}

func TestAChangeIsDrawnCyanUpAndRedDown(t *testing.T) {
	const side = 600
	before := testkit.Normal(1, side*side)
	after := slices.Clone(before)
	for i := range side * side / 3 {
		after[i]++
		after[len(after)-1-i]--
	}
	folderOf := func(values []float32) string {
		return modelFolder(t, "{}", testkit.F32("w", []int64{side, side}, values...))
	}
	m := newMachine(t).open(folderOf(before) + ".." + folderOf(after))
	for shading, x := range map[string]int{"": 250, "mean": 250, "diff": 700} {
		size := map[bool]string{true: "900x400", false: "520x400"}[shading == "diff"]
		pixels := pixelsOf(t, picture(t, m, "w", api.PictureRequest{Format: "png", Theme: "light", Shading: shading, Size: size, NoRings: true}))
		var bands []string
		for y := 80; y < 300; y++ {
			switch c := pixels.RGBAAt(x, y); {
			case int(c.B) > int(c.R)+60:
				bands = append(bands, "cyan")
			case int(c.R) > int(c.B)+60:
				bands = append(bands, "red")
			case c.R == 0x1e && c.G == 0x1f:
				bands = append(bands, "dark")
			}
		}
		if got := strings.Join(slices.Compact(bands), " "); got != "cyan dark red" {
			t.Errorf("shading %q gives the bands %s", shading, got)
		}
	}
	wantInPicture(t, m, "w", api.PictureRequest{View: "histogram"}, "Δ = B − A", "#2cc4dc", "#f2594e")
	if side := picture(t, m, "w.a", api.PictureRequest{Format: "svg"}); bytes.Contains(side, []byte("Δ")) {
		t.Error("a side is drawn as a change")
	}
}

func TestTheOverviewOfAPairIsItsChangeMap(t *testing.T) {
	a, b := smallPair(t)
	// √5 ÷ 5 for the tensor that moved.
	wantInPicture(t, newMachine(t).open(a+".."+b), "", api.PictureRequest{}, ">45%<", ">from 0<", ">only in A<", ">only in B<", ">shape changed<")
	wantInPicture(t, fusedPair(t), "", api.PictureRequest{}, ">layer<", ">attn.qkv<", "participation")
}
