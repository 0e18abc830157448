package lora

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// sum is the low-rank changes to one weight. No two of them touch the same output.
type sum struct {
	grid
	patches  []patch
	byMatrix map[int64][]patch
}

// patch puts some outputs of a change onto as many outputs of a weight.
type patch struct {
	*change
	from, to strip
}

// strip is some outputs of one matrix of a stack.
type strip struct {
	matrix int64
	model.Share
}

func whole(outs, matrix int64) strip { return strip{matrix, model.Share{Length: outs, Period: outs}} }

// source is the output of the change that an output of the weight gets, if any.
func (p patch) source(out int64) (int64, bool) {
	within := out%p.to.Period - p.to.Start
	if within < 0 || within >= p.to.Length {
		return 0, false
	}
	nth := out/p.to.Period*p.to.Length + within
	return nth/p.from.Length*p.from.Period + p.from.Start + nth%p.from.Length, true
}

func newSum(g grid) *sum { return &sum{grid: g, byMatrix: map[int64][]patch{}} }

func (s *sum) add(p patch) {
	s.patches = append(s.patches, p)
	s.byMatrix[p.to.matrix] = append(s.byMatrix[p.to.matrix], p)
}

// hasRoomFor is false if another patch touches the same outputs, or sees the weight otherwise.
func (s *sum) hasRoomFor(p patch, g grid) bool {
	return g == s.grid && !slices.ContainsFunc(s.byMatrix[p.to.matrix], func(other patch) bool {
		return other.to.Period != p.to.Period || other.to.Start == p.to.Start
	})
}

// patchAt finds the patch that touches an output, and the output of its change.
func (s *sum) patchAt(matrix, out int64) (p patch, source int64, found bool) {
	for _, p := range s.byMatrix[matrix] {
		if source, found := p.source(s.original(out)); found {
			return p, source, true
		}
	}
	return patch{}, 0, false
}

// paint is the painter of scale · B·A.
func (s *sum) paint(ctx context.Context, matrix int64, box tensor.Box, dst []float32) error {
	clear(dst[:box.Count()])
	for _, p := range s.byMatrix[matrix] {
		if err := s.addProduct(ctx, p, float32(p.scale), box, dst); err != nil {
			return err
		}
	}
	return nil
}

// delta is the sum with no weight to add it to.
func (s *sum) delta(shape tensor.Shape, planes []tensor.Plane) *tensor.Computed {
	explain := func(ctx context.Context, position int64) (tensor.Scalar, error) {
		terms, err := s.terms(ctx, position)
		if len(terms) == 0 {
			return tensor.Scalar{}, err
		}
		return tensor.Scalar{Formula: "scale × B·A", Terms: terms}, err
	}
	return s.computed(tensor.Recipe{Shape: shape, Key: deltaRole + s.key(), Inputs: planes, Explain: explain}, s.paint)
}

// onto is the weight with the sum merged into it.
func (s *sum) onto(base tensor.Tensor) *tensor.Computed {
	planes := s.planes()
	recipe := tensor.Recipe{
		Shape: base.Shape(), Key: s.key(), Inputs: append([]tensor.Plane{{Role: baseRole, Tensor: base}}, planes...),
		Explain: func(ctx context.Context, position int64) (tensor.Scalar, error) {
			return s.explain(ctx, base, position)
		},
	}
	paint := combined(s.reader(base), s.paint, add)
	if s.patches[0].magnitude != nil {
		rescaled := &dora{sum: s, direction: paint}
		recipe.Explain = rescaled.explaining(recipe.Explain)
		return s.withDelta(recipe, rescaled.paint)
	}
	// Taken from the factors, a small change keeps the digits that the merged value rounds away.
	recipe.Aspects = []tensor.Plane{{Role: deltaRole, Tensor: s.delta(base.Shape(), planes)}}
	return s.computed(recipe, paint)
}

func (s *sum) explain(ctx context.Context, base tensor.Tensor, position int64) (tensor.Scalar, error) {
	scalar, err := baseScalar(ctx, base, position)
	if err != nil {
		return scalar, err
	}
	terms, err := s.terms(ctx, position)
	if len(terms) > 0 {
		scalar.Formula, scalar.Terms = scalar.Formula+" + scale × B·A", append(scalar.Terms, terms...)
	}
	return scalar, err
}

// baseScalar explains a value as the base's own.
func baseScalar(ctx context.Context, base tensor.Tensor, position int64) (tensor.Scalar, error) {
	const label = "base value"
	stored, err := base.Scalar(ctx, position)
	terms := []tensor.Term{{Label: label, Value: stored.Value}}
	return tensor.Scalar{File: stored.File, Offset: stored.Offset, Formula: label, Terms: terms}, err
}

// terms are none for a value that no patch touches.
func (s *sum) terms(ctx context.Context, position int64) ([]tensor.Term, error) {
	matrix, cell := s.cell(position)
	p, _, found := s.patchAt(matrix, cell.Row)
	if !found {
		return nil, nil
	}
	var product [1]float32
	err := s.addProduct(ctx, p, 1, cell, product[:])
	return []tensor.Term{{Label: "B·A", Value: float64(product[0])}, {Label: "scale", Value: p.scale}}, err
}

func (s *sum) key() string {
	var key strings.Builder
	for _, p := range s.patches {
		fmt.Fprint(&key, p.from, p.to, p.scale, p.rank, p.a.row, p.a.col, p.b.row, p.b.col, ";")
	}
	return key.String()
}

// planes lists the factors of each change. Those of a second change to the weight end in _2.
func (s *sum) planes() (planes []tensor.Plane) {
	seen := map[*change]bool{}
	for _, p := range s.patches {
		if seen[p.change] {
			continue
		}
		seen[p.change] = true
		suffix := ""
		if len(seen) > 1 {
			suffix = "_" + strconv.Itoa(len(seen))
		}
		for _, plane := range p.planes(s.matrices) {
			plane.Role += suffix
			planes = append(planes, plane)
		}
	}
	return planes
}

// planes gives a weight that is one expert its own slice of a stack's factors.
func (p patch) planes(matrices int64) []tensor.Plane {
	stored := func(role string, named format.Named) tensor.Plane {
		return tensor.Plane{Role: role, Name: named.Name, Tensor: named.Tensor}
	}
	switch {
	case p.isBias():
		return []tensor.Plane{stored(bRole, p.storedB)}
	case p.matrices > matrices:
		return []tensor.Plane{
			{Role: aRole, Tensor: p.a.view(p.from.matrix, p.rank, p.ins)},
			{Role: bRole, Tensor: p.b.view(p.from.matrix, p.outs, p.rank)},
		}
	case p.magnitude != nil:
		return []tensor.Plane{stored(aRole, p.storedA), stored(bRole, p.storedB), stored(magnitudeRole, *p.magnitude)}
	}
	return []tensor.Plane{stored(aRole, p.storedA), stored(bRole, p.storedB)}
}
