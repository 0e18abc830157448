package verdict

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/tensor"
)

const (
	// Up to mostExact singular values are all found. Of more, firstEstimated are estimated, and then mostEstimated if
	// those hold at least promisingShare of the energy.
	mostExact, firstEstimated, mostEstimated = 1536, 72, 264
	promisingShare                           = 0.2
	// An estimate is blind below this share of the largest value, since it squares in float32.
	estimateNoise = 2e-3
	// edgeMargin keeps the largest value of noise below the edge.
	edgeMargin = 1.05
	// A rank that is not most of the energy counts only if the next value is smaller by cliff or more.
	cliff = 1.3
)

// whitened is a change with its rows and columns scaled so that all have about the same rounding noise, which leaves
// its rank as it is. Without that, one row of large weights would stand out of the noise as a direction of its own.
type whitened struct {
	factors scaling
	energy  float64
	// floor is the expected energy of the noise, and edge a bound on its largest singular value.
	floor, edge float64
}

// spectrum is the top singular values of a whitened change.
type spectrum struct {
	whitened
	values []float64
	// blind is the share of the first value below which the others say nothing.
	blind float64
}

func (x *examination) lowRank(ctx context.Context) (*Verdict, error) {
	// Rows that did not change lower the rank, and say nothing of the others.
	most := min(len(x.touched(rows)), len(x.touched(columns))) / 2
	if most < 2 || x.scheme != "" {
		return nil, nil
	}
	white, err := x.whiten(ctx)
	if err != nil || !(white.energy > 0) || math.IsInf(white.energy, 0) {
		return nil, err
	}
	for _, top := range []int{firstEstimated, mostEstimated} {
		found, err := x.spectrum(ctx, white, top)
		if err != nil || len(found.values) == 0 {
			return nil, err
		}
		tried := min(most, len(found.values)-1)
		if verdict := x.judgeRank(found, tried); verdict != nil {
			return verdict, nil
		}
		if x.doubt = fmt.Sprintf("No rank up to %d explains it.", tried); x.SumDD < 4*x.whole.floor {
			x.doubt = "It is too close to the noise of rounding to show a rank."
		}
		if tried == most || found.energy-found.beyond(tried) < promisingShare*found.energy {
			break
		}
	}
	return nil, nil
}

func (x *examination) judgeRank(found *spectrum, most int) *Verdict {
	// If A was rounded from wider weights than the update was added to, its error is in the change too.
	for _, noise := range []float64{1, 1 + x.floorA/x.whole.floor} {
		rank, fits := found.rank(noise, most)
		if !fits {
			continue
		}
		narrow := x.gridB.dtype
		if noise > 1 && x.gridA.isCoarserThan(x.gridB) {
			narrow = x.gridA.dtype
		}
		edge := found.edgeAt(noise)
		verdict := finding(LowRank, fmt.Sprint("by rank ", rank), "The change (%s) has rank %d: its weakest direction is %s× the most "+
			"that rounding to %s can make, and what lies beyond is %s of the energy, which that rounding explains.",
			x.size(), rank, figure(found.values[rank-1]/edge), narrow, percent(found.beyond(rank)/found.energy))
		if found.values[rank-1] < 2*edge {
			verdict.Evidence += " Weaker directions would be lost in that noise, so the true rank may be higher."
		}
		verdict.Rank = rank
		return verdict
	}
	return nil
}

func (s *spectrum) edgeAt(noise float64) float64 {
	return max(edgeMargin*s.edge*math.Sqrt(noise), s.blind*s.values[0])
}

// beyond is the energy that the top values leave.
func (s *spectrum) beyond(rank int) float64 {
	left := s.energy
	for _, value := range s.values[:rank] {
		left -= value * value
	}
	return max(left, 0)
}

