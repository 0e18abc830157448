package stats

import (
	"math/big"
	"testing"
)

func matrixProfile(values ...float64) Profile {
	return Profile{Summary: naive(values), RowNormRatio: 2, ColNormRatio: 3}
}

func integerProfile(least, greatest int64) Profile {
	profile := matrixProfile(float64(least), float64(greatest))
	profile.ExactMin, profile.ExactMax = big.NewInt(least), big.NewInt(greatest)
	return profile
}

func TestNormRatiosBelongToOneMatrix(t *testing.T) {
	matrix, other := matrixProfile(1, -2), matrixProfile(4)
	var whole Profile
	whole.Merge(&matrix)
	whole.Merge(&Profile{})
	if whole != matrix {
		t.Errorf("merging with nothing gives %+v, want %+v", whole, matrix)
	}
	whole.Merge(&other)
	if want := (Profile{Summary: naive([]float64{1, -2, 4})}); whole != want {
		t.Errorf("two matrices merge to %+v, want %+v", whole, want)
	}
}

func TestExactExtremesMergeOnlyAmongIntegers(t *testing.T) {
	// Float64 cannot tell these from their neighbours.
	const large = 1 << 60
	whole := integerProfile(-large, large+1)
	for _, part := range []Profile{integerProfile(-large-1, large), integerProfile(0, large+2)} {
		whole.Merge(&part)
	}
	if whole.ExactMin.Int64() != -large-1 || whole.ExactMax.Int64() != large+2 {
		t.Errorf("the extremes are %v and %v, want %d and %d", whole.ExactMin, whole.ExactMax, -large-1, large+2)
	}

	floats := matrixProfile(1e30)
	whole.Merge(&floats)
	if whole.ExactMin != nil || whole.ExactMax != nil || whole.Max != 1e30 {
		t.Errorf("integers and floats merge to %+v", whole)
	}
}
