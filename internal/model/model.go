// Package model is the Semantic Model Graph: a tree of nodes, each with a stored name, a path and an address.
package model

import (
	"cmp"
	"slices"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// Kind is a node's level in the address space.
type Kind string

// The levels, from the top.
const (
	KindModel        Kind = "model"
	KindArchitecture Kind = "architecture" // a stack of layers with what surrounds it: an encoder, a vision tower
	KindLayer        Kind = "layer"
	KindModule       Kind = "module"
	KindExpert       Kind = "expert"
	KindTensor       Kind = "tensor" // as the checkpoint stores it
	KindPart         Kind = "part"   // a view into a stored tensor: the q of a fused qkv, one expert of a stack
	KindPlane        Kind = "plane"  // what a computed tensor is made from: packed codes, scales, a LoRA's factors
)

// The kinds of block that a node can sit in. A node in none of them has the empty Block.
const (
	BlockEmbedding   = "embedding"
	BlockAttention   = "attention"
	BlockMLP         = "mlp"
	BlockMoE         = "moe"
	BlockNorm        = "norm"
	BlockConvolution = "convolution"
	BlockHead        = "head"
)

// Unnumbered is the Number of a node that is neither a layer nor an expert.
const Unnumbered = -1

// Node is one place in a model. Nodes do not change once their Graph is built.
type Node struct {
	Kind    Kind
	Label   string // the node's own word in the tree: "layer 12", "attn", "q_proj.weight"
	Name    string // as stored; for a group, its tensors' common prefix, if they have one
	Path    string // readable, and unique in the graph: layer.12.attn.q_proj.weight
	Address string // structural, and unique in the graph: /layer/12/attn/q/weight

	Block string // the kind of block that the node sits in: "attention", "mlp", "norm", "embedding"…
	Role  string // what the node does, in a few words: "query projection"

	Number int64 // of a layer, an expert, or a part that is one expert of a stack; otherwise Unnumbered

	Parent   *Node
	Children []*Node // in the order that data flows through them

	// Totals over the stored tensors at or under the node. Parameters leaves out buffers and counts tied
	// weights once. A part has its own share, which its ancestors do not count again.
	Tensors    int
	Parameters int64
	Bytes      int64

	*Values // nil for a group

	rank, turn int32 // order siblings while the graph is built
	place      int32 // among the graph's nodes
}

// Walk visits the node and all under it, parents first. It skips the children of a node for which visit is false.
func (n *Node) Walk(visit func(*Node) bool) {
	if !visit(n) {
		return
	}
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// Ancestors lists the nodes above this one, from the root down to its parent.
func (n *Node) Ancestors() []*Node {
	var ancestors []*Node
	for above := n.Parent; above != nil; above = above.Parent {
		ancestors = append(ancestors, above)
	}
	slices.Reverse(ancestors)
	return ancestors
}

// Enclosing is the node itself, or the nearest above it, that is of a kind. It is nil if there is none.
func (n *Node) Enclosing(kind Kind) *Node {
	for n != nil && n.Kind != kind {
		n = n.Parent
	}
	return n
}

// Values is what a tensor, a part or a plane has beyond other nodes.
type Values struct {
	Tensor tensor.Tensor
	Layout tensor.Layout
	Axes   []Axis // one per dimension, or none if their meaning is unknown

	TiedTo  *Node    // the tensor of which this is a stored copy
	Aliases []string // stored names that share this tensor and are absent from the files

	Share Share // of a part; zero for one that is not simply some of its whole's outputs
	// What llama.cpp's converter did to the original's values, as in Entry.
	PairedHeads int64
	PlusOne     bool

	Buffer      bool // state that is not learned, such as a causal mask
	GainFromOne bool // a norm that multiplies by 1 + what is stored
	// Weightless says that the bytes are counted elsewhere: it shares another's storage, or is an aspect.
	Weightless bool
	Inferred   bool // ReadAs is a guess

	ReadAs string // the name in the original model that gave it its place, if that is not the stored one
	Notes  []format.Note
	// StoredAs names the types of the two sides of a comparison, whose change is always F32.
	StoredAs string
	// Capture is nil unless the values are those of a run. They are then a Buffer too, so that whatever looks for
	// weights passes them over.
	Capture *Capture
}

// Capture says what a tensor of a run is. docs/trace-format.md defines the words.
type Capture struct {
	Module, Class string
	Kind, Part    string
	Call          int
	Order         int // among the step's captures, from 0
	Step          int64
	Level         string
	Device        string
	Strides       []int64
	View          *bool // nil if the probe does not say
	Offset        int64
}

// IsState is true of a buffer that a checkpoint stores, and false of a capture.
func (v *Values) IsState() bool { return v.Buffer && v.Capture == nil }

// IsChange reports whether the values are the change between two models, or would be if those were comparable.
func (v *Values) IsChange() bool { return v.StoredAs != "" }

// TypeName is the dtype as it is listed.
func (v *Values) TypeName() string { return cmp.Or(v.StoredAs, string(v.Tensor.DType())) }

// Share is which outputs of a fused tensor a part holds: Length of them from Start, in every Period.
type Share struct {
	Start, Length, Period int64
}

// StoredInOut reports whether the axes are known to end in [in, out], the reverse of the usual order.
func (v *Values) StoredInOut() bool {
	return len(v.Axes) >= 2 && v.Axes[len(v.Axes)-2].Meaning == "in" && v.Axes[len(v.Axes)-1].Meaning != "kernel"
}

// IsTransposed reports whether the matrices of the layout have an output in each column, and not in each row.
func (v *Values) IsTransposed() bool {
	rank := len(v.Tensor.Shape())
	return v.Layout.RowAxis == rank-2 && v.Layout.ColAxis == rank-1 && v.StoredInOut()
}

// UsualShape is the shape with a matrix that is StoredInOut turned back.
func (v *Values) UsualShape() tensor.Shape {
	shape := v.Tensor.Shape()
	if len(shape) == 2 && v.StoredInOut() {
		return tensor.Shape{shape[1], shape[0]}
	}
	return shape
}

// Axis says what one dimension of a tensor means.
type Axis struct {
	Meaning string // "out", "in", "vocabulary", "expert"…
	Bands   []Band // in order along the axis
	// HeadsPerGroup is how many neighbouring heads of the axis share one KV head, or 0 if none do.
	HeadsPerGroup int64
}

// Band is a stretch of an axis with a meaning of its own, such as the q of a fused qkv.
type Band struct {
	Label         string // may be empty when the band is the whole axis
	Start, Length int64
	Unit          string // what the band divides into, if anything: "head", "kv head"
	UnitLength    int64
	Serves        int64 // how many query heads share each unit, if the units are KV heads
}

// Architecture is what an adapter found out about the whole model. A count that it does not know is 0.
type Architecture struct {
	Type   string // the config's model_type, or the family's usual one; "unknown" from the fallback without a config
	Family string // the adapter that read it: "Llama", "GPT-2", "generic"
	Plugin string // the plugin that the family comes from, if any

	Layers, Hidden, Vocabulary int64
	Heads, KVHeads, HeadSize   int64
	Experts, ExpertsPerToken   int64
}

// Entry is one tensor of a checkpoint, under its stored name.
type Entry = format.Named

// Inventory is all that an adapter is given: what headers and config say, and no values.
type Inventory struct {
	Name     string            // labels the root
	Entries  []Entry           // names are unique; the order means nothing
	Config   map[string]any    // config.json, with numbers as float64; nil if there is none
	Metadata map[string]string // the container's own
	Family   *Family           // nil unless a plugin has claimed the model
}
