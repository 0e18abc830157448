package ops

import (
	"context"
	"math"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/tensor"
)

// A magnitude is a float32's bits without the sign, which sort as the sizes do. A selection finds its high bits in one
// read and its low bits in another.
const (
	signBit       = 1 << 31
	infinityBits  = 0x7f80_0000
	lowBits       = 15
	fineBins      = 1 << lowBits
	coarseBins    = signBit >> lowBits
	finiteBins    = infinityBits >> lowBits
	mostSections  = 16
	allPositions  = math.MaxInt64
	largestFinite = infinityBits - 1
)

func magnitudeOf(value float32) uint32 { return math.Float32bits(value) &^ signBit }

func isFiniteValue(value float32) bool { return magnitudeOf(value) < infinityBits }

// cutoff divides finite values into the largest and the rest. Among equals, an earlier position counts as larger.
type cutoff struct {
	Magnitude uint32
	// Until is the first position at which a value of exactly that magnitude is not among the largest.
	Until int64
}

// size is the magnitude as a number.
func (c cutoff) size() float32 { return math.Float32frombits(c.Magnitude) }

// admits reports whether a value is among the largest. NaN and ±Inf are, so that pruning never hides them.
func (c cutoff) admits(value float32, position int64) bool {
	magnitude := magnitudeOf(value)
	return magnitude > c.Magnitude || magnitude == c.Magnitude && position < c.Until
}

// keepLargest makes 0 of the values that it does not admit. start is the position of the first.
func (c cutoff) keepLargest(values []float32, start int64) {
	tied := c.tiedIn(values, start)
	vector.KeepMagnitudes(values[:tied], c.Magnitude, infinityBits)
	vector.KeepMagnitudes(values[tied:], c.Magnitude+1, infinityBits)
}

// dropLargest makes 0 of the finite values that it admits.
func (c cutoff) dropLargest(values []float32, start int64) {
	tied := c.tiedIn(values, start)
	vector.KeepMagnitudes(values[:tied], 0, c.Magnitude)
	vector.KeepMagnitudes(values[tied:], 0, c.Magnitude+1)
}

func (c cutoff) tiedIn(values []float32, start int64) int64 {
	return min(max(c.Until-start, 0), int64(len(values)))
}

// ranking orders some quantity of a call's positions by magnitude.
type ranking struct {
	call Call
	// name says what is ranked, such as "magnitudes". It tells rankings of the same tensors apart.
	name string
	// rowLength is as in a definition.
	rowLength int64
	// of gives the quantity for a run. It may return one of the run's slices, and what it returns may be overwritten.
	of func(in *run) []float32
}

// largest finds the cutoff that admits exactly floor(share × n) of the n finite values.
func (r ranking) largest(share float64) *pass[cutoff] {
	return r.cutoffAt(func(finite int64) int64 { return shareOf(share, finite) }, share)
}

func shareOf(share float64, count int64) int64 { return int64(share * float64(count)) }

// cutoffAt finds the cutoff that admits exactly count(n) of the n finite values. The settings are all else that count
// depends on. It reads the tensors twice, or once if they were ranked before, and a section more where there are ties.
func (r ranking) cutoffAt(count func(finite int64) int64, settings ...any) *pass[cutoff] {
	return r.cutoffAfter(r.census(), count, settings...)
}

// cutoffAfter is cutoffAt for cutoffs that share a census.
func (r ranking) cutoffAfter(counted *pass[census], count func(finite int64) int64, settings ...any) *pass[cutoff] {
	return newPass(r.call, "Cut-off of "+r.name, func(ctx context.Context) (cutoff, error) {
		if err := counted.Run(ctx); err != nil {
			return cutoff{}, err
		}
		finite := counted.result().finite()
		wanted := count(finite)
		switch {
		case wanted <= 0:
			return cutoff{Magnitude: largestFinite}, nil
		case wanted > finite:
			return cutoff{Until: allPositions}, nil
		}
		bin, inBin := counted.result().binOf(wanted)
		return r.refine(ctx, bin, inBin)
	}, append(settings, r.rowLength)...)
}

// census counts the finite values by their high bits. It lists the bins that hold any, the largest first.
type census struct {
	Bins   []uint32
	Counts []int64
}

