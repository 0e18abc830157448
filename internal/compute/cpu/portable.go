package cpu

import (
	"math"
	"math/bits"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/stats"
)

// portable works in float64, which holds the fourth power of any narrower value.
type portable struct{}

func (portable) Name() string { return "cpu (Go)" }

func (portable) Summarise(block compute.Block, out compute.BlockStats) {
	tally, _ := tallies.Get().(*tally)
	defer tallies.Put(tally)
	forEachBand(block, out, func(band region) {
		for index := range band.Tiles {
			tally.summarise(band.tiles(index, 1))
		}
	})
}

const (
	mantissaBits  = 52
	exponentCount = 1 << 11
	binCount      = exponentCount + mantissaBits + 1
)

// tally is the working memory for one tile.
type tally struct {
	summary stats.Summary
	bins    [binCount]uint16
	values  [tileSide]float64
}

var tallies = sync.Pool{New: func() any { return new(tally) }}

// summarise takes a region of one tile.
func (t *tally) summarise(tile region) {
	t.summary = stats.Summary{Min: math.MaxFloat64, Max: -math.MaxFloat64}
	clear(t.bins[:])
	values := t.values[:tile.Cols]
	for row := range tile.Rows {
		widen(tile.DType, tile.row(row), values)
		squares := t.addRow(values, tile.ColSquares)
		tile.RowSquares[row] += squares
		t.summary.SumSquares += squares
	}
	t.finish(tile.Rows * tile.Cols)
	tile.Tiles[0] = t.summary
}

// addRow returns the sum of the squares of the finite values. Its loop makes no calls, so that the sums stay in
// registers.
func (t *tally) addRow(values, colSquares []float64) (squares float64) {
	var sum, sumAbs, fourths float64
	s := &t.summary
	colSquares = colSquares[:len(values)]
	for col, value := range values {
		// New extremes are rare, and NaN and Inf fail the same test, so they cost ordinary values nothing.
		if usual := value >= s.Min && value <= s.Max; !usual {
			if math.IsNaN(value) {
				s.NaN++
				continue
			}
			if math.IsInf(value, 0) {
				s.Inf++
				continue
			}
			s.Min, s.Max = min(s.Min, value), max(s.Max, value)
		}
		magnitude := math.Abs(value)
		square := value * value
		t.bins[binOf(magnitude)]++
		sum += value
		sumAbs += magnitude
		squares += square
		fourths += square * square
		colSquares[col] += square
	}
	s.Sum += sum
	s.SumAbs += sumAbs
	s.SumFourths += fourths
	return squares
}

// binOf is the exponent field, which is 0 for zeros; the octaves of subnormals follow the finite exponents.
func binOf(magnitude float64) uint64 {
	pattern := math.Float64bits(magnitude)
	// Zero wraps round and fails this test: a branch on zeros would be mispredicted all through a sparse tile.
	if subnormal := pattern-1 < 1<<mantissaBits-1; subnormal {
		return exponentCount + uint64(bits.Len64(pattern))
	}
	return pattern >> mantissaBits
}

func (t *tally) finish(count int) {
	s := &t.summary
	s.Finite = int64(count) - s.NaN - s.Inf
	s.Zero = int64(t.bins[0])
	if s.Finite == s.Zero {
		s.Min, s.Max = 0, 0
		return
	}
	s.Min, s.Max = positiveZero(s.Min), positiveZero(s.Max)
	s.Octaves.Top = math.Ilogb(s.AbsMax())
	floor := math.Ldexp(1, s.Octaves.Top)
	for octave := 0; octave < stats.OctaveCount && floor > 0; octave++ {
		s.Octaves.Counts[octave] = int64(t.bins[binOf(floor)])
		floor /= 2
	}
}

// positiveZero turns −0 into +0.
func positiveZero(value float64) float64 {
	if value == 0 {
		return 0
	}
	return value
}
