//go:build !(amd64 || arm64) || purego

package unpack

import "unsafe"

// hasKernels keeps the functions below from being called.
const hasKernels = false

func unpackOneField(_, _ *byte, _ []step, _, _, _ int)  {}
func unpackTwoFields(_, _ *byte, _ []step, _, _, _ int) {}
func expandSignedByEights(*expansion)                   {}
func expandSigned(*expansion)                           {}
func expandUnsigned(*expansion)                         {}
func expandSixteen(*expansion)                          {}
func expandE4M3(*expansion)                             {}
func expandE5M2(*expansion)                             {}
func applyToEach(_, _, _, _ *float32, _ int)            {}
func transposeBand(_, _ unsafe.Pointer, _, _, _ int)    {}
