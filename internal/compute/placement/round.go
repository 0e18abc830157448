package placement

import (
	"context"
	"errors"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// MayRound reports whether Round is worth calling. It, Round and OnRounding take a nil Engine for one without devices.
func (e *Engine) MayRound() bool { return e.isReadyFor(accelerator.QuantisationError) }

// Round returns what each of the roundings does to a piece of whole lines, or nil for one that no device has done. The
// caller does those, in steps of its own and within OnRounding.
func (e *Engine) Round(ctx context.Context, piece Piece, roundings []accelerator.Rounding) ([]*accelerator.Loss, error) {
	losses, units := make([]*accelerator.Loss, len(roundings)), piece.Box.Count()*int64(len(roundings))
	if e.staysOnCPU(units) {
		return losses, nil
	}
	lines := grain{1, accelerator.ColumnAlignment}
	for i, rounding := range roundings {
		losses[i] = new(accelerator.Loss)
		if rounding.Down {
			lines.rows = piece.Box.Rows
		} else {
			lines.cols = piece.Box.Cols
		}
	}
	w := &work{operation: accelerator.QuantisationError, pieces: []Piece{piece}, units: units}
	onDevice, err := e.try(ctx, w.boxwise(lines, func(backend accelerator.Backend, views []accelerator.View, _ tensor.Box) error {
		for i, rounding := range roundings {
			if losses[i] == nil {
				continue
			}
			switch loss, err := backend.Round(views[0], rounding); {
			case errors.Is(err, accelerator.ErrNoKernel):
				losses[i], w.isPartlyRefused = nil, true
			case err != nil:
				return err
			default:
				losses[i].Merge(loss)
			}
		}
		if !slices.ContainsFunc(losses, func(loss *accelerator.Loss) bool { return loss != nil }) {
			return accelerator.ErrNoKernel
		}
		return nil
	}))
	if !onDevice {
		clear(losses)
	}
	return losses, err
}

// OnRounding runs a step in which the CPU reads and rounds values, and learns what that costs. A value counts once for
// each of its roundings.
func (e *Engine) OnRounding(values int64, step func() error) error {
	if e.staysOnCPU(values) {
		return step()
	}
	began := e.now()
	err := step()
	if err == nil {
		e.learn(&work{operation: accelerator.QuantisationError, units: values}, e.now().Sub(began).Seconds(), 0)
	}
	return err
}
