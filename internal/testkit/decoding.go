package testkit

import (
	"testing"
	"time"

	"tensormorph/internal/tensor/unpack"
)

// TimeDecoding runs decode by turns with the kernels of package unpack and without them, and reports the best time
// of each for one of so many values. The best is the one that other work on the machine disturbed least.
func TimeDecoding(b *testing.B, values int, decode func()) {
	timed := func() time.Duration {
		start := time.Now()
		decode()
		return time.Since(start)
	}
	tuned, plain := time.Hour, time.Hour
	for b.Loop() {
		tuned = min(tuned, timed())
		restore := unpack.UsePlainGo()
		plain = min(plain, timed())
		restore()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(tuned)/float64(values), "tuned-ns/value")
	b.ReportMetric(float64(plain)/float64(values), "plain-ns/value")
	b.ReportMetric(float64(plain)/float64(tuned), "speed-up")
}
