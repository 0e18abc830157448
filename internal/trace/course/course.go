// Package course follows captures' recorded statistics over the steps of a run.
package course

import (
	"context"
	"math"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/trace/digest"
)

// Figure is what is followed.
type Figure string

// The figures.
const (
	RMS    Figure = "rms"
	AbsMax Figure = "absmax"
)

// None stands for a figure or a step that there is not.
const None = -1

// Key tells a capture from the others of its step, and finds it in another.
type Key struct {
	Module, Part string
	Kind         tmrun.Kind
	Call         int
}

// KeyOf is a capture's.
func KeyOf(c *tmrun.Capture) Key { return Key{c.Module, c.Part, c.Kind, c.Call} }

// track has an entry for each step of a block, up to the last that has the capture.
type track struct {
	RMS, AbsMax []float32
	NonFinite   []bool
}

// block has every capture, since reading the steps is what costs, and the next question is about another.
type block struct {
	Steps  []int64
	Tracks map[Key]*track
}

func addStep(_ context.Context, b *block, step *tmrun.Recorded) error {
	if b.Tracks == nil {
		b.Tracks = map[Key]*track{}
	}
	for i := range step.Captures {
		capture := &step.Captures[i]
		t := b.Tracks[KeyOf(capture)]
		if t == nil {
			t = &track{}
			b.Tracks[KeyOf(capture)] = t
		}
		for len(t.RMS) <= len(b.Steps) {
			t.RMS, t.AbsMax, t.NonFinite = append(t.RMS, None), append(t.AbsMax, None), append(t.NonFinite, false)
		}
		at, summary := len(b.Steps), capture.Summary()
		t.NonFinite[at] = summary.NaN+summary.Inf > 0
		if summary.Finite > 0 {
			t.AbsMax[at] = narrowed(summary.AbsMax())
			t.RMS[at] = min(narrowed(math.Sqrt(summary.SumSquares/float64(summary.Finite))), t.AbsMax[at])
		}
	}
	b.Steps = append(b.Steps, step.Number)
	return nil
}

func narrowed(value float64) float32 {
	if value < math.MaxFloat32 {
		return float32(value)
	}
	return math.MaxFloat32
}

// Line is one capture's course, with an entry for each span.
type Line struct {
	// Values has the greatest figure, so that a spike shows however long the span, and Steps the step that has it.
	Values []float32
	Steps  []int64
	// NonFinite has the first step with a NaN or an Inf.
	NonFinite []int64
}

// Request asks for some captures' figure in the steps from From to To, in at most Points spans.
type Request struct {
	Keys     []Key
	Figure   Figure
	From, To int64
	Points   int
}

// Follow gives the steps of each span, and a line for each key. Steps are all those of the run.
func Follow(
	ctx context.Context, env *analysis.Env, read digest.Source, steps []int64, request Request,
) (spans [][]int64, lines []Line, err error) {
	first, _ := slices.BinarySearch(steps, request.From)
	end := first
	for end < len(steps) && steps[end] <= request.To {
		end++
	}
	stride := max(1, (end-first+request.Points-1)/request.Points)
	spans = slices.Collect(slices.Chunk(steps[first:end], stride))
	for range request.Keys {
		lines = append(lines, Line{
			Values: slices.Repeat([]float32{None}, len(spans)),
			Steps:  slices.Repeat([]int64{None}, len(spans)), NonFinite: slices.Repeat([]int64{None}, len(spans)),
		})
	}
	passed := 0
	reduction := digest.Reduction[block]{Label: "Profile over steps", Key: "course 1", Add: addStep}
	err = digest.Each(ctx, env, read, steps, reduction, func(b *block) {
		for i, key := range request.Keys {
			t := b.Tracks[key]
			for at := max(first-passed, 0); t != nil && at < min(len(t.RMS), end-passed); at++ {
				lines[i].note((passed+at-first)/stride, b.Steps[at], t.figure(request.Figure)[at], t.NonFinite[at])
			}
		}
		passed += len(b.Steps)
	})
	return spans, lines, err
}

func (t *track) figure(figure Figure) []float32 {
	if figure == RMS {
		return t.RMS
	}
	return t.AbsMax
}

func (l *Line) note(span int, step int64, value float32, isNonFinite bool) {
	if value > l.Values[span] {
		l.Values[span], l.Steps[span] = value, step
	}
	if isNonFinite && l.NonFinite[span] == None {
		l.NonFinite[span] = step
	}
}
