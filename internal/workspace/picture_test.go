package workspace_test

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/testkit"
	"tensormorph/internal/workspace"
)

func picture(t *testing.T, m *workspace.Model, reference string, request api.PictureRequest) []byte {
	t.Helper()
	planned, err := m.Picture(t.Context(), node(t, m, reference), request)
	testkit.Check(t, err)
	file, err := planned.Draw(t.Context())
	testkit.Check(t, err)
	return file
}

func pixelsOf(t *testing.T, file []byte) *image.RGBA {
	t.Helper()
	pixels, err := png.Decode(bytes.NewReader(file))
	testkit.Check(t, err)
	return pixels.(*image.RGBA)
}

// numbersIn gives those of the pattern's groups, for each match in an SVG.
func numbersIn(svg []byte, pattern string) (matches [][]float64) {
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(svg, -1) {
		var numbers []float64
		for _, written := range regexp.MustCompile(`[\d.]+`).FindAll(bytes.Join(match[1:], []byte(" ")), -1) {
			number, _ := strconv.ParseFloat(string(written), 64)
			numbers = append(numbers, number)
		}
		matches = append(matches, numbers)
	}
	return matches
}

func TestEveryTensorGetsAPictureOrASentence(t *testing.T) {
	nan := float32(math.NaN())
	m := newMachine(t).openTensors(
		testkit.F32("empty", []int64{0, 4}),
		testkit.F32("constant", []int64{2, 2}, 0.5, 0.5, 0.5, 0.5),
		testkit.F32("zeros", []int64{2, 2}, 0, 0, 0, 0),
		testkit.F32("nan", []int64{2, 2}, nan, nan, nan, nan),
		testkit.F32("scalar", nil, 3.25),
		testkit.F32("column", []int64{3, 1}, 3, 0, -4),
	)
	for name, wants := range map[string][3]string{
		"empty":    {"has no values", "has no values", "has no values"},
		"constant": {"Every finite value is 0.5.", "Every finite value is 0.5.", "Spectral norm 1."},
		"zeros":    {"Every finite value is 0.", "Every finite value is 0.", "Every singular value is 0."},
		"nan":      {">4 NaN<", "No value is finite.", "4 NaN or Inf were taken as 0."},
		"scalar":   {">3.25<", "Every finite value is 3.25.", "Only a matrix has singular values"},
		"column":   {">axis 0<", ">median: 0<", "Spectral norm 5."},
	} {
		for i, view := range []string{"heatmap", "histogram", "spectrum"} {
			if svg := picture(t, m, name, api.PictureRequest{View: view, Format: "svg", Size: "700x400"}); !bytes.Contains(svg, []byte(wants[i])) {
				t.Errorf("the %s of %s does not say %q", view, name, wants[i])
			}
		}
	}
	for view, want := range map[string]string{"overview": ">4 NaN or Inf<", "profile": "No tensor in a layer"} {
		if svg := picture(t, m, "", api.PictureRequest{View: view, Format: "svg", Size: "700x400"}); !bytes.Contains(svg, []byte(want)) {
			t.Errorf("the %s does not say %q", view, want)
		}
	}
}

func TestEachShadingDrawsSomethingElse(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 24, 256))
	seen := map[string]string{}
	for _, shading := range strings.Fields("mean rms sparsity outliers scales lowrank residual row_corr col_corr") {
		svg := picture(t, m, "w", api.PictureRequest{Shading: shading, Format: "svg", Size: "400x320", Threshold: 1, Rank: 2})
		cells := string(regexp.MustCompile(`base64,[^"]+`).Find(svg))
		if other, found := seen[cells]; found || cells == "" {
			t.Errorf("%s draws nothing, or the same as %q", shading, other)
		}
		seen[cells] = shading
	}
}

func TestCropKeepsCoordinatesAndDrawsWhatASliceDoes(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 3000, 40))
	// An SVG holds the cells' pixels apart from the rulers. Those of both pictures are equally wide.
	request := api.PictureRequest{Format: "svg", Size: "700x320", Range: "-2,2"}
	sliced := picture(t, m, `=model["w"][2990:2993, 8:11]`, request)
	request.Rows, request.Cols = "-10:-7", "8:11"
	cropped := picture(t, m, "w", request)
	cells := regexp.MustCompile(`base64,[^"]+`)
	if !bytes.Equal(cells.Find(cropped), cells.Find(sliced)) || !bytes.Contains(cropped, []byte(">2,991<")) {
		t.Errorf("cropped:\n%s\nsliced:\n%s", cropped, sliced)
	}
}

func TestProfilePlacesEachLayerByItsFigure(t *testing.T) {
	var layers []testkit.Tensor
	for i, rms := range []float32{1, 4, 2} {
		layers = append(layers, testkit.F32("layers."+strconv.Itoa(i)+".proj.weight", []int64{1, 2}, rms, -rms))
	}
	m := newMachine(t).openTensors(layers...)
	svg := picture(t, m, "", api.PictureRequest{View: "profile", Format: "svg", Scale: "log"})
	lines := numbersIn(svg, `<polyline points="(\S+ \S+ \S+)" fill`)
	if len(lines) != 1 {
		t.Fatalf("%d lines of three points in %s", len(lines), svg)
	}
	// On a log scale, 2 lies midway between 1 and 4.
	if one, four, two := lines[0][1], lines[0][3], lines[0][5]; four >= one || math.Abs(two-(one+four)/2) > 0.02 {
		t.Errorf("1, 4 and 2 are drawn at %v, %v and %v", one, four, two)
	}
}

func TestSpectrumOfNoiseFollowsItsReference(t *testing.T) {
	m := newMachine(t).openTensors(normalMatrix("w", 1, 100, 400))
	svg := picture(t, m, "w", api.PictureRequest{View: "spectrum", Format: "svg", Scale: "linear"})
	values := numbersIn(svg, `<polyline points="((?:[\d.,]+ ){99}[\d.,]+)"`)[0]
	dashes := numbersIn(svg, `<polyline points="([\d.,]+) [^>]+stroke="#e2e4e8"`)[1:] // the first is in the legend
	width, height := values[198]-values[0], values[199]-values[1]
	compared := 0
	for _, dash := range dashes {
		rank := int(math.Round((dash[0] - values[0]) / width * 99))
		if dash[1] < values[1]-height/20 || rank < 0 {
			continue // more of the legend
		}
		if compared++; math.Abs(dash[1]-values[2*rank+1]) > 0.04*height {
			t.Errorf("at rank %d the reference is at %v, and the value at %v", rank+1, dash[1], values[2*rank+1])
		}
	}
	if compared < 30 {
		t.Errorf("only %d dashes", compared)
	}
}

func TestSameRequestGivesSamePixels(t *testing.T) {
	machine := newMachine(t)
	request := api.PictureRequest{Size: "600x400", Theme: "light"}
	cold := picture(t, machine.open("demo:base"), "", request)
	if cached := picture(t, machine.open("demo:base"), "", request); !bytes.Equal(cold, cached) {
		t.Error("the overview changes once the index is cached")
	}
	if pixels := pixelsOf(t, cold); pixels.Rect.Size() != image.Pt(600, 400) || pixels.RGBAAt(0, 0).G != 0xff {
		t.Errorf("%v, on %v", pixels.Rect, pixels.RGBAAt(0, 0))
	}
}
