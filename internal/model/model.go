// Package model is the Semantic Model Graph: a tree of nodes, each with a stored name, a path and an address.
package model

import (
	"slices"

	"tensormorph/internal/format"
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

// ValuesUnder lists the stored tensors under a group. A node with values stands for itself.
func (n *Node) ValuesUnder() []*Node {
	found := slices.Grow([]*Node(nil), n.Tensors)
	n.Walk(func(under *Node) bool {
		if under.Kind == KindTensor || (under == n && under.Values != nil) {
			found = append(found, under)
		}
		return under.Values == nil
	})
	return found
}

// StoredTensor is the tensor that holds a part, and any other node itself.
func (n *Node) StoredTensor() *Node {
	if n.Kind == KindPart && n.Parent.Values != nil {
		return n.Parent
	}
	return n
}

// IsSide is true of the planes that hold A's and B's values under a tensor of a comparison.
func (n *Node) IsSide() bool { return n.Kind == KindPlane && n.Parent.IsChange() }

// IsWeight is true of a tensor that is neither a buffer nor a tied copy.
func (n *Node) IsWeight() bool { return !n.Buffer && n.TiedTo == nil }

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
