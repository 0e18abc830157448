package placement

import (
	"context"
	"errors"
	"slices"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
)

// errEvicted is that of a call whose piece left the device while it waited for its turn.
var errEvicted = errors.New("a piece was evicted")

// lacking numbers the pieces of a call that are neither on the device nor staged.
func (e *Engine) lacking(d *device, c call, staged []compute.Block) (numbers []int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for i, piece := range c.pieces {
		if staged[i].Data == nil && d.shelf.find(piece) == nil && !slices.ContainsFunc(c.pieces[:i], piece.isSame) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

// call runs a call during the caller's turn.
func (e *Engine) call(d *device, c call, staged []compute.Block) error {
	inUse := make([]*resident, len(c.pieces))
	e.mu.Lock()
	for i, piece := range c.pieces {
		if inUse[i] = d.shelf.find(piece); inUse[i] != nil {
			d.shelf.byUse.MoveToFront(inUse[i].place)
		}
	}
	e.mu.Unlock()
	defer e.dropPassing(d)

	views := make([]accelerator.View, len(c.pieces))
	for i, piece := range c.pieces {
		if twin := slices.IndexFunc(c.pieces[:i], piece.isSame); twin >= 0 {
			inUse[i] = inUse[twin]
		}
		if inUse[i] == nil {
			if staged[i].Data == nil {
				return errEvicted
			}
			var err error
			if inUse[i], err = e.upload(d, piece, staged[i], inUse); err != nil {
				return err
			}
		}
		views[i] = inUse[i].view(piece.Box)
	}
	return c.run(d.backend, views)
}

// upload makes room for a piece within the budget, and puts it on the shelf.
func (e *Engine) upload(d *device, piece Piece, block compute.Block, inUse []*resident) (*resident, error) {
	e.mu.Lock()
	room := d.budget - piece.bytes()
	d.shelf.shrink(room, inUse)
	fits := d.shelf.bytes <= room
	e.mu.Unlock()
	if !fits {
		return nil, accelerator.ErrFull
	}
	if err := e.free(d, inUse); err != nil {
		return nil, err
	}
	handle, err := d.backend.Upload(block)
	if err != nil {
		return nil, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return d.shelf.add(piece, handle), nil
}

func (e *Engine) dropPassing(d *device) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, held := range slices.Clone(d.shelf.byName[compute.Name{}]) {
		d.shelf.drop(held)
	}
}

// free frees what was dropped, during the caller's turn. Forget may have dropped what is in use, which must wait.
func (e *Engine) free(d *device, inUse []*resident) error {
	e.mu.Lock()
	dropped := d.shelf.dropped
	d.shelf.dropped = nil
	dropped = slices.DeleteFunc(dropped, func(handle accelerator.Handle) bool {
		isInUse := slices.ContainsFunc(inUse, func(held *resident) bool { return held != nil && held.handle == handle })
		if isInUse {
			d.shelf.dropped = append(d.shelf.dropped, handle)
		}
		return isInUse
	})
	e.mu.Unlock()
	for _, handle := range dropped {
		if err := d.backend.Free(handle); err != nil {
			return err
		}
	}
	return nil
}

// Forget takes the pieces of some matrices off the devices. It does not wait for one that is busy.
func (e *Engine) Forget(unwanted func(compute.Name) bool) {
	for _, d := range e.devices {
		e.mu.Lock()
		d.shelf.dropNamed(unwanted)
		hasDropped := len(d.shelf.dropped) > 0
		e.mu.Unlock()
		if ctx := context.Background(); hasDropped && e.takeTurn(ctx, &offer{device: d}) == nil {
			e.endTurn(ctx, d, nil)
		}
	}
}
