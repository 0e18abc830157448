package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

const trials = 2000

// randomValues spreads up to 40 values over some octaves at a random height, so that the windows of two sets may
// coincide, overlap or lie apart. In some sets most values are special.
func randomValues(random *rand.Rand) []float64 {
	specials := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), 5e-324, -3e-320}
	specialShare := []float64{0, 0.1, 0.9}[random.IntN(3)]
	offset := []float64{0, 8, -8}[random.IntN(3)]
	top, spread := random.IntN(50)-25, 1+random.IntN(25)
	values := make([]float64, random.IntN(1+random.IntN(41)))
	for index := range values {
		values[index] = math.Ldexp(offset+random.NormFloat64(), top-random.IntN(spread))
		if random.Float64() < specialShare {
			values[index] = specials[random.IntN(len(specials))]
		}
	}
	return values
}

// naive computes each figure straight from its definition, with neither Add nor Merge.
func naive(values []float64) Summary {
	var s Summary
	var finite []float64
	for _, value := range values {
		switch {
		case math.IsNaN(value):
			s.NaN++
		case math.IsInf(value, 0):
			s.Inf++
		case value == 0:
			s.Zero++
			finite = append(finite, 0)
		default:
			finite = append(finite, value)
		}
	}
	if len(finite) == 0 {
		return s
	}
	s.Finite, s.Min, s.Max = int64(len(finite)), slices.Min(finite), slices.Max(finite)
	for _, value := range finite {
		s.Sum += value
		s.SumAbs += math.Abs(value)
		s.SumSquares += value * value
		s.SumFourths += math.Pow(value, 4)
	}
	s.Octaves = naiveOctaves(finite, max(-s.Min, s.Max))
	return s
}

func naiveOctaves(finite []float64, largest float64) Octaves {
	if largest == 0 {
		return Octaves{}
	}
	_, above := math.Frexp(largest)
	octaves := Octaves{Top: above - 1}
	for bin := range octaves.Counts {
		low, high := math.Ldexp(1, octaves.Top-bin), math.Ldexp(2, octaves.Top-bin)
		for _, value := range finite {
			if magnitude := math.Abs(value); magnitude > 0 && low <= magnitude && magnitude < high {
				octaves.Counts[bin]++
			}
		}
	}
	return octaves
}

func merged(parts ...Summary) Summary {
	whole := parts[0]
	for _, part := range parts[1:] {
		whole.Merge(&part)
	}
	return whole
}

func mergedOctaves(first, second Octaves) Octaves {
	first.Merge(&second)
	return first
}

// expect allows for the rounding of sums, and for nothing else.
func expect(t *testing.T, what string, got, want Summary) {
	t.Helper()
	near := func(got, want, scale float64) bool { return math.Abs(got-want) <= 1e-13*scale }
	sumsAgree := near(got.Sum, want.Sum, want.SumAbs) &&
		near(got.SumAbs, want.SumAbs, want.SumAbs) &&
		near(got.SumSquares, want.SumSquares, want.SumSquares) &&
		near(got.SumFourths, want.SumFourths, want.SumFourths)
	signsAgree := math.Signbit(got.Min) == math.Signbit(want.Min) && math.Signbit(got.Max) == math.Signbit(want.Max)
	rest := got
	rest.Sum, rest.SumAbs, rest.SumSquares, rest.SumFourths = want.Sum, want.SumAbs, want.SumSquares, want.SumFourths
	if !sumsAgree || !signsAgree || rest != want {
		t.Fatalf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

func TestSummaryOfAnExample(t *testing.T) {
	var got Summary
	for _, value := range []float64{-4, 3, 2, 0.5, 0, 0x1p-13, 0x1p-14, math.NaN(), math.Inf(-1)} {
		got.Add(value)
	}
	expect(t, "example", got, Summary{
		Finite: 7, NaN: 1, Inf: 1, Zero: 1, Min: -4, Max: 3,
		Sum: 1.5 + 0x3p-14, SumAbs: 9.5 + 0x3p-14, SumSquares: 29.25 + 0x5p-28, SumFourths: 353.0625,
		Octaves: Octaves{Top: 2, Counts: [OctaveCount]int64{0: 1, 1: 2, 3: 1, 15: 1}},
	})
	if got.Count() != 9 || got.AbsMax() != 4 {
		t.Errorf("Count = %d and AbsMax = %g, want 9 and 4", got.Count(), got.AbsMax())
	}
}

func TestAddFollowsTheDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range trials {
		values := randomValues(random)
		var got Summary
		for _, value := range values {
			got.Add(value)
		}
		expect(t, "one at a time", got, naive(values))
	}
}

func TestZeroSummaryIsTheIdentity(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range trials {
		s := naive(randomValues(random))
		if merged(s, Summary{}) != s || merged(Summary{}, s) != s {
			t.Fatalf("merging with nothing changed %+v", s)
		}
		if o := s.Octaves; mergedOctaves(o, Octaves{}) != o || mergedOctaves(Octaves{}, o) != o {
			t.Fatalf("merging with nothing changed %+v", o)
		}
	}
}

func TestMergeIsAssociativeAndCommutative(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 3))
	for range trials {
		x, y, z := randomValues(random), randomValues(random), randomValues(random)
		a, b, c := naive(x), naive(y), naive(z)
		whole := naive(slices.Concat(x, y, z))
		expect(t, "(a b) c", merged(merged(a, b), c), whole)
		expect(t, "a (b c)", merged(a, merged(b, c)), whole)
		expect(t, "c b a", merged(c, b, a), whole)

		left := mergedOctaves(mergedOctaves(a.Octaves, b.Octaves), c.Octaves)
		right := mergedOctaves(a.Octaves, mergedOctaves(b.Octaves, c.Octaves))
		if left != whole.Octaves || right != whole.Octaves {
			t.Fatalf("octaves merge to %+v and %+v, want %+v", left, right, whole.Octaves)
		}
	}
}

func TestAnySplitGivesTheWhole(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 4))
	var inParts func(values []float64) Summary
	inParts = func(values []float64) Summary {
		if len(values) == 0 || random.IntN(4) == 0 {
			return naive(values)
		}
		cut := random.IntN(len(values))
		return merged(inParts(values[:cut]), inParts(values[cut:]))
	}
	for range trials {
		values := slices.Concat(randomValues(random), randomValues(random))
		expect(t, "split at random", inParts(values), naive(values))
	}
}

func TestMergeWithItselfDoubles(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 5))
	for range trials {
		values := randomValues(random)
		s := naive(values)
		s.Merge(&s)
		expect(t, "merged with itself", s, naive(slices.Concat(values, values)))
	}
}
