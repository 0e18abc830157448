package conformance

import "tensormorph/internal/tensor"

func roundCases([]tensor.DType) []testCase { return nil }
