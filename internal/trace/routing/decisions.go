// Package routing counts what the routers of a run chose.
package routing

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace"
)

// MostExperts bounds an expert's number. Any other choice, such as the −1 of a dropped token, is none.
const MostExperts = 1 << 16

// Decisions are what one call of a router chose for each token of a step.
type Decisions struct {
	Module string
	// Rows counts the tokens, sequence after sequence.
	Rows int

	chosen         int
	choices, gates []float64
	// tokens is nil unless they are as many as the rows, which in an encoder-decoder those of one side are not.
	tokens *tmrun.Tokens
}

// Choice is one expert of a token. Its weight is NaN if none was captured.
type Choice struct {
	Expert int
	Weight float64
}

// DecisionsOf reads those of one module, or of all if wanted is nil.
func DecisionsOf(ctx context.Context, step *tmrun.Recorded, wanted func(module string) bool) ([]Decisions, error) {
	var all []Decisions
	for i := range step.Captures {
		choices := &step.Captures[i]
		if choices.Kind != tmrun.Choices || choices.Values == 0 || (wanted != nil && !wanted(choices.Module)) {
			continue
		}
		chosen := int(choices.Layout().Cols)
		values, err := valuesOf(ctx, step, choices)
		if err != nil {
			return nil, err
		}
		found := Decisions{Module: choices.Module, Rows: len(values) / max(chosen, 1), chosen: chosen, choices: values}
		if gates := gatesOf(step, choices); gates != nil {
			if found.gates, err = valuesOf(ctx, step, gates); err != nil {
				return nil, err
			}
		}
		if tokens := step.Tokens; tokens != nil && len(tokens.IDs) > 0 && len(tokens.IDs)*len(tokens.IDs[0]) == found.Rows {
			found.tokens = tokens
		}
		all = append(all, found)
	}
	return all, nil
}

func gatesOf(step *tmrun.Recorded, choices *tmrun.Capture) *tmrun.Capture {
	for i := range step.Captures {
		gates := &step.Captures[i]
		isOwn := gates.Kind == tmrun.Gates && gates.Module == choices.Module && gates.Call == choices.Call
		if isOwn && gates.Values != 0 && slices.Equal(gates.Shape, choices.Shape) {
			return gates
		}
	}
	return nil
}

func valuesOf(ctx context.Context, step *tmrun.Recorded, capture *tmrun.Capture) ([]float64, error) {
	values := make([]float64, capture.Shape.Count())
	if len(values) == 0 {
		return nil, nil
	}
	return values, trace.TensorOf(step, capture).Read64(ctx, tensor.Run(0, int64(len(values))), values)
}

// Of lists the experts of a row.
func (d *Decisions) Of(row int) []Choice {
	choices := make([]Choice, 0, d.chosen)
	for at := row * d.chosen; at < (row+1)*d.chosen; at++ {
		if expert := d.choices[at]; expert >= 0 && expert < MostExperts {
			choice := Choice{int(expert), math.NaN()}
			if d.gates != nil {
				choice.Weight = d.gates[at]
			}
			choices = append(choices, choice)
		}
	}
	return choices
}

// RowOf finds a token by its position, which counts those of the KV cache.
func (d *Decisions) RowOf(batch, position int64) (row int, found bool) {
	if d.tokens == nil {
		return 0, false
	}
	length, own := int64(len(d.tokens.IDs[0])), position-d.tokens.Past
	return int(batch*length + own), batch >= 0 && batch < int64(len(d.tokens.IDs)) && own >= 0 && own < length
}

// entryOf is what a table of the step's tokens has for a row. A longer one begins with the KV cache.
func entryOf[T any](d *Decisions, table [][]T, row int) (entry T, found bool) {
	length := len(d.tokens.IDs[0])
	if batch := row / length; batch < len(table) && len(table[batch]) >= length {
		return table[batch][len(table[batch])-length+row%length], true
	}
	return entry, false
}

func (d *Decisions) isPadding(row int) bool {
	if d.tokens == nil {
		return false
	}
	mask, found := entryOf(d, d.tokens.Mask, row)
	return found && mask == 0
}

// textOf falls back on a token's id.
func (d *Decisions) textOf(row int) (text string, found bool) {
	if d.tokens == nil {
		return "", false
	}
	if text, found := entryOf(d, d.tokens.Texts, row); found {
		return text, true
	}
	id, found := entryOf(d, d.tokens.IDs, row)
	return fmt.Sprint(id), found
}

// Used lists the experts that got a token, the busiest first.
func (d *Decisions) Used() []int {
	var load Load
	load.count(d)
	var used []int
	for expert, share := range load.Experts {
		if share.Tokens > 0 {
			used = append(used, expert)
		}
	}
	slices.SortStableFunc(used, func(a, b int) int { return cmp.Compare(load.Experts[b].Tokens, load.Experts[a].Tokens) })
	return used
}
