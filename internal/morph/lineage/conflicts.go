package lineage

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Conflicts is the lazy map of where the parents' signs disagree. Each value is what the weaker sign holds: the sum of
// the positive values or the magnitude of that of the negative ones, whichever is less. It is 0 without a conflict,
// and NaN where a parent is not finite.
func Conflicts(f Family) (tensor.Tensor, error) {
	if len(f.Parents) < 2 {
		return nil, fault.New("", "this tensor has only one parent, so no signs can conflict").
			WithCure("choose one that is merged from several")
	}
	inputs := make([]tensor.Plane, len(f.Parents))
	for i, parent := range f.Parents {
		inputs[i] = tensor.Plane{Role: "parent" + strconv.Itoa(i+1), Tensor: parent}
	}
	return tensor.NewComputed(tensor.Recipe{
		Shape: f.Result.Shape(), DType: tensor.F32, Inputs: inputs, Sealed: true,
		Key:  fmt.Sprintf("sign conflicts 1, task vectors %t", f.OfTaskVectors()),
		Fill: f.fillConflicts, Explain: f.explainConflict,
	}), nil
}

func (f Family) fillConflicts(ctx context.Context, box tensor.Box, dst []float32) error {
	pieces := box.CutInto(max(1, stepValues/int64(len(f.Parents))), 1)
	for i := range pieces.Len() {
		region := pieces.Piece(i).Within(f.width())
		parents, release, err := readAll(ctx, f.Parents, region)
		if err != nil {
			release()
			return err
		}
		for place := range dst[:region.Count()] {
			up, down := f.pulls(parents, place)
			dst[place] = float32(min(up, down))
		}
		dst = dst[region.Count():]
		release()
	}
	return nil
}

// pulls sums the magnitudes of each sign at one place.
func (f Family) pulls(parents [][]float32, place int) (up, down float64) {
	var origin float64
	if f.OfTaskVectors() {
		origin = float64(parents[0][place])
	}
	for _, parent := range parents {
		if !stats.IsFinite(float64(parent[place])) {
			return math.NaN(), math.NaN()
		}
		value := float64(parent[place]) - origin
		up, down = up+max(value, 0), down+max(-value, 0)
	}
	return up, down
}

func (f Family) explainConflict(ctx context.Context, position int64) (tensor.Scalar, error) {
	parents, release, err := readAll(ctx, f.Parents, tensor.Run(position, 1))
	defer release()
	if err != nil {
		return tensor.Scalar{}, err
	}
	up, down := f.pulls(parents, 0)
	terms := []tensor.Term{{Label: "positive", Value: up}, {Label: "negative", Value: down}}
	return tensor.Scalar{Formula: "min(positive, negative)", Terms: terms}, nil
}
