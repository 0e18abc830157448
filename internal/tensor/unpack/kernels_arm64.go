//go:build !purego

package unpack

import "golang.org/x/sys/cpu"

var hasKernels = cpu.ARM64.HasASIMD
