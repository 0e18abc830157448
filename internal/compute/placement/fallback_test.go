package placement_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// failing fails each call of that kind from the nth on.
func failing(kind string, nth int, err error) func(string) error {
	return func(call string) error {
		if call == kind {
			if nth--; nth <= 0 {
				return fmt.Errorf("in the %s: %w", call, err)
			}
		}
		return nil
	}
}

func TestTheCPUFinishesWhatADeviceFailsAt(t *testing.T) {
	lost := errors.New("the device was lost")
	for _, c := range []struct {
		call  string
		err   error
		note  string
		state placement.State
	}{
		{"upload", accelerator.ErrFull, "ran out of memory", placement.Ready},
		{"kernel", accelerator.ErrNoKernel, "no exact kernel for some statistics", placement.Ready},
		{"upload", lost, "from now on: in the upload: the device was lost", placement.Failed},
		{"kernel", lost, "from now on: in the kernel: the device was lost", placement.Failed},
	} {
		gpu := newStandIn("gpu")
		gpu.description.LargestBlock = pieceBytes / 4
		gpu.before = failing(c.call, 7, c.err) // within the second piece
		r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
		r.wantPlaces(r.matrix(side, side).whole(), "g")
		r.wantPlaces(r.matrix(side, side).whole(), "---")
		r.wantOneNote(c.note)
		want(t, "the state", r.Reports()[0].State, c.state)
		want(t, "closed", gpu.isClosed, c.state == placement.Failed)
		want(t, "starts", r.starts.Load(), 1)
	}
}

func TestAJobIsToldOfItsBackendAndOfAMissingKernel(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	scheduler := schedule.New(1, 1<<30)
	ctx, job := scheduler.Begin(t.Context(), "Indexing", "")
	defer job.End()
	for _, dtype := range []tensor.DType{tensor.F32, tensor.BF16, tensor.BF16} {
		m := r.matrix(side, side)
		m.block.DType = dtype
		testkit.Check(t, scheduler.Step(ctx, 0, func() error { return r.Summarise(ctx, m.whole(), statsFor(m.whole().Box)) }))
	}
	r.wantOneNote("gpu has no kernel for statistics on BF16")
	record := scheduler.Snapshot().Jobs[0]
	want(t, "the job's note", record.Note, r.notes[0])
	want(t, "the job's steps on the device", record.Backends["gpu"], 1)
}

func TestAFullDeviceRests(t *testing.T) {
	gpu := newStandIn("gpu")
	gpu.before = failing("upload", 1, accelerator.ErrFull)
	r := newRig(t, placement.Options{}, gpu)
	piece := r.matrix(side, side).whole()
	r.wantPlaces(piece, "----")
	gpu.before = func(string) error { return nil }
	r.wantPlaces(piece, "------")
	r.clock.advance(time.Minute)
	r.wantPlaces(piece, "--g")
	r.wantOneNote("ran out of memory")
}

func TestStepsGoRoundADeviceThatHangs(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{}, gpu)
	piece := r.matrix(side, side).whole()
	r.wantPlaces(piece, "---g")

	entered, killed := make(chan struct{}), make(chan struct{})
	gpu.before = func(string) error {
		close(entered)
		<-killed
		return errors.New("it did not answer")
	}
	var stuck sync.WaitGroup
	stuck.Go(func() { r.wantPlaces(piece, "-") })
	<-entered
	r.wantPlaces(piece, "---") // the first waits as long as the CPU would work, and the rest see the delay
	close(killed)
	stuck.Wait()
	r.wantOneNote("it did not answer")
}

func TestAnInterruptedDeviceLeavesNoNote(t *testing.T) {
	gpu := newStandIn("gpu")
	gpu.before = failing("kernel", 1, context.Canceled)
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	r.wantPlaces(r.matrix(side, side).whole(), "-")
	want(t, "notes", len(r.notes), 0)
}

func TestAProductThatFailsMidwayIsAddedOnce(t *testing.T) {
	gpu := newStandIn("gpu")
	gpu.description.LargestBlock = 4 << 10
	gpu.before = failing("kernel", 3, errors.New("the device was lost"))
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	left, right := valuesOf(r.matrix(70, 90).block), valuesOf(r.matrix(90, 50).block)
	got, expected := compute.NewMatrix[float32](70, 50), compute.NewMatrix[float32](70, 50)
	testkit.Check(t, r.MultiplyAdd(t.Context(), got, placement.FactorOf(left), placement.FactorOf(right)))
	r.CPU().MultiplyAdd32(expected, left, right)
	want(t, "the product is right", areNear(got.Data, expected.Data), true)
	r.wantOneNote("failed")
}

func TestStepsShareASmallDevice(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Forced: "gpu", Budget: 2 * pieceBytes}, gpu)
	matrices := []*matrix{r.matrix(side, side), r.matrix(side, side), r.matrix(side, side)}
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for i := range 25 {
				r.summarise(matrices[(worker+i)%len(matrices)].whole())
				r.Forget(func(name compute.Name) bool { return i%5 == 0 && name.Number == int64(worker) })
			}
		})
	}
	workers.Wait()
	want(t, "steps", r.Reports()[0].Steps, 100)
	want(t, "the most that was held", gpu.mostHeld, 2*pieceBytes)
}
