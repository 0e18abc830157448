// Package verdict says what happened to each tensor between two models, with the evidence, and tells the whole pair's
// story in a few sentences. A verdict stands on top of the pair's figures, never in their place.
package verdict

import (
	"tensormorph/internal/align"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// Kind is what happened to a tensor.
type Kind string

// The kinds.
const (
	Unchanged    Kind = "unchanged"
	Corrupted    Kind = "corrupted"
	Rounding     Kind = "rounding"
	Quantization Kind = "quantization"
	Rescaled     Kind = "rescaled"
	SparseEdit   Kind = "sparse_edit"
	LowRank      Kind = "low_rank"
	Pruned       Kind = "pruned"
	Permuted     Kind = "permuted"
	DenseUpdate  Kind = "dense_update"
	Unrelated    Kind = "unrelated"
	Unknown      Kind = "unknown"
)

// Kinds lists them in the order that they are shown, the gravest first.
var Kinds = []Kind{
	Corrupted, Unrelated, Permuted, Pruned, DenseUpdate, LowRank, SparseEdit, Rescaled, Quantization, Rounding, Unknown, Unchanged,
}

var wording = map[Kind]struct{ label, explanation string }{
	Unchanged:    {"unchanged", "Every value is equal on both sides."},
	Corrupted:    {"corrupted", "B holds NaN or Inf where A was finite."},
	Rounding:     {"rounding", "One side is the other rounded to a narrower type, and nothing else."},
	Quantization: {"quantisation", "One side is the other on a grid of few levels, with no more error than that grid explains."},
	Rescaled:     {"rescaled", "B is A times one factor, or one for each row or column."},
	SparseEdit:   {"sparse edit", "A small share of the values changed, and the rest did not."},
	LowRank:      {"low rank", "Above the noise of rounding, the change has few directions, as a merged LoRA's has."},
	Pruned:       {"pruned", "Values were set to zero."},
	Permuted:     {"permuted", "B holds A's experts, heads or neurons in another order."},
	DenseUpdate:  {"dense update", "Values moved throughout, in no simpler pattern, as training moves them."},
	Unrelated:    {"unrelated", "B's values do not descend from A's."},
	Unknown:      {"unknown", "The evidence fits no verdict, or the values could not be compared."},
}

// Label is the kind in words.
func (k Kind) Label() string { return wording[k].label }

// Explanation is a sentence on what the kind means.
func (k Kind) Explanation() string { return wording[k].explanation }

// Evidence is what is known of one stored tensor before any costly test.
type Evidence struct {
	Match *align.Match
	// Node gives the address, the axes and the layout: Match.A, or the node that stands for it in the pair's graph.
	Node *model.Node
	// Pair is zero for a tensor that is not comparable, or not yet measured.
	Pair stats.Pair
}

// Verdict is what happened to a tensor.
type Verdict struct {
	Kind Kind
	// Evidence is a sentence or two with the numbers that decided it.
	Evidence string
	// Provisional says that the costly tests have not run, and could change the verdict.
	Provisional bool
	// Rank is that of a LowRank change: the highest, where parts or stacked matrices were judged one by one.
	Rank int
	// Edited counts the values of a SparseEdit, without those that were only rounded.
	Edited int64
	// Manner is a few words that the story may quote, such as "to BF16" or "in a 2:4 pattern".
	Manner string
	// Parts are the parts of a fused tensor that changed, such as "q" and "v", if others did not.
	Parts []string
	// Permutation is set for Permuted.
	Permutation *Permutation
}

// Permutation says how units were reordered.
type Permutation struct {
	// Unit is "expert", "head", "neuron", "row", "column" or "value".
	Unit string
	// From gives, for each unit of B, the unit of A that it was.
	From []int
	// Harmless says that all that had to move with them did, so that the new order changes no output.
	Harmless bool
	// LeftBehind names what had to move with them and did not, such as "router". Where it is empty and Harmless is
	// false, nothing is known either way.
	LeftBehind []string
}

func (e *Evidence) isMeasured() bool { return e.Match.Comparable() && e.Pair.Count() > 0 }

// isSample reports whether the figures cover only some of the values.
func (e *Evidence) isSample() bool { return e.Pair.Count() < e.Match.ValuesA.Shape().Count() }

func (e *Evidence) isMatrix() bool { return e.Node.Layout.Rows > 1 && e.Node.Layout.Cols > 1 }

func (e *Evidence) isComplex() bool {
	return e.Match.ValuesA.DType() == tensor.C64 || e.Match.ValuesB.DType() == tensor.C64
}

// codes is the side that is stored as quantised codes, the coarser if both are, and else nil.
func (e *Evidence) codes() tensor.Tensor {
	a, b := e.Match.ValuesA, e.Match.ValuesB
	switch {
	case e.Match.Status == align.Dequantized:
		return a
	case e.Match.Status == align.Quantized, a.DType() != b.DType() && tensor.GroupingOf(b) != nil:
		return b
	}
	return nil
}
