package materialise

import (
	"context"
	"encoding/binary"
	"math"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// encoder fills dst with the bytes of a run of a tensor's values.
type encoder func(ctx context.Context, run tensor.Region, dst []byte) error

// encoderOf adds to found the values that it is the first to make NaN or Inf.
func encoderOf(t form.Tensor, found *tally) (encoder, error) {
	values, dtype := t.Tensor, t.WrittenAs
	if err := tensor.WhyUnreadable(values); err != nil {
		return nil, err
	}
	isUnchanged := values.DType() == dtype && isStored(values)
	lender, lends := values.(tensor.RawLender)
	switch {
	case isUnchanged && lends:
		return copyStored(lender), nil
	case isUnchanged && vector.CanEncode(dtype):
		return encodeFloats(t, func(ctx context.Context, run tensor.Region, read []float32, dst []byte) error {
			return restoreNaNs(ctx, values, run, read, dst)
		}), nil
	case vector.CanEncode(dtype):
		return encodeFloats(t, func(ctx context.Context, run tensor.Region, read []float32, _ []byte) error {
			return found.add(ctx, t, run, read)
		}), nil
	case dtype.IsInteger() || dtype == tensor.F64 || (isUnchanged && dtype.Bits() >= 8):
		return encodeWords(t, isUnchanged, found), nil
	}
	return nil, fault.New(t.Name, "its values cannot be written as %s", dtype).
		WithCure("set the output's dtype to bfloat16, float16 or float32")
}

// isStored reports whether a file holds the values, in any order.
func isStored(t tensor.Tensor) bool {
	if view, isView := t.(*tensor.View); isView {
		return isStored(view.Base())
	}
	_, lends := t.(tensor.RawLender)
	return lends
}

func copyStored(lender tensor.RawLender) encoder {
	return func(ctx context.Context, run tensor.Region, dst []byte) error {
		return lender.LendRaw(ctx, run, func(data []byte) error {
			copy(dst, data)
			return nil
		})
	}
}

// encodeFloats calls notFinite for a run that has come out with any NaN or Inf.
func encodeFloats(t form.Tensor, notFinite func(ctx context.Context, run tensor.Region, read []float32, dst []byte) error) encoder {
	return func(ctx context.Context, run tensor.Region, dst []byte) error {
		read, release := tensor.Scratch[float32](run.Count())
		defer release()
		if err := t.Tensor.Read32(ctx, run, read); err != nil || vector.Encode(t.WrittenAs, dst, read) {
			return err
		}
		return notFinite(ctx, run, read, dst)
	}
}

// restoreNaNs gives each NaN of a view the bits that are stored, since encoding makes them all alike.
func restoreNaNs(ctx context.Context, t tensor.Tensor, run tensor.Region, read []float32, dst []byte) error {
	for i, value := range read {
		if !math.IsNaN(float64(value)) {
			continue
		}
		scalar, err := t.Scalar(ctx, run.Start+int64(i))
		if err != nil {
			return err
		}
		putWord(dst, i, t.DType().Bits()/8, scalar.Bits)
	}
	return nil
}

// encodeWords serves the types that weights seldom have, by way of float64. A stored value that float64 does not
// determine is read by itself.
func encodeWords(t form.Tensor, isUnchanged bool, found *tally) encoder {
	size, isInteger := t.WrittenAs.Bits()/8, t.WrittenAs.IsInteger()
	return func(ctx context.Context, run tensor.Region, dst []byte) error {
		read, release := tensor.Scratch[float64](run.Count())
		defer release()
		if err := t.Tensor.Read64(ctx, run, read); err != nil {
			return err
		}
		finite := true
		for i, value := range read {
			bits, isExact := wordOf(value, isInteger, t.WrittenAs == tensor.F64)
			if !isExact && isUnchanged {
				scalar, err := t.Tensor.Scalar(ctx, run.Start+int64(i))
				if err != nil {
					return err
				}
				bits = scalar.Bits
			}
			putWord(dst, i, size, bits)
			finite = finite && stats.IsFinite(value)
		}
		if finite || isUnchanged {
			return nil
		}
		narrow := make([]float32, len(read))
		for i, value := range read {
			narrow[i] = float32(value)
		}
		return found.add(ctx, t, run, narrow)
	}
}

func wordOf(value float64, isInteger, isDouble bool) (bits uint64, isExact bool) {
	const largestExact = 1<<53 - 1
	switch {
	case isDouble && math.IsNaN(value):
		return math.Float64bits(math.NaN()), false
	case isDouble:
		return math.Float64bits(value), true
	case isInteger && math.Abs(value) <= largestExact:
		return uint64(int64(math.RoundToEven(value))), true
	}
	return 0, false
}

func putWord(dst []byte, i, size int, bits uint64) {
	var word [8]byte
	binary.LittleEndian.PutUint64(word[:], bits)
	copy(dst[i*size:], word[:size])
}
