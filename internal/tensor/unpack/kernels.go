//go:build (amd64 || arm64) && !purego

package unpack

import "unsafe"

// The kernels check nothing, and each has at least one step of work.

//go:noescape
func unpackOneField(dst, blocks *byte, steps []step, n, count, blockBytes int)

//go:noescape
func unpackTwoFields(dst, blocks *byte, steps []step, n, count, blockBytes int)

//go:noescape
func expandSignedByEights(job *expansion)

//go:noescape
func expandSigned(job *expansion)

//go:noescape
func expandUnsigned(job *expansion)

//go:noescape
func expandSixteen(job *expansion)

//go:noescape
func expandE4M3(job *expansion)

//go:noescape
func expandE5M2(job *expansion)

//go:noescape
func applyToEach(values, zeros, scales, biases *float32, count int)

// transposeBand takes the distances between rows in bytes.
//
//go:noescape
func transposeBand(dst, src unsafe.Pointer, cols, dstStride, srcStride int)
