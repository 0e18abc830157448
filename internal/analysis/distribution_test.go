package analysis_test

import (
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func distribute(t *testing.T, values []float64) *analysis.Distribution {
	var summary stats.Summary
	for _, value := range values {
		summary.Add(value)
	}
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	stored := tensor.NewStored(storage.NewMemoryFile("", data), "", 0, tensor.F64, tensor.Shape{int64(len(values))})
	found, err := analysis.Distribute(t.Context(), schedule.New(2, 1<<30), stored, &summary)
	testkit.Check(t, err)
	return found
}

// recount compares each value with the edges, where the product divides.
func recount(h analysis.Histogram, values []float64) analysis.Histogram {
	counted := analysis.Histogram{Counts: make([]int64, len(h.Counts))}
	for _, value := range values {
		if math.IsNaN(value) || math.IsInf(value, 0) {
			continue
		}
		bin := -1
		for bin < len(h.Counts) && value >= (h.Start/h.Width+float64(bin+1))*h.Width {
			bin++
		}
		switch bin {
		case -1:
			counted.Below++
		case len(h.Counts):
			counted.Above++
		default:
			counted.Counts[bin]++
		}
	}
	return counted
}

func TestEveryFiniteValueIsInItsBin(t *testing.T) {
	odd := rapid.SampledFrom([]float64{0, math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324})
	rapid.Check(t, func(rt *rapid.T) {
		values := rapid.SliceOfN(rapid.OneOf(rapid.Float64Range(-1, 1), rapid.Float64(), odd), 0, 50).Draw(rt, "values")
		found := distribute(t, values)
		for _, got := range []analysis.Histogram{found.Core, found.Full} {
			want := recount(got, values)
			if !slices.Equal(got.Counts, want.Counts) || got.Below != want.Below || got.Above != want.Above {
				rt.Fatalf("counted %+v, want %+v", got, want)
			}
		}
		if _, err := json.Marshal(found); err != nil || found.Full.Above > 0 || len(found.Full.Counts) > 200 {
			rt.Fatalf("the full range is %+v, error %v", found.Full, err)
		}
	})
}

func TestOutliersStayOutOfTheCore(t *testing.T) {
	var values []float64
	for _, value := range testkit.Normal(1, 300_000) {
		values = append(values, float64(value))
	}
	if found := distribute(t, values); found.Outliers != 0 {
		t.Errorf("%d outliers among normal values", found.Outliers)
	}
	values[7], values[200_000] = 90, -40
	found := distribute(t, values)
	if span := found.Core.Width * float64(len(found.Core.Counts)); found.Outliers != 2 || span < 5 || span > 8 {
		t.Errorf("%d outliers, and a core %v wide", found.Outliers, span)
	}
	if found.Full.Counts[0] != 1 || found.Full.Counts[len(found.Full.Counts)-1] != 1 {
		t.Errorf("the full range is %+v", found.Full)
	}

	for i := range 500 {
		values[i*600] = 100 + float64(i)
	}
	if found := distribute(t, values); found.Outliers != 100 || found.OutlierThreshold != 499 {
		t.Errorf("%d outliers above %v, want the hundred largest", found.Outliers, found.OutlierThreshold)
	}
}

func TestOutliersAreCountedBeyondTheThresholdAsItIsWritten(t *testing.T) {
	values := make([]float64, 100_000)
	for i := range 200 {
		values[i] = 1700.5 + float64(i)
	}
	// The hundred largest lie beyond 1,799.5, and the same hundred beyond 1,800. One less leaves 99.
	for shift, want := range map[float64]int{0: 100, -1: 99} {
		shifted := make([]float64, len(values))
		for i := range 200 {
			shifted[i] = values[i] + shift
		}
		if found := distribute(t, shifted); found.Outliers != want || found.OutlierThreshold != 1800 {
			t.Errorf("%d outliers beyond %v, want %d beyond 1800", found.Outliers, found.OutlierThreshold, want)
		}
	}
}
