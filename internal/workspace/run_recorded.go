package workspace

import (
	"context"
	"math"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// This file serves the tensors that have statistics and no values.

// recordOf is nil for a group, and for a tensor that has values or should have.
func recordOf(node *model.Node) *tensor.Recorded {
	if node.Values == nil {
		return nil
	}
	return tensor.RecordOf(node.Tensor)
}

func describeRecord(node *model.Node) *api.Recorded {
	recorded := recordOf(node)
	if recorded == nil {
		return nil
	}
	return &api.Recorded{Tiles: recorded.Tiles != nil, Channels: recorded.Channels != nil}
}

// prepareTiles is Prepare for what the index may answer alone. The index itself refuses what the tiles cannot tell.
func (m *Model) prepareTiles(ctx context.Context, node *model.Node) error {
	if recordOf(node) != nil {
		return tensor.WhyUntiled(node.Tensor)
	}
	return m.Prepare(ctx, node)
}

// RecordedChannels are the figures that were kept of each channel of a tensor without values.
func (m *Model) RecordedChannels(ctx context.Context, node *model.Node) (api.RecordedChannels, error) {
	recorded := recordOf(node)
	if recorded == nil || recorded.Channels == nil {
		return api.RecordedChannels{}, fault.New(node.Path, "no figures of its channels were recorded").
			WithCure(`trace its module at the level "tiles"`)
	}
	channels, err := recorded.Channels(ctx)
	return api.RecordedChannels{AbsMax: finiteOnly(channels.AbsMax), RMS: finiteOnly(channels.RMS)}, err
}

// finiteOnly holds figures within the float32 that they were recorded in, since JSON has no NaN or infinity.
func finiteOnly(figures []float64) []float64 {
	held := make([]float64, len(figures))
	for i, figure := range figures {
		if !math.IsNaN(figure) {
			held[i] = min(math.Abs(figure), math.MaxFloat32)
		}
	}
	return held
}
