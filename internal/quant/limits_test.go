package quant

import (
	"math"
	"strings"
	"testing"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tensor/tensortest"
	"tensormorph/internal/testkit"
)

// spans is how many scales lie between the limits: the range of the levels, and half a step at either end.
var spans = map[tensor.DType]float64{
	"AWQ4": 16, "GPTQ2": 4, "GPTQ3": 8, "GPTQ4": 16, "GPTQ8": 256, "BITNET": 3, "INT3": 8, "INT4": 16, "INT8": 256,
	"MXFP4": 14, "NVFP4": 14, "MXFP8": 928, "NF4": 2 + (1-0.6961928)/2 + (1-0.7229568)/2,
}

func TestLimitsLieHalfAStepBeyondTheLevels(t *testing.T) {
	eachWeight(t, func(t *testing.T, got format.Named, expected tensor.Tensor) {
		groups := tensor.GroupingOf(got.Tensor)
		if groups == nil || strings.HasPrefix(got.Name, "SPARSE") {
			return
		}
		if groups.Limits == nil {
			t.Fatal("there are no limits")
		}
		limits := groups.Limits()
		one, other, scales := tensortest.Float32s(t, limits[0]), tensortest.Float32s(t, limits[1]), tensortest.Float32s(t, groups.Scales)
		want, isKnown := spans[got.Tensor.DType()]
		for i, value := range tensortest.Float32s(t, expected) {
			if value < min(one[i], other[i]) || value > max(one[i], other[i]) {
				t.Fatalf("value %d is %v, outside %v and %v", i, value, one[i], other[i])
			}
			if span := float64((other[i] - one[i]) / scales[i]); isKnown && math.Abs(span-want) > 1e-4*want {
				t.Fatalf("the limits of value %d are %v scales apart, want %v", i, span, want)
			}
		}
	})
}

func TestNarrowCodesInBytesHaveTheLimitsThatTheConfigStates(t *testing.T) {
	config := `{"quantization_config": {"quant_method": "compressed-tensors", "format": "int-quantized",
		"config_groups": {"all": {"weights": {"num_bits": 4, "strategy": "channel"}}}}}`
	folded, _ := made(t, config, zeros("m.weight", tensor.I8, 2, 4), testkit.F32("m.weight_scale", []int64{2, 1}, 1, 2)).fold(t)
	limits := tensor.GroupingOf(folded["m.weight"].Tensor).Limits()
	if low, high := tensortest.Float32s(t, limits[0])[4], tensortest.Float32s(t, limits[1])[4]; low != -17 || high != 15 {
		t.Errorf("the limits are %v and %v", low, high)
	}
}
