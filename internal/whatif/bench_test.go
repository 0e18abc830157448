package whatif

import (
	"testing"

	"tensormorph/internal/testkit"
)

func BenchmarkMeasure(b *testing.B) {
	const outputs, inputs = 256, 4096
	w := weightsOf(testkit.Normal(1, outputs*inputs), outputs, inputs)
	run := func(name string, schemes ...Scheme) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				_, err := Measure(b.Context(), newEnv(1), w, schemes, nil)
				testkit.Check(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/outputs/inputs, "ns/weight")
		})
	}
	run("table", Schemes()...)
	for _, scheme := range named(b, "q4_k q6_k q8_0 nf4 int4_g32 int8_row") {
		run(scheme.Name, scheme)
	}
}
