// Package cpu is the backend that every machine has: assembly where there is some for the processor, and plain
// Go elsewhere. The purego build tag leaves the assembly out.
package cpu

import "tensormorph/internal/compute"

//go:generate go run -C asmgen . -out ../avx2_amd64.s
//go:generate go run -C asmgen . -avx512 -out ../avx512_amd64.s
//go:generate go run -C asmgen ./neon -out ../neon_arm64.s

// New returns the fastest kernels that this machine can run.
func New() compute.Backend { return backends()[0] }
