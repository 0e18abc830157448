package spectral

import (
	"math"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// expert is that of scripts/fixtures/spectral_numpy.py, with its hidden neurons rotated by shift places.
func expert(number, shift int64) Unit {
	weight := func(seed, position int64) float64 {
		return noise(seed, position) + float64(number)/2*noise(10*seed+number, position)
	}
	up := matrixFrom(40, 96, func(row, col int64) float64 { return weight(1, (row+shift)%40*96+col) })
	down := matrixFrom(96, 120, func(row, col int64) float64 { return weight(2, row*120+(col+shift)%120) })
	return Unit{{Matrix: up, Shared: Cols}, {Matrix: down, Shared: Rows}}
}

func TestSimilaritiesAgreeWithNumPy(t *testing.T) {
	var want map[string][]float64
	testkit.ReadJSON(t, "testdata/similarities.json", &want)
	env, units := newEnv(t), []Unit{expert(0, 0), expert(1, 0), expert(2, 0), expert(3, 0)}
	for name, by := range map[string]Measure{"weights": Weights, "subspaces": Subspaces} {
		near(t, name, readAll(t, testkit.Must(Similarities(env, units, by))), want[name], 1e-5, 0)
		known, _ := KnownSimilarity(env, units, by)
		near(t, name+", known", known.Values, want[name], 1e-5, 0)
	}
}

func TestSubspacesSeeThroughReorderedNeurons(t *testing.T) {
	env, units := newEnv(t), []Unit{expert(1, 0), expert(1, 7)}
	weights, subspaces := testkit.Must(Compare(t.Context(), env, units, Weights)), testkit.Must(Compare(t.Context(), env, units, Subspaces))
	if math.Abs(weights.Values[1]) > 0.05 || subspaces.Values[1] < 0.99999 {
		t.Errorf("by weights %v, by subspaces %v", weights.Values[1], subspaces.Values[1])
	}
}

func TestUnrelatedExpertsOfALargeStackScoreChance(t *testing.T) {
	const count = 384
	shape := tensor.Shape{count, 8, 24}
	values := testkit.Normal(1, shape.Count())
	clear(values[:8*24])
	values[0] = float32(math.NaN())
	stack, units := tensorOf(shape, values), make([]Unit, count)
	for i := range units {
		units[i] = Unit{{Matrix: tensor.Matrix{Tensor: stack, Layout: tensor.StackLayout(shape), Number: int64(i)}, Shared: Cols}}
	}
	for by, chance := range map[Measure]float64{Weights: 0, Subspaces: 6.0 / 24} {
		got := testkit.Must(Compare(t.Context(), newEnv(t), units, by))
		var mean float64
		for _, value := range got.Values[len(got.Values)-count+1 : len(got.Values)-1] {
			mean += value / (count - 2)
		}
		if !(math.Abs(mean-chance) < 0.015) || got.Chance != chance || !math.IsNaN(got.Values[1]) || got.NonFinite != 1 {
			t.Errorf("measure %d: mean %v, chance %v, %v with zeros, %d not finite", by, mean, got.Chance, got.Values[1], got.NonFinite)
		}
	}
}

func TestUnitsMustBeBuiltAlike(t *testing.T) {
	env, unit := newEnv(t), expert(0, 0)
	for phrase, units := range map[string][]Unit{
		"nothing to compare":           nil,
		"number 1 has 1 matrices":      {unit, unit[:1]},
		"96 × 120 where the first has": {unit[:1], unit[1:]},
		"1025 are too many to compare": append([]Unit{unit}, make([]Unit, 1024)...),
	} {
		_, err := Compare(t.Context(), env, units, Weights)
		testkit.WantError(t, err, phrase)
	}
}
