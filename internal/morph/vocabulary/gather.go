package vocabulary

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// tokenAxis is the first, unless that only holds a batch of one, as in BART's bias of the logits.
func tokenAxis(shape tensor.Shape) int {
	if len(shape) == 2 && shape[0] == 1 {
		return 1
	}
	return 0
}

// extentOf sees a tensor as a table with a row for each token.
func extentOf(shape tensor.Shape) (rows, width int64) {
	if len(shape) == 0 {
		return 0, 0
	}
	axis := tokenAxis(shape)
	return shape[axis], shape[axis+1:].Count()
}

// gather is a table whose rows come from several inputs.
type gather struct {
	// tables are by input, and nil for one that has none.
	tables    []tensor.Tensor
	stretches []stretch
	width     int64
	// tokens counts the rows before the padding, each row of which is their mean.
	tokens int64

	averaging schedule.Shared[struct{}, []float32]
	mean      atomic.Pointer[[]float32]
}

// gathered reads nothing.
func gathered(own tensor.Tensor, tables []tensor.Tensor, stretches []stretch, rows int64) tensor.Tensor {
	last := stretches[len(stretches)-1]
	g := &gather{tables: tables, stretches: stretches, tokens: last.start + last.count}
	_, g.width = extentOf(own.Shape())
	recipe := tensor.Recipe{
		Shape: slices.Clone(own.Shape()), DType: tensor.F32, Width: g.width, Fill: g.fill,
		Inputs: []tensor.Plane{{Role: "stored", Tensor: own}},
	}
	recipe.Shape[tokenAxis(recipe.Shape)] = rows
	// An input that gives no row is neither fetched nor part of the identity.
	gives := make([]bool, len(tables))
	for _, s := range stretches {
		for _, donor := range s.donors {
			gives[donor.input] = tables[donor.input] != nil
		}
	}
	places := make([]int, len(tables))
	for i, table := range tables {
		if places[i] = -1; gives[i] && table != own {
			recipe.Inputs = append(recipe.Inputs, tensor.Plane{Role: "donor_" + strconv.Itoa(i), Tensor: table})
		}
		if gives[i] {
			places[i] = slices.IndexFunc(recipe.Inputs, func(plane tensor.Plane) bool { return plane.Tensor == table })
		}
	}
	recipe.Key = fmt.Sprintf("tokens %x", xxh3.HashString128(fmt.Sprint(places, stretches)).Bytes())
	if rows > g.tokens {
		recipe.Pass = g
	}
	return tensor.NewComputed(recipe)
}

func (g *gather) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	end := box.Row + box.Rows
	at := sort.Search(len(g.stretches), func(i int) bool { return g.stretches[i].start+g.stretches[i].count > box.Row })
	for ; at < len(g.stretches) && g.stretches[at].start < end; at++ {
		s, part := g.stretches[at], box
		part.Row = max(box.Row, s.start)
		part.Rows = min(end, s.start+s.count) - part.Row
		if err := g.fillStretch(ctx, s, part, dst[:part.Count()]); err != nil {
			return err
		}
		dst = dst[part.Count():]
	}
	if len(dst) == 0 {
		return nil
	}
	mean, err := g.meanRow(ctx)
	for ; err == nil && len(dst) > 0; dst = dst[box.Cols:] {
		copy(dst[:box.Cols], mean[box.Col:])
	}
	return err
}

func (g *gather) fillStretch(ctx context.Context, s stretch, box tensor.Box, dst []float32) error {
	read := func(donor donation, into []float32) error {
		from := box
		from.Row += donor.row - s.start
		return g.tables[donor.input].Read32(ctx, from.Within(g.width), into)
	}
	donors := slices.DeleteFunc(slices.Clone(s.donors), func(donor donation) bool { return g.tables[donor.input] == nil })
	if len(donors) == 0 {
		clear(dst)
		return nil
	}
	if err := read(donors[0], dst); err != nil || len(donors) == 1 {
		return err
	}
	next, release := tensor.Scratch[float32](box.Count())
	defer release()
	for _, donor := range donors[1:] {
		if err := read(donor, next); err != nil {
			return err
		}
		for i, value := range next {
			dst[i] += value
		}
	}
	for i := range dst {
		dst[i] /= float32(len(donors))
	}
	return nil
}

// Work is that of finding the mean row.
func (g *gather) Work() float64 {
	if g.mean.Load() != nil {
		return 0
	}
	return float64(g.tokens * g.width)
}

// Run finds the mean row.
func (g *gather) Run(ctx context.Context) error {
	_, err := g.meanRow(ctx)
	return err
}

func (g *gather) meanRow(ctx context.Context) ([]float32, error) {
	if mean := g.mean.Load(); mean != nil {
		return *mean, nil
	}
	return g.averaging.Do(ctx, struct{}{}, g.average)
}

func (g *gather) average(ctx context.Context) ([]float32, error) {
	const valuesAtOnce = 1 << 18
	rowsAtOnce, sums := max(1, valuesAtOnce/g.width), make([]float64, g.width)
	values, release := tensor.Scratch[float32](rowsAtOnce * g.width)
	defer release()
	for row := int64(0); row < g.tokens; row += rowsAtOnce {
		box := tensor.Box{Row: row, Rows: min(rowsAtOnce, g.tokens-row), Cols: g.width}
		if err := cmp.Or(ctx.Err(), g.fill(ctx, box, values[:box.Count()])); err != nil {
			return nil, err
		}
		for own := range slices.Chunk(values[:box.Count()], int(g.width)) {
			for col, value := range own {
				sums[col] += float64(value)
			}
		}
	}
	mean := make([]float32, g.width)
	for col, sum := range sums {
		mean[col] = float32(sum / float64(g.tokens))
	}
	g.mean.Store(&mean)
	return mean, nil
}
