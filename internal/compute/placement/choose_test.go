package placement_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/accelerator"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/fault"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

// A resident piece saves 2 + 10 − 2 ms a step and costs 2 + 25 ms, so its third saving pays for it. The engine's very
// first step only learns what the CPU takes.
func TestAPieceMovesOnceItsSavingsWouldHavePaid(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{}, gpu)
	m := r.matrix(side, side)
	r.wantPlaces(m.whole(), "---gggg")
	want(t, "uploads", gpu.uploads, 1)
	want(t, "loans", m.loans.Load(), 4)
	want(t, "the backend in use", r.Name(), "gpu")
}

func TestOnePassStaysOnTheCPUUnlessItPaysForItsUploads(t *testing.T) {
	for upload, places := range map[time.Duration]string{9 * time.Millisecond: "----", 7 * time.Millisecond: "-ggg"} {
		gpu := newStandIn("gpu")
		gpu.description.Costs.Upload.PerCall = upload.Seconds()
		r := newRig(t, placement.Options{}, gpu)
		m := r.matrix(len(places)*side, side)
		for i := range places {
			r.wantPlaces(placement.Piece{Source: m, Box: tensor.Box{Row: int64(i) * side, Rows: side, Cols: side}}, places[i:i+1])
		}
	}
}

func TestAPieceThatIsDearToDecodeMovesSooner(t *testing.T) {
	r := newRig(t, placement.Options{}, newStandIn("gpu"))
	m := r.matrix(side, side)
	m.readTime = 100 * time.Millisecond
	r.wantPlaces(m.whole(), "--gg")
}

func TestTheCheapestDeviceWinsAndASlowOneNever(t *testing.T) {
	slow, fair, best := newStandIn("slow"), newStandIn("fair"), newStandIn("best")
	slow.description.Costs.Operations[accelerator.Statistics] = accelerator.Cost{PerCall: (readTime + 2*kernelTime).Seconds()}
	best.description.Costs.Operations[accelerator.Statistics] = accelerator.Cost{}
	r := newRig(t, placement.Options{}, slow, fair, best)
	r.wantPlaces(r.matrix(side, side).whole(), "---bbbbbb")
	r = newRig(t, placement.Options{}, slow)
	r.wantPlaces(r.matrix(side, side).whole(), "----------")
}

func TestAnAlignedBoxOfAResidentPieceIsNotRead(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	m := r.matrix(side, side)
	r.wantPlaces(placement.Piece{Source: m, Box: tensor.Box{Row: 10, Col: 3, Rows: 240, Cols: 250}}, "g")
	r.wantPlaces(placement.Piece{Source: m, Box: tensor.Box{Row: 17, Col: 19, Rows: 200, Cols: 131}}, "g")
	want(t, "loans", m.loans.Load(), 1)
	r.wantPlaces(placement.Piece{Source: m, Box: tensor.Box{Row: 17, Col: 20, Rows: 200, Cols: 131}}, "g")
	r.wantPlaces(placement.Piece{Source: m, Box: tensor.Box{Row: 17, Col: 19, Rows: 234, Cols: 131}}, "g")
	want(t, "uploads", gpu.uploads, 3)
}

func TestWhatWasUsedLongestAgoIsEvicted(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Budget: 2 * pieceBytes}, gpu)
	a, b, c := r.matrix(side, side), r.matrix(side, side), r.matrix(side, side)
	r.wantPlaces(a.whole(), "---g")
	r.wantPlaces(b.whole(), "--g")
	r.wantPlaces(a.whole(), "g")
	r.wantPlaces(c.whole(), "--g")
	r.wantPlaces(a.whole(), "g")
	r.wantPlaces(b.whole(), "--g") // it earns its place again
	want(t, "the most that was held", gpu.mostHeld, 2*pieceBytes)

	r.Forget(func(name compute.Name) bool { return name == a.name })
	want(t, "what is held after one is forgotten", gpu.held, pieceBytes)
	want(t, "the holders of the other", strings.Join(r.Holders(b.name.Identity), " "), "gpu")
	want(t, "the holders of values that no device has seen", len(r.Holders(tensor.Identity{Key: "unseen"})), 0)
	want(t, "what is reported", r.Reports()[0].Resident, pieceBytes)
}

func TestAPieceWithoutANameIsNeverKept(t *testing.T) {
	gpu := newStandIn("gpu")
	r := newRig(t, placement.Options{Forced: "gpu"}, gpu)
	a, b := r.matrix(side, side), r.matrix(side, side)
	a.name, b.name = compute.Name{}, compute.Name{}
	r.wantPlaces(a.whole(), "g")
	r.wantPlaces(b.whole(), "g")
	want(t, "what is held", gpu.held, 0)
}

func TestASoftwareDeviceWorksOnlyIfForced(t *testing.T) {
	for forced, places := range map[string]string{"": "------", "gpu": "gggggg"} {
		gpu := newStandIn("gpu")
		gpu.description.Software = true
		r := newRig(t, placement.Options{Forced: forced}, gpu)
		r.wantPlaces(r.matrix(side, side).whole(), places)
		want(t, "closed", gpu.isClosed, forced == "")
	}
}

func TestDevicesAreStartedByRepeatedWorkAlone(t *testing.T) {
	r := newDormantRig(t, placement.Options{}, newStandIn("gpu"))
	m := r.matrix(side, side)
	m.readTime = 190 * time.Millisecond
	for m.name.Number = 1; m.name.Number <= 10; m.name.Number++ {
		r.wantPlaces(m.whole(), "-")
	}
	r.wantPlaces(m.whole(), "---")
	want(t, "the state after 0.4 s of repeats", r.Reports()[0].State, placement.Dormant)
	r.wantPlaces(m.whole(), "-")
	if state := r.Reports()[0].State; state == placement.Dormant {
		t.Error("the device is still dormant after 0.6 s of repeats")
	}
}

func TestAnAbsentBackendFailsOnlyIfForced(t *testing.T) {
	absent := placement.Candidate{Name: "gpu", Start: func(context.Context) (accelerator.Backend, error) {
		return nil, fault.New("gpu", "no driver was found").WithCure("install one")
	}}
	r := newRig(t, placement.Options{Candidates: []placement.Candidate{absent}})
	r.wantPlaces(r.matrix(side, side).whole(), "--")
	testkit.WantError(t, r.Reports()[0].Absence, "no driver")
	want(t, "notes", len(r.notes), 0)
	for forced, phrase := range map[string]string{"gpu": "no driver", "abacus": "no such backend"} {
		r := newDormantRig(t, placement.Options{Candidates: []placement.Candidate{absent}, Forced: forced})
		testkit.WantError(t, r.Start(), phrase)
	}
}

// unnameable fails a test that asks for its name, which may take a hash.
type unnameable struct {
	*matrix
	t *testing.T
}

func (u unnameable) Name() compute.Name {
	u.t.Error("the name was asked for")
	return compute.Name{}
}

func TestTheCPUAloneIsNeitherTimedNorAskedForNames(t *testing.T) {
	r := newRig(t, placement.Options{})
	r.SetClock(nil)
	piece := r.matrix(side, side).whole()
	piece.Source = unnameable{piece.Source.(*matrix), t}
	testkit.Check(t, r.Summarise(t.Context(), piece, statsFor(piece.Box)))
}
