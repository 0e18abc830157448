package gauge_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/metric"
	"tensormorph/internal/space/gauge"
)

func TestAScaleSuitsItsFigures(t *testing.T) {
	for _, c := range []struct {
		id      string
		figures []float64
		want    string // the legend, then each figure's shade and rise
	}{
		{"rms", []float64{1, 2, 5}, "RMS [{0 1} {0.5 3} {1 5}] 0/0.2 0.25/0.4 1/1"},
		{"rms", []float64{0.01, 0.1, 100}, "RMS, log scale [{0 0.01} {0.5 1} {1 100}] 0/0 0.25/0.25 1/1"},
		{"mean", []float64{-1, 4}, "Mean [{0 -4} {0.5 0} {1 4}] 0.375/0.25 1/1"},
		{"nan_count", []float64{0, 1, 64}, "NaN, log scale [{0 0} {0.5 4} {1 64}] 0/0 0.25/0.25 1/1"},
		{"nan_count", []float64{0, 0}, "NaN [{0 0}] 0/0 0/0"},
		{"parameters", []float64{124439808}, "Parameters [{0.5 124M}] 0.5/1"},
		{"rms", nil, "RMS []"},
	} {
		declared, _ := metric.Find(c.id)
		scale := gauge.ScaleOf(declared, c.figures)
		got := fmt.Sprintf("%s %v", scale.Legend().Meaning, ticksOf(scale))
		for _, figure := range c.figures {
			got += fmt.Sprintf(" %.3g/%.3g", scale.Shade(figure), scale.Rise(figure))
		}
		if got != c.want {
			t.Errorf("%v gives %q, want %q", c.figures, got, c.want)
		}
	}
}

func ticksOf(scale gauge.Scale) (ticks []string) {
	for _, tick := range scale.Legend().Ticks {
		ticks = append(ticks, fmt.Sprintf("{%.3g %s}", tick.At, tick.Text))
	}
	return ticks
}

func TestAnyFiguresStayOnTheirScale(t *testing.T) {
	declared, _ := metric.Find("max")
	rapid.Check(t, func(t *rapid.T) {
		figures := rapid.SliceOfN(rapid.Float64Range(-math.MaxFloat64, math.MaxFloat64), 1, 4).Draw(t, "figures")
		scale := gauge.ScaleOf(declared, figures)
		var places []float64
		for _, figure := range figures {
			places = append(places, scale.Shade(figure), scale.Rise(figure))
		}
		for _, tick := range scale.Legend().Ticks {
			places = append(places, tick.At)
		}
		for _, place := range places {
			if !(place >= 0 && place <= 1) {
				t.Fatalf("the places are %v", places)
			}
		}
	})
}
