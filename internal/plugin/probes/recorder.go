package probes

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
)

// These bound the memory and the disk that one run takes.
const (
	mostRunBytes = 32 << 30
	mostSteps    = 1 << 20
	// mostRecordBytes is of the JSON in the events of one step, and mostCaptures of its captures.
	mostRecordBytes = 32 << 20
	mostCaptures    = 100_000
	mostNotes       = 32
	mostNames       = 1 << 20 // of modules and parameters
)

// head adds a key that tells the runs of two sources apart, since a run is known by its HEAD.
type head struct {
	tmrun.Head
	Source string `json:"source"`
}

// recorder checks events, and writes the run that they describe.
type recorder struct {
	file *runFile
	head head

	step        tmrun.Step
	calls       map[slot]int
	recordBytes int
	// array is the capture whose values are arriving, if there is one.
	array *array

	steps      int
	nextNumber int64
}

func (r *recorder) take(kind eventKind, body []byte) error {
	switch kind {
	case valuesEvent:
		return r.takeValues(body)
	case noteEvent:
		if note := sentence(body); note != "" && len(r.step.Notes) < mostNotes && !slices.Contains(r.step.Notes, note) {
			r.step.Notes = append(r.step.Notes, note)
		}
		return nil
	case failureEvent:
		return badSource(cmp.Or(sentence(body), "it gave no reason"))
	case headEvent, captureEvent, tokensEvent, stepEvent:
		return r.takeRecord(kind, body)
	}
	return nil
}

func (r *recorder) takeRecord(kind eventKind, body []byte) error {
	if r.array != nil {
		return nonsensef("went on before it had sent the last %s of %s", humanize.IBytes(uint64(r.array.lacking)), r.array)
	}
	if r.recordBytes += len(body); r.recordBytes > mostRecordBytes {
		return badSource(fmt.Sprintf("one step takes over %d MiB to describe", mostRecordBytes>>20))
	}
	switch kind {
	case headEvent:
		return r.takeHead(body)
	case captureEvent:
		return r.takeCapture(body)
	case tokensEvent:
		return r.takeTokens(body)
	}
	return r.takeStep(body)
}

// takeHead adds to what is known, since many sources name their weights only as they use them.
func (r *recorder) takeHead(body []byte) error {
	if r.file.hasHead() {
		return nonsensef("sent a head after its first step")
	}
	var more tmrun.Head
	if err := decode("a head", body, &more); err != nil {
		return err
	}
	if err := more.Check(); err != nil {
		return nonsensef("sent a head in which %v", err)
	}
	h := &r.head
	if len(h.Modules)+len(more.Modules)+len(h.Parameters)+len(more.Parameters) > mostNames {
		return badSource(fmt.Sprintf("the model has over %s modules and parameters", humanize.Comma(mostNames)))
	}
	h.Runtime, h.Started = cmp.Or(sentence([]byte(more.Runtime)), h.Runtime), cmp.Or(sentence([]byte(more.Started)), h.Started)
	h.Model, h.Commit = cmp.Or(sentence([]byte(more.Model)), h.Model), cmp.Or(sentence([]byte(more.Commit)), h.Commit)
	if more.Config != nil {
		h.Config = more.Config
	}
	h.Modules, h.Parameters = append(h.Modules, more.Modules...), append(h.Parameters, more.Parameters...)
	return nil
}

func (r *recorder) takeTokens(body []byte) error {
	var tokens tmrun.Tokens
	if err := decode("tokens", body, &tokens); err != nil {
		return err
	}
	if (&tmrun.Step{Tokens: &tokens}).Check(storage.Span{}) != nil {
		return nonsensef("sent tokens whose ids, texts and past disagree")
	}
	r.step.Tokens = &tokens
	return nil
}

func (r *recorder) takeStep(body []byte) error {
	const largestNumber = 1 << 53 // JavaScript holds it exactly
	end := struct {
		Step    int64
		Seconds float64
		Partial bool
	}{Step: r.nextNumber}
	if len(body) > 0 {
		if err := decode("a step", body, &end); err != nil {
			return err
		}
	}
	switch {
	case r.stepIsEmpty():
		return nil
	case end.Step < 0 || end.Step > largestNumber:
		return nonsensef("gave a step the number %d", end.Step)
	case end.Step < r.nextNumber:
		// A log has this when its job was started again.
		r.step = tmrun.Step{}
		return badSource(fmt.Sprintf("step %d comes after step %d, and the numbers must rise", end.Step, r.nextNumber-1))
	case r.steps == mostSteps:
		r.step = tmrun.Step{}
		return badSource(fmt.Sprintf("it has over %s steps", humanize.Comma(mostSteps)))
	}
	r.step.Seconds = end.Seconds
	return r.endStep(end.Step, end.Partial)
}

func (r *recorder) stepIsEmpty() bool { return len(r.step.Captures) == 0 && r.step.Tokens == nil }

func (r *recorder) endStep(number int64, partial bool) error {
	if err := r.ensureHead(); err != nil {
		return err
	}
	r.step.Number, r.step.Partial = number, partial
	if err := r.file.writeRecord(tmrun.StepFrame, &r.step); err != nil {
		return err
	}
	r.step, r.calls, r.recordBytes = tmrun.Step{}, nil, 0
	r.steps, r.nextNumber = r.steps+1, number+1
	return nil
}

// ensureHead lists each module once: those that the plugin named, and then the others of the first step.
func (r *recorder) ensureHead() error {
	if r.file.hasHead() {
		return nil
	}
	for i := range r.step.Captures {
		r.head.Modules = append(r.head.Modules, tmrun.Module{Name: r.step.Captures[i].Module})
	}
	listed := map[string]bool{}
	r.head.Modules = slices.DeleteFunc(r.head.Modules, func(module tmrun.Module) bool {
		isRepeat := listed[module.Name]
		listed[module.Name] = true
		return isRepeat
	})
	shift, err := r.file.writeHead(&r.head)
	for i := range r.step.Captures {
		if c := &r.step.Captures[i]; c.Values != 0 {
			c.Values += shift
		}
	}
	return err
}

// finish keeps the whole captures of a step that did not end, as a partial step. broken may be empty.
func (r *recorder) finish(broken string) error {
	if r.array != nil {
		if err := r.file.dropFrame(r.array.capture.Values); err != nil {
			return err
		}
	}
	if !r.stepIsEmpty() {
		if err := r.endStep(r.nextNumber, true); err != nil {
			return err
		}
	}
	if err := r.ensureHead(); err != nil {
		return err
	}
	return r.file.writeRecord(tmrun.DoneFrame, tmrun.Done{Broken: broken, Notes: r.step.Notes})
}
