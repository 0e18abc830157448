package quantloss

import (
	"context"
	"sync/atomic"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
)

// largestLiveGroup is the most values that are read again for each one that is asked for. Larger groups are few
// enough to be kept in a table.
const largestLiveGroup = 256

// Error is the lazy tensor Q − W, with channel scales taken out of Q.
func Error(env *analysis.Env, w Weights) tensor.Tensor {
	s := &surface{Weights: w, env: env}
	return s.tensor("error", s.fillError)
}

// GroupError is the lazy tensor that has, for each weight, the relative error of its group.
func GroupError(env *analysis.Env, w Weights) (tensor.Tensor, error) {
	height, width, found := w.GroupSides()
	if !found {
		return nil, fault.New("", "the groups of %s are not rectangles in this tensor", w.Quantised.DType()).
			WithCure("look at the error of each weight")
	}
	s := &surface{Weights: w, env: env, isTabled: height*width > largestLiveGroup}
	return s.tensor("group error", s.fillGroups), nil
}

// surface is the Pass of a lazy tensor, and fills it.
type surface struct {
	Weights
	env      *analysis.Env
	isTabled bool
	known    atomic.Pointer[groundwork]
}

// groundwork has an entry for each matrix in each list that it needs.
type groundwork struct {
	scales []Scales
	tables [][]float32
}

func (g *groundwork) scalesOf(matrix int64) Scales {
	if g.scales == nil {
		return Scales{}
	}
	return g.scales[matrix]
}

type filler func(ctx context.Context, m matrix, known *groundwork, box tensor.Box, dst []float32) error

func (s *surface) tensor(what string, fill filler) tensor.Tensor {
	return tensor.NewComputed(tensor.Recipe{
		Shape: s.Original.Shape(), DType: tensor.F32, Key: s.key(what), Width: s.Layout.Cols,
		Inputs:   []tensor.Plane{{Role: "original", Tensor: s.Original}, {Role: "quantised", Tensor: s.Quantised}},
		Grouping: tensor.GroupingOf(s.Quantised), Pass: s,
		Fill: func(ctx context.Context, box tensor.Box, dst []float32) error { return s.fill(ctx, fill, box, dst) },
	})
}

// fill cuts a box of the whole stack at the ends of matrices.
func (s *surface) fill(ctx context.Context, fill filler, box tensor.Box, dst []float32) error {
	known := s.recall()
	if known == nil {
		return fault.New("", "the quantisation error has not been measured yet").WithCure("select the tensor again")
	}
	for end := box.Row + box.Rows; box.Row < end; {
		part := tensor.Box{Row: box.Row % s.Layout.Rows, Col: box.Col, Cols: box.Cols}
		part.Rows = min(end-box.Row, s.Layout.Rows-part.Row)
		if err := fill(ctx, matrix{s.Weights, s.env, box.Row / s.Layout.Rows}, known, part, dst[:part.Count()]); err != nil {
			return err
		}
		box.Row, dst = box.Row+part.Rows, dst[part.Count():]
	}
	return nil
}

func (s *surface) fillError(ctx context.Context, m matrix, known *groundwork, box tensor.Box, dst []float32) error {
	return m.lend(ctx, box, known.scalesOf(m.number), func(b band) error {
		for i, w := range b.original {
			dst[i] = b.quantised[i] - w
		}
		return nil
	})
}

func (s *surface) fillGroups(ctx context.Context, m matrix, known *groundwork, box tensor.Box, dst []float32) error {
	g := s.grid()
	if s.isTabled {
		g.spread(known.tables[m.number], g.whole, box, dst)
		return nil
	}
	return m.lend(ctx, g.hull(box), known.scalesOf(m.number), func(b band) error {
		b.zeroNonFinite()
		sums := g.sum(b).sums
		table := make([]float32, len(sums))
		for i, one := range sums {
			table[i] = float32(one.relF())
		}
		g.spread(table, b.Box, box, dst)
		return nil
	})
}

// spread gives each cell of a box its group's entry in a table, which covers the groups of a hull.
func (g grid) spread(table []float32, hull, box tensor.Box, dst []float32) {
	across := tensor.CeilDiv(hull.Cols, g.cols)
	for row := range box.Rows {
		entries, line := table[(box.Row+row-hull.Row)/g.rows*across:], dst[row*box.Cols:][:box.Cols]
		for col := int64(0); col < box.Cols; {
			group := (box.Col + col - hull.Col) / g.cols
			for end := min(hull.Col+(group+1)*g.cols-box.Col, box.Cols); col < end; col++ {
				line[col] = entries[group]
			}
		}
	}
}

// recall is nil until the pass has run, here or for an equal tensor.
func (s *surface) recall() *groundwork {
	if known := s.known.Load(); known != nil {
		return known
	}
	var known groundwork
	loss, found := Recall(s.env, s.Weights)
	if found && loss.Scaled > 0 {
		known.scales, found = analysis.Recall[[]Scales](s.env, s.Quantised.Identity(), s.key("scales"))
	}
	if found && s.isTabled {
		known.tables, found = analysis.Recall[[][]float32](s.env, s.Quantised.Identity(), s.key("groups"))
	}
	if !found {
		return nil
	}
	s.known.Store(&known)
	return &known
}

func (s *surface) Work() float64 {
	if s.recall() != nil {
		return 0
	}
	return s.Weights.Work()
}

func (s *surface) Run(ctx context.Context) error {
	if s.recall() != nil {
		return nil
	}
	return s.env.Job(ctx, "Quantisation error", 1, func(ctx context.Context, _ *progress.Task) (err error) {
		var known groundwork
		if known.scales, err = ScalesOf(ctx, s.env, s.Weights); err == nil && s.isTabled {
			known.tables, err = analysis.Cached(ctx, s.env, s.Quantised.Identity(), s.key("groups"),
				func(ctx context.Context) ([][]float32, error) { return s.tabulate(ctx, &known) })
		}
		if err == nil {
			s.known.Store(&known)
		}
		return err
	})
}

func (s *surface) tabulate(ctx context.Context, known *groundwork) ([][]float32, error) {
	g, tables := s.grid(), make([][]float32, s.Layout.Matrices)
	look := func(b band) (groupRows, error) {
		b.zeroNonFinite()
		return g.sum(b), nil
	}
	for number := range s.Layout.Matrices {
		groups := gatherer{grid: g, finish: func(_ tensor.Box, sums energy) {
			tables[number] = append(tables[number], float32(sums.relF()))
		}}
		if err := eachBand(ctx, matrix{s.Weights, s.env, number}, known.scalesOf(number), look, groups.add); err != nil {
			return nil, err
		}
	}
	return tables, nil
}
