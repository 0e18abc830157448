package live_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"tensormorph/internal/api"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/format/tmrun/tmruntest"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
	"tensormorph/internal/trace/live"
)

func TestTheCopyIsTheSameHoweverTheStreamIsCut(t *testing.T) {
	debugger := newDebugger(t)
	run := tmruntest.New(tmruntest.Llama(1))
	for step := range int64(3) {
		run.Frame("NEW?", make([]byte, step))
		run.Step(2*step, run.Full(mlp(0), tmrun.Output, tensor.Shape{5}, tmruntest.Ramp(tensor.Shape{5}, 1)))
	}
	whole := run.Done().Bytes()
	rapid.Check(t, func(r *rapid.T) {
		p := greet(t, debugger)
		for rest := whole; len(rest) > 0; {
			length := min(len(rest), rapid.IntRange(1, 400).Draw(r, "length"))
			testkit.Check(t, p.send(rest[:length]))
			rest = rest[length:]
		}
		_, err := debugger.Goodbye(p.id)
		testkit.Check(t, err)
		state := p.state()
		kept, err := os.ReadFile(state.File)
		if err != nil || !bytes.Equal(kept, whole) || state.Step != 4 || state.Bytes != int64(len(whole)) || state.State != "ended" {
			r.Fatalf("it kept %d bytes of %d: %+v, %v", len(kept), len(whole), state, err)
		}
		testkit.Check(t, os.Remove(state.File))
	})
}

func TestADamagedStreamEndsAtItsLastSoundFrame(t *testing.T) {
	stray := output(0, 1)
	stray.Values = 1 << 30
	for want, spoil := range map[string]func(*process) []byte{
		"checksum": func(p *process) []byte {
			frame := bytes.Clone(p.run.Step(6).Bytes()[p.sent:])
			frame[tmrun.HeaderSize+3] ^= 1
			return frame
		},
		"no frame begins": func(*process) []byte { return make([]byte, 16) },
		"must be a HEAD":  func(p *process) []byte { return p.run.Record(tmrun.HeadFrame, tmrun.Head{}).Bytes()[p.sent:] },
		"cannot follow":   func(p *process) []byte { return p.run.Step(4).Bytes()[p.sent:] },
		"do not fit":      func(p *process) []byte { return p.run.Step(6, stray).Bytes()[p.sent:] },
		"cannot have":     func(*process) []byte { return []byte("STEP\x00\x00\x00\x00\x00\x00\x00\x00\x01\x00\x00\x00") },
		"come for offset": func(p *process) []byte { p.sent++; return []byte{0} },
		"limit of 1.0 MiB": func(p *process) []byte {
			p.run.Frame(tmrun.DataFrame, make([]byte, 1<<20))
			return p.run.Bytes()[p.sent:]
		},
	} {
		limits := live.UsualLimits
		limits.RunBytes = 1 << 20
		p := connect(t, live.New(t.TempDir(), limits))
		p.run.Step(5)
		p.flush()
		sound := p.sent
		if err := p.send(spoil(p)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		state := p.state()
		if state.State != "detached" || state.Step != 5 || (state.Bytes != sound && !strings.Contains(want, "limit")) {
			t.Errorf("%s: %+v, after %d sound bytes", want, state, sound)
		}
	}
}

func TestAHelloIsRefusedWithItsReason(t *testing.T) {
	debugger := newDebugger(t)
	for want, hello := range map[string]api.ProbeHello{
		"the probe speaks protocol 2, and this workbench 1": {Protocol: 2},
		`the breakpoint "run.absmx > 1", line 1, column 1`:  {Protocol: 1, Breakpoints: []string{"rms > 1", "run.absmx > 1"}},
	} {
		if _, err := debugger.Hello(hello); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if state := debugger.Attend(); len(state.Probes)+len(state.Breakpoints) > 0 {
		t.Errorf("something stayed: %+v", state)
	}
	if _, err := debugger.Goodbye("nobody"); !errors.Is(err, live.ErrUnknownProbe) {
		t.Errorf("got %v", err)
	}
}

func TestTheUserPausesStepsAndDetaches(t *testing.T) {
	p := connect(t, newDebugger(t))
	expect := func(layer int, pauses bool) {
		t.Helper()
		pause := p.check(capture(mlp(layer), tmrun.Input, 1), output(layer, 1))
		if (pause != nil) != pauses || (pauses && pause.Capture != mlp(layer)+".output") {
			t.Fatalf("step %d, layer %d: got %+v", p.step, layer, pause)
		}
	}
	expect(0, false)
	p.command("pause")
	expect(1, true)
	p.command("module")
	expect(2, true)
	p.command("step")
	expect(3, false)
	p.step++
	expect(0, true)
	p.command("continue")
	expect(1, false)
	p.command("detach")
	p.command("pause")
	if expect(2, false); p.orders.Leave == "" || p.orders.Check {
		t.Errorf("a detached probe is told %+v", p.orders)
	}
}

func TestAPauseLastsOnlyWhileABrowserIsThere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t, newDebugger(t), "run.nan_count > 0")
		p.check(output(0, nan))
		wait := func(isAttended bool) time.Duration {
			start := time.Now()
			for p.orders.Pause && time.Since(start) < time.Hour {
				if isAttended {
					p.debugger.Attend()
				}
				var err error
				p.orders, err = p.debugger.Orders(t.Context(), p.id, p.orders.Serial)
				testkit.Check(t, err)
			}
			return time.Since(start)
		}
		if waited := wait(true); !p.orders.Pause {
			t.Fatalf("it left a browser after %v", waited)
		}
		if waited := wait(false); waited.Round(time.Minute) != 5*time.Minute || !strings.Contains(p.orders.Leave, "no browser") {
			t.Errorf("after %v it is told %+v", waited, p.orders)
		}
	})
}

func TestAProbeWhoseConnectionBreaksIsLostUntilItReturns(t *testing.T) {
	p := connect(t, newDebugger(t))
	broken, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := p.debugger.Orders(broken, p.id, p.orders.Serial)
	testkit.Check(t, err)
	lost := p.state().State
	p.flush()
	if back := p.state().State; lost != "silent" || back != "running" {
		t.Errorf("it was %s, and then %s", lost, back)
	}
}
