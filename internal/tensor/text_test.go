package tensor_test

import (
	"slices"
	"strconv"
	"testing"

	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func TestTextGivesEveryNumberBack(t *testing.T) {
	forEachSample(t, func(t *testing.T, dtype tensor.DType, s sample) {
		if dtype == tensor.Bool || dtype == tensor.C64 {
			return
		}
		width := 64
		if dtype.FitsFloat32() {
			width = 32
		}
		for position, want := range s.Values {
			bits := testkit.Must(strconv.ParseUint(s.Bits[position], 16, 64))
			scalar := tensor.Scalar{Value: s.value(int64(position)), Bits: bits}
			text, exact := scalar.Text(dtype), scalar.Exact(dtype)
			right := text == want && exact == want
			if !dtype.IsInteger() {
				right = same(testkit.Must(strconv.ParseFloat(text, width)), scalar.Value) &&
					same(testkit.Must(strconv.ParseFloat(exact, 64)), scalar.Value)
			}
			if !right {
				t.Errorf("%s is written %s, and in full %s", want, text, exact)
			}
		}
	})
}

func TestScalarIsWrittenForPeople(t *testing.T) {
	tenth := tensor.Scalar{Value: float64(float32(0.1)), Bits: 0x3DCCCCCD}
	for want, got := range map[string]string{
		"0.1":                           tenth.Text(tensor.F32),
		"0.100000001490116119384765625": tenth.Exact(tensor.F32),
		"true":                          tensor.Scalar{Value: 1, Bits: 1}.Text(tensor.Bool),
		"3-4j":                          tensor.Scalar{Value: 5, Bits: 0xC0800000_40400000}.Text(tensor.C64),
		"0x007F":                        tensor.Scalar{Bits: 0x7F}.Hex(tensor.BF16),
	} {
		if got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestBitFields(t *testing.T) {
	for dtype, want := range map[tensor.DType][]string{
		tensor.BF16:   {"sign 0", "exponent 00000001", "mantissa 0110101"},
		tensor.F8E4M3: {"sign 1", "exponent 0110", "mantissa 101"},
		tensor.F8E8M0: {"exponent 10110101"},
		tensor.I8:     {"bits 10110101"},
	} {
		var got []string
		for _, field := range (tensor.Scalar{Bits: 0b10110101}).BitFields(dtype) {
			got = append(got, field.Name+" "+field.Bits)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", dtype, got, want)
		}
	}
}
