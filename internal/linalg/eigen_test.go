package linalg

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/testkit"
)

func newEngine(workers int) Engine {
	return Engine{Scheduler: schedule.New(workers, 1<<30), Backend: placement.On(cpu.New()), Task: new(progress.Board).Begin("", 1)}
}

// planted is a symmetric matrix with the given eigenvalues: a diagonal one, reflected on both sides.
func planted(values []float64, reflections int, random *rand.Rand) compute.Matrix[float64] {
	a := compute.NewMatrix[float64](len(values), len(values))
	for i, value := range values {
		a.Row(i)[i] = value
	}
	u, image := make([]float64, a.Rows), make([]float64, a.Rows)
	for range reflections {
		fillNormal(u, random)
		Scale(u, math.Sqrt(2/dot(u, u)))
		for i := range image {
			image[i] = dot(a.Row(i), u)
		}
		along := dot(u, image)
		for i := range a.Rows {
			addScaled(a.Row(i), -u[i], image)
			addScaled(a.Row(i), along*u[i]-image[i], u)
		}
	}
	return a
}

func checkEigen(t *rapid.T, a compute.Matrix[float64], want []float64) {
	ctx, e, vectors := t.Context(), newEngine(2), len(want)
	eigen, err := e.Decompose(ctx, Convert[float64](a))
	if err != nil {
		t.Fatal(err)
	}
	found, err := e.Vectors(ctx, eigen, vectors)
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(want)
	slices.Reverse(want)
	norm := max(want[0], -want[len(want)-1])
	for i, value := range eigen.Values {
		if !(math.Abs(value-want[i]) <= 1e-13*norm) {
			t.Fatalf("value %d is %v, want %v", i, value, want[i])
		}
	}
	for i := range vectors {
		vector := found.Row(i)
		for row := range a.Rows {
			if residual := dot(a.Row(row), vector) - want[i]*vector[row]; !(math.Abs(residual) <= 1e-10*norm) {
				t.Fatalf("vector %d leaves %v", i, residual)
			}
		}
		for other := range i {
			if overlap := dot(vector, found.Row(other)); !(math.Abs(overlap) <= 1e-7) {
				t.Fatalf("vectors %d and %d overlap by %v", i, other, overlap)
			}
		}
		if square := dot(vector, vector); !(math.Abs(square-1) <= 1e-12) {
			t.Fatalf("vector %d has the squared length %v", i, square)
		}
	}
}

func TestPlantedEigenvaluesAreFound(t *testing.T) {
	kinds := map[string]func(random *rand.Rand) float64{
		"normal":   (*rand.Rand).NormFloat64,
		"zero":     func(*rand.Rand) float64 { return 0 },
		"equal":    func(*rand.Rand) float64 { return 3 },
		"repeated": func(random *rand.Rand) float64 { return float64(random.IntN(3)) },
		"close":    func(random *rand.Rand) float64 { return 1 + 1e-14*random.Float64() },
		"graded":   func(random *rand.Rand) float64 { return math.Pow(10, -40*random.Float64()) },
	}
	rapid.Check(t, func(t *rapid.T) {
		draw := kinds[rapid.SampledFrom(slices.Sorted(maps.Keys(kinds))).Draw(t, "kind")]
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		scale := rapid.SampledFrom([]float64{1, 1e-80, 1e80}).Draw(t, "scale")
		values := make([]float64, rapid.IntRange(1, 70).Draw(t, "size"))
		for i := range values {
			values[i] = scale * draw(random)
		}
		checkEigen(t, planted(values, rapid.IntRange(0, 4).Draw(t, "reflections"), random), values)
	})
}

func TestALargeReductionIsSharedAmongCoresWithoutChangingABit(t *testing.T) {
	values := make([]float64, sharedRows+20)
	fillNormal(values, newRandom())
	a := planted(values, 1, newRandom())
	var results [][]float64
	for _, workers := range []int{1, 5} {
		eigen, err := newEngine(workers).Decompose(t.Context(), Convert[float64](a))
		testkit.Check(t, err)
		results = append(results, eigen.Values)
	}
	if !slices.Equal(results[0], results[1]) {
		t.Error("one core and five disagree")
	}
	slices.Sort(values)
	for i, want := range values {
		if got := results[0][len(values)-1-i]; !(math.Abs(got-want) <= 1e-12) {
			t.Fatalf("value %d from the lowest is %v, want %v", i, got, want)
		}
	}
}
