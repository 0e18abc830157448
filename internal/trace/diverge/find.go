package diverge

import (
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace"
)

// Search says what to compare.
type Search struct {
	A, B *trace.Run
	// AllSteps pairs the steps of equal numbers. Otherwise only those of A and B are compared.
	AllSteps  bool
	Tolerance Tolerance
	// Takes chooses among the captures of one step's graph.
	Takes     func(*model.Graph) func(*model.Node) bool
	Scheduler *schedule.Scheduler
}

// CommonSteps lists the numbers that both runs have, rising.
func CommonSteps(a, b trace.RuntimeProbe) []int64 {
	ofB := b.Steps()
	return slices.DeleteFunc(a.Steps(), func(number int64) bool {
		_, found := slices.BinarySearch(ofB, number)
		return !found
	})
}

// finder has what a search has found so far.
type finder struct {
	Search
	Divergence
	onlyInA, onlyInB int
}

// Find compares step after step, until a capture is beyond the tolerance.
func (s Search) Find(ctx context.Context) (*Divergence, error) {
	f := &finder{Search: s, Divergence: Divergence{Tolerance: s.Tolerance, Notes: []string{}, Pass: []Point{}}}
	var err error
	if common := CommonSteps(s.A.Probe, s.B.Probe); s.AllSteps && len(common) > 0 {
		f.noteUnpairedSteps(len(common))
		err = f.compareEach(ctx, common)
	} else {
		if s.AllSteps {
			f.note("The runs have no step number in common, so their last steps were compared.")
		}
		err = f.compare(ctx, s.A, s.B)
	}
	if f.onlyInA+f.onlyInB > 0 {
		f.note(fmt.Sprintf("Not compared, since the other run lacks them: %s of A and %d of B.", english.Plural(f.onlyInA, "capture", ""), f.onlyInB))
	}
	return &f.Divergence, err
}

func (f *finder) note(sentence string) { f.Notes = append(f.Notes, sentence) }

func (f *finder) noteUnpairedSteps(common int) {
	if inA, inB := len(f.A.Probe.Steps()), len(f.B.Probe.Steps()); max(inA, inB) > common {
		f.note(fmt.Sprintf("A has %s and B has %d, and only the %d that both have are paired.", english.Plural(inA, "step", ""), inB, common))
	}
}

func (f *finder) compareEach(ctx context.Context, steps []int64) error {
	for _, number := range steps {
		a, err := f.A.At(ctx, number, "A")
		if err != nil {
			return err
		}
		b, err := f.B.At(ctx, number, "B")
		if err != nil {
			return err
		}
		if err := f.compare(ctx, a, b); err != nil || f.Beyond != nil {
			return err
		}
	}
	return nil
}

func (f *finder) compare(ctx context.Context, a, b *trace.Run) error {
	pass, err := f.passOf(ctx, a, b)
	if err != nil {
		return err
	}
	f.Steps++
	if f.Tokens == nil {
		f.Tokens = firstOtherToken(a.Step.Number, a.Step.Tokens, b.Step.Tokens)
	}
	for i := range pass {
		point := &pass[i]
		if f.Captures++; !point.Exact {
			f.Light++
		}
		if f.First == nil && point.Differs {
			f.First, f.Pass = point, pass
		}
		if f.Beyond == nil && f.Search.Tolerance.isPassedBy(point) {
			f.Beyond, f.Pass = point, pass
		}
	}
	return nil
}

// passOf pairs the captures by their addresses.
func (f *finder) passOf(ctx context.Context, a, b *trace.Run) (pass []Point, err error) {
	inB := map[string]*model.Node{}
	for _, node := range f.chosen(b) {
		inB[node.Address] = node
	}
	// One tensor is often the output of a module and the inputs of several more.
	measured := map[[2]tensor.Identity]gap{}
	for _, node := range f.chosen(a) {
		twin := inB[node.Address]
		if twin == nil {
			f.onlyInA++
			continue
		}
		delete(inB, node.Address)
		point := pointAt(node, b.Step.Number)
		found, key := gap{differs: true}, [2]tensor.Identity{node.Tensor.Identity(), twin.Tensor.Identity()}
		switch known, isKnown := measured[key]; {
		case !slices.Equal(node.Tensor.Shape(), twin.Tensor.Shape()):
			point.Mismatch = fmt.Sprintf("its shape is %v in A and %v in B", node.Tensor.Shape(), twin.Tensor.Shape())
		case tensor.WhyUnreadable(node.Tensor) != nil || tensor.WhyUnreadable(twin.Tensor) != nil:
			point.Exact, found = false, gapOfStatistics(new(a.CaptureOf(node).Summary()), new(b.CaptureOf(twin).Summary()))
		case isKnown:
			found = known
		default:
			if found, err = gapOfValues(ctx, f.Scheduler, node.Tensor, twin.Tensor); err != nil {
				return nil, err
			}
			measured[key] = found
		}
		point.take(found, node.Tensor.DType())
		pass = append(pass, point)
	}
	f.onlyInB += len(inB)
	markMilestones(pass)
	return pass, nil
}

func (f *finder) chosen(run *trace.Run) []*model.Node {
	takes := f.Takes(run.Graph)
	return slices.DeleteFunc(slices.Clone(run.InOrder()), func(node *model.Node) bool { return !takes(node) })
}

func pointAt(node *model.Node, stepB int64) Point {
	c := node.Capture
	point := Point{
		StepA: c.Step, StepB: stepB, Name: node.Name, Path: node.Path, Address: node.Address,
		Module: c.Module, Kind: tmrun.Kind(c.Kind), Order: c.Order, Exact: true,
	}
	point.IsMilestone = c.Part == "" && point.isHandedOn() && node.Parent.Kind == model.KindLayer
	return point
}

func (p *Point) isHandedOn() bool { return p.Kind == tmrun.Output || p.Kind == tmrun.InputGrad }

// markMilestones adds the model's own output to the layers', and in a model without layers that of every module.
func markMilestones(pass []Point) {
	hasLayers := slices.ContainsFunc(pass, func(point Point) bool { return point.IsMilestone })
	for i := range pass {
		if point := &pass[i]; point.isHandedOn() && (!hasLayers || point.Module == "") {
			point.IsMilestone = true
		}
	}
}

func (p *Point) take(found gap, dtype tensor.DType) {
	p.Differs, p.NonFinite = found.differs, found.nonFinite
	if p.Mismatch != "" || p.NonFinite > 0 {
		return
	}
	if stats.IsFinite(found.change) {
		p.MaxChange = &found.change
	}
	if dtype.IsInteger() && found.differs {
		p.Mismatch = "its integers differ"
	} else if stats.IsFinite(found.relF) {
		p.RelF = &found.relF
	}
}
