// Package live is the engine's end of the wire protocol in docs/trace/live.md. It keeps what probes stream in files of
// its own, judges their captures by the breakpoints, and tells them when to pause and when to go on.
package live

import (
	"errors"
	"slices"
	"sync"
	"time"

	"tensormorph/internal/adapter"
	"tensormorph/internal/api"
	"tensormorph/internal/fault"
)

// Protocol is the version of the wire protocol.
const Protocol = 1

// ErrUnknownProbe is wrapped by the error for a probe that has not said hello, or has been forgotten.
var ErrUnknownProbe = errors.New("the probe is not known")

// Limits bound what a probe may cost the engine, and the engine a probe.
type Limits struct {
	// RunBytes is the most that is kept of one run.
	RunBytes int64
	// Unattended is how long a pass stays paused with no browser there.
	Unattended time.Duration
	// Hold is the longest that a request for orders waits for new ones.
	Hold time.Duration
	// Silence is how long a probe may make no request and still count as running.
	Silence time.Duration
}

// UsualLimits are those that docs/trace/live.md states.
var UsualLimits = Limits{RunBytes: 32 << 30, Unattended: 5 * time.Minute, Hold: 5 * time.Second, Silence: 30 * time.Second}

// Debugger holds the probes and the breakpoints. Its methods may be called from many goroutines.
type Debugger struct {
	folder   string
	limits   Limits
	adapters []adapter.ModelAdapter

	mu          sync.Mutex
	probes      []*probe
	breakpoints []*breakpoint
	lastID      int64
	serial      int64
	// changed is closed, and replaced, when any probe's orders change.
	changed  chan struct{}
	attended time.Time
}

// New returns a debugger that keeps its runs in folder.
func New(folder string, limits Limits, adapters ...adapter.ModelAdapter) *Debugger {
	return &Debugger{folder: folder, limits: limits, adapters: adapters, changed: make(chan struct{})}
}

// Attend describes the probes and the breakpoints to a browser, and notes that one is there.
func (d *Debugger) Attend() api.Live {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.attended = time.Now()
	state := api.Live{Probes: []api.LiveProbe{}, Breakpoints: []api.Breakpoint{}}
	for _, p := range d.probes {
		if time.Since(p.heard) > d.limits.Silence {
			d.setSilent(p, true)
		}
		state.Probes = append(state.Probes, p.describe())
	}
	for _, b := range d.breakpoints {
		state.Breakpoints = append(state.Breakpoints, b.Breakpoint)
	}
	state.Serial = d.serial
	return state
}

func (d *Debugger) setSilent(p *probe, isSilent bool) {
	if p.isSilent != isSilent {
		p.isSilent = isSilent
		d.serial++
	}
}

// note follows every change that is made under the lock. It brings all orders up to date.
func (d *Debugger) note() {
	d.serial++
	isNews := false
	for _, p := range d.probes {
		orders := api.ProbeOrders{Serial: p.orders.Serial, Leave: p.dismissal}
		if !p.isOver() {
			orders.Check, orders.Pause = p.errand != running || len(d.armedFor(p)) > 0, p.pause != nil
		}
		if orders != p.orders {
			orders.Serial++
			p.orders, isNews = orders, true
		}
	}
	if isNews {
		close(d.changed)
		d.changed = make(chan struct{})
	}
}

func (d *Debugger) find(id string) (*probe, error) {
	if place := slices.IndexFunc(d.probes, func(p *probe) bool { return p.id == id }); place >= 0 {
		return d.probes[place], nil
	}
	return nil, fault.New("", "the workbench does not know this probe").
		WithCure("start the trace again").Wrapping(ErrUnknownProbe)
}

// hear finds the probe that has made a request.
func (d *Debugger) hear(id string) (*probe, error) {
	p, err := d.find(id)
	if err == nil {
		p.heard = time.Now()
		d.setSilent(p, false)
	}
	return p, err
}

// Command is the user's word to a probe: "pause", "module", "step", "continue", "detach" or "forget".
func (d *Debugger) Command(id, command string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, err := d.find(id)
	if err != nil {
		return err
	}
	switch command {
	case "pause":
		if p.pause == nil {
			p.errand = toNextModule
		}
	case "module":
		p.resume(toNextModule)
	case "step":
		p.resume(toNextStep)
	case "continue":
		p.resume(running)
	case "detach":
		p.dismiss("it was detached in the workbench")
	case "forget":
		d.forget(func(other *probe) bool { return other == p })
	default:
		return fault.New(command, "there is no such command").WithCure("use pause, module, step, continue, detach or forget")
	}
	d.note()
	return nil
}

// forget drops probes, and the breakpoints that they brought. Their files stay.
func (d *Debugger) forget(isUnwanted func(*probe) bool) {
	d.probes = slices.DeleteFunc(d.probes, isUnwanted)
	d.breakpoints = slices.DeleteFunc(d.breakpoints, func(b *breakpoint) bool {
		return b.Probe != "" && !slices.ContainsFunc(d.probes, func(p *probe) bool { return p.id == b.Probe })
	})
}
