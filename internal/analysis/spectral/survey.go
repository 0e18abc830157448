package spectral

import (
	"context"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/fault"
	"tensormorph/internal/linalg"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	surveyValues, surveyGrain = 256 << 10, 128
	// mostLines bounds the rows or columns whose means are kept.
	mostLines = 4 << 20
	// surveyWeight is what surveying a value counts for in multiply-adds.
	surveyWeight = 64
)

// survey is what a first reading learns of the rows or the columns of a matrix.
type survey struct {
	Means []float64
	// Spreads are sums of squares about the means.
	Spreads   []float64
	Largest   float64 // magnitude
	NonFinite int64
}

func surveyWork(layout tensor.Layout) float64 { return surveyWeight * float64(layout.Rows*layout.Cols) }

func checkSurvey(layout tensor.Layout, side Side) error {
	if count := side.countIn(layout); count > mostLines {
		return fault.New("", "%d %s are more than the %d that can be centred", count, side, mostLines).
			WithCure("take a slice")
	}
	return nil
}

func takeSurvey(ctx context.Context, engine linalg.Engine, m tensor.Matrix, side Side) (survey, error) {
	type piece struct {
		box tensor.Box
		survey
	}
	whole, cut := newSurvey(side.countIn(m.Layout)), m.Whole().CutInto(surveyValues, surveyGrain)
	err := schedule.Fold(ctx, engine.Scheduler, cut.Len(), 12*surveyValues, func(i int) (piece, error) {
		box := cut.Piece(i)
		values, release := tensor.Scratch[float32](box.Count())
		defer release()
		if err := m.Tensor.Read32(ctx, m.Region(box), values); err != nil {
			return piece{}, err
		}
		engine.Task.Add(surveyWeight * box.Count())
		return piece{box, surveyOf(compute.MatrixOf(values, int(box.Rows), int(box.Cols)), side)}, nil
	}, func(p piece) {
		first, _ := side.of(p.box)
		before, added := side.other().of(p.box)
		whole.merge(p.survey, first, float64(before), float64(added))
	})
	return whole, err
}

func newSurvey(lines int64) survey {
	return survey{Means: make([]float64, lines), Spreads: make([]float64, lines)}
}

func surveyOf(values compute.Matrix[float32], side Side) (s survey) {
	largest, nonFinite := clean(values.Data)
	if side == Rows {
		s = surveyRows(values)
	} else {
		s = surveyCols(values)
	}
	s.Largest, s.NonFinite = largest, nonFinite
	return s
}

func surveyRows(values compute.Matrix[float32]) survey {
	s := newSurvey(int64(values.Rows))
	for row := range values.Rows {
		var mean, spread float64
		for _, value := range values.Row(row) {
			mean += float64(value)
		}
		mean /= float64(values.Cols)
		for _, value := range values.Row(row) {
			deviation := float64(value) - mean
			spread += deviation * deviation
		}
		s.Means[row], s.Spreads[row] = mean, spread
	}
	return s
}

func surveyCols(values compute.Matrix[float32]) survey {
	s := newSurvey(int64(values.Cols))
	means, spreads := s.Means[:values.Cols], s.Spreads[:values.Cols]
	for row := range values.Rows {
		for col, value := range values.Row(row) {
			means[col] += float64(value)
		}
	}
	for col := range means {
		means[col] /= float64(values.Rows)
	}
	for row := range values.Rows {
		for col, value := range values.Row(row) {
			deviation := float64(value) - means[col]
			spreads[col] += deviation * deviation
		}
	}
	return s
}

// merge takes in further values of the lines from first on: added of each, after the before that are in already.
func (s *survey) merge(part survey, first int64, before, added float64) {
	share := added / (before + added)
	means, spreads := s.Means[first:], s.Spreads[first:]
	for i, mean := range part.Means {
		step := mean - means[i]
		means[i] += step * share
		spreads[i] += part.Spreads[i] + step*step*before*share
	}
	s.Largest = max(s.Largest, part.Largest)
	s.NonFinite += part.NonFinite
}

// clean replaces NaN and ±Inf by 0. It returns the largest magnitude that is left, and how many it replaced.
func clean(values []float32) (largest float64, replaced int64) {
	const magnitudeBits, infinityBits = 0x7fffffff, 0x7f800000
	var largestBits uint32
	for i, value := range values {
		bits := math.Float32bits(value) & magnitudeBits
		if bits <= largestBits {
			continue
		}
		if bits < infinityBits {
			largestBits = bits
			continue
		}
		values[i] = 0
		replaced++
	}
	return float64(math.Float32frombits(largestBits)), replaced
}
