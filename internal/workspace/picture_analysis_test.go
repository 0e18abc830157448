package workspace_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func wantInPicture(t *testing.T, m *workspace.Model, reference string, request api.PictureRequest, phrases ...string) {
	t.Helper()
	request.Format = "svg"
	svg := picture(t, m, reference, request)
	for _, phrase := range phrases {
		if !bytes.Contains(svg, []byte(phrase)) {
			t.Errorf("the %s of %q does not say %q", request.View, reference, phrase)
		}
	}
}

func TestPicturesOfAnalyses(t *testing.T) {
	m := newMachine(t).openTensors(
		testkit.F32("layers.0.proj.weight", []int64{2, 2}, 1, 0, 0, 0),
		testkit.F32("layers.1.proj.weight", []int64{2, 2}, 0, 0, 0, 1),
		testkit.F32("layers.2.proj.weight", []int64{2, 2}, 3, 4, 0, 0),
		testkit.F32("cross", []int64{4, 2}, 3, 0, -3, 0, 0, 1, 0, -1),
	)
	wantInPicture(t, m, "", api.PictureRequest{View: "similarity"}, "layer 0 and layer 2, at 0.6.", ">0.6<")
	wantInPicture(t, m, "cross", api.PictureRequest{View: "components"}, "Component 1, 90% of", "Component 2, 10% of", ">3<")
	wantInPicture(t, m, "cross", api.PictureRequest{View: "components", Components: "1,3"}, "has no component 3")
	wantInPicture(t, m, "cross", api.PictureRequest{View: "whatif"}, "uncalibrated", "8 weights in 1 tensor", "Bits per weight")
	wantInPicture(t, m, `=model["cross"].quantize("nf4") - model["cross"]`, api.PictureRequest{}, "cross: nf4 error, uncalibrated")
}

func TestALogRankAxisPutsTwoMidwayBetweenOneAndFour(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 4, 9))
	svg := picture(t, m, "w", api.PictureRequest{View: "spectrum", Format: "svg", LogRank: true})
	line := numbersIn(svg, `<polyline points="(\S+ \S+ \S+ \S+)" fill`)[0]
	if math.Abs(line[2]-(line[0]+line[6])/2) > 0.02 {
		t.Errorf("the ranks are drawn at %v", line)
	}
}

func TestWideIntegersAreNotTakenForAConstant(t *testing.T) {
	data, _ := binary.Append(nil, binary.LittleEndian, []int64{1 << 60, 1<<60 + 11})
	m := newMachine(t).openTensors(testkit.Tensor{Name: "ids", DType: "I64", Shape: []int64{2}, Data: data})
	for _, view := range []string{"heatmap", "histogram"} {
		wantInPicture(t, m, "ids", api.PictureRequest{View: view}, "846,976 to 1,152,921,504,606,846,987")
	}
	if found, err := m.Distribution(t.Context(), node(t, m, "ids")); err != nil || found.Constant {
		t.Errorf("constant %v, error %v", found.Constant, err)
	}
}
