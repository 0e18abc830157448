package verdict

import (
	"context"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/linalg"
	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

const takesUpScales = "channel by channel, to take up the scales"

// readers are the projections that take a norm's outputs, and have no scales on their own outputs where they can.
var readers = map[string][]string{
	"attn_norm": {"q", "qkv", "q_a"},
	"mlp_norm":  {"gate", "gate_up", "up"},
}

// readersOf finds, for each norm's tensor, the quantised matrix that its outputs go to.
func readersOf(all []Evidence) map[*model.Node]*Evidence {
	type slot struct {
		layer *model.Node
		role  string
	}
	quantised := map[slot]*Evidence{}
	for i := range all {
		if e := &all[i]; e.isMeasured() && e.isMatrix() && e.codes() != nil {
			quantised[slot{e.Node.Enclosing(model.KindLayer), placeOf(e.Node).role}] = e
		}
	}
	found := map[*model.Node]*Evidence{}
	for i := range all {
		layer := all[i].Node.Enclosing(model.KindLayer)
		if layer == nil {
			continue
		}
		norm, _, _ := strings.Cut(strings.TrimPrefix(all[i].Node.Address, layer.Address+"/"), "/")
		if at := slices.IndexFunc(readers[norm], func(role string) bool { return quantised[slot{layer, role}] != nil }); at >= 0 {
			found[all[i].Node] = quantised[slot{layer, readers[norm][at]}]
		}
	}
	return found
}

// foldedInto tests whether a norm was divided by the factors that its reader's inputs were multiplied by.
func foldedInto(ctx context.Context, engine linalg.Engine, norm, reader *Evidence) (*Verdict, error) {
	gains, matrix := sheetsOf(norm)[0], sheetsOf(reader)[0]
	inputs := matrix.outputs().other()
	if gains.length(rows) != 1 || gains.count() != matrix.length(inputs) || gains.count() > pieceValues {
		return nil, nil
	}
	fitted, err := takeSurvey(ctx, engine, &matrix, &census{gridA: gridF32, gridB: gridF32}, scaling{})
	if err != nil {
		return nil, err
	}
	var offset, left, whole float64
	if norm.Node.GainFromOne {
		offset = 1
	}
	err = engine.Scheduler.Step(ctx, pieceMemory, func() error {
		return gains.lend(ctx, tensor.Box{Rows: 1, Cols: gains.count()}, func(p *piece) {
			for i, sums := range fitted.lines[inputs] {
				before := p.a[i] + offset
				gap := (p.b[i]+offset)*sums.factor() - before
				left, whole = left+gap*gap, whole+before*before
			}
		})
	})
	if err != nil || !(left <= leftShare*norm.Pair.SumDD) || whole == 0 {
		return nil, err
	}
	return finding(Rescaled, takesUpScales, "Each channel was divided by the factor that its input to %s was multiplied by, "+
		"so the change (%s) cancels to within %s.", reader.Node.Path, sizeOf(&norm.Pair), percent(math.Sqrt(left/whole))), nil
}
