package conformance

import "tensormorph/internal/tensor"

func productCases([]tensor.DType) []testCase { return nil }
