package verdict

import (
	"math"
	"math/bits"

	"tensormorph/internal/tensor"
)

const (
	fractionBits = 52
	fractionMask = 1<<fractionBits - 1
	exponentMask = 0x7FF << fractionBits
	// fewestForGrid values are needed to tell from their bits that they were once rounded to a narrower type.
	fewestForGrid = 16
)

// grid is the numbers that a floating-point type can hold.
type grid struct {
	dtype tensor.DType
	// relative is the step between numbers just above 1, and finest the step near 0.
	relative, finest float64
}

var (
	gridF32 = grid{tensor.F32, 0x1p-23, 0x1p-149}
	gridF64 = grid{tensor.F64, 0x1p-52, 0}
	grids   = []grid{
		{tensor.F8E5M2, 0x1p-2, 0x1p-16},
		{tensor.F8E4M3, 0x1p-3, 0x1p-9},
		{tensor.F8E5M2FNUZ, 0x1p-2, 0x1p-17},
		{tensor.F8E4M3FNUZ, 0x1p-3, 0x1p-10},
		{tensor.BF16, 0x1p-7, 0x1p-133},
		{tensor.F16, 0x1p-10, 0x1p-24},
		gridF32,
		gridF64,
	}
)

// plainType is empty for codes with scales, whose values lie on no type's grid even if the codes are floats.
func plainType(values tensor.Tensor) tensor.DType {
	if tensor.GroupingOf(values) != nil {
		return ""
	}
	return values.DType()
}

// gridOf is that of F32 for quantised types, since they are decoded to it.
func gridOf(dtype tensor.DType) grid {
	for _, known := range grids {
		if known.dtype == dtype {
			return known
		}
	}
	if dtype.IsInteger() {
		return gridF64
	}
	return gridF32
}

// gridInUse also knows values that are stored wider than they are, such as BF16 numbers in an F32 file. usedBits is
// the OR of their float64 bits.
func gridInUse(dtype tensor.DType, usedBits uint64, count int64) grid {
	stored := gridOf(dtype)
	if stored.dtype != dtype || count < fewestForGrid {
		return stored
	}
	relative := math.Ldexp(1, bits.TrailingZeros64(usedBits&fractionMask)-fractionBits)
	for _, known := range grids {
		if known.relative == relative && relative > stored.relative {
			known.finest = max(known.finest, stored.finest)
			return known
		}
	}
	return stored
}

// step is the distance between the grid's numbers around a value.
func (g grid) step(value float64) float64 {
	step := math.Float64frombits(math.Float64bits(value)&exponentMask) * g.relative
	if step < g.finest {
		return g.finest
	}
	return step
}

// variance is that of the error of rounding a number near the value, which is uniform over one step.
func (g grid) variance(value float64) float64 {
	step := g.step(value)
	return step * step * (1.0 / 12)
}

func (g grid) isCoarserThan(other grid) bool {
	return g.relative > other.relative || g.relative == other.relative && g.finest > other.finest
}
