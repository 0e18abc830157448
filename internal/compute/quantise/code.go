// Package quantise rounds weights to the levels of a code, and restores them. It is the CPU's kernel for that, and the
// definition that every accelerator must equal.
package quantise

// Code is a set of levels, and a rule for stretching them over a group of weights. It is plain data.
type Code struct {
	Rule   Rule
	Levels Levels
	// Lowest and Highest are the outermost levels, in steps. Only Whole levels need Lowest.
	Lowest, Highest float32
	// Format is that of Floats.
	Format SmallFloat
}

// Rule is how a group's grid is chosen. The kernels know the rules by these numbers.
type Rule uint32

const (
	// ByLargest puts max |w| on the highest level.
	ByLargest Rule = iota
	// ByRange puts level 0 on the smallest weight, and the highest level on the largest.
	ByRange
	// ByExponent is the OCP rule: the power of two that puts max |w| in E2M1's top octave, from 4 to 8.
	ByExponent
	// AsQ8 is ByLargest with a step in half precision and ties away from zero, as llama.cpp writes Q8_0.
	AsQ8
	// ByMean makes mean |w| the step.
	ByMean
	// ByThreshold goes with Signs. Its step is the mean |w| of the weights beyond the threshold.
	ByThreshold
	// AsQ4K and AsQ6K search whole super-blocks as llama.cpp does.
	AsQ4K
	AsQ6K
)

// Levels is what a weight may become, in steps. The kernels know the kinds by these numbers.
type Levels uint32

const (
	// Whole numbers, with ties to even.
	Whole Levels = iota
	// Signs are ±1 beyond the grid's threshold, and 0 within it.
	Signs
	// Floats are the values of the code's Format.
	Floats
	// NF4 is NF4Levels.
	NF4
)

// The codes that have no parameters.
var (
	TernaryByMean      = Code{Rule: ByMean, Lowest: -1, Highest: 1}
	TernaryByLargest   = Code{Rule: ByLargest, Lowest: -1, Highest: 1}
	TernaryByThreshold = Code{Rule: ByThreshold, Levels: Signs, Highest: 1}
	NormalFloat4       = Code{Rule: ByLargest, Levels: NF4, Highest: 1}
	MXFP4              = Code{Rule: ByExponent, Levels: Floats, Highest: E2M1.Largest, Format: E2M1}
	Q8                 = Code{Rule: AsQ8, Lowest: -127, Highest: 127, Format: Half}
	Q4K                = Code{Rule: AsQ4K}
	Q6K                = Code{Rule: AsQ6K}
)

// Symmetric has as many whole levels below zero as above.
func Symmetric(bits int) Code {
	top := float32(int(1)<<(bits-1) - 1)
	return Code{Rule: ByLargest, Lowest: -top, Highest: top}
}

// Affine has 2^bits even levels from the smallest weight to the largest.
func Affine(bits int) Code { return Code{Rule: ByRange, Highest: float32(int(1)<<bits - 1)} }

// Scaled puts max |w| on a format's largest value.
func Scaled(format SmallFloat) Code {
	return Code{Rule: ByLargest, Levels: Floats, Highest: format.Largest, Format: format}
}

// Grid places a code's levels. Only ByRange has an Offset, and only ByThreshold a Threshold.
type Grid struct{ Step, Offset, Threshold float32 }

// Fit chooses a grid. The rules of llama.cpp have none, since they must see the whole group.
func (c *Code) Fit(e Extent) Grid {
	const smallestExponent = 0x1p-127
	switch c.Rule {
	case ByRange:
		return Grid{Step: float32((float64(e.High) - float64(e.Low)) / float64(c.Highest)), Offset: e.Low}
	case ByExponent:
		return Grid{Step: max(octaveOf(e.AbsMax())/4, smallestExponent)}
	case ByMean:
		return Grid{Step: e.All.mean()}
	case ByThreshold:
		return Grid{Step: e.Above.mean(), Threshold: e.Threshold()}
	}
	return Grid{Step: e.AbsMax() / c.Highest}
}

// FitTo is Fit for a group of finite weights.
func (c *Code) FitTo(group []float32) Grid {
	spread := ExtentOf(group)
	if c.Rule == ByThreshold {
		spread.Above = sumAbove(group, spread.Threshold())
	}
	return c.Fit(spread)
}

// RoundTo snaps any part of a group to its grid. steps may be nil; otherwise it receives each weight's scale.
func (c *Code) RoundTo(dst, steps, src []float32, to Grid) (clipped int) {
	fill(steps, to.Step)
	switch {
	case to.Step == 0:
		fill(dst, to.Offset)
	case c.Levels == Signs:
		return roundToSigns(dst, src, to.Step, to.Threshold)
	case c.Levels == Floats:
		return roundToFloats(dst, src, to.Step, c.Format)
	case c.Levels == NF4:
		roundToTable(dst, src, to.Step, &NF4Levels, &NF4Borders)
	default:
		return roundEvenly(dst, src, to.Step, to.Offset, c.Lowest, c.Highest)
	}
	return 0
}

func (c *Code) roundGroup(dst, steps, src []float32) (clipped int) {
	switch c.Rule {
	case AsQ8:
		return roundQ8(dst, steps, src)
	case AsQ4K:
		return roundQ4K(dst, steps, src)
	case AsQ6K:
		return roundQ6K(dst, steps, src)
	}
	return c.RoundTo(dst, steps, src, c.FitTo(src))
}

func fill(values []float32, with float32) {
	for i := range values {
		values[i] = with
	}
}
