package live

import (
	"cmp"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/trace"
)

// errand is where a probe is to stop, whatever the breakpoints say.
type errand uint8

const (
	running errand = iota
	toNextModule
	toNextStep
)

// probe is one process that streams a run. The debugger's lock guards all of it but the spool.
type probe struct {
	id, name string
	spool    *spool
	// placer is nil until the HEAD has come.
	placer *trace.Placer

	bytes, step, written int64
	heard                time.Time
	isSilent, hasEnded   bool
	// failure is the exception that ended its run, and dismissal why the engine has let it go.
	failure, dismissal string

	orders api.ProbeOrders
	errand errand
	pause  *api.LivePause
	// isRevealed says that the tensors of the pause are in the file.
	isRevealed bool
	pausedAt   time.Time
	// lastPause is the step that it last stood still in.
	lastPause int64
	// spent has, for a breakpoint's id, the step in which it has had its say.
	spent map[int64]int64
}

func (p *probe) isOver() bool { return p.hasEnded || p.dismissal != "" }

func (p *probe) stop(pause *api.LivePause) {
	p.pause, p.isRevealed, p.errand = pause, false, running
	p.pausedAt, p.lastPause = time.Now(), pause.Step
}

// resume does nothing to a probe that is running, so that a key pressed twice does not skip a module unseen.
func (p *probe) resume(next errand) {
	if p.isRevealed || next == running {
		p.pause, p.isRevealed, p.errand = nil, false, next
	}
}

func (p *probe) dismiss(reason string) {
	if !p.isOver() {
		p.resume(running)
		p.dismissal = reason
	}
}

func (p *probe) isWantedAt(step int64) bool {
	return p.errand == toNextModule || (p.errand == toNextStep && step > p.lastPause)
}

func (p *probe) describe() api.LiveProbe {
	described := api.LiveProbe{
		ID: p.id, Name: p.name, File: p.spool.path, Bytes: p.bytes, Step: p.step, Written: p.written,
		Reason: cmp.Or(p.dismissal, p.failure),
	}
	switch {
	case p.dismissal != "":
		described.State = "detached"
	case p.hasEnded:
		described.State = "ended"
	case p.isSilent:
		described.State = "silent"
	case p.isRevealed:
		described.State, described.Pause = "paused", p.pause
	case p.pause != nil || p.errand != running:
		described.State = "pausing"
	default:
		described.State = "running"
	}
	return described
}
