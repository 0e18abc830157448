package verdict

import (
	"context"
	"fmt"
	"math"
	"slices"
)

const (
	// cancellation is the share of a change's energy that is lost in float64 when a fit is subtracted from it.
	cancellation = 1e-12
	// fewProducts is the share of B's energy that a few multiplications in float32 get wrong.
	fewProducts = 1e-14
	// floorMargin allows for the rounding floor being an expectation.
	floorMargin = 1.5
	// mostRefits bounds the passes that fit rows and columns in turn.
	mostRefits = 16
)

// explained is the energy that the line's best factor takes out of its change.
func (l *line) explained() float64 {
	if l.aa == 0 {
		return 0
	}
	return l.ad * l.ad / l.aa
}

func (l *line) factor() float64 {
	if l.aa == 0 {
		return 1
	}
	return 1 + l.ad/l.aa
}

// fit is what is left of a change when each line of A has its best factor.
type fit struct {
	left, floor     float64
	edited, touched int64
}

func fitOf(lines []line) (f fit) {
	for i := range lines {
		f.left += lines[i].dd - lines[i].explained()
		f.floor += lines[i].floor
		if lines[i].edited > 0 {
			f.edited += lines[i].edited
			f.touched++
		}
	}
	return f
}

// isRounding allows for A having been rounded to B's type before it was scaled.
func (x *examination) isRounding(left float64) bool {
	floor := x.whole.floor
	if x.gridA.relative <= x.gridB.relative {
		floor *= 2
	}
	return left <= floorMargin*floor+cancellation*x.SumDD+fewProducts*x.SumBB && left <= x.SumDD/2
}

// hasLinesToFit asks that each factor answers for enough values to mean something.
func (x *examination) hasLinesToFit(of side) bool {
	return x.lines[of] != nil && x.length(of) > 1 && x.length(of.other()) >= fewestForPattern/2
}

func (x *examination) rescaling(ctx context.Context) (*Verdict, error) {
	if x.Finite >= fewestForPattern/2 && 2*x.whole.edited >= x.whole.kept && x.isRounding(x.whole.dd-x.whole.explained()) {
		factor := factorText(x.whole.factor())
		return finding(Rescaled, "by "+factor, "B is A × %s, and what is left is no more than rounding to %s.",
			factor, x.gridB.dtype), nil
	}
	for _, of := range sides {
		found := fitOf(x.lines[of])
		isDense := 3*found.edited >= found.touched*x.length(of.other())
		if x.hasLinesToFit(of) && isDense && x.isRounding(found.left) {
			return x.rescaledLines(of), nil
		}
	}
	if 3*x.whole.edited < x.whole.kept || x.scheme != "" {
		return nil, nil
	}
	factors, left, err := x.fitScaling(ctx)
	if err != nil || factors[rows] == nil || !x.isRounding(left) {
		return nil, err
	}
	return finding(Rescaled, "row by row and column by column",
		"B is A with a factor for each row and one for each column, and what is left is no more than rounding to %s.",
		x.gridB.dtype), nil
}

func (x *examination) rescaledLines(of side) *Verdict {
	touched := x.touched(of)
	factors := make([]float64, len(touched))
	for i, number := range touched {
		factors[i] = x.lines[of][number].factor()
	}
	by := factorText(slices.Min(factors))
	if most := factorText(slices.Max(factors)); most != by {
		by = fmt.Sprintf("%s to %s", by, most)
	}
	which := "each " + of.noun()
	if 2*int64(len(touched)) <= x.length(of) {
		which = numbered(of.noun(), touched)
	}
	return finding(Rescaled, fmt.Sprintf("%s by %[1]s", of.noun()),
		"B is A with %s multiplied by %s, and what is left is no more than rounding to %s.", which, by, x.gridB.dtype)
}

// fitScaling fits rows and columns in turn, and gives the energy that they leave. It gives no factors if neither side
// alone explains much.
func (x *examination) fitScaling(ctx context.Context) (factors scaling, left float64, err error) {
	if !x.hasLinesToFit(rows) || !x.hasLinesToFit(columns) {
		return factors, x.SumDD, nil
	}
	of := rows
	if fitOf(x.lines[columns]).left < fitOf(x.lines[rows]).left {
		of = columns
	}
	if left = fitOf(x.lines[of]).left; left > 0.8*x.SumDD {
		return factors, x.SumDD, nil
	}
	factors = scaling{slices.Repeat([]float64{1}, len(x.lines[rows])), slices.Repeat([]float64{1}, len(x.lines[columns]))}
	current, before := x.survey, math.Inf(1)
	for refit := 0; ; refit++ {
		for i := range factors[of] {
			factors[of][i] *= current.lines[of][i].factor()
		}
		if refit == mostRefits || refit > 1 && left > before/2 || x.isRounding(left) {
			return factors, left, nil
		}
		if current, err = takeSurvey(ctx, x.engine, x.sheet, &x.census, factors); err != nil {
			return factors, left, err
		}
		of = of.other()
		before, left = left, fitOf(current.lines[of]).left
	}
}
