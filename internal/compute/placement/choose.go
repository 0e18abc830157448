package placement

import (
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/tensor"
)

// stagingSeconds is what copying a byte costs before its upload, at a memory's modest speed.
const stagingSeconds = 1 / 8e9

// offer is work as one device would do it. Times are in seconds.
type offer struct {
	device *device
	calls  []call
	// running is the device's time if it holds all that can be kept, and uploading what it takes for the rest.
	running, uploading float64
	// prices has, for each of the work's pieces, the time to read and upload what the device lacks of it.
	prices []float64
	// patience is how long the step waits for its turn.
	patience float64
}

// choose returns the offer to take, or nil for the CPU.
func (e *Engine) choose(ctx context.Context, w *work) *offer {
	if e.isForced() {
		return e.insist(ctx, w)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	onCPU := e.costOnCPU(w)
	var best *offer
	var bestGain float64
	for _, d := range e.devices {
		if _, isMeasured := d.description.Costs.Operations[w.operation]; d.state != Ready || !isMeasured {
			continue
		}
		if made, _ := e.offerOf(d, w); made != nil {
			if gain := e.weigh(made, w, onCPU); gain > bestGain {
				best, bestGain = made, gain
			}
		}
	}
	if best != nil {
		best.patience = onCPU
		best.device.promised += best.running + best.uploading
	}
	return best
}

// insist is choose for a forced backend.
func (e *Engine) insist(ctx context.Context, w *work) *offer {
	d := e.devices[0]
	if err := e.Start(); err != nil {
		e.note(ctx, d, fmt.Sprintf("%s did not start, so the CPU does its work: %v", d.Name, err))
		return nil
	}
	e.mu.Lock()
	made, refusal := e.offerOf(d, w)
	if made != nil {
		made.patience = math.Inf(1)
		d.promised += made.running + made.uploading
	}
	e.mu.Unlock()
	if refusal != "" {
		e.note(ctx, d, refusal)
	}
	return made
}

// costOnCPU is infinite for a kernel that the CPU has not run yet.
func (e *Engine) costOnCPU(w *work) float64 {
	computing := e.history.kernels.at(w.kernel())
	if !computing.isKnown() {
		return math.Inf(1)
	}
	seconds := computing.of(w.units)
	for _, piece := range w.pieces {
		seconds += e.costOfReading(piece)
	}
	return seconds
}

func (e *Engine) costOfReading(piece Piece) float64 {
	if piece.isPassing() {
		return 0
	}
	return e.history.reading.at(piece.Name()).of(piece.Box.Count())
}

// offerOf returns nil and a note if the device cannot do the work.
func (e *Engine) offerOf(d *device, w *work) (made *offer, refusal string) {
	for _, piece := range w.pieces {
		if !d.description.Has(w.operation, piece.DType()) {
			return nil, noKernel(d, w.operation, piece.DType())
		}
	}
	calls := w.divide(min(d.description.LargestBlock, d.budget/int64(len(w.pieces))))
	if calls == nil {
		return nil, fmt.Sprintf("%s has too little memory for some work, so the CPU does that", d.Name)
	}
	costs := d.description.Costs
	made = &offer{device: d, calls: calls, prices: make([]float64, len(w.pieces))}
	for _, c := range calls {
		made.running += costs.Operations[w.operation].Of(w.units / int64(len(calls)))
		for i, piece := range c.pieces {
			if d.shelf.find(piece) != nil || slices.ContainsFunc(c.pieces[:i], piece.isSame) {
				continue
			}
			upload := costs.Upload.Of(piece.bytes())
			if staging := stagingSeconds * float64(piece.bytes()); piece.isPassing() {
				made.running += staging + upload
			} else {
				made.uploading += upload
				made.prices[i] += e.costOfReading(piece) + staging + upload
			}
		}
	}
	return made, ""
}

func (p Piece) isSame(other Piece) bool {
	return !p.isPassing() && p.Name() == other.Name() && p.Box == other.Box
}

func noKernel(d *device, operation accelerator.Operation, dtype tensor.DType) string {
	return fmt.Sprintf("%s has no kernel for %s on %s, so the CPU does that", d.Name, operation, dtype)
}

// weigh returns the seconds that an offer gains on the CPU. A piece is rented until that has cost as much as buying it:
// its price is lowered by all that the device would have saved on it so far.
func (e *Engine) weigh(o *offer, w *work, onCPU float64) (gain float64) {
	d, now := o.device, e.now()
	var price float64
	for _, one := range o.prices {
		price += one
	}
	saving := onCPU - o.running - d.wait(now)
	if price == 0 && !slices.ContainsFunc(w.pieces, Piece.isPassing) {
		return saving
	}
	if saving <= 0 || math.IsInf(saving, 1) || now.Before(d.fullUntil) {
		return 0
	}
	gain = saving
	for i, piece := range w.pieces {
		if o.prices[i] == 0 {
			continue
		}
		account := e.history.accountOf(piece)
		if account.forgone == nil {
			account.forgone = map[*device]float64{}
		}
		gain -= max(0, o.prices[i]-account.forgone[d])
		account.forgone[d] += saving * o.prices[i] / price
	}
	return gain
}
