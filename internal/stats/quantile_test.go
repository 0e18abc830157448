package stats

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
)

// normList is an entry of testdata/norms.json, which holds what NumPy makes of it.
type normList struct {
	Norms, Levels, Quantiles []float64
	Ratio                    float64 // null, and so 0, where undefined
}

func forEachNormList(t *testing.T, test func(t *testing.T, list normList)) {
	data, err := os.ReadFile("../../testdata/norms.json")
	if err != nil {
		t.Fatal(err)
	}
	var lists map[string]normList
	if err := json.Unmarshal(data, &lists); err != nil || len(lists) == 0 {
		t.Fatalf("read %d lists: %v", len(lists), err)
	}
	for name, list := range lists {
		t.Run(name, func(t *testing.T) { test(t, list) })
	}
}

func within(tolerance, got, want float64) bool { return math.Abs(got-want) <= tolerance*math.Abs(want) }

func TestQuantileAgreesWithNumPy(t *testing.T) {
	forEachNormList(t, func(t *testing.T, list normList) {
		for index, want := range list.Quantiles {
			level := list.Levels[index]
			if got := Quantile(slices.Clone(list.Norms), level); !within(1e-13, got, want) {
				t.Errorf("the %g-quantile is %v, want %v", level, got, want)
			}
		}
	})
}

func TestNormRatioAgreesWithNumPyAndKeepsTheOrder(t *testing.T) {
	forEachNormList(t, func(t *testing.T, list normList) {
		norms := slices.Clone(list.Norms)
		if got := NormRatio(norms); !within(1e-9, got, list.Ratio) {
			t.Errorf("got %v, want %v", got, list.Ratio)
		}
		if !slices.Equal(norms, list.Norms) {
			t.Errorf("the norms became %v", norms)
		}
	})
}

func TestUndefinedQuantilesAndRatios(t *testing.T) {
	if got := Quantile(nil, 0.5); !math.IsNaN(got) {
		t.Errorf("the median of nothing is %v, want NaN", got)
	}
	// The squares of a row of F64 values can overflow.
	overflowed := math.Inf(1)
	for _, norms := range [][]float64{nil, {1, 2, overflowed}, {overflowed, overflowed}} {
		if got := NormRatio(norms); got != 0 {
			t.Errorf("the ratio of %v is %v, want 0", norms, got)
		}
	}
}

func checkSelection(t *testing.T, values []float64, rank int) {
	t.Helper()
	sorted := slices.Sorted(slices.Values(values))
	selectRank(values, rank)
	slices.Sort(values[:rank])
	slices.Sort(values[rank+1:])
	if !slices.Equal(values, sorted) {
		t.Fatalf("selecting rank %d and sorting each side gives %v", rank, values)
	}
}

func TestSelectionSplitsWhereASortWould(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 1))
	for range trials {
		values := make([]float64, 1+random.IntN(200))
		distinct := 1 + random.IntN(1+random.IntN(300))
		for index := range values {
			values[index] = float64(random.IntN(distinct) - distinct/2)
		}
		checkSelection(t, values, random.IntN(len(values)))
	}
}

func TestSelectionSurvivesAnOrderThatDefeatsEveryPivot(t *testing.T) {
	// Built backwards: each round finds the least value in the middle, swaps it to the front and sheds only that.
	var values []float64
	for least := 300.0; least > 0; least-- {
		values = slices.Insert(values, 0, least)
		middle := (len(values) - 1) / 2
		values[0], values[middle] = values[middle], values[0]
	}
	checkSelection(t, values, len(values)-3)
}
