package backends

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"tensormorph/internal/compute/accelerator"
)

// Upload and Copy are timed beside the operations. Copy is within the device.
const (
	Upload accelerator.Operation = "upload"
	Copy   accelerator.Operation = "copy"
)

const (
	// fewestValues take a device little more than any call does, and usualBytes are a few steps' worth.
	fewestValues = 16 << 10
	usualBytes   = 32 << 20
	growth       = 4
	// longEnough is a call whose time is mostly work. It spares slow devices the larger sizes.
	longEnough = 5 * time.Millisecond
	// A call is repeated until it has run mostRepeats times, or twice and for repeatingTime.
	mostRepeats   = 20
	repeatingTime = 20 * time.Millisecond
)

// span is a small call and a large one of an operation.
type span struct{ small, large Timing }

type timings []span

// measure times all that a backend can do on BF16, from the caller's side. It uses a matrix of the given bytes, as far
// as a block can be that large, or with 0 lets each operation's grow.
func measure(ctx context.Context, backend accelerator.Backend, bytes int64) (taken timings, err error) {
	size := min(cmp.Or(bytes, usualBytes), backend.Describe().LargestBlock)
	t, err := newTrial(backend, max(int(size/valueBytes), growth*fewestValues))
	if err != nil {
		return nil, fmt.Errorf("uploading a matrix to time: %w", err)
	}
	defer func() { err = errors.Join(err, t.close()) }()
	// Copy comes last, since it makes the two matrices equal.
	for _, operation := range slices.Concat(accelerator.Operations, []accelerator.Operation{Upload, Copy}) {
		if !t.can(operation) {
			continue
		}
		first := growth * fewestValues
		if bytes > 0 || operation == Copy {
			first = t.values()
		}
		timed, err := t.span(operation, first)
		if operation == Copy && errors.Is(err, accelerator.ErrNoKernel) {
			continue // It is only a yardstick, which a backend need not offer.
		}
		if err = cmp.Or(ctx.Err(), err); err != nil {
			return nil, fmt.Errorf("timing %s: %w", operation, err)
		}
		taken = append(taken, timed)
	}
	return taken, nil
}

// span grows the large call from some number of values.
func (t *trial) span(operation accelerator.Operation, values int) (timed span, err error) {
	timed.small, err = t.time(operation, fewestValues)
	for ; err == nil; values = min(growth*values, t.values()) {
		timed.large, err = t.time(operation, values)
		if values >= t.values() || timed.large.Seconds > longEnough.Seconds() {
			break
		}
	}
	return timed, err
}

// time takes the quickest call, which leaves out compiling, the first touch of memory, and other programs' work.
func (t *trial) time(operation accelerator.Operation, values int) (Timing, error) {
	box, call := t.prepare(operation, values)
	timing := Timing{Operation: operation, Rows: box.Rows, Cols: box.Cols, Seconds: math.Inf(1)}
	var began time.Time
	for repeat := 0; repeat < 2 || (repeat < mostRepeats && time.Since(began) < repeatingTime); repeat++ {
		before := time.Now()
		if err := call(); err != nil {
			return Timing{}, err
		}
		// A coarse clock may not have moved.
		timing.Seconds = min(timing.Seconds, max(time.Since(before), time.Microsecond).Seconds())
		if repeat == 0 {
			began = time.Now()
		}
	}
	return timing, nil
}

func (all timings) largest() (large []Timing) {
	for _, one := range all {
		large = append(large, one.large)
	}
	return large
}

func (all timings) costs() accelerator.Costs {
	costs := accelerator.Costs{Operations: map[accelerator.Operation]accelerator.Cost{}}
	for _, one := range all {
		switch operation := one.large.Operation; operation {
		case Copy:
		case Upload:
			costs.Upload = fit(one.small, one.large)
		default:
			costs.Operations[operation] = fit(one.small, one.large)
		}
	}
	return costs
}

// fit draws a line through two timings. Noise cannot make work free, or a call's own cost negative.
func fit(small, large Timing) accelerator.Cost {
	const leastShareOfWork = 0.1
	mean := large.Seconds / large.units()
	slope := (large.Seconds - small.Seconds) / (large.units() - small.units())
	perUnit := min(max(slope, leastShareOfWork*mean), mean)
	return accelerator.Cost{PerCall: large.Seconds - perUnit*large.units(), PerUnit: perUnit}
}

// units are those of accelerator.Costs.
func (t Timing) units() float64 {
	values := float64(t.Rows) * float64(t.Cols)
	switch t.Operation {
	case Upload:
		return values * valueBytes
	case accelerator.Product:
		return values * productCols
	default:
		return values
	}
}