func (r ranking) census() *pass[census] {
	return newPass(r.call, "Histogram of "+r.name, func(ctx context.Context) (found census, err error) {
		totals := make([]int64, finiteBins)
		err = scanSpan(ctx, r.call, r.whole(), func(counts *[coarseBins]uint32, in *run) {
			for _, value := range r.of(in) {
				counts[magnitudeOf(value)>>lowBits]++
			}
		}, func(counts *[coarseBins]uint32) {
			for bin := range totals {
				totals[bin] += int64(counts[bin])
			}
		})
		for bin := finiteBins - 1; bin >= 0; bin-- {
			if totals[bin] > 0 {
				found.Bins, found.Counts = append(found.Bins, uint32(bin)), append(found.Counts, totals[bin])
			}
		}
		return found, err
	}, r.rowLength)
}

func (r ranking) whole() span { return span{count: r.call.Shape().Count(), rowLength: r.rowLength} }

func (c census) finite() (total int64) {
	for _, count := range c.Counts {
		total += count
	}
	return total
}

// zeros counts the values of the lowest bin, which are 0 or below 1e-40.
func (c census) zeros() int64 {
	if last := len(c.Bins) - 1; last >= 0 && c.Bins[last] == 0 {
		return c.Counts[last]
	}
	return 0
}

// binOf finds the value of a rank, from 1 for the largest, and gives its rank within its bin.
func (c census) binOf(rank int64) (bin uint32, inBin int64) {
	i := 0
	for ; rank > c.Counts[i]; i++ {
		rank -= c.Counts[i]
	}
	return c.Bins[i], rank
}

// refine finds the cutoff that admits the wanted largest values of a bin. It counts them by section of the tensor, so
// that only one section is read again to find the last tie.
func (r ranking) refine(ctx context.Context, bin uint32, wanted int64) (cutoff, error) {
	whole := r.whole()
	steps := tensor.CeilDiv(whole.count, whole.stepLength())
	stepsInSection := tensor.CeilDiv(steps, mostSections)
	sections := make([][fineBins]int64, tensor.CeilDiv(steps, stepsInSection))
	var step int64
	err := scanSpan(ctx, r.call, whole, func(counts *[fineBins]uint32, in *run) {
		for _, value := range vector.SelectMagnitudes(r.of(in), bin<<lowBits, (bin+1)<<lowBits) {
			counts[magnitudeOf(value)%fineBins]++
		}
	}, func(counts *[fineBins]uint32) {
		section := &sections[step/stepsInSection]
		for low, count := range counts {
			section[low] += int64(count)
		}
		step++
	})
	if err != nil {
		return cutoff{}, err
	}
	sectionLength := stepsInSection * whole.stepLength()
	for low := fineBins - 1; low >= 0; low-- {
		magnitude := bin<<lowBits | uint32(low)
		for i := range sections {
			section := span{start: int64(i) * sectionLength, rowLength: r.rowLength}
			section.count = min(sectionLength, whole.count-section.start)
			switch tied := sections[i][low]; {
			case tied == wanted:
				return cutoff{Magnitude: magnitude, Until: section.start + section.count}, nil
			case tied > wanted:
				return r.afterTies(ctx, section, magnitude, wanted)
			default:
				wanted -= tied
			}
		}
	}
	return cutoff{}, r.call.refuse("its values changed while they were read").WithCure("open the inputs again")
}

// afterTies is the cutoff that admits the first wanted values of a magnitude in a section.
func (r ranking) afterTies(ctx context.Context, section span, magnitude uint32, wanted int64) (cutoff, error) {
	found := cutoff{Magnitude: magnitude}
	// Offsets from the step's start, since a sparse tensor may be almost all ties.
	type ties struct {
		start   int64
		offsets []int32
	}
	err := scanSpan(ctx, r.call, section, func(part *ties, in *run) {
		if part.offsets == nil {
			part.start = in.start
		}
		for i, value := range r.of(in) {
			if magnitudeOf(value) == magnitude {
				part.offsets = append(part.offsets, int32(in.start-part.start)+int32(i))
			}
		}
	}, func(part *ties) {
		if wanted > 0 && wanted <= int64(len(part.offsets)) {
			found.Until = part.start + int64(part.offsets[wanted-1]) + 1
		}
		wanted -= int64(len(part.offsets))
	})
	return found, err
}
