package probes

import (
	"math"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// tally computes the statistics of values whose bytes come in pieces. It adds them one by one in their order, so
// that no bit of a sum depends on where the pieces were cut.
type tally struct {
	dtype   tensor.DType
	summary stats.Summary
	// cut is the start of a value whose other bytes are in the next piece.
	cut []byte
}

func (t *tally) add(piece []byte) {
	width := t.dtype.Bits() / 8
	if len(t.cut) > 0 {
		taken := min(width-len(t.cut), len(piece))
		if t.cut, piece = append(t.cut, piece[:taken]...), piece[taken:]; len(t.cut) < width {
			return
		}
		t.addWhole(t.cut, width)
	}
	whole := len(piece) / width * width
	t.addWhole(piece[:whole], width)
	t.cut = append(t.cut[:0], piece[whole:]...)
}

func (t *tally) addWhole(data []byte, width int) {
	const batch = 4096
	values, release := tensor.Scratch[float64](batch)
	defer release()
	for len(data) > 0 {
		count := min(len(data)/width, batch)
		tensor.Decode(t.dtype, data[:count*width], values[:count])
		t.addValues(values[:count])
		data = data[count*width:]
	}
}

// addValues leaves out the octaves, which a run does not record and which are most of the work of Summary.Add.
func (t *tally) addValues(values []float64) {
	s := &t.summary
	for _, value := range values {
		switch {
		case math.IsNaN(value):
			s.NaN++
			continue
		case math.IsInf(value, 0):
			s.Inf++
			continue
		case value == 0:
			s.Zero++
		}
		if s.Finite == 0 || value < s.Min {
			s.Min = value
		}
		if s.Finite == 0 || value > s.Max {
			s.Max = value
		}
		square := value * value
		s.Finite++
		s.Sum += value
		s.SumAbs += math.Abs(value)
		s.SumSquares += square
		s.SumFourths += square * square
	}
}

// numbers are the ten of the format, with nil for those that have no finite value.
func (t *tally) numbers() []*float64 {
	s := &t.summary
	all := [tmrun.StatsCount]float64{
		float64(s.Finite), float64(s.NaN), float64(s.Inf), float64(s.Zero), s.Min, s.Max, s.Sum, s.SumAbs, s.SumSquares, s.SumFourths,
	}
	if s.Finite == 0 {
		all[4], all[5] = math.NaN(), math.NaN()
	}
	numbers := make([]*float64, len(all))
	for i := range all {
		if stats.IsFinite(all[i]) {
			numbers[i] = &all[i]
		}
	}
	return numbers
}
