package placement

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/schedule"
)

const (
	// usualShare of a device's free memory is its budget, since a model may be training on it.
	usualShare = 4
	// restWhenFull is how long a full device gets no more uploads.
	restWhenFull = 30 * time.Second
)

// errOverdue is that of a step that has waited for a device longer than the CPU would have worked.
var errOverdue = errors.New("the device is still busy")

// device is a candidate and all that is known of it.
type device struct {
	Candidate
	// turn is held by the one goroutine that calls the backend. Only that one adds to the shelf or frees a block.
	turn chan struct{}

	state       State
	absence     error
	backend     accelerator.Backend
	description accelerator.Description
	budget      int64
	shelf       shelf
	steps       int64
	notes       []string

	// promised is the seconds of the steps that were given to it and have not ended.
	promised  float64
	busySince time.Time // zero while it is idle
	fullUntil time.Time
}

func newDevice(candidate Candidate) *device {
	return &device{Candidate: candidate, turn: make(chan struct{}, 1), state: Dormant}
}

func (d *device) adopt(backend accelerator.Backend, budget int64) {
	d.backend, d.description, d.budget = backend, backend.Describe(), budget
	if budget == 0 {
		d.budget = d.description.Memory / usualShare
	}
}

// wait is how long a new step would wait. A call that has run long is expected to run as long again.
func (d *device) wait(now time.Time) float64 {
	if d.busySince.IsZero() {
		return d.promised
	}
	return max(d.promised, now.Sub(d.busySince).Seconds())
}

// unread wraps the error of a source, which is no fault of the device.
type unread struct{ error }

// carryOut reports whether the device did the work. If not, and there is no error, the CPU must.
func (e *Engine) carryOut(ctx context.Context, o *offer, w *work) (isDone bool, err error) {
	d := o.device
	for i := 0; i < len(o.calls) && err == nil; i++ {
		err = e.send(ctx, o, o.calls[i])
	}
	e.settle(o, w, err)
	var ofSource unread
	switch {
	case err == nil:
		schedule.ReportBackend(ctx, d.Name)
		if w.isPartlyRefused {
			e.note(ctx, d, inexact(d.Name, w.operation))
		}
		return true, nil
	case errors.As(err, &ofSource):
		return false, ofSource.error
	case errors.Is(err, accelerator.ErrFull):
		e.note(ctx, d, fmt.Sprintf("%s ran out of memory, so the CPU does what does not fit", d.Name))
	case errors.Is(err, accelerator.ErrNoKernel):
		e.note(ctx, d, inexact(d.Name, w.operation))
	}
	return false, nil
}

// refusable words the part of an operation that a device may refuse, where the operation's name does not say it.
var refusable = map[accelerator.Operation]string{
	accelerator.Diff:              "some differences",
	accelerator.Levels:            "some levels of heatmaps",
	accelerator.QuantisationError: "some quantisation, such as q4_k and q6_k",
	accelerator.Product:           "products of very small or large values",
}

func inexact(backend string, operation accelerator.Operation) string {
	work := cmp.Or(refusable[operation], "some statistics")
	return fmt.Sprintf("%s has no exact kernel for %s, so the CPU does that", backend, work)
}

// settle ends a promise. What the pieces' accounts had is spent, so one that is evicted must earn its place again.
func (e *Engine) settle(o *offer, w *work, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	d := o.device
	d.promised = max(0, d.promised-o.running-o.uploading)
	if err == nil {
		d.steps++
	}
	for i, piece := range w.pieces {
		if o.prices[i] > 0 && !errors.Is(err, errOverdue) {
			delete(e.history.accountOf(piece).forgone, d)
		}
	}
}

// send makes one call. It reads what the device lacks before it takes the turn, and again if that was evicted meanwhile.
func (e *Engine) send(ctx context.Context, o *offer, c call) error {
	staged := make([]compute.Block, len(c.pieces))
	for {
		for _, i := range e.lacking(o.device, c, staged) {
			block, release, err := c.pieces[i].stage(ctx)
			defer release()
			if err != nil {
				return unread{err}
			}
			staged[i] = block
		}
		if err := e.takeTurn(ctx, o); err != nil {
			return err
		}
		err := e.call(o.device, c, staged)
		e.endTurn(ctx, o.device, err)
		if !errors.Is(err, errEvicted) {
			return err
		}
	}
}

func (e *Engine) takeTurn(ctx context.Context, o *offer) error {
	d := o.device
	select {
	case d.turn <- struct{}{}:
	default:
		var overdue <-chan time.Time
		if !math.IsInf(o.patience, 1) {
			overdue = time.After(time.Duration(o.patience * float64(time.Second)))
		}
		select {
		case d.turn <- struct{}{}:
		case <-overdue:
			return errOverdue
		case <-ctx.Done():
			return unread{ctx.Err()}
		}
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if d.state != Ready {
		<-d.turn
		return errOverdue
	}
	d.busySince = e.now()
	return nil
}

// endTurn frees what was dropped, and retires a backend that has failed. That one is never started again.
func (e *Engine) endTurn(ctx context.Context, d *device, err error) {
	if errors.Is(err, accelerator.ErrFull) {
		e.mu.Lock()
		d.shelf.shrink(d.shelf.bytes/2, nil)
		d.fullUntil = e.now().Add(restWhenFull)
		e.mu.Unlock()
	}
	if err == nil || errors.Is(err, errEvicted) || errors.Is(err, accelerator.ErrFull) || errors.Is(err, accelerator.ErrNoKernel) {
		err = e.free(d, nil)
	}
	if err != nil {
		_ = e.retire(d, Failed)
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		e.note(ctx, d, fmt.Sprintf("%s failed, so the CPU does its work from now on: %v", d.Name, err))
	}
	e.mu.Lock()
	d.busySince = time.Time{}
	e.mu.Unlock()
	<-d.turn
}
