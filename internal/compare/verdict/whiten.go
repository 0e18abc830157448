package verdict

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

// whitened is a change with its rows and columns scaled so that all have about the same rounding noise, which leaves
// its rank as it is. Without that, one row of large weights would stand out of the noise as a direction of its own.
type whitened struct {
	factors scaling
	energy  float64
	// noises are that of storing B, and that of rounding twice: the update may have been added to a wider A than is
	// stored, or to A as it was loaded in B's type.
	noises [2]noise
}

// noise is a matrix of independent errors.
type noise struct {
	// energy is the expected one, and edge a bound on the largest singular value.
	energy, edge float64
}

// variances are summed for each row and each column.
type variances [2][]float64

func newVariances(height, width int64) variances {
	return variances{make([]float64, height), make([]float64, width)}
}

func (v variances) merge(part variances, at tensor.Box) {
	for of, first := range [...]int64{rows: at.Row, columns: at.Col} {
		for i, variance := range part[of] {
			v[of][first+int64(i)] += variance
		}
	}
}

func (v variances) noise() (n noise) {
	for _, variance := range v[rows] {
		n.energy += variance
	}
	// Independent errors have a largest singular value of about their longest row plus their longest column.
	n.edge = edgeMargin * (math.Sqrt(slices.Max(v[rows])) + math.Sqrt(slices.Max(v[columns])))
	return n
}

func (x *examination) whiten(ctx context.Context) (white whitened, err error) {
	for _, of := range sides {
		white.factors[of] = make([]float64, len(x.lines[of]))
		// A line of tiny weights must not be raised so far that its share of the update drowns the others.
		least := x.whole.floor / float64(len(x.lines[of])) / 100
		for i, sums := range x.lines[of] {
			if sums.dd > 0 {
				white.factors[of][i] = 1 / math.Sqrt(max(sums.floor, least))
			}
		}
	}
	// This keeps the values near 1, so that float32 holds their squares.
	linalg.Scale(white.factors[rows], x.whole.floor/math.Sqrt(x.SumDD))
	coarser := x.gridB
	if x.gridA.isCoarserThan(x.gridB) {
		coarser = x.gridA
	}
	type tally struct {
		tensor.Box
		ofB, ofBoth variances
		energy      float64
	}
	ofB, ofBoth := newVariances(x.length(rows), x.length(columns)), newVariances(x.length(rows), x.length(columns))
	err = scan(ctx, x.engine, x.sheet, func(p *piece) tally {
		t := tally{Box: p.Box, ofB: newVariances(p.Rows, p.Cols), ofBoth: newVariances(p.Rows, p.Cols)}
		for i := range p.Rows {
			a, b := p.row(i)
			for j, factor := range white.factors[columns][p.Col:][:p.Cols] {
				factor *= white.factors[rows][p.Row+i]
				change, weight := b[j]-a[j], factor*factor
				t.energy += change * change * weight
				variance := x.noiseOf(b[j], change) * weight
				t.ofB[rows][i] += variance
				t.ofB[columns][j] += variance
				variance += coarser.variance(a[j]) * weight
				t.ofBoth[rows][i] += variance
				t.ofBoth[columns][j] += variance
			}
		}
		return t
	}, func(t tally) {
		white.energy += t.energy
		ofB.merge(t.ofB, t.Box)
		ofBoth.merge(t.ofBoth, t.Box)
	})
	white.noises = [2]noise{ofB.noise(), ofBoth.noise()}
	return white, err
}

// noiseOf is the variance that a merge leaves in one value: it rounds the update, having summed it in float32, and then
// the result.
func (x *examination) noiseOf(b, change float64) float64 {
	const summing = 1e-6
	return x.gridB.variance(b) + x.gridB.variance(change) + summing*summing*change*change
}

func (s *sheet) longSide() side {
	if s.length(columns) > s.length(rows) {
		return columns
	}
	return rows
}

// whitenedLines streams the lines of the long side.
func (x *examination) whitenedLines(factors scaling) linalg.Lines {
	long := x.longSide()
	width := x.length(long.other())
	read := func(ctx context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error) {
		box := tensor.Box{Row: first, Rows: int64(count), Cols: width}
		if long == columns {
			box = box.Transposed()
		}
		values := compute.MatrixOf(room, int(box.Rows), int(box.Cols))
		cut := box.CutInto(pieceValues, 1)
		for i := range cut.Len() {
			err := x.lend(ctx, cut.Piece(i), func(p *piece) {
				for row := range p.Rows {
					a, b := p.row(row)
					out, factor := values.Row(int(p.Row - box.Row + row))[p.Col-box.Col:], factors[rows][p.Row+row]
					for j, ofColumn := range factors[columns][p.Col:][:p.Cols] {
						out[j] = float32((b[j] - a[j]) * factor * ofColumn)
					}
				}
			})
			if err != nil {
				return values, err
			}
		}
		if long == columns {
			return values.T(), nil
		}
		return values, nil
	}
	return linalg.Lines{Count: x.length(long), Width: int(width), Read: read}
}
