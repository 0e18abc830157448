package ops_test

import (
	"testing"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// BenchmarkMethods times the passes and one read of a merge of BF16 tensors in memory, on one core.
func BenchmarkMethods(b *testing.B) {
	shape := tensor.Shape{4096, 2048}
	parents := coarseParents(1, shape)
	for i, wide := range parents {
		data := make([]byte, 2*shape.Count())
		vector.Encode(tensor.BF16, data, tensortest.Float32s(b, wide))
		parents[i] = tensor.NewStored(storage.NewMemoryFile("parent", data), wide.Identity().Source, 0, tensor.BF16, shape)
	}
	dst := make([]float32, 1<<18)
	for id, declared := range recordedMethods(b).Params {
		operation, own := ops.Find(id), ops.Params{}
		if _, isThinned := declared["density"]; isThinned {
			own["density"] = 0.5
		}
		method := methodCase{Op: id, Base: operation.Base == ops.RequiredBase, Of: []ops.Params{own, own}}
		if operation.Most == 1 {
			method.Of = method.Of[:1]
		}
		b.Run(id, func(b *testing.B) {
			for b.Loop() {
				call := method.call(parents)
				call.Env.Scheduler = schedule.New(1, 64<<20)
				result := merged(b, call)
				for start := int64(0); start < shape.Count(); start += int64(len(dst)) {
					testkit.Check(b, result.Read32(b.Context(), tensor.Run(start, int64(len(dst))), dst))
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(shape.Count()), "ns/value")
		})
	}
}
