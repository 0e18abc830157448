package metrics

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/metric"
	"tensormorph/internal/plugin"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	// tileSide is the grid that every tile's corner lies on.
	tileSide = 128
	// mapValues is about how many values one call of map gets: enough to hide what the call itself costs.
	mapValues = 256 << 10
	// methodVersion is part of every cached result's key. Raise it when the tiles, or their order, change.
	methodVersion = 1
)

// outcome is what one metric made of a tensor. The figure is kept too, so that showing it runs no plugin.
type outcome struct {
	State  state
	Figure float64
}

func keyOf(p *plugin.Plugin, of tensor.Matrix) string {
	return fmt.Sprintf("plugin %d %s %v", methodVersion, p.Hash, of.Layout)
}

func (s *Set) recall(p *plugin.Plugin, of tensor.Matrix) ([]outcome, bool) {
	return analysis.Recall[[]outcome](s.env, of.Tensor.Identity(), keyOf(p, of))
}

// Recall returns a row's figure of all the matrices of a tensor, and reads no values. It is false until that has been
// measured. A stopped plugin's figures are known, and undefined.
func (s *Set) Recall(id string, of tensor.Matrix) (metric.Value, bool) {
	one := s.statistics[id]
	if one.plugin.Vet() != nil {
		return metric.Value{}, true
	}
	outcomes, found := s.recall(one.plugin, of)
	if !found {
		return metric.Value{}, false
	}
	return metric.Checked(outcomes[one.number].Figure, one.unit()), true
}

// Lacks reports whether MeasureAll would read the tensor.
func (s *Set) Lacks(of tensor.Matrix) bool {
	return slices.ContainsFunc(s.rows, func(row metric.Metric) bool {
		_, found := s.Recall(row.ID, of)
		return !found
	})
}

// Measure is Recall that reads the values if need be. They must be on this machine, and prepared.
func (s *Set) Measure(ctx context.Context, id string, of tensor.Matrix) (metric.Value, error) {
	one := s.statistics[id]
	outcomes, err := s.measure(ctx, one.plugin, of, func(int64) {})
	if outcomes == nil {
		return metric.Value{}, err
	}
	return metric.Checked(outcomes[one.number].Figure, one.unit()), nil
}

// MeasureAll makes every row's figure known, in one read for each plugin. advance is told of values done.
func (s *Set) MeasureAll(ctx context.Context, of tensor.Matrix, advance func(values int64)) error {
	share := func(values int64) { advance(values / int64(len(s.measuring))) }
	for _, p := range s.measuring {
		if _, err := s.measure(ctx, p, of, share); err != nil {
			return err
		}
	}
	return nil
}

// measure gives nothing, and no error, for a plugin that is or gets stopped: that is told as the plugin's Problem.
func (s *Set) measure(ctx context.Context, p *plugin.Plugin, of tensor.Matrix, advance func(int64)) ([]outcome, error) {
	var outcomes []outcome
	err := p.Vet()
	if err == nil {
		outcomes, err = analysis.Cached(ctx, s.env, of.Tensor.Identity(), keyOf(p, of), func(ctx context.Context) ([]outcome, error) {
			return scan(ctx, s.env.Scheduler, statisticsOf(p), of, advance)
		})
	}
	if errors.Is(err, plugin.ErrStopped) {
		return nil, nil
	}
	return outcomes, err
}

// scan maps the tiles on all cores, and merges their states in the tiles' order.
func scan(ctx context.Context, scheduler *schedule.Scheduler, all []statistic, of tensor.Matrix, advance func(int64)) ([]outcome, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	cut := of.Whole().CutInto(mapValues, tileSide)
	mapTile := func(i int) ([]state, error) {
		matrix, box := of, cut.Piece(i%cut.Len())
		matrix.Number = int64(i / cut.Len())
		tile, release, err := readTile(ctx, matrix, box)
		defer release()
		states := make([]state, len(all))
		for n := 0; n < len(all) && err == nil; n++ {
			states[n], err = all[n].mapTile(ctx, tile)
		}
		return states, err
	}
	outcomes, merged := make([]outcome, len(all)), 0
	merge := func(states []state) {
		for n, one := range all {
			var err error
			if outcomes[n].State, err = one.merge(ctx, outcomes[n].State, states[n]); err != nil {
				cancel(err)
			}
		}
		advance(cut.Piece(merged % cut.Len()).Count())
		merged++
	}
	const bytesPerValue = 8 // once here, and once in the plugin
	err := schedule.Fold(ctx, scheduler, cut.Len()*int(of.Layout.Matrices), bytesPerValue*mapValues, mapTile, merge)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	for n := 0; n < len(all) && err == nil; n++ {
		outcomes[n].Figure, err = all[n].finish(ctx, outcomes[n].State)
	}
	return outcomes, err
}

// readTile lends a box of a matrix until release is called.
func readTile(ctx context.Context, of tensor.Matrix, box tensor.Box) (tile plugin.Tile, release func(), err error) {
	values, release := tensor.Scratch[float32](box.Count())
	return tileAt(of.Layout, box, values), release, of.Tensor.Read32(ctx, of.Region(box), values)
}

func tileAt(layout tensor.Layout, box tensor.Box, values []float32) plugin.Tile {
	return plugin.Tile{
		Rows: int(box.Rows), Cols: int(box.Cols), FirstRow: box.Row, FirstCol: box.Col,
		MatrixRows: layout.Rows, MatrixCols: layout.Cols, Values: values,
	}
}
