package treemap

import (
	"cmp"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The worked example of Bruls, Huizing and van Wijk, "Squarified Treemaps".
func TestSquarifyMakesTheKnownStrips(t *testing.T) {
	want := [][2]float64{{3, 2}, {3, 2}, {12. / 7, 7. / 3}, {9. / 7, 7. / 3}, {1.2, 5. / 3}, {1.2, 5. / 3}, {0.6, 5. / 3}}
	for i, p := range squarify(plot{right: 6, front: 4}, []float64{6, 6, 4, 3, 2, 2, 1}) {
		if math.Abs(p.width()-want[i][0])+math.Abs(p.depth()-want[i][1]) > 1e-12 {
			t.Errorf("plot %d is %g × %g, want %v", i, p.width(), p.depth(), want[i])
		}
	}
}

func TestAreasAreInProportion(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var amounts []float64
		var total float64
		for _, exponent := range rapid.SliceOfN(rapid.Float64Range(0, 9), 1, 60).Draw(t, "exponents") {
			amount := math.Round(math.Pow(10, exponent))
			amounts, total = append(amounts, amount), total+amount
		}
		slices.SortFunc(amounts, func(a, b float64) int { return cmp.Compare(b, a) })
		ground := plot{right: rapid.Float64Range(1, 100).Draw(t, "width"), front: 10}
		for i, p := range squarify(ground, amounts) {
			share := p.width() * p.depth() / (ground.width() * ground.depth())
			if !(math.Abs(share*total/amounts[i]-1) < 1e-3) {
				t.Fatalf("%g of %g has the share %g", amounts[i], total, share)
			}
		}
	})
}
