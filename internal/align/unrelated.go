package align

import (
	"fmt"
	"strings"

	"tensormorph/internal/model"
)

// Shares of the smaller model's weights.
const (
	// leastShared must have a counterpart of the same shape.
	leastShared = 0.1
	// leastSharedAcrossFamilies must, if the models are of different families.
	leastSharedAcrossFamilies = 0.5
	// mostlyRenamed have their shape somewhere on the other side, in a model that may only be named otherwise.
	mostlyRenamed = 0.9
)

// whyUnrelated is a sentence, or empty if the headers leave open that the models are versions of each other.
func whyUnrelated(a, b Side, matches []*Match) string {
	smaller := float64(min(a.Graph.Root.Parameters, b.Graph.Root.Parameters))
	var shared float64
	for _, match := range matches {
		switch {
		case match.Method == "":
		case match.Method == ByMapping || hasLostShape(match):
			// The user knows better, or too little is known.
			return ""
		case match.Status != ShapeChanged || match.grown:
			shared += float64(min(match.A.Parameters, countOf(match.B)))
		}
	}
	archA, archB := a.Graph.Architecture, b.Graph.Architecture
	familyA, familyB := strings.TrimSuffix(archA.Family, "-like"), strings.TrimSuffix(archB.Family, "-like")
	otherFamily := familyA != familyB && familyA != genericFamily && familyB != genericFamily
	const verdict = "These models are not versions of each other: "
	switch {
	case smaller == 0:
		return ""
	case shared == 0 && hasAdapter(b) && !hasAdapter(a):
		return "B is an adapter, not a whole model. To see what it changes, compare its base with BASE+ADAPTER."
	case shared == 0 && hasAdapter(a) && !hasAdapter(b):
		return "A is an adapter, not a whole model. To compare the model that it makes, write BASE+ADAPTER."
	case otherFamily && (shared < leastSharedAcrossFamilies*smaller || hasOtherNorms(matches)):
		return fmt.Sprintf(verdict+"A is built like %s and B like %s.", familyA, familyB)
	case shared >= leastShared*smaller || weightsOfSharedShapes(a.Graph, b.Graph) >= mostlyRenamed*smaller:
		return ""
	case archA.Hidden > 0 && archB.Hidden > 0 && archA.Hidden != archB.Hidden:
		return fmt.Sprintf(verdict+"A has a hidden size of %d and B of %d.", archA.Hidden, archB.Hidden)
	case shared == 0:
		return verdict + "no weight of one has a counterpart of the same shape in the other."
	}
	return fmt.Sprintf(verdict+"only %.2g%% of the smaller one's weights have a counterpart of the same shape.", 100*shared/smaller)
}

const genericFamily = "generic"

func countOf(nodes []*model.Node) (count int64) {
	for _, node := range nodes {
		count += node.Tensor.Shape().Count()
	}
	return count
}

// hasOtherNorms is true if each side's layers have a norm where the other's have none, as GPT-2's and BERT's do.
func hasOtherNorms(matches []*Match) bool {
	unmatched := map[int64]Status{}
	for _, match := range matches {
		if match.Method != "" {
			continue
		}
		node := match.A
		if node == nil {
			node = match.B[0]
		}
		layer := slotOf(node).layer
		if node.Block != model.BlockNorm || layer == model.Unnumbered {
			continue
		}
		if other, found := unmatched[layer]; found && other != match.Status {
			return true
		}
		unmatched[layer] = match.Status
	}
	return false
}

// weightsOfSharedShapes counts the weights that could be matched if names meant nothing.
func weightsOfSharedShapes(a, b *model.Graph) (weights float64) {
	spare := map[string]int{}
	for _, node := range a.Tensors() {
		spare[unoriented(node)]++
	}
	for _, node := range b.Tensors() {
		if shape := unoriented(node); spare[shape] > 0 {
			spare[shape]--
			weights += float64(node.Parameters)
		}
	}
	return weights
}
