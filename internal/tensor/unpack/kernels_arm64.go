//go:build !purego

package unpack

// Every arm64 processor that Go runs on has NEON.
const hasKernels = true
