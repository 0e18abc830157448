package outliers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// The kinds of channel.
const (
	// Residual is a dimension of the residual stream, which all the layers of a stack share.
	Residual = "residual"
	// Neuron is a hidden unit of one feed-forward block or expert.
	Neuron = "neuron"
	// Output and Input belong to one tensor alone.
	Output = "output"
	Input  = "input"
)

// Name says which channel a line belongs to.
type Name struct {
	Kind string
	// Within is the address of the stack of layers, the block or the tensor that numbers it.
	Within string
	Index  int64

	// width keeps apart what is numbered differently, such as an embedding that is narrower than the stream.
	width int64
}

// String is as in "residual 447" or "layer.2.mlp neuron 3034".
func (n Name) String() string {
	if !strings.HasPrefix(n.Within, "/") {
		return fmt.Sprint(n.Kind, " ", n.Index) // of an expression, which is searched alone
	}
	within := strings.ReplaceAll(strings.Trim(strings.TrimSuffix(n.Within, "/weight"), "/"), "/", ".")
	return strings.TrimSpace(fmt.Sprint(within, " ", n.Kind, " ", n.Index))
}

// The roles of docs/inspect/addresses.md, by what their matrices do.
var (
	tables        = []string{"token", "position", "token_type"}
	streamWriters = []string{"o", "down", "patch"}
	streamReaders = []string{"q", "k", "v", "qkv", "q_a", "kv_a", "gate", "up", "gate_up", "router", "shared_gate", "head"}
	// listers have an output for each token, position or expert, which is no channel.
	listers = append([]string{"head", "router", "position_bias"}, tables...)

	// weightAddress cuts "/encoder/layer/3/attn/q/weight" into "/encoder", "/layer/3/attn" and "q".
	weightAddress = regexp.MustCompile(`^(.*?)((?:/layer/\d+|/embed)(?:/.*)?)?/([^/]+)/weight$`)
)

// nameOf names the outputs or the inputs of a tensor, but for the index. Some are no channels.
func nameOf(node *model.Node, isOutput bool, width int64) (name Name, isChannel bool) {
	var stack, block, role string
	if cut := weightAddress.FindStringSubmatch(node.Address); cut != nil {
		stack, block, role = cut[1], cut[2], cut[3]
	}
	isKernel := node.Layout.ColAxis < len(node.Tensor.Shape())-1
	switch {
	case isOutput && slices.Contains(listers, role), !isOutput && isKernel:
		return Name{}, false
	case isOutput && slices.Contains(streamWriters, role), !isOutput && readsStream(node, role):
		if !isOutput && strings.HasSuffix(block, "/cross_attn") && (role == "k" || role == "v") {
			stack = strings.Replace(stack, "/decoder", "/encoder", 1)
		}
		return Name{Kind: Residual, Within: "/" + strings.TrimPrefix(stack, "/"), width: width}, true
	case node.Layout.Matrices > 1:
		return Name{}, false // each matrix of the stack numbers this side in its own way
	case isOutput && (role == "up" || role == "gate"), !isOutput && role == "down":
		return Name{Kind: Neuron, Within: stack + block, width: width}, true
	case isOutput:
		return Name{Kind: Output, Within: node.Address, width: width}, true
	}
	return Name{Kind: Input, Within: node.Address, width: width}, true
}

// readsStream takes a table's columns for inputs, as quantisers do.
func readsStream(node *model.Node, role string) bool {
	// The keys and values of latent attention are expanded from the latent.
	isExpansion := node.Kind == model.KindPart && strings.HasSuffix(node.Parent.Address, "_b/weight")
	return !isExpansion && (slices.Contains(streamReaders, role) || slices.Contains(tables, role))
}
