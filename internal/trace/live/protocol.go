package live

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"slices"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/trace"
)

// mostProbes is the most that are connected at once. Those that are over stay listed until another says hello.
const mostProbes = 64

// Hello admits a probe.
func (d *Debugger) Hello(hello api.ProbeHello) (api.ProbeWelcome, error) {
	if hello.Protocol != Protocol {
		return api.ProbeWelcome{}, fault.New("", "the probe speaks protocol %d, and this workbench %d", hello.Protocol, Protocol).
			WithCure("install the probe from the sdk/python of the tmorph that is running")
	}
	brought, err := compileAll(hello.Breakpoints)
	if err != nil {
		return api.ProbeWelcome{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.forget(func(p *probe) bool { return p.isOver() || (p.isSilent && len(d.probes) >= mostProbes) })
	if len(d.probes) >= mostProbes {
		return api.ProbeWelcome{}, fault.New("", "%d probes are connected already", mostProbes).WithCure("detach one in the workbench")
	}
	p := &probe{id: rand.Text(), name: hello.Name, heard: time.Now(), spent: map[int64]int64{}}
	if p.spool, err = newSpool(d.folder, hello.Name, d.limits.RunBytes); err != nil {
		return api.ProbeWelcome{}, err
	}
	d.probes = append(d.probes, p)
	for _, b := range brought {
		b.Probe = p.id
		d.add(b)
	}
	d.note()
	return api.ProbeWelcome{Protocol: Protocol, ID: p.id, Orders: p.orders}, nil
}

// with runs a part of a request under the lock, and answers with the orders that hold after it.
func (d *Debugger) with(id string, work func(*probe)) (api.ProbeOrders, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, err := d.hear(id)
	if err != nil {
		return api.ProbeOrders{}, err
	}
	work(p)
	return p.orders, nil
}

// Append takes the bytes of the probe's run that begin at offset. A fault in them ends the stream.
func (d *Debugger) Append(id string, offset int64, frames io.Reader) (api.ProbeOrders, error) {
	var into *spool
	orders, err := d.with(id, func(p *probe) {
		if !p.isOver() {
			into = p.spool
		}
	})
	if into == nil {
		return orders, err
	}
	got, refusal := into.append(offset, frames)
	var placer *trace.Placer
	if got.head != nil {
		placer = trace.NewPlacer(got.head, d.adapters...)
	}
	orders, err = d.with(id, func(p *probe) {
		if placer != nil {
			p.placer = placer
		}
		p.take(got)
		if refusal != nil {
			p.dismiss(fault.From(refusal).Cause)
		}
		d.note()
	})
	if refusal != nil {
		return orders, refusal
	}
	return orders, err
}

func (p *probe) take(got arrival) {
	p.bytes = got.bytes
	if got.failure != "" {
		p.failure = got.failure
	}
	if got.step == nil {
		return
	}
	p.step = got.step.Number
	p.written++
	switch {
	case p.pause != nil && !p.isRevealed && got.step.Number == p.pause.Step:
		p.isRevealed = true
	case p.pause != nil:
		p.resume(running) // it has gone on by itself, as after Ctrl+C
	}
}

// Check is what a probe has seen of one module, or of one gradient.
type Check struct {
	Step     int64           `json:"step"`
	Module   string          `json:"module"`
	Captures []tmrun.Capture `json:"captures"`
}

// Check judges the captures, and orders a pause if a breakpoint or the user wants one there.
func (d *Debugger) Check(ctx context.Context, id string, check Check) (api.ProbeOrders, error) {
	var refusal error
	orders, err := d.with(id, func(p *probe) {
		if p.isOver() || len(check.Captures) == 0 {
			return
		}
		if p.placer == nil {
			refusal = fault.New("", "a check has come before the HEAD").WithCure("send the run's first frame before it")
			return
		}
		if p.pause != nil {
			p.resume(running) // it has gone on by itself
			d.note()
		}
		var pause *api.LivePause
		if pause, refusal = d.judge(ctx, p, check); pause != nil {
			p.stop(pause)
			d.note()
		}
	})
	if refusal != nil {
		return orders, refusal
	}
	return orders, err
}

// Orders waits for orders later than those with the serial after, and after a while answers with the same again.
func (d *Debugger) Orders(ctx context.Context, id string, after int64) (api.ProbeOrders, error) {
	held := time.After(d.limits.Hold)
	for {
		var changed <-chan struct{}
		orders, err := d.with(id, func(p *probe) {
			d.releaseIfUnattended(p)
			changed = d.changed
		})
		if err != nil || orders.Serial > after {
			return orders, err
		}
		select {
		case <-changed:
		case <-held:
			return orders, nil
		case <-ctx.Done():
			// The connection has broken, so the process has most likely died.
			return d.with(id, func(p *probe) { d.setSilent(p, true) })
		}
	}
}

func (d *Debugger) releaseIfUnattended(p *probe) {
	latest := slices.MaxFunc([]time.Time{p.pausedAt, d.attended}, time.Time.Compare)
	if p.pause != nil && time.Since(latest) > d.limits.Unattended {
		p.dismiss(fmt.Sprintf("it stood paused for %.0f s with no browser there", d.limits.Unattended.Seconds()))
		d.note()
	}
}

// Goodbye ends a probe's stream in order.
func (d *Debugger) Goodbye(id string) (api.ProbeOrders, error) {
	return d.with(id, func(p *probe) {
		p.resume(running)
		p.hasEnded = true
		d.note()
	})
}
