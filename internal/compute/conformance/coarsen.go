package conformance

import "tensormorph/internal/tensor"

func coarsenCases([]tensor.DType) []testCase { return nil }
