package ops_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/tensor/tensortest"
)

func TestMethodsDeclareMergekitsParameters(t *testing.T) {
	record := recordedMethods(t)
	if len(record.Params) != 20 {
		t.Fatalf("%d methods are recorded", len(record.Params))
	}
	for id, theirs := range record.Params {
		// These change no value.
		delete(theirs, "int8_mask")
		if id == "task_arithmetic" {
			delete(theirs, "density")
			delete(theirs, "rescale")
		}
		ours := ops.Find(id).Params
		if len(ours) != len(theirs) {
			t.Errorf("%s has %d parameters, want %v", id, len(ours), theirs)
		}
		for _, param := range ours {
			want, found := theirs[param.Name]
			if !found || param.PerOperand != want.PerOperand || param.Required != want.Required ||
				want.Default != nil && param.Default != *want.Default {
				t.Errorf("%s declares %+v, want %+v", id, param, want)
			}
		}
	}
}

func TestDeterministicMethodsAgreeWithMergekit(t *testing.T) {
	record := recordedMethods(t)
	for number, method := range record.Cases {
		if method.Random {
			continue
		}
		recorded := tensortest.Float32s(t, record.tensors[fmt.Sprint("case.", number)])
		var worst float64
		for _, name := range method.Tensors {
			got := mergedValues(t, method.call(record.parents(name)))
			distance := relativeDistance(got, recorded[:len(got)])
			if distance > 2e-6 || math.IsNaN(distance) {
				t.Errorf("%v: the %s is off by %.2g of its largest value", method, name, distance)
			}
			worst, recorded = max(worst, distance), recorded[len(got):]
		}
		t.Logf("%.1e %v", worst, method)
	}
}

func relativeDistance(got, want []float32) float64 {
	var distance, largest float64
	for i := range want {
		distance = max(distance, math.Abs(float64(got[i])-float64(want[i])))
		largest = max(largest, math.Abs(float64(want[i])))
	}
	return distance / largest
}

// positionDraws sums what many seeds gave at one position.
type positionDraws struct{ sum, squares, unchanged float64 }

func TestRandomMethodsAgreeWithMergekitStatistically(t *testing.T) {
	record := recordedMethods(t)
	draws := float64(record.Draws)
	for number, method := range record.Cases {
		if !method.Random {
			continue
		}
		ours := drawMany(t, record, method)
		theirs := slices.Collect(slices.Chunk(tensortest.Float32s(t, record.tensors[fmt.Sprint("case.", number)]), len(ours)))
		var means, shares standardScores
		var ourVariance, theirVariance float64
		for i, own := range ours {
			mean, share := own.sum/draws, own.unchanged/draws
			variance := own.squares/draws - mean*mean
			means.add(mean-float64(theirs[0][i]), (variance+float64(theirs[1][i]))/draws)
			pooled := (share + float64(theirs[2][i])) / 2
			shares.add(share-float64(theirs[2][i]), 2*pooled*(1-pooled)/draws)
			ourVariance, theirVariance = ourVariance+variance, theirVariance+float64(theirs[1][i])
		}
		ratio := ourVariance / theirVariance
		if means.rms() > 1.25 || shares.rms() > 1.25 || max(means.largest, shares.largest) > 4.5 || math.Abs(ratio-1) > 0.05 {
			t.Errorf("%v differs from mergekit's", method)
		}
		t.Logf("%v: z of means %.2f (largest %.1f), of unchanged shares %.2f (largest %.1f); ratio of variances %.3f",
			method, means.rms(), means.largest, shares.rms(), shares.largest, ratio)
	}
}

func drawMany(t *testing.T, record methodRecord, method methodCase) (all []positionDraws) {
	for number, name := range method.Tensors {
		call := method.call(record.parents(name))
		base := tensortest.Float32s(t, call.Base)
		own := make([]positionDraws, len(base))
		for seed := range record.Draws {
			call.Seed = uint64(number*record.Draws + seed)
			for i, value := range mergedValues(t, call) {
				own[i].sum += float64(value)
				own[i].squares += float64(value) * float64(value)
				if value == base[i] {
					own[i].unchanged++
				}
			}
		}
		all = append(all, own...)
	}
	return all
}

// standardScores are differences in units of their standard errors, whose RMS is 1 between two samples of one thing.
type standardScores struct{ squares, count, largest float64 }

func (s *standardScores) add(difference, variance float64) {
	const rounding = 1e-6
	if variance < rounding*rounding && math.Abs(difference) < rounding {
		return // nothing is left to chance there
	}
	score := math.Abs(difference) / math.Sqrt(max(variance, rounding*rounding))
	s.squares, s.count, s.largest = s.squares+score*score, s.count+1, max(s.largest, score)
}

func (s *standardScores) rms() float64 { return math.Sqrt(s.squares / s.count) }
