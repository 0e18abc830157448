//go:build !purego

package cpu

import (
	"golang.org/x/sys/cpu"

	"tensormorph/internal/compute"
)

// stripRows is how many rows an accumulator takes at a time.
const stripRows = 4

// zeroRow is what the assembly reads for the rows that a panel's last strip lacks.
var zeroRow [panelTiles * tileSide]float32 //nolint:unused // only the assembly names it

var (
	hasAVX2   = cpu.X86.HasAVX2 && cpu.X86.HasFMA && cpu.X86.HasPOPCNT && cpu.X86.HasF16C
	hasAVX512 = hasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && cpu.X86.HasAVX512BW && cpu.X86.HasAVX512VL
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
