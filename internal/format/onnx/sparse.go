package onnx

import (
	"context"
	"sort"
	"sync"

	"tensormorph/internal/tensor"
)

const (
	// largestSparse bounds the work that a few bytes can ask for, and keeps positions exact in float64.
	largestSparse = 1 << 34
	indicesAtOnce = 4 << 10
)

// sparse is zero but at the positions that its indices list, in ascending order.
type sparse struct {
	values, indices tensor.Tensor
	count, width    int64
	// axes is what an index counts along: the shape, or the flattened tensor.
	axes     tensor.Shape
	disorder error

	mu      sync.Mutex
	checked bool
}

func (o *opener) openSparse(ctx context.Context, name string, r *record) (tensor.Tensor, *defect) {
	if r.indices == nil || r.indices.dataType != typeInt64 || len(r.shape) == 0 {
		return nil, o.malformed(name, "is sparse, and lacks its shape or its 64-bit indices")
	}
	if r.shape.Count() > largestSparse {
		return nil, o.malformed(name, "is sparse with a shape of %s, and at most 2³⁴ values are read", r.shape)
	}
	values, problem := o.open(ctx, name, r.values)
	if problem != nil {
		return nil, problem
	}
	indices, problem := o.open(ctx, name, r.indices)
	if problem != nil {
		return nil, problem
	}
	s := &sparse{
		values: values, indices: indices, count: values.Shape().Count(), width: r.shape[len(r.shape)-1],
		axes:     tensor.Shape{r.shape.Count()},
		disorder: o.malformed(name, "has sparse indices that are out of order or outside its shape").fault,
	}
	if len(indices.Shape()) == 2 {
		s.axes = r.shape
	}
	if indices.Shape().Count() != s.count*int64(len(s.axes)) {
		return nil, o.malformed(name, "has %s indices for %d values", indices.Shape(), s.count)
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: r.shape, DType: "SPARSE_" + values.DType(), Fill: s.fill,
		Inputs: []tensor.Plane{{Role: "packed", Tensor: values}, {Role: "indices", Tensor: indices}},
	}), nil
}

// positions reads the row-major positions of the values from first on.
func (s *sparse) positions(ctx context.Context, first int64, dst []float64) error {
	rank := int64(len(s.axes))
	indices, release := tensor.Scratch[float64](int64(len(dst)) * rank)
	defer release()
	if err := s.indices.Read64(ctx, tensor.Run(first*rank, int64(len(indices))), indices); err != nil {
		return err
	}
	for i := range dst {
		dst[i] = 0
		for axis, index := range indices[int64(i)*rank:][:rank] {
			if index < 0 || index >= float64(s.axes[axis]) {
				return s.disorder
			}
			dst[i] = dst[i]*float64(s.axes[axis]) + index
		}
	}
	return nil
}

// checkOrder passes over the indices once, since a search among unordered ones would give wrong values silently.
func (s *sparse) checkOrder(ctx context.Context, room []float64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	previous := -1.0
	for first := int64(0); first < s.count && !s.checked; first += indicesAtOnce {
		positions := room[:min(indicesAtOnce, s.count-first)]
		if err := s.positions(ctx, first, positions); err != nil {
			return err
		}
		for _, position := range positions {
			if position <= previous {
				return s.disorder
			}
			previous = position
		}
	}
	s.checked = true
	return nil
}

// search counts the values before a position.
func (s *sparse) search(ctx context.Context, position int64) (count int64, err error) {
	found := sort.Search(int(s.count), func(i int) bool {
		var at [1]float64
		if err == nil {
			err = s.positions(ctx, int64(i), at[:])
		}
		return int64(at[0]) >= position
	})
	return int64(found), err
}

func (s *sparse) fill(ctx context.Context, box tensor.Box, dst []float32) error {
	positions, releasePositions := tensor.Scratch[float64](indicesAtOnce)
	defer releasePositions()
	values, releaseValues := tensor.Scratch[float32](indicesAtOnce)
	defer releaseValues()
	if err := s.checkOrder(ctx, positions); err != nil {
		return err
	}
	region := box.Within(s.width)
	end := region.Start + region.Extent()
	first, err := s.search(ctx, region.Start)
	clear(dst)
	for ; first < s.count && err == nil; first += indicesAtOnce {
		count := min(indicesAtOnce, s.count-first)
		if err = s.positions(ctx, first, positions[:count]); err == nil {
			err = s.values.Read32(ctx, tensor.Run(first, count), values[:count])
		}
		for i := int64(0); i < count && err == nil; i++ {
			position := int64(positions[i])
			if position >= end {
				return nil
			}
			if col := position%s.width - box.Col; col >= 0 && col < box.Cols {
				dst[(position/s.width-box.Row)*box.Cols+col] = values[i]
			}
		}
	}
	return err
}
