package metric_test

import (
	"math"
	"math/big"
	"testing"

	"tensormorph/internal/metric"
	"tensormorph/internal/stats"
)

func TestEveryMetricIsWhollyDeclared(t *testing.T) {
	seen := map[string]bool{}
	for _, m := range metric.All() {
		_, companionExists := metric.Find(m.Companion)
		if seen[m.ID] || m.Label == "" || m.Explanation == "" || m.Group == "" || (m.Companion != "" && !companionExists) {
			t.Errorf("%+v", m)
		}
		seen[m.ID] = true
	}
}

func TestPartialFiguresSaySo(t *testing.T) {
	subject := &metric.Subject{Profile: &stats.Profile{ColNormRatio: 2}, Partial: true, IsMatrix: true, Parameters: 9}
	subject.Add(-3)
	subject.Add(4)
	for id, want := range map[string]string{
		"min": "≤ -3", "max": "≥ 4", "l2": "≥ 5", "nan_count": "≥ 0", "mean": "0.5", "parameters": "9", "col_norm_ratio": "–",
	} {
		m, _ := metric.Find(id)
		if got := m.Of(subject).Text(m.Unit); got != want {
			t.Errorf("%s reads %q, want %q", id, got, want)
		}
	}
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		number float64
		unit   metric.Unit
		want   string
	}{
		{0.0123456789, metric.Plain, "0.012346"},
		{-238246.86, metric.Plain, "-238,247"},
		{3e30, metric.Plain, "3e+30"},
		{0.99999, metric.Share, "> 99.9%"},
		{1, metric.Share, "100%"},
		{1e-8, metric.Share, "1e-06%"},
		{3 << 20, metric.Bytes, "3.0 MiB"},
		{0.9999999989, metric.Ratio, "1"},
		{0.9999999989, metric.Cosine, "0.9999999989"},
		{0.005799, metric.Relative, "0.58%"},
		{0.99999, metric.Relative, "100%"},
		{23.456, metric.Relative, "2,346%"},
		{3e-8, metric.Relative, "3e-08"},
		{4.5, metric.Bits, "4.50"},
	} {
		if got := (metric.Value{Defined: true, Number: c.number}).Text(c.unit); got != c.want {
			t.Errorf("%v as %s reads %q, want %q", c.number, c.unit, got, c.want)
		}
	}
	wide := metric.Value{Defined: true, Integer: big.NewInt(-9007199254740993)}
	for range 2 {
		if got := wide.Text(metric.Plain); got != "-9,007,199,254,740,993" {
			t.Errorf("a wide integer reads %q", got)
		}
	}
}

func TestAnEstimateSaysSo(t *testing.T) {
	norm, _ := metric.Find("spectral_norm")
	for want, spectral := range map[string]*metric.Spectral{"–": nil, "3": {Norm: 3}, "≈ 3": {Norm: 3, Estimate: true}} {
		if got := norm.Of(metric.SubjectOfSpectrum(spectral)).Text(norm.Unit); got != want {
			t.Errorf("it reads %q, want %q", got, want)
		}
	}
}

func TestFiguresOfAPair(t *testing.T) {
	subject := &metric.Subject{Pair: &stats.Pair{}, PairPartial: true}
	subject.Pair.AddAll([]float64{1000, 0, 7, 0}, []float64{1000, 5, math.NaN(), math.Copysign(0, -1)})
	for id, want := range map[string]string{
		"relf": "0.5%", "participation": "33.3%", "cosine": "0.999988", "changed": "33.3%", "unchanged": "33.3%",
		"max_change": "≥ 5", "new_nonfinite": "≥ 1", "rms": "–",
	} {
		m, _ := metric.Find(id)
		if got := m.Of(subject).Text(m.Unit); got != want {
			t.Errorf("%s reads %q, want %q", id, got, want)
		}
	}
	for _, m := range metric.OfPairs() {
		if m.Applies(&metric.Subject{Profile: &stats.Profile{}, IsMatrix: true}) {
			t.Errorf("%s applies outside a pair", m.ID)
		}
	}
}

func TestAFigureThatFloat64CannotHoldIsUndefined(t *testing.T) {
	for _, c := range []struct {
		id   string
		a, b float64
	}{{"relf", 1e155, 1.0001e155}, {"relf", 1, 1e200}, {"rms_change", 0, 1e-200}, {"participation", 0, 1e-80}, {"participation", 0, 1e80}} {
		subject := &metric.Subject{Pair: &stats.Pair{}}
		subject.Pair.Add(c.a, c.b)
		if m, _ := metric.Find(c.id); m.Of(subject).Defined {
			t.Errorf("%s from %g to %g is %g", c.id, c.a, c.b, m.Of(subject).Number)
		}
	}
}
