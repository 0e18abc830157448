package kit

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
)

// Probe turns the bytes of a file or a stream into a run. Each source has an instance of the plugin to itself, so
// what has been read so far may be kept in global variables. An error says what is wrong with the source: the run
// ends there, and keeps what came before it. A plugin has at most one Probe, with either Line or Feed.
type Probe struct {
	// Line is given each line of a text, without its ending.
	Line func(run *Run, line string) error
	// Feed is given the bytes as they come, cut anywhere. They are valid until it returns.
	Feed func(run *Run, chunk []byte) error
	// End, if it is set, is called after the last byte.
	End func(run *Run) error
}

// Run is told what happened, in the order that it did.
type Run struct {
	events []byte
}

// Head describes the model. All of it is optional.
type Head struct {
	Runtime string `json:"runtime,omitempty"`
	// Model names the weights that ran, as tmorph takes them.
	Model  string         `json:"model,omitempty"`
	Config map[string]any `json:"config,omitempty"`
	// Parameters let tmorph refuse the weights of another model.
	Parameters []Parameter `json:"parameters,omitempty"`
}

// Parameter is one of the model's weights.
type Parameter struct {
	Name  string  `json:"name"`
	Shape []int64 `json:"shape"`
}

// Capture says which tensor of a step is meant.
type Capture struct {
	// Module is best named as its weights are, as in "model.layers.0.mlp".
	Module string `json:"module"`
	// Kind is "output" if it is empty. Others are "input", "output_grad", "param_grad" and "probs".
	Kind string `json:"kind,omitempty"`
	// Part tells several tensors of one kind apart.
	Part  string  `json:"part,omitempty"`
	Shape []int64 `json:"shape"`
}

// Stats stand for values that the source does not hold. The extremes and sums are over the finite values.
type Stats struct {
	Finite, NaN, Inf, Zero                        int64
	Min, Max, Sum, SumAbs, SumSquares, SumFourths float64
}

const (
	eventHead = iota + 1
	eventCapture
	eventValues
	eventTokens
	eventStep
	eventNote
	eventFailure
)

// Head adds to what is known of the model. It may be called many times before the first step ends.
func (r *Run) Head(head Head) { r.emitJSON(eventHead, head) }

// Values records a tensor, row by row. Tensormorph computes its statistics.
func (r *Run) Values(capture Capture, values []float32) {
	capture.Shape = append([]int64{}, capture.Shape...)
	r.emitJSON(eventCapture, capture)
	r.emit(eventValues, view[byte](values))
}

// Stats records a tensor by its statistics alone. Give all of them truly, since every view trusts them.
func (r *Run) Stats(capture Capture, s Stats) {
	numbers := []any{s.Finite, s.NaN, s.Inf, s.Zero, nil, nil, nil, nil, nil, nil}
	for i, number := range []float64{s.Min, s.Max, s.Sum, s.SumAbs, s.SumSquares, s.SumFourths} {
		if !math.IsNaN(number) && !math.IsInf(number, 0) {
			numbers[4+i] = number
		}
	}
	capture.Shape = append([]int64{}, capture.Shape...)
	r.emitJSON(eventCapture, struct {
		Capture
		Stats []any `json:"stats"`
	}{capture, numbers})
}

// Tokens records those that the step was given, as [batch][position]. texts may be nil.
func (r *Run) Tokens(ids [][]int64, texts [][]string) {
	r.emitJSON(eventTokens, map[string]any{"ids": ids, "texts": texts})
}

// EndStep makes a step of all that was recorded since the last, if anything was. Numbers must rise.
func (r *Run) EndStep(number int64) { r.emitJSON(eventStep, map[string]int64{"step": number}) }

// Note tells the user something about the step.
func (r *Run) Note(format string, args ...any) { r.emit(eventNote, fmt.Appendf(nil, format, args...)) }

func (r *Run) emit(kind uint32, body []byte) {
	r.events = binary.LittleEndian.AppendUint32(r.events, kind)
	r.events = binary.LittleEndian.AppendUint32(r.events, uint32(len(body)))
	r.events = append(r.events, body...)
}

func (r *Run) emitJSON(kind uint32, record any) {
	body, err := json.Marshal(record)
	if err != nil {
		panic(err)
	}
	r.emit(kind, body)
}

// reply sends an error as an event, so that the events before it count.
func (r *Run) reply(err error) ([]byte, error) {
	if err != nil {
		r.emit(eventFailure, []byte(err.Error()))
	}
	events := r.events
	r.events = r.events[:0]
	return events, nil
}

func (p Probe) install(s *server) {
	s.manifest["probe"] = struct{}{}
	run, lines := &Run{}, &lineCutter{take: p.Line}
	feed := p.Feed
	if p.Line != nil {
		feed = lines.feed
	}
	s.handlers[methodFeed] = func(chunk []byte) ([]byte, error) { return run.reply(feed(run, chunk)) }
	s.handlers[methodEnd] = func([]byte) ([]byte, error) {
		var err error
		if len(lines.begun) > 0 {
			err = lines.endLine(run)
		}
		if err == nil && p.End != nil {
			err = p.End(run)
		}
		return run.reply(err)
	}
}

// longestLine keeps a source that is no text from filling the plugin's memory.
const longestLine = 16 << 20

type lineCutter struct {
	take  func(run *Run, line string) error
	begun []byte
	ended int
}

func (c *lineCutter) feed(run *Run, chunk []byte) error {
	for {
		piece, rest, isWhole := bytes.Cut(chunk, []byte("\n"))
		if c.begun, chunk = append(c.begun, piece...), rest; len(c.begun) > longestLine {
			return fmt.Errorf("line %d is longer than %d MiB", c.ended+1, longestLine>>20)
		}
		if !isWhole {
			return nil
		}
		if err := c.endLine(run); err != nil {
			return err
		}
	}
}

func (c *lineCutter) endLine(run *Run) error {
	line := string(bytes.TrimSuffix(c.begun, []byte("\r")))
	c.begun, c.ended = c.begun[:0], c.ended+1
	if err := c.take(run, line); err != nil {
		return fmt.Errorf("line %d: %w", c.ended, err)
	}
	return nil
}
