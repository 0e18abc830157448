//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

// hasAVX2 is read by each twin, which does no values without it.
var hasAVX2 = cpu.X86.HasAVX2 && cpu.X86.HasF16C //nolint:unused // only the assembly names it
