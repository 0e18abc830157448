package probes

import (
	"cmp"
	"fmt"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// slot is what the calls of a module have in common.
type slot struct {
	module, part string
	kind         tmrun.Kind
}

// array is a capture whose values have yet to come in full.
type array struct {
	capture tmrun.Capture
	lacking int64 // bytes
	tally   tally
}

func (a *array) String() string {
	return fmt.Sprintf("the %.40s of %.200q", sentence([]byte(a.capture.Kind)), a.capture.Module)
}

// captureRecord has only the keys that a plugin may set, which leaves out the offsets.
type captureRecord struct {
	Module, Part, Device string
	Kind                 tmrun.Kind
	Call                 *int
	DType                tensor.DType
	Shape                tensor.Shape
	Stats                []*float64
}

func (r *recorder) takeCapture(body []byte) error {
	var record captureRecord
	if err := decode("a capture", body, &record); err != nil {
		return err
	}
	if len(r.step.Captures) == mostCaptures {
		return badSource(fmt.Sprintf("one step has over %s captures", humanize.Comma(mostCaptures)))
	}
	c := tmrun.Capture{
		Module: record.Module, Part: record.Part, Device: record.Device, Kind: cmp.Or(record.Kind, tmrun.Output),
		DType: cmp.Or(record.DType, tensor.F32), Shape: record.Shape, Stats: record.Stats,
	}
	place := slot{c.Module, c.Part, c.Kind}
	if c.Call = r.calls[place]; record.Call != nil {
		c.Call = *record.Call
	}
	if r.calls == nil {
		r.calls = map[slot]int{}
	}
	r.calls[place] = c.Call + 1
	if c.Shape == nil {
		return nonsensef("sent a capture of %.200q without a shape", c.Module)
	}
	if c.Stats != nil {
		return r.keep(c)
	}
	return r.beginArray(c)
}

func (r *recorder) keep(c tmrun.Capture) error {
	step := tmrun.Step{Captures: []tmrun.Capture{c}}
	if err := step.Check(storage.Span{Length: r.file.size}); err != nil {
		return nonsensef("sent a step in which %v", err)
	}
	r.step.Captures = append(r.step.Captures, c)
	return nil
}

func (r *recorder) beginArray(c tmrun.Capture) error {
	a := &array{capture: c, tally: tally{dtype: c.DType}}
	width := int64(c.DType.Bits() / 8)
	switch {
	case !c.DType.Decodable() || c.DType.Bits()%8 != 0:
		return nonsensef("gave %s the type %.40q, in which values cannot be sent", a, c.DType)
	case !c.Shape.Countable():
		return nonsensef("gave %s an impossible shape", a)
	case c.Shape.Count() > (mostRunBytes-r.file.size)/width:
		return badSource(fmt.Sprintf("%s would take the run past %d GiB", a, mostRunBytes>>30))
	}
	a.lacking = c.Shape.Count() * width
	if err := r.file.beginFrame(tmrun.DataFrame, 0, a.lacking); err != nil {
		return err
	}
	a.capture.Values, r.array = r.file.size, a
	return r.takeValues(nil) // which ends a capture that has no values
}

func (r *recorder) takeValues(piece []byte) error {
	a := r.array
	switch {
	case a == nil && len(piece) == 0:
		return nil
	case a == nil:
		return nonsensef("sent values that no capture was waiting for")
	case int64(len(piece)) > a.lacking:
		return nonsensef("sent %d bytes too many for %s, whose shape is %v", int64(len(piece))-a.lacking, a, a.capture.Shape)
	}
	if err := r.file.write(piece); err != nil {
		return err
	}
	a.tally.add(piece)
	if a.lacking -= int64(len(piece)); a.lacking > 0 {
		return nil
	}
	a.capture.Stats, r.array = a.tally.numbers(), nil
	if err := r.file.endFrame(); err != nil {
		return err
	}
	return r.keep(a.capture)
}
