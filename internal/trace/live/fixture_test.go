package live_test

import (
	"bytes"
	"fmt"
	"math"
	"testing"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace/live"
)

var (
	nan = float32(math.NaN())
	inf = float32(math.Inf(1))
)

// process plays a probe's part.
type process struct {
	testing.TB
	debugger *live.Debugger
	id       string
	run      *tmruntest.Writer
	sent     int64
	orders   api.ProbeOrders
	step     int64
}

func newDebugger(t *testing.T) *live.Debugger { return live.New(t.TempDir(), live.UsualLimits) }

// greet says hello, and sends nothing more.
func greet(t testing.TB, debugger *live.Debugger, breakpoints ...string) *process {
	t.Helper()
	welcome, err := debugger.Hello(api.ProbeHello{Protocol: 1, Name: "Llama", Breakpoints: breakpoints})
	testkit.Check(t, err)
	return &process{TB: t, debugger: debugger, id: welcome.ID, run: tmruntest.New(tmruntest.Llama(12)), orders: welcome.Orders}
}

func connect(t testing.TB, debugger *live.Debugger, breakpoints ...string) *process {
	t.Helper()
	p := greet(t, debugger, breakpoints...)
	p.flush()
	return p
}

func (p *process) send(data []byte) (err error) {
	p.orders, err = p.debugger.Append(p.id, p.sent, bytes.NewReader(data))
	p.sent += int64(len(data))
	return err
}

func (p *process) flush() {
	p.Helper()
	testkit.Check(p, p.send(p.run.Bytes()[p.sent:]))
}

// check has captures judged, reveals them if it is told to pause, and returns the pause that a browser then sees.
func (p *process) check(captures ...tmrun.Capture) *api.LivePause {
	p.Helper()
	var err error
	p.orders, err = p.debugger.Check(p.Context(), p.id, live.Check{Step: p.step, Module: captures[0].Module, Captures: captures})
	testkit.Check(p, err)
	if p.orders.Pause {
		p.run.Record(tmrun.StepFrame, tmrun.Step{Number: p.step, Partial: true, Captures: captures})
		p.flush()
	}
	return p.state().Pause
}

func (p *process) state() api.LiveProbe {
	p.Helper()
	for _, probe := range p.debugger.Attend().Probes {
		if probe.ID == p.id {
			return probe
		}
	}
	p.Fatal("the probe is not listed")
	return api.LiveProbe{}
}

func (p *process) command(word string) {
	p.Helper()
	testkit.Check(p, p.debugger.Command(p.id, word))
}

func mlp(layer int) string { return fmt.Sprintf("model.layers.%d.mlp.down_proj", layer) }

func capture(module string, kind tmrun.Kind, values ...float32) tmrun.Capture {
	return tmruntest.Stats(module, kind, tensor.Shape{1, 1, int64(len(values))}, values)
}

func output(layer int, values ...float32) tmrun.Capture {
	return capture(mlp(layer), tmrun.Output, values...)
}
