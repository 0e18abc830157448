package cpu

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

// benchmarkBytes is too much for a cache, as a checkpoint is.
const benchmarkBytes = 128 << 20

// benchmark times blocks of about 8 MiB, as the indexer hands them over.
func benchmark(b *testing.B, backend compute.Backend, dtype tensor.DType, cols int, value func(int, int) float64) {
	band := newBlock(dtype, shape{rows: tileSide, cols: cols}, value)
	bands := max(8<<20/len(band.Data), 1)
	block := band
	block.Rows *= bands
	blocks := make([][]byte, max(benchmarkBytes/(bands*len(band.Data)), 1))
	for index := range blocks {
		blocks[index] = slices.Repeat(band.Data, bands)
	}
	out := newStats(block)
	b.SetBytes(int64(len(blocks[0])))
	b.ReportAllocs()
	for turn := 0; b.Loop(); turn++ {
		block.Data = blocks[turn%len(blocks)]
		backend.Summarise(block, out)
	}
}

func BenchmarkDTypes(b *testing.B) {
	for _, backend := range backends() {
		for _, dtype := range dtypes {
			b.Run(fmt.Sprintf("%s/%s", backend.Name(), dtype), func(b *testing.B) {
				benchmark(b, backend, dtype, 2048, weights(rand.New(rand.NewPCG(1, 2))))
			})
		}
	}
}

func BenchmarkWidths(b *testing.B) {
	for _, cols := range []int{3, 64, 576, 1000, 4544, 5632, 32768, 50257} {
		b.Run(fmt.Sprint(cols), func(b *testing.B) {
			benchmark(b, New(), tensor.BF16, cols, weights(rand.New(rand.NewPCG(1, 2))))
		})
	}
}

func BenchmarkSparsity(b *testing.B) {
	for _, backend := range backends() {
		for _, zeros := range []float64{0.5, 0.999, 1} {
			b.Run(fmt.Sprintf("%s/%g", backend.Name(), zeros), func(b *testing.B) {
				benchmark(b, backend, tensor.BF16, 2048, sparse(rand.New(rand.NewPCG(1, 2)), zeros))
			})
		}
	}
}
