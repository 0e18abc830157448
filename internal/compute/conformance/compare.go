package conformance

import "tensormorph/internal/tensor"

func compareCases([]tensor.DType) []testCase { return nil }
