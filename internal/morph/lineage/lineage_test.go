package lineage

import (
	"fmt"
	"math"
	"reflect"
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

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 64<<20)}
}

func stored(name string, shape tensor.Shape, values []float32) tensor.Tensor {
	return tensor.NewStored(storage.NewMemoryFile(name, testkit.F32("", shape, values...).Data), name, 0, tensor.F32, shape)
}

// mixture is a family of unrelated parents, whose result has them in those shares.
func mixture(shape tensor.Shape, shares ...float64) Family {
	var family Family
	result := make([]float32, shape.Count())
	for i, share := range shares {
		values := testkit.Normal(uint64(i+1), shape.Count())
		for k, value := range values {
			result[k] += float32(share) * value
		}
		family.Parents, family.Numbers = append(family.Parents, stored(fmt.Sprint(i), shape, values)), append(family.Numbers, i)
	}
	family.Result = stored(fmt.Sprint(shares), shape, result)
	return family
}

func measured(t *testing.T, env *analysis.Env, f Family) *stats.Descent {
	t.Helper()
	sums, err := Measure(t.Context(), env, f, nil)
	testkit.Check(t, err)
	return sums
}

func lineageOf(f Family, sums *stats.Descent) *stats.Lineage {
	whole := &stats.Lineage{Parents: len(f.Parents)}
	whole.Add(f.Numbers, sums, 1)
	return whole
}

func TestAMixtureGivesBackItsSharesFromAllItsValuesOrASample(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		shape := tensor.Shape(rapid.SliceOfN(rapid.Int64Range(1, 30), 0, 2).Draw(r, "leading axes"))
		shape = slices.Insert(shape, rapid.IntRange(0, len(shape)).Draw(r, "long axis"), max(20, 9000/shape.Count()))
		shares := append([]float64{1}, rapid.SliceOfN(rapid.Float64Range(-1, 2), 1, 4).Draw(r, "shares")...)
		for _, share := range shares[1:] {
			shares[0] -= share
		}
		f, env := mixture(shape, shares...), newEnv(2)
		sample, err := Sample(t.Context(), env.Scheduler, f)
		if err != nil {
			r.Fatal(err)
		}
		for _, sums := range []*stats.Descent{measured(t, env, f), sample} {
			found := lineageOf(f, sums)
			for parent, share := range shares {
				if !(math.Abs(found.Share(parent)-share) < 1e-5 && found.Offset() < 1e-5 && math.Abs(sums.Values-float64(f.Count())) < 1e-6) {
					r.Fatalf("parent %d has %v, with %v left over in %v values", parent, found.Share(parent), found.Offset(), sums.Values)
				}
			}
		}
	})
}

func TestTheSumsDoNotDependOnTheNumberOfCores(t *testing.T) {
	f := mixture(tensor.Shape{900, 1000}, 0.3, 0.9)
	one, many := measured(t, newEnv(1), f), measured(t, newEnv(5), f)
	if len(steps(f)) < 3 || !reflect.DeepEqual(one, many) {
		t.Errorf("in %d steps: %+v and %+v", len(steps(f)), one, many)
	}
	// Two independent signs differ half the time.
	if conflict := lineageOf(f, one).Conflict(); math.Abs(conflict-0.5) > 0.003 {
		t.Errorf("the conflict is %v", conflict)
	}
}

func TestTheParentsSumsOutlastADraftUnlessItsResultHasGaps(t *testing.T) {
	shape := tensor.Shape{50, 60}
	whole, other, gapped := mixture(shape, 0.5, 0.5), mixture(shape, 0.2, 0.8), mixture(shape, 0, 1)
	values := testkit.Normal(9, shape.Count())
	values[7], values[2000] = float32(math.NaN()), float32(math.Inf(-1))
	gapped.Result = stored("gapped", shape, values)
	for _, drafts := range [][]Family{{whole, other, gapped}, {gapped, whole, other}} {
		env := newEnv(2)
		env.Cache = analysis.NewCache(t.TempDir(), env.Scheduler)
		for i, draft := range drafts {
			if got, want := measured(t, env, draft), measured(t, newEnv(2), draft); !reflect.DeepEqual(got, want) {
				t.Errorf("draft %d has %+v, and without a cache %+v", i, got, want)
			}
		}
		if sums, found := Recall(env, gapped); !found || sums.Values != 2998 || env.Cache.Computed() != len(drafts)+1 {
			t.Errorf("the cache holds %d results, and for the gapped one %+v", env.Cache.Computed(), sums)
		}
	}
}

func TestAParentThatRepeatsAnotherHasNoShare(t *testing.T) {
	f := mixture(tensor.Shape{100}, 0.25, 0.75)
	f.Parents, f.Numbers = []tensor.Tensor{f.Parents[0], f.Parents[0], f.Parents[1], f.Parents[1]}, []int{0, 1, 2, 3}
	found := lineageOf(f, measured(t, newEnv(1), f))
	for parent, want := range []float64{0.25, 0, 0.75, 0} {
		if got := found.Share(parent); !(math.Abs(got-want) < 1e-6) {
			t.Errorf("parent %d has %v, want %v", parent, got, want)
		}
	}
}
