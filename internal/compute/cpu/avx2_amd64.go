//go:build !purego

package cpu

import (
	"golang.org/x/sys/cpu"

	"tensormorph/internal/compute"
	"tensormorph/internal/tensor"
)

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT && cpu.X86.HasF16C
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW
)

// backends lists those that this processor can run, fastest first.
func backends() []compute.Backend {
	switch {
	case hasAVX512:
		return []compute.Backend{avx512, avx2, portable{}}
	case hasAVX2:
		return []compute.Backend{avx2, portable{}}
	}
	return []compute.Backend{portable{}}
}

var avx2 = &vectorised{
	name: "cpu (AVX2)",
	accumulators: map[tensor.DType]accumulator{
		tensor.BF16: accumulateBF16AVX2,
		tensor.F16:  accumulateF16AVX2,
		tensor.F32:  accumulateF32AVX2,
	},
	countOctaves: countOctavesAVX2,
	quick:        quickAVX2,
	products:     productsAVX2,
}

// avx512 widens only the products and the quick comparisons, since a summary waits for memory.
var avx512 = &vectorised{
	name:         "cpu (AVX-512)",
	accumulators: avx2.accumulators,
	countOctaves: avx2.countOctaves,
	quick:        quickAVX512,
	products:     productsAVX512,
}

//go:noescape
func accumulateBF16AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF16AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func accumulateF32AVX2(tiles *lanes, data *byte, rows, cols, pitch, lead int)

//go:noescape
func countOctavesAVX2(exponents []byte, top int, counts *[octavesPerPass]int64)