// rank counts the directions that stand above the noise, and says whether the noise explains all else.
func (s *spectrum) rank(noise float64, most int) (rank int, fits bool) {
	edge, floor := s.edgeAt(noise), noise*s.floor
	for rank < len(s.values) && s.values[rank] > edge {
		rank++
	}
	if rank == 0 || rank == len(s.values) {
		return 0, false
	}
	rank = s.withoutEchoes(rank, floor)
	left := s.beyond(rank)
	isClear := left <= s.energy/5 || left <= s.energy*4/5 && s.values[rank-1] >= cliff*s.values[rank]
	return rank, rank <= most && isClear && left <= floorMargin*floor+s.blind*s.blind*s.energy*10
}

// withoutEchoes drops weak directions beyond a steep fall. Where an update is about as small as the steps that it is
// rounded to, the error follows the update, and so adds its powers as faint directions of their own.
func (s *spectrum) withoutEchoes(rank int, floor float64) int {
	const steep, echoShare, faintUpdate = 3, 0.15, 30
	if s.energy > faintUpdate*floor {
		return rank
	}
	for fewer := 1; fewer < rank; fewer++ {
		if s.values[fewer-1] >= steep*s.values[fewer] && s.beyond(fewer)-s.beyond(rank) <= echoShare*floor {
			return fewer
		}
	}
	return rank
}

func (x *examination) whiten(ctx context.Context) (white whitened, err error) {
	var noise [2][]float64
	for _, of := range sides {
		noise[of], white.factors[of] = make([]float64, len(x.lines[of])), make([]float64, len(x.lines[of]))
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
	type tally struct {
		first  [2]int64
		noise  [2][]float64
		energy float64
	}
	err = scan(ctx, x.engine, x.sheet, func(p *piece) tally {
		t := tally{first: [2]int64{p.Row, p.Col}, noise: [2][]float64{make([]float64, p.Rows), make([]float64, p.Cols)}}
		for i := range p.Rows {
			a, b := p.row(i)
			for j, factor := range white.factors[columns][p.Col:][:p.Cols] {
				factor *= white.factors[rows][p.Row+i]
				change := b[j] - a[j]
				variance := x.noiseOf(b[j], change) * factor * factor
				t.noise[rows][i] += variance
				t.noise[columns][j] += variance
				t.energy += change * change * factor * factor
			}
		}
		return t
	}, func(t tally) {
		white.energy += t.energy
		for _, of := range sides {
			for i, variance := range t.noise[of] {
				noise[of][t.first[of]+int64(i)] += variance
			}
		}
	})
	for _, variance := range noise[rows] {
		white.floor += variance
	}
	// Independent errors have a largest singular value of about their longest row plus their longest column.
	white.edge = math.Sqrt(slices.Max(noise[rows])) + math.Sqrt(slices.Max(noise[columns]))
	return white, err
}

// noiseOf is the variance that a merge leaves in one value: it rounds the update, having summed it in float32, and then
// the result.
func (x *examination) noiseOf(b, change float64) float64 {
	const summing = 1e-6
	return x.gridB.variance(b) + x.gridB.variance(change) + summing*summing*change*change
}

func (x *examination) spectrum(ctx context.Context, white whitened, top int) (*spectrum, error) {
	lines := x.whitenedLines(white.factors)
	if lines.Width <= mostExact {
		svd, err := x.engine.ExactSVD(ctx, lines, 0)
		return &spectrum{white, svd.Values, 1e-6}, err
	}
	if top = min(top, linalg.MostEstimated(lines.Width)); top == 0 {
		return &spectrum{}, nil
	}
	svd, err := x.engine.EstimateSVD(ctx, lines, top)
	return &spectrum{white, svd.Values, estimateNoise}, err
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

// spectrumWork is about how many multiply-adds the first spectrum of a sheet takes.
func spectrumWork(s *sheet) float64 {
	long, short := s.length(s.longSide()), int(s.length(s.longSide().other()))
	if short <= mostExact {
		return linalg.ExactWork(long, short, 0)
	}
	return linalg.EstimateWork(long, short, firstEstimated)
}
