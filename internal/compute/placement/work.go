package placement

import (
	"context"
	"slices"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

const (
	// fewestUnits take the CPU less time than any device takes to answer.
	fewestUnits = 16 << 10
	// worthStarting is the demand, in seconds, that pays for starting the candidates.
	worthStarting = 0.5
)

// work is one step's operation, in a form for each place.
type work struct {
	operation accelerator.Operation
	pieces    []Piece
	// units are what the operation's cost is counted in.
	units int64
	// onCPU reads the pieces itself, and overwrites whatever a device has left in the results.
	onCPU func(kernels compute.Backend) error
	// divide gives calls, in order, none of whose pieces has more than that many bytes. It is nil if there are none such.
	divide func(largest int64) []call
	// isPartlyRefused is set by a call that leaves some of the work to the caller, for want of a kernel.
	isPartlyRefused bool
}

// call is work, or a part of it, that a device takes at once.
type call struct {
	pieces []Piece
	run    func(backend accelerator.Backend, views []accelerator.View) error
}

// boxwise sets divide for work whose pieces are of one size and are cut alike. The box counts from their first values.
func (w *work) boxwise(g grain, run func(accelerator.Backend, []accelerator.View, tensor.Box) error) *work {
	within := func(box tensor.Box) []Piece {
		parts := make([]Piece, len(w.pieces))
		for i, piece := range w.pieces {
			parts[i] = piece.within(box)
		}
		return parts
	}
	w.divide = func(largest int64) (calls []call) {
		fits := func(box tensor.Box) bool {
			return !slices.ContainsFunc(within(box), func(part Piece) bool { return part.bytes() > largest })
		}
		for _, box := range g.cut(w.pieces[0].extent(), fits) {
			calls = append(calls, call{within(box), func(backend accelerator.Backend, views []accelerator.View) error {
				return run(backend, views, box)
			}})
		}
		return calls
	}
	return w
}

func (w *work) kernel() kernel {
	if w.operation == accelerator.QuantisationError || w.operation == accelerator.Product {
		return kernel{w.operation, tensor.F32} // all types are widened first
	}
	return kernel{w.operation, w.pieces[0].DType()}
}

// staysOnCPU reports whether work of that size needs no decision.
func (e *Engine) staysOnCPU(units int64) bool {
	return e == nil || e.isAlone.Load() || units == 0 || units < fewestUnits && !e.isForced()
}

// do runs work where it costs least, and reports whether that was on a device.
func (e *Engine) do(ctx context.Context, w *work) (onDevice bool, err error) {
	if onDevice, err = e.try(ctx, w); onDevice || err != nil {
		return onDevice, err
	}
	return false, e.observe(w)
}

// try is do that leaves the CPU's work undone.
func (e *Engine) try(ctx context.Context, w *work) (onDevice bool, err error) {
	for i, piece := range w.pieces {
		w.pieces[i].Source = named{piece.Source, piece.Name()}
	}
	if chosen := e.choose(ctx, w); chosen != nil {
		return e.carryOut(ctx, chosen, w)
	}
	return false, nil
}

// observe runs work on the CPU, and learns what its kernel and its reading cost.
func (e *Engine) observe(w *work) error {
	watch, began := &stopwatch{Backend: e.cpu, now: e.now}, e.now()
	if err := w.onCPU(watch); err != nil {
		return err
	}
	e.learn(w, watch.seconds, e.now().Sub(began).Seconds()-watch.seconds)
	return nil
}

// learn takes in the seconds that the CPU spent on work, and starts the candidates once they are worth it.
func (e *Engine) learn(w *work, computing, reading float64) {
	e.mu.Lock()
	e.history.kernels.at(w.kernel()).add(computing, w.units)
	// These two may win back an upload at once. The others cannot unless their values are used again.
	isPromising := w.operation == accelerator.Product || w.operation == accelerator.QuantisationError
	kept := slices.DeleteFunc(slices.Clone(w.pieces), Piece.isPassing)
	for _, piece := range kept {
		e.history.reading.at(piece.Name()).add(reading/float64(len(kept)), piece.Box.Count())
		account := e.history.accountOf(piece)
		isPromising = isPromising || account.uses > 0
		account.uses++
	}
	if isPromising {
		e.demand += computing + reading
	}
	isWorthIt := e.demand >= worthStarting
	e.mu.Unlock()
	if isWorthIt {
		e.Wake()
	}
}

// stopwatch times the CPU's kernels within one step. The rest of the step is reading.
type stopwatch struct {
	compute.Backend
	now     func() time.Time
	seconds float64
}

func (s *stopwatch) stop(began time.Time) { s.seconds += s.now().Sub(began).Seconds() }

func (s *stopwatch) Summarise(block compute.Block, out compute.BlockStats) {
	defer s.stop(s.now())
	s.Backend.Summarise(block, out)
}

func (s *stopwatch) Compare(a, b compute.Block, tiles []stats.Pair) {
	defer s.stop(s.now())
	s.Backend.Compare(a, b, tiles)
}

func (s *stopwatch) Coarsen(block compute.Block, rowLevel, colLevel int, out compute.Level) {
	defer s.stop(s.now())
	s.Backend.Coarsen(block, rowLevel, colLevel, out)
}

func (s *stopwatch) MultiplyAdd32(sum, left, right compute.Matrix[float32]) {
	defer s.stop(s.now())
	s.Backend.MultiplyAdd32(sum, left, right)
}
