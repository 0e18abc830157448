package index

import (
	"context"

	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Measure takes the profile of a matrix that is not worth keeping, such as a selected box. It holds at least one value.
func (x *Index) Measure(ctx context.Context, matrix tensor.Matrix) (stats.Profile, error) {
	result, err := x.scan(ctx, matrix, func(int64) {})
	if err != nil {
		return stats.Profile{}, err
	}
	return result.profile, nil
}
