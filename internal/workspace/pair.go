package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/compare"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/trace/diverge"
)

// comparison is what a Model has when it is a pair. The sides are its own, and not among the open models, so that
// closing or reopening one of those never pulls a file from under it.
type comparison struct {
	*compare.Pair
	a, b *Model
	// chosen says that the user gave the options, which then take the place of those that the project holds.
	chosen atomic.Bool
	// divergence is where two runs part.
	divergence *schedule.Memo[struct{}, *diverge.Divergence]
}

// PairRef is the reference of the comparison of two models.
func PairRef(a, b string) string { return checkpoint.JoinPair(a, b) }

// CutPair divides a reference such as A..B. It is false for that of one model.
func CutPair(ref string) (a, b string, found bool) { return checkpoint.CutPair(ref) }

// Compare opens the change from one model to another as a model. It reads headers only. It replaces the same pair
// under other options.
func (w *Workspace) Compare(ctx context.Context, refA, refB string, options align.Options) (*Model, error) {
	m, err := w.openPair(ctx, refA, refB, func(_, _ *Model) align.Options { return options })
	if err == nil {
		m.pair.chosen.Store(true)
	}
	return m, err
}

func (w *Workspace) reopenPair(ctx context.Context, refA, refB string) (*Model, error) {
	return w.openPair(ctx, refA, refB, w.currentMapping)
}

// currentMapping is that of the same pair if that is open, and otherwise the project's.
func (w *Workspace) currentMapping(a, b *Model) align.Options {
	for _, m := range w.openModels() {
		if m.pair != nil && m.Ref == PairRef(a.Ref, b.Ref) {
			return m.pair.Options
		}
	}
	return w.desk.mappingOf(a, b)
}

func (w *Workspace) openPair(ctx context.Context, refA, refB string, optionsFor func(a, b *Model) align.Options) (*Model, error) {
	fresh, err := w.loadPair(ctx, refA, refB, optionsFor)
	if err != nil {
		return nil, err
	}
	m, unwanted := w.adopt(fresh)
	if unwanted != nil {
		_ = unwanted.release()
	}
	return m, nil
}

// loadPair opens a comparison apart from the workspace's models.
func (w *Workspace) loadPair(ctx context.Context, refA, refB string, optionsFor func(a, b *Model) align.Options) (*Model, error) {
	a, b, err := w.openSides(ctx, refA, refB)
	if err != nil {
		return nil, err
	}
	tellApart(a, b)
	pair, err := compare.New(a.side(), b.side(), optionsFor(a, b))
	if err != nil {
		_, _ = a.release(), b.release()
		return nil, err
	}
	fresh := newModel(w, checkpointOfPair(a, b, pair))
	fresh.pair, fresh.tokenizer = &comparison{Pair: pair, a: a, b: b, divergence: newDivergenceMemo(w.scheduler)}, a.tokenizer
	return fresh, nil
}

// openSides reads both sides' headers at once. If both fail, it is A's error that is told.
func (w *Workspace) openSides(ctx context.Context, refA, refB string) (a, b *Model, err error) {
	var opening sync.WaitGroup
	var errB error
	opening.Go(func() { b, errB = w.openSide(ctx, refB) })
	a, err = w.openSide(ctx, refA)
	opening.Wait()
	if err = cmp.Or(err, errB); err == nil {
		return inStep(ctx, a, b)
	}
	if opened := cmp.Or(a, b); opened != nil {
		_ = opened.release()
	}
	return nil, nil, err
}

func (w *Workspace) openSide(ctx context.Context, ref string) (*Model, error) {
	if _, _, isPair := w.cutPair(ref); isPair {
		return nil, fault.New(ref, "a comparison cannot be a side of another").
			WithCure("name two models, or run `tmorph diff BASE B C` for several")
	}
	return w.load(ctx, ref)
}

func (m *Model) side() align.Side {
	return align.Side{Label: m.Label, Graph: m.Graph, Format: m.Format, Config: m.Config, Metadata: m.Metadata}
}

// checkpointOfPair is A's account of the model, with the files of both.
func checkpointOfPair(a, b *Model, pair *compare.Pair) *checkpoint.Checkpoint {
	c := &checkpoint.Checkpoint{
		Ref: PairRef(a.Ref, b.Ref), Label: pair.Label(), Chosen: changeOf(a.Chosen, b.Chosen),
		Incomplete: a.Incomplete || b.Incomplete,
		Graph:      pair.Graph, Format: changeOf(a.Format, b.Format),
		Config: a.Config, Operators: a.Operators,
		Findings: slices.Concat(a.Findings, b.Findings),
		Weights:  slices.Concat(a.Weights, b.Weights), Companions: slices.Concat(a.Companions, b.Companions),
	}
	c.Fingerprint = fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%s %s %+v", a.ID(), b.ID(), pair.Options)))
	c.Choices = []checkpoint.Choice{{Ref: c.Ref, Label: c.Chosen}}
	return c
}

// changeOf writes a text once if both sides agree on it.
func changeOf(a, b string) string {
	if a == b {
		return a
	}
	return a + " → " + b
}

// Pair is the alignment and the graph of a comparison. It is nil for any other model.
func (m *Model) Pair() *compare.Pair {
	if m.pair == nil {
		return nil
	}
	return m.pair.Pair
}

// Sides are the two models of a comparison, which closes them. They are nil for any other model.
func (m *Model) Sides() (a, b *Model) {
	if m.pair == nil {
		return nil, nil
	}
	return m.pair.a, m.pair.b
}

func isIncomparable(node *model.Node) bool {
	return errors.Is(tensor.WhyUnreadable(node.Tensor), tensor.ErrIncomparable)
}

func (m *Model) requirePair() error {
	if m.pair == nil {
		return fault.New(m.Label, "this is one model, not a comparison").WithCure("open two, as in A..B")
	}
	return nil
}

func (m *Model) asChoice() api.Choice {
	return api.Choice{Ref: m.Ref, Label: m.Label, Detail: m.synopsis()}
}
