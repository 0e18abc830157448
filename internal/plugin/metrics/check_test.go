package metrics_test

import (
	"math"
	"strings"
	"testing"

	"tensormorph/internal/plugin"
	"tensormorph/internal/plugin/metrics"
	"tensormorph/internal/plugin/plugintest"
)

func firstFailure(t *testing.T, statistic plugintest.Statistic) string {
	for _, check := range metrics.Checks(statistic.Plugin(t)) {
		if err := check.Run(t.Context()); err != nil {
			return check.Name + ": " + err.Error()
		}
	}
	return ""
}

func TestASoundMetricPassesItsChecks(t *testing.T) {
	if failure := firstFailure(t, plugintest.Mean()); failure != "" {
		t.Error(failure)
	}
}

func TestChecksNameEachMistake(t *testing.T) {
	sound := plugintest.Mean()
	for want, spoil := range map[string]func(*plugintest.Statistic){
		// The mean of means: ((1 + 1) ÷ 2 + 3) ÷ 2 against (1 + (1 + 3) ÷ 2) ÷ 2.
		"a = [1], b = [1] and c = [-2, 8], merge(merge(a, b), c) gives 2 (state [2, 1]), " +
			"but merge(a, merge(b, c)) gives 1.5 (state [1.5, 1])": func(s *plugintest.Statistic) {
			s.Merge = func(a, b []float64) []float64 { return []float64{(a[0]/a[1] + b[0]/b[1]) / 2, 1} }
		},
		"does not depend on the tiling: a matrix of 131 × 198 gives": func(s *plugintest.Statistic) {
			s.Merge = func(a, _ []float64) []float64 { return a }
		},
		"given [1] twice, it gave two different results": func(s *plugintest.Statistic) {
			calls := 0.0
			s.Finish = func(state []float64) float64 { calls++; return state[0] + calls }
		},
		"given [NaN]: in map, it trapped": func(s *plugintest.Statistic) {
			s.Map = func(tile plugin.Tile) []float64 {
				if math.IsNaN(float64(tile.Values[0])) {
					panic("no bin")
				}
				return sound.Map(tile)
			}
		},
		"answered map for average with 8 bytes, not 16": func(s *plugintest.Statistic) {
			s.Map = func(plugin.Tile) []float64 { return []float64{0} }
		},
		"given [-2, 8]: it answered shade for average_shade with 4 bytes, not 8": func(s *plugintest.Statistic) {
			s.Shade = func(tile plugin.Tile) []float32 { return tile.Values[:1] }
		},
		`no unit "furlongs"`:  func(s *plugintest.Statistic) { s.Unit = "furlongs" },
		`"maen" is no figure`: func(s *plugintest.Statistic) { s.Companion = "maen" },
	} {
		spoilt := sound
		spoil(&spoilt)
		if got := firstFailure(t, spoilt); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
