package diverge

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/stats"
)

func TestStatisticsNeverClaimMoreThanTheValuesShow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Map(rapid.IntRange(-1000, 1000), func(n int) float64 { return float64(n) / 8 })
		var a, b stats.Summary
		var squaresOfA, squaresOfChange, largestChange float64
		for _, before := range rapid.SliceOfN(value, 1, 30).Draw(t, "a") {
			after := rapid.OneOf(rapid.Just(before), value).Draw(t, "b")
			a.Add(before)
			b.Add(after)
			squaresOfA, squaresOfChange = squaresOfA+before*before, squaresOfChange+(after-before)*(after-before)
			largestChange = max(largestChange, math.Abs(after-before))
		}
		bound, relF := gapOfStatistics(&a, &b), math.Sqrt(squaresOfChange/squaresOfA)
		if bound.relF > relF*(1+1e-9) || bound.change > largestChange || (bound.differs && largestChange == 0) {
			t.Fatalf("the bound %+v passes relf %g and change %g", bound, relF, largestChange)
		}
	})
}
