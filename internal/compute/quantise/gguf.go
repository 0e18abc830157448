package quantise

import (
	"math"
	"slices"
)

// The searches of the K-quants run on eight sub-blocks side by side. Each keeps its sums in float32 and in the order
// of its weights: near ties are common, and only so do they fall as they do in a file from llama.cpp.

// A K-quant's group is a SuperBlock of weights, and each of its sub-blocks has a step of its own.
const (
	SuperBlock = 256
	Q4SubBlock = 32
	Q6SubBlock = 16
)

const (
	laneCount     = 8
	q4Top, q6Half = 15, 32
	// negligible is the magnitude under which Q6_K stores zeros.
	negligible = 1e-15
)

// lanes holds one number for each of eight sub-blocks.
type lanes [laneCount]float32

type affineBlock struct{ values, weights, levels [Q4SubBlock]lanes }

// affineSums are weighted sums of the level, of its square, and of its product with the value.
type affineSums struct{ level, square, product lanes }

func roundQ8(dst, steps, src []float32) (clipped int) {
	exact := ExtentOf(src).AbsMax() / 127
	step := toHalf(exact)
	fill(steps, step)
	if step == 0 {
		clear(dst)
		return 0
	}
	roundTiesAway(dst, src, 1/exact, step)
	return 0
}

// roundSubBlock snaps sub-block number j to its grid.
func roundSubBlock(dst, steps, src []float32, j, size int, to Grid, lowest, highest float32) (clipped int) {
	start, end := j*size, (j+1)*size
	if steps != nil {
		fill(steps[start:end], abs(to.Step))
	}
	if to.Step == 0 {
		fill(dst[start:end], to.Offset)
		return 0
	}
	return roundEvenly(dst[start:end], src[start:end], to.Step, to.Offset, lowest, highest)
}

func roundQ4K(dst, steps, src []float32) (clipped int) {
	scales, depths := searchAffine(src)
	for j := range depths {
		depths[j] = -depths[j]
	}
	scales, depths = inSixBits(scales), inSixBits(depths)
	for j := range laneCount {
		clipped += roundSubBlock(dst, steps, src, j, Q4SubBlock, Grid{Step: scales[j], Offset: -depths[j]}, 0, q4Top)
	}
	return clipped
}

// inSixBits rounds to sixty-thirds of the largest, which is kept in half precision.
func inSixBits(values lanes) (rounded lanes) {
	const top = 63
	largest := slices.Max(values[:])
	if !(largest > 0) {
		return rounded
	}
	unit, inverse := toHalf(largest/top), top/largest
	for j, value := range values {
		rounded[j] = unit * min(max(nearest(float32(inverse*value)), 0), top)
	}
	return rounded
}

// searchAffine tries 21 stretches of the codes over each sub-block, fits a line to each by weighted least squares, and
// keeps the best. A line never starts above zero.
func searchAffine(src []float32) (step, low lanes) {
	var block affineBlock
	high, sumWeights, sumValues := block.load(src, &low)

	var inverse, best, loss, trialStep, trialLow lanes
	var sums affineSums
	for lane := range inverse {
		inverse[lane] = q4Top / (high[lane] - low[lane])
		step[lane] = 1 / inverse[lane]
	}
	fitAffine(&block, &low, &inverse, &sums)
	affineLoss(&block, &low, &step, &best)
	for trial := range 21 {
		reach := -1 + float32(0.1*float32(trial)) + q4Top
		for lane := range inverse {
			inverse[lane] = reach / (high[lane] - low[lane])
		}
		fitAffine(&block, &low, &inverse, &sums)
		for lane := range inverse {
			trialStep[lane], trialLow[lane] = sums.line(lane, sumWeights[lane], sumValues[lane])
		}
		affineLoss(&block, &trialLow, &trialStep, &loss)
		for lane := range loss {
			if loss[lane] < best[lane] {
				best[lane], step[lane], low[lane] = loss[lane], trialStep[lane], trialLow[lane]
			}
		}
	}
	return step, low
}

