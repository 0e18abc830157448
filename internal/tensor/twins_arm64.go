//go:build !purego

package tensor

import "golang.org/x/sys/cpu"

// hasNEON is read by each twin, which does no values without it.
var hasNEON = cpu.ARM64.HasASIMD
