// Package placement runs each step of numerical work where it costs least: on the CPU, or on a device that holds its
// values or is worth sending them to. Whatever a device fails to do, the CPU does within the same step.
package placement

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/fault"
)

// Candidate is a backend that the machine may have.
type Candidate struct {
	// Name is as --backend takes it.
	Name string
	// Start is called at most once, and its error says why the backend is absent and what to install. ctx ends when the
	// engine is closed. Every call of the backend must return, so it is for the backend to give up on a device that hangs.
	Start func(ctx context.Context) (accelerator.Backend, error)
}

// Options say which devices an Engine may use. The zero value is none.
type Options struct {
	Candidates []Candidate
	// Forced names the candidate that gets all the work that it has a kernel for. The others are left alone.
	Forced string
	// Budget is the most bytes that stay on each device. 0 is a share of what it has free.
	Budget int64
	// Notify, which may be nil, is told each note once.
	Notify func(note string)
}

// Engine does the operations of compute.Backend on pieces of tensors. Its methods may be called from many goroutines,
// each within a step of the scheduler.
type Engine struct {
	cpu     compute.Backend
	options Options
	now     func() time.Time

	// isAlone is set once no device can get work, and then a step goes straight to the CPU.
	isAlone  atomic.Bool
	waking   sync.Once
	starting sync.WaitGroup
	life     context.Context
	end      context.CancelFunc
	kept     atomic.Int64 // numbers the names of NewName

	mu         sync.Mutex // guards the rest, and the devices' fields
	devices    []*device
	history    history
	latestNote string
	// demand is the seconds that the CPU has spent on work that a device might have done better.
	demand float64
}

// New returns an engine that starts its candidates when they are first worth it.
func New(cpu compute.Backend, options Options) *Engine {
	e := &Engine{cpu: cpu, options: options, now: time.Now}
	e.life, e.end = context.WithCancel(context.Background())
	for _, candidate := range options.Candidates {
		if options.Forced == "" || options.Forced == candidate.Name {
			e.devices = append(e.devices, newDevice(candidate))
		}
	}
	e.isAlone.Store(len(e.devices) == 0)
	return e
}

// On returns an engine that has only the CPU.
func On(cpu compute.Backend) *Engine { return New(cpu, Options{}) }

// CPU is the kernels for work that no device does, or whose bits must not depend on one.
func (e *Engine) CPU() compute.Backend { return e.cpu }

// Wake starts the candidates in the background, if that has not happened.
func (e *Engine) Wake() {
	e.waking.Do(func() {
		for _, d := range e.devices {
			e.setState(d, Starting)
			e.starting.Go(func() { e.start(d) })
		}
	})
}

// Start is Wake that waits. It fails only if the forced backend is absent.
func (e *Engine) Start() error {
	e.Wake()
	e.starting.Wait()
	if !e.isForced() {
		return nil
	}
	if len(e.devices) == 0 {
		return fault.New(e.options.Forced, "there is no such backend").WithCure("see `tmorph backends`")
	}
	return e.devices[0].absence
}

func (e *Engine) isForced() bool { return e.options.Forced != "" }

// isReadyFor reports whether a device might get an operation now.
func (e *Engine) isReadyFor(operation accelerator.Operation) bool {
	if e == nil || e.isAlone.Load() {
		return false
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.isForced() || slices.ContainsFunc(e.devices, func(d *device) bool {
		return d.state == Ready && len(d.description.Kernels[operation]) > 0
	})
}

func (e *Engine) start(d *device) {
	backend, err := d.Start(e.life)
	e.mu.Lock()
	d.absence = err
	if err == nil {
		d.adopt(backend, e.options.Budget)
	}
	e.mu.Unlock()
	switch {
	case err != nil:
		e.setState(d, Absent)
	case d.description.Software && !e.isForced():
		_ = backend.Close()
		e.setState(d, Unused)
	default:
		e.setState(d, Ready)
	}
}

func (e *Engine) setState(d *device, state State) {
	e.mu.Lock()
	defer e.mu.Unlock()
	d.state = state
	e.isAlone.Store(!slices.ContainsFunc(e.devices, func(d *device) bool { return d.state.mayWork() }))
	if e.isAlone.Load() {
		e.history = history{}
	}
}

// Close releases the devices. The CPU does whatever is asked for afterwards.
func (e *Engine) Close() (err error) {
	e.waking.Do(func() {})
	e.end()
	e.starting.Wait()
	for _, d := range e.devices {
		d.turn <- struct{}{}
		err = errors.Join(err, e.retire(d, Unused))
		<-d.turn
	}
	e.isAlone.Store(true)
	return err
}

// retire ends the use of a device, whose turn the caller has.
func (e *Engine) retire(d *device, state State) error {
	e.mu.Lock()
	wasReady := d.state == Ready
	d.shelf = shelf{}
	e.mu.Unlock()
	if !wasReady {
		return nil
	}
	e.setState(d, state)
	return d.backend.Close()
}