// load weighs each value by its magnitude plus its sub-block's RMS. A constant sub-block that is not positive has
// no range: its losses are NaN, so that no trial wins and its step stays 0.
func (b *affineBlock) load(src []float32, low *lanes) (high, sumWeights, sumValues lanes) {
	for lane := range laneCount {
		values := src[lane*Q4SubBlock:][:Q4SubBlock]
		var squares, weights, weighted float32
		for _, value := range values {
			squares += float32(value * value)
		}
		rms := float32(math.Sqrt(float64(squares / Q4SubBlock)))
		for i, value := range values {
			weight := rms + abs(value)
			b.values[i][lane], b.weights[i][lane] = value, weight
			weights += weight
			weighted += float32(weight * value)
		}
		spread := ExtentOf(values)
		low[lane], high[lane] = min(spread.Low, 0), spread.High
		sumWeights[lane], sumValues[lane] = weights, weighted
	}
	return high, sumWeights, sumValues
}

// line solves one lane's normal equations. Its step is NaN if they are singular.
func (s *affineSums) line(lane int, sumWeights, sumValues float32) (step, low float32) {
	level, square, product := s.level[lane], s.square[lane], s.product[lane]
	determinant := float32(sumWeights*square) - float32(level*level)
	if !(determinant > 0) {
		return float32(math.NaN()), 0
	}
	low = (float32(square*sumValues) - float32(level*product)) / determinant
	if low > 0 {
		return product / square, 0
	}
	return (float32(sumWeights*product) - float32(sumValues*level)) / determinant, low
}

func roundQ6K(dst, steps, src []float32) (clipped int) {
	first, second := searchSigned(src[:SuperBlock/2]), searchSigned(src[SuperBlock/2:])
	var scales [2 * laneCount]float32
	copy(scales[:], first[:])
	copy(scales[laneCount:], second[:])
	largest := furthestFromZero(scales[:])
	inverse := -128 / largest
	unit := toHalf(1 / inverse)
	for j, scale := range scales {
		var to Grid
		if abs(largest) >= negligible {
			to.Step = unit * min(nearest(float32(inverse*scale)), 127)
		}
		clipped += roundSubBlock(dst, steps, src, j, Q6SubBlock, to, -q6Half, q6Half-1)
	}
	return clipped
}

// searchSigned puts each sub-block's extreme near the code −32, in 19 ways, and keeps the scale that fits best.
func searchSigned(src []float32) (step lanes) {
	var values [Q6SubBlock]lanes
	var extreme, inverse, product, square, best lanes
	for lane := range laneCount {
		subBlock := src[lane*Q6SubBlock:][:Q6SubBlock]
		for i, value := range subBlock {
			values[i][lane] = value
		}
		extreme[lane] = furthestFromZero(subBlock)
	}
	for _, tenths := range [...]float32{0, -9, -8, -7, -6, -5, -4, -3, -2, -1, 1, 2, 3, 4, 5, 6, 7, 8, 9} {
		reach := q6Half + float32(0.1*tenths)
		for lane := range inverse {
			inverse[lane] = -reach / extreme[lane]
		}
		fitSigned(&values, &inverse, &product, &square)
		for lane, sum := range product {
			if square[lane] > 0 && (tenths == 0 || sum*sum > best[lane]*square[lane]) {
				step[lane] = sum / square[lane]
				best[lane] = step[lane] * sum
			}
		}
	}
	for lane := range step {
		if abs(extreme[lane]) < negligible {
			step[lane] = 0
		}
	}
	return step
}

// furthestFromZero is the first value of the largest magnitude.
func furthestFromZero(values []float32) float32 {
	spread := ExtentOf(values)
	if spread.High > -spread.Low {
		return spread.High
	}
	if spread.High < -spread.Low {
		return spread.Low
	}
	for _, value := range values {
		if abs(value) == spread.High {
			return value
		}
	}
	return 0
}
