//go:build !purego

package vector

import (
	"slices"
	"testing"
)

func TestTwinsRunOnlyWhereTheProcessorAllows(t *testing.T) {
	if !hasAVX2 {
		t.Skip("this processor has no AVX2")
	}
	ones := slices.Repeat([]float32{1}, 19)
	sums := make([]float32, len(ones))
	if done := addVectors(sums, ones, ones); done != 16 {
		t.Errorf("the twin did %d values, want two whole vectors", done)
	}
	hasAVX2 = false
	defer func() { hasAVX2 = true }()
	if done := addVectors(sums, ones, ones); done != 0 {
		t.Errorf("the twin did %d values without AVX2", done)
	}
}
