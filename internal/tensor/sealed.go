package tensor

import (
	"context"
	"slices"
)

// Sealing is what a sealed tensor has of its own.
type Sealing struct {
	// DType and Bytes are as in a Recipe.
	DType DType
	Bytes int64
	// Round changes the values after they are read. It may be nil, and follows from the type.
	Round   func(values []float32)
	Aspects []Plane
}

// Seal hides how a tensor is computed, so that building on it again and again costs no more each time.
func Seal(t Tensor, sealing Sealing) *Computed {
	width := max(t.Shape().LastAxis(), 1)
	return NewComputed(Recipe{
		Shape: t.Shape(), DType: sealing.DType, Key: "sealed", Width: width,
		Inputs: []Plane{{Role: "values", Tensor: t}}, Aspects: sealing.Aspects,
		Sealed: true, Bytes: sealing.Bytes, WorkPerValue: WorkPerValue(t),
		Fill: func(ctx context.Context, box Box, dst []float32) error {
			err := t.Read32(ctx, box.Within(width), dst)
			if err == nil && sealing.Round != nil {
				sealing.Round(dst)
			}
			return err
		},
		Explain: func(ctx context.Context, position int64) (Scalar, error) {
			scalar, err := t.Scalar(ctx, position)
			return Scalar{Formula: scalar.Formula, Terms: scalar.Terms, File: scalar.File, Offset: scalar.Offset}, err
		},
	})
}

func (r Recipe) sources() []Tensor {
	var sources []Tensor
	for i, input := range r.Inputs {
		switch {
		case r.Sealed:
			sources = appendLeaves(sources, input.Tensor)
		// The change from a tensor to itself reads it once.
		case i == 0 || input.Tensor != r.Inputs[0].Tensor:
			sources = append(sources, input.Tensor)
		}
	}
	return sources
}

// appendLeaves adds the tensors under t that are not computed, unless they are there.
func appendLeaves(leaves []Tensor, t Tensor) []Tensor {
	if computed := computedUnder(t); computed != nil {
		for _, source := range computed.sources() {
			leaves = appendLeaves(leaves, source)
		}
	} else if !slices.ContainsFunc(leaves, func(other Tensor) bool { return isSame(other, t) }) {
		leaves = append(leaves, t)
	}
	return leaves
}

// isSame also knows a view that has been made twice.
func isSame(a, b Tensor) bool {
	viewA, isViewA := a.(*View)
	viewB, isViewB := b.(*View)
	return a == b || isViewA && isViewB && viewA.base == viewB.base && viewA.Identity() == viewB.Identity()
}

// computedUnder is the Computed that a tensor is, or is a view of, or else nil.
func computedUnder(t Tensor) *Computed {
	if view, isView := t.(*View); isView {
		return computedUnder(view.base)
	}
	computed, _ := t.(*Computed)
	return computed
}
