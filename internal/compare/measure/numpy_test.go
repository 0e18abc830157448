package measure_test

import (
	"math"
	"strings"
	"testing"

	"tensormorph/internal/compare/measure"
	"tensormorph/internal/metric"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

type recordedSide struct {
	DType tensor.DType
	Data  []byte
}

func TestFiguresAgreeWithNumPy(t *testing.T) {
	var cases []struct {
		Name           string
		Shape          tensor.Shape
		A, B           recordedSide
		Figures        map[string]*float64
		CosineDistance *float64 `json:"cosine_distance"`
	}
	testkit.ReadJSON(t, "testdata/pairs.json", &cases)
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			a, b := newSide("a", c.A.DType, c.Shape, c.A.Data), newSide("b", c.B.DType, c.Shape, c.B.Data)
			pair := build(t, newStore(t.TempDir(), 2), measure.Operands{A: a, B: b, Layout: tensor.LayoutOf(c.Shape)})
			for _, declared := range metric.OfPairs() {
				want, isRecorded := c.Figures[declared.ID]
				got := declared.Of(&metric.Subject{Pair: &pair})
				switch {
				case !isRecorded || got.Defined != (want != nil):
					t.Errorf("%s is %+v, want %v", declared.ID, got, want)
				case want != nil && math.Abs(got.Number-*want) > toleranceOf(declared.ID, c.Figures):
					t.Errorf("%s is %g, want %g", declared.ID, got.Number, *want)
				}
			}
			if want := c.CosineDistance; want != nil && !(math.Abs(pair.CosineDistance()-*want) <= testkit.Tolerance**want) {
				t.Errorf("1 − cosine is %g, want %g", pair.CosineDistance(), *want)
			}
		})
	}
}

func toleranceOf(id string, figures map[string]*float64) float64 {
	switch {
	case id == "max_change" || strings.HasSuffix(id, "changed") || strings.HasSuffix(id, "nonfinite"):
		return 0
	case id == "cosine":
		return testkit.Tolerance
	case id == "mean_change":
		id = "mean_abs_change"
	}
	return testkit.Tolerance * *figures[id]
}
