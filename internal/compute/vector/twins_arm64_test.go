//go:build !purego

package vector

import (
	"slices"
	"testing"
)

func TestTwinsRunOnlyWhereTheProcessorAllows(t *testing.T) {
	if !hasNEON {
		t.Skip("NEON is switched off")
	}
	ones := slices.Repeat([]float32{1}, 19)
	sums := make([]float32, len(ones))
	if done := addVectors(sums, ones, ones); done != 16 {
		t.Errorf("the twin did %d values, want two whole steps", done)
	}
	hasNEON = false
	defer func() { hasNEON = true }()
	if done := addVectors(sums, ones, ones); done != 0 {
		t.Errorf("the twin did %d values without NEON", done)
	}
}
