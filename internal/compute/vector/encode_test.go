package vector

import (
	"encoding/binary"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/tensor"
)

// roundedTo is the definition of rounding to a type, in float64.
func roundedTo(dtype tensor.DType, value float32) float32 {
	digits, lowestPlace, largest := 24, -149, math.MaxFloat32
	switch dtype {
	case tensor.BF16:
		digits, lowestPlace, largest = 8, -133, 0x1.FEp127
	case tensor.F16:
		digits, lowestPlace, largest = 11, -24, 65504
	}
	_, exponent := math.Frexp(float64(value))
	place := max(exponent-digits, lowestPlace)
	nearest := math.Ldexp(math.RoundToEven(math.Ldexp(float64(value), -place)), place)
	if math.Abs(nearest) > largest {
		return float32(math.Copysign(math.Inf(1), nearest))
	}
	return float32(nearest)
}

func checkRounding(t rapid.TB, dtype tensor.DType, values []float32) {
	got := slices.Clone(values)
	finite, wantFinite := Round(dtype, got), true
	for i, value := range values {
		want := toF32(roundedTo(dtype, value))
		wantFinite = wantFinite && want&infinity != infinity
		if math.Float32bits(got[i]) != want {
			t.Fatalf("%#x as %s is %#x, want %#x", math.Float32bits(value), dtype, math.Float32bits(got[i]), want)
		}
	}
	if finite != wantFinite {
		t.Fatalf("%v as %s: finite is %v", values, dtype, finite)
	}
}

func TestRoundingAtAndBesideEveryTie(t *testing.T) {
	for dtype, half := range map[tensor.DType]uint32{tensor.BF16: 1 << 15, tensor.F16: 1 << 12} {
		var values []float32
		for tie := uint32(0); tie <= infinity; tie += half {
			// Far outside its range, F16 has no ties.
			if size := math.Float32frombits(tie); dtype == tensor.BF16 || (size > 0x1p-27 && size < 0x1p17) {
				values = append(values, math.Float32frombits(tie-1), size, -size, math.Float32frombits(tie+1))
			}
		}
		// The assembly leaves a whole slice to plain Go if any of it overflows, and all of a short one.
		for _, length := range []int{64, 15} {
			for part := range slices.Chunk(values, length) {
				checkRounding(t, dtype, part)
			}
		}
	}
}

func TestOneOddValueIsNoticedAnywhere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		values := make([]float32, rapid.SampledFrom([]int{1, 16, 37, 4100}).Draw(t, "count"))
		values[rapid.IntRange(0, len(values)-1).Draw(t, "position")] = anyFloat.Draw(t, "value")
		for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16, tensor.F32} {
			checkRounding(t, dtype, values)
		}
	})
}

func TestEveryNaNIsEncodedAlike(t *testing.T) {
	// Rounding these as numbers would give Inf and 0.
	values := slices.Repeat([]float32{math.Float32frombits(0x7F800001), math.Float32frombits(0xFFFFFFFF)}, 8)
	for dtype, want := range map[tensor.DType]uint32{tensor.BF16: 0x7FC07FC0, tensor.F16: 0x7E007E00, tensor.F32: 0x7FC00000} {
		codes := make([]byte, 4*len(values))
		if finite := Encode(dtype, codes, values); finite || binary.LittleEndian.Uint32(codes) != want {
			t.Errorf("%s: finite is %v, and the codes are %x", dtype, finite, codes[:4])
		}
	}
}

func BenchmarkEncode(b *testing.B) {
	values, codes := make([]float32, 1<<15), make([]byte, 4<<15)
	for _, dtype := range []tensor.DType{tensor.BF16, tensor.F16, tensor.F32} {
		b.Run(string(dtype), func(b *testing.B) {
			b.SetBytes(int64(len(values) * dtype.Bits() / 8))
			for b.Loop() {
				Encode(dtype, codes, values)
			}
		})
	}
}
