// Package align finds which tensors of two models stand for the same weights, from headers alone, and gives the
// second model's in the coordinates of the first.
package align

import (
	"slices"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// Side is what the headers say of one model.
type Side struct {
	Label    string
	Graph    *model.Graph
	Format   string
	Config   map[string]any
	Metadata map[string]string
}

// Status says how the headers of a match differ. It says nothing of the values.
type Status string

// The statuses.
const (
	Identical    Status = "identical"
	DTypeChanged Status = "dtype_changed"
	ShapeChanged Status = "shape_changed"
	Quantized    Status = "quantized"
	Dequantized  Status = "dequantized"
	OnlyInA      Status = "only_in_a"
	OnlyInB      Status = "only_in_b"
)

// Statuses lists them in the order that they are shown.
var Statuses = []Status{Identical, DTypeChanged, Quantized, Dequantized, ShapeChanged, OnlyInA, OnlyInB}

// Method says how a match was made.
type Method string

// The methods.
const (
	ByName    Method = "name"
	ByAddress Method = "address"
	// ByPrefix matches names that are the same after a prefix.
	ByPrefix Method = "prefix"
	// ByParts joins or divides fused projections and stacked experts.
	ByParts Method = "parts"
	// ByTie matches a stored copy with the tensor that it is tied to on the other side.
	ByTie     Method = "tie"
	ByMapping Method = "mapping"
	// ByBeingAlone matches the one tensor of each side, whose names may be no more than those of two .npy files.
	ByBeingAlone Method = "alone"
)

// Transform is a difference of storage that was undone.
type Transform string

// The transforms.
const (
	Transposed Transform = "transpose"
	// Reshaped adds or drops axes of length 1.
	Reshaped Transform = "axes of length 1"
	// Fused and Stacked say that B holds in one tensor what A holds in several, and Split and Unstacked the reverse.
	Fused     Transform = "fusion"
	Split     Transform = "split"
	Stacked   Transform = "stacking of experts"
	Unstacked Transform = "separation of experts"
	// Interleaved says that both sides fuse the same parts, in different orders.
	Interleaved Transform = "order of fused parts"
	// RowsPermuted is llama.cpp's order of the rows within each head of q and k.
	RowsPermuted Transform = "q/k row permutation"
	// NormOffset is the 1 that one side adds to a norm's gain in the file, and the other as it runs.
	NormOffset Transform = "norm offset"
)

// Match is one stored tensor of A with its counterpart, or a tensor that only one side has.
type Match struct {
	// A is nil for a tensor that only B has.
	A *model.Node
	// B is the tensors or parts that make up the counterpart: several where they were joined, and none if B lacks it.
	B      []*model.Node
	Status Status
	// Method is empty for a tensor of one side.
	Method Method
	Undone []Transform
	// ValuesA and ValuesB have one shape, in A's coordinates. Both are nil unless the match is comparable.
	// They are smaller than A's tensor only for shared rows.
	ValuesA, ValuesB tensor.Tensor
	// Remark is what else there is to say, such as why the match is not comparable.
	Remark string
	// Implied says that A only ties this tensor to another, and does not store it. A is then a stand-in outside its
	// graph, with the place and the orientation of B's tensor.
	Implied bool

	grown bool
}

// SharesRows reports whether the shapes differ only in the size of the vocabulary.
func (m *Match) SharesRows() bool { return m.grown }

// Comparable reports whether the values can be set against each other.
func (m *Match) Comparable() bool { return m.ValuesB != nil }

// Proposal is a doubtful match. It is shown, and not used until the user maps it.
type Proposal struct {
	A, B   *model.Node
	Undone []Transform
	Reason string
}

// Override is the row of a mapping that accepts the proposal.
func (p Proposal) Override() Override {
	return Override{A: referenceTo(p.A), B: referenceTo(p.B), Transpose: slices.Contains(p.Undone, Transposed)}
}

// Difference is a key of the config or the metadata on which the sides disagree. A side without the key has nil.
type Difference struct {
	Key  string
	A, B any
}

// Alignment accounts for every stored tensor of both sides.
type Alignment struct {
	// Matches follows A's tree, and ends with what only B has.
	Matches          []*Match
	Proposals        []Proposal
	Config, Metadata []Difference
	// Unrelated says why, going by their headers, the models are not versions of each other. It is empty if they may be.
	Unrelated string
	// GrownVocabulary says that Options.SharedRows makes more tensors comparable.
	GrownVocabulary bool
}

// Options is the user's say in an alignment.
type Options struct {
	Overrides []Override
	// SharedRows compares the first rows of tensors that differ only in the size of their vocabulary.
	SharedRows bool
}

// Override matches two tensors whatever their names, or with one side empty keeps a tensor from being matched.
type Override struct {
	// A and B are names, paths or addresses. Each * in A stands for any text, and the * in B for the same.
	A string `json:"a,omitempty"`
	B string `json:"b,omitempty"`
	// Transpose turns B's matrix, even if it is square.
	Transpose bool `json:"transpose,omitempty"`
}
