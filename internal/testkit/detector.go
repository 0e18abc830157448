package testkit

import (
	"runtime/metrics"
	"testing"
)

// WithoutRaceDetector marks a test of numbers alone, which the detector would slow tenfold, or one of allocations. It
// is skipped under the detector, and scripts/test finds it by this call and runs it without.
func WithoutRaceDetector(t *testing.T) {
	t.Helper()
	if racing {
		t.Skip("it runs without the race detector")
	}
}

// Allocated counts the bytes that the process has allocated so far. It is always 0 under the race detector, which
// empties pools at random and so makes even a regular expression allocate.
func Allocated() uint64 {
	if racing {
		return 0
	}
	samples := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
