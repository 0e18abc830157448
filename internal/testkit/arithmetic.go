package testkit

import "testing"

// HeavyArithmetic marks a test of numbers alone, which the race detector would slow tenfold. It is skipped under the
// detector, and scripts/test finds it by this call and runs it without.
func HeavyArithmetic(t *testing.T) {
	t.Helper()
	if racing {
		t.Skip("it runs without the race detector")
	}
}
