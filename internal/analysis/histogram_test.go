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
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

var awkwardValue = rapid.OneOf(
	rapid.Float64Range(-1, 1),
	rapid.Float64(),
	rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, 5e-324}),
)

func inMemory(values []float64) analysis.Values {
	data, _ := binary.Append(nil, binary.LittleEndian, values)
	count := int64(len(values))
	stored := tensor.NewStored(storage.NewMemoryFile("", data), "", 0, tensor.F64, tensor.Shape{count})
	return analysis.Values{Tensor: stored, Region: tensor.Run(0, count)}
}

func sortedFinite(values []float64, magnitudes bool) (finite []float64) {
	for _, value := range values {
		if magnitudes {
			value = math.Abs(value)
		}
		if math.Abs(value) <= math.MaxFloat64 {
			finite = append(finite, value)
		}
	}
	slices.Sort(finite)
	return finite
}

// With 200,001 values every quantile is one of them, and there are too many to be sorted in memory.
func TestQuantilesOfManyValuesAreThoseOfASort(t *testing.T) {
	normal := testkit.Normal(3, 200_001)
	for name, shape := range map[string]func(float32) float64{
		"F32":     func(v float32) float64 { return float64(v) },
		"BF16":    func(v float32) float64 { return float64(math.Float32frombits(math.Float32bits(v) >> 16 << 16)) },
		"ternary": func(v float32) float64 { return 0.37 * max(-1, min(1, math.Round(float64(v)))) },
		"crowded": func(v float32) float64 { return -1 + float64(v)*1e-13 },
	} {
		values := []float64{math.NaN(), math.Inf(1)}
		for _, value := range normal {
			values = append(values, shape(value))
		}
		for _, magnitudes := range []bool{false, true} {
			survey, err := inMemory(values).Survey(t.Context(), schedule.New(3, 1<<30), magnitudes)
			testkit.Check(t, err)
			sorted := sortedFinite(values, magnitudes)
			for i, share := range analysis.QuantileShares {
				if want := sorted[int(math.Round(share*200_000))]; survey.Quantiles[i] != want {
					t.Errorf("%s, magnitudes %v: quantile %v is %v, want %v", name, magnitudes, share, survey.Quantiles[i], want)
				}
			}
		}
	}
}

func TestFineBinsHoldWhatLiesBetweenTheirEdges(t *testing.T) {
	scheduler := schedule.New(2, 1<<30)
	rapid.Check(t, func(rt *rapid.T) {
		values, magnitudes := rapid.SliceOfN(awkwardValue, 1, 40).Draw(rt, "values"), rapid.Bool().Draw(rt, "magnitudes")
		sorted := slices.DeleteFunc(sortedFinite(values, magnitudes), func(v float64) bool { return magnitudes && v == 0 })
		if len(sorted) == 0 {
			return
		}
		survey, err := inMemory(values).Survey(t.Context(), scheduler, magnitudes)
		testkit.Check(t, err)
		low, high := survey.Bulk()
		bins, err := inMemory(values).Bin(t.Context(), scheduler, &survey, low, high, rapid.IntRange(2, 500).Draw(rt, "bins"))
		testkit.Check(t, err)
		under := bins.Below
		for k, edge := range bins.Edges[:len(bins.Counts)] {
			if want, _ := slices.BinarySearch(sorted, edge); under != int64(want) {
				rt.Fatalf("%d values lie under edge %d of %+v, want %d", under, k, bins, want)
			}
			under += bins.Counts[k]
		}
		counted, normal := survey.Heights(bins)
		if _, err := json.Marshal([]any{survey, bins, counted, normal}); err != nil || under+bins.Above != int64(len(sorted)) {
			rt.Fatalf("%+v of %+v, error %v", bins, survey, err)
		}
	})
}

// A beat between the bins and the grid of BF16 would show as a comb, and uneven log bins as a sawtooth.
func TestNormalBF16ValuesFollowTheGaussian(t *testing.T) {
	var values []float64
	for _, value := range testkit.Normal(5, 1_000_000) {
		values = append(values, float64(math.Float32frombits((math.Float32bits(value)+1<<15)>>16<<16)))
	}
	scheduler := schedule.New(2, 1<<30)
	for _, magnitudes := range []bool{false, true} {
		survey, err := inMemory(values).Survey(t.Context(), scheduler, magnitudes)
		testkit.Check(t, err)
		bins, err := inMemory(values).Bin(t.Context(), scheduler, &survey, 0.25, 1.9, 2000)
		testkit.Check(t, err)
		counted, normal := survey.Heights(bins)
		for k := range counted {
			isRagged := k > 0 && math.Abs(normal[k]/normal[k-1]-1) > 0.05
			// Rounding gives a power of two a narrower share on one side.
			fraction, _ := math.Frexp(bins.Edges[k])
			if isRagged || (fraction != 0.5 && math.Abs(counted[k]-normal[k]) > 6*math.Sqrt(normal[k])) {
				t.Fatalf("magnitudes %v: bin %d at %v is %v high, the Gaussian %v", magnitudes, k, bins.Edges[k], counted[k], normal[k])
			}
		}
	}
}

func BenchmarkSurvey(b *testing.B) {
	var values []float64
	for _, value := range testkit.Normal(1, 1<<23) {
		values = append(values, float64(value))
	}
	source, scheduler := inMemory(values), schedule.New(1, 1<<30)
	b.SetBytes(4 * int64(len(values)))
	for b.Loop() {
		_, err := source.Survey(b.Context(), scheduler, false)
		testkit.Check(b, err)
	}
}
