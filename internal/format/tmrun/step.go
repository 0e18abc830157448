package tmrun

import (
	"context"
	"fmt"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// Recorded is a step's records, and the bytes that their offsets point into.
type Recorded struct {
	*Step
	// Data ends where the step's frame begins. Its identity is the step's, whatever is appended later.
	Data storage.File
	// Source is the identity of the run, which all its steps share.
	Source string
}

// Step reads one step. Its shapes, counts and offsets are checked against each other and the file.
func (f *File) Step(ctx context.Context, number int64) (*Recorded, error) {
	which, err := f.frameOf(number)
	if err == nil {
		err = f.holds(ctx, which)
	}
	if err != nil {
		return nil, err
	}
	step := &Step{}
	payload, err := which.decode(ctx, f.file, step)
	if err == nil {
		err = step.Check(storage.Span{Offset: f.headFrame.next(), Length: which.at - f.headFrame.next()})
	}
	if isFlaw(err) {
		return nil, f.damaged(fmt.Sprintf("step %d", number), which, err).WithCure("open another step, or trace the model again")
	}
	if err != nil {
		return nil, err
	}
	identity := fmt.Sprintf("%s:%d:%016x", f.identity, which.at, xxh3.Hash(payload))
	return &Recorded{Step: step, Data: &stepData{File: f.file, run: f, frame: which, identity: identity}, Source: f.identity}, nil
}

func (f *File) frameOf(number int64) (frame, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	place, found := f.find(number)
	switch {
	case found:
		return f.steps[place].frame, nil
	case len(f.steps) == 0:
		return frame{}, f.noSteps()
	}
	first, last := f.steps[0].number, f.steps[len(f.steps)-1].number
	missing := fault.New(f.Name(), "the run has no step %d", number)
	switch {
	case first == last:
		return frame{}, missing.WithCure("open its only step, @%d", first)
	case number < first || number > last:
		return frame{}, missing.WithCure("open one from @%d to @%d", first, last)
	}
	return frame{}, missing.WithCure("open the one before, @%d, or the one after, @%d", f.steps[place-1].number, f.steps[place].number)
}

func (f *File) noSteps() error {
	switch {
	case len(f.damage) > 0:
		return f.damage[0]
	case f.done != nil && f.done.Error != "":
		return fault.New(f.Name(), "the run has no whole step, since an exception ended it: %.300q", f.done.Error).
			WithCure("mend that, and trace the model again")
	case f.done != nil:
		return fault.New(f.Name(), "the run ended with no step").WithCure("call the traced model inside the `with` block")
	}
	return fault.New(f.Name(), "the run has no whole step: it was killed during its first, or has not finished it yet").
		WithCure("wait if it still goes on, or else trace the model again")
}

// stepData is the file up to a step's frame.
type stepData struct {
	storage.File
	run      *File
	frame    frame
	identity string
}

func (d *stepData) Size() int64 { return d.frame.at }

func (d *stepData) Identity() string { return d.identity }

func (d *stepData) Stale() bool { return d.run.Stale() }

// ReadAt looks for the step's frame after every read, so that another run's bytes are never cached as this one's.
func (d *stepData) ReadAt(ctx context.Context, p []byte, offset int64) error {
	err := d.File.ReadAt(ctx, p, offset)
	if gone := d.run.holds(ctx, d.frame); gone != nil {
		return gone
	}
	return err
}
