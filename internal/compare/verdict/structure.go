package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/align"
	"tensormorph/internal/model"
)

// structure tells what headers alone say: tensors that came, went or changed their shape.
func structure(alignment *align.Alignment) (sentences []string) {
	var added, removed, reshaped []*model.Node
	layersOfA, layersOfB := map[int]bool{}, map[int]bool{}
	var example *align.Match
	for _, match := range alignment.Matches {
		if match.A != nil {
			layersOfA[layerOf(match.A)] = true
		}
		for _, node := range match.B {
			layersOfB[layerOf(node)] = true
		}
		switch match.Status {
		case align.OnlyInA:
			removed = append(removed, match.A)
		case align.OnlyInB:
			added = append(added, match.B...)
		case align.ShapeChanged:
			reshaped, example = append(reshaped, match.A), cmp.Or(example, match)
		}
	}
	var clauses []string
	if text := inventory(added, removed, layersOfA); text != "" {
		clauses = append(clauses, "adds "+text)
	}
	if text := inventory(removed, added, layersOfB); text != "" {
		clauses = append(clauses, "lacks "+text)
	}
	if len(clauses) > 0 {
		sentences = append(sentences, "B "+strings.Join(clauses, "; it ")+".")
	}
	if example != nil {
		sentences = append(sentences, reshaping(example, len(reshaped)))
	}
	if count := len(alignment.Proposals); count > 0 {
		sentences = append(sentences, fmt.Sprintf("%s doubtful %s proposed and not used.",
			grouped(count), agreeing(count, "match is", "matches are")))
	}
	return sentences
}

// isRebuilt reports that so many weights came or went that this matters more than how the others moved.
func isRebuilt(alignment *align.Alignment) bool {
	const leastShare = 0.1
	var all, unmatched int64
	for _, match := range alignment.Matches {
		node := match.A
		if node == nil {
			node = match.B[0]
		}
		all += node.Parameters
		if match.Status == align.OnlyInA || match.Status == align.OnlyInB {
			unmatched += node.Parameters
		}
	}
	return ratio(unmatched, all) >= leastShare
}

// inventory names whole layers that the other side lacks, and the modules of the other tensors. A module goes by its
// stored name where the other side is left with one of the same path.
func inventory(nodes, others []*model.Node, otherLayers map[int]bool) string {
	isAmbiguous := map[string]bool{}
	for _, node := range others {
		isAmbiguous[moduleOf(node, node.Path)] = true
	}
	var layers []int
	var modules []string
	var parameters int64
	seen := map[string]bool{}
	for _, node := range nodes {
		if node.Buffer {
			continue
		}
		parameters += node.Parameters
		if layer := layerOf(node); layer != model.Unnumbered && !otherLayers[layer] {
			layers = append(layers, layer)
			continue
		}
		module := moduleOf(node, node.Path)
		if isAmbiguous[module] {
			module = moduleOf(node, cmp.Or(node.Name, node.Path))
		}
		if !seen[module] {
			modules, seen[module] = append(modules, module), true
		}
	}
	modules = slices.DeleteFunc(modules, func(module string) bool {
		outer, _, isInner := strings.Cut(module, ".")
		return isInner && seen[outer]
	})
	if slices.Sort(layers); len(layers) > 0 {
		modules = slices.Insert(modules, 0, numbered("layer", slices.Compact(layers)))
	}
	if len(modules) == 0 {
		return ""
	}
	return fmt.Sprintf("%s (%s)", firstOf(modules, mostSorts), counted(parameters, "parameter"))
}

// moduleOf shortens a node's path or name.
func moduleOf(node *model.Node, reference string) string {
	end := strings.LastIndexByte(reference, '.')
	if end > 0 && (strings.HasSuffix(node.Address, "/weight") || strings.HasSuffix(node.Address, "/bias")) {
		return reference[:end]
	}
	return reference
}

func reshaping(example *align.Match, count int) string {
	sentence := example.A.Path + " changed shape"
	if len(example.B) == 1 {
		sentence += fmt.Sprintf(" from %v to %v", example.A.Tensor.Shape(), example.B[0].Tensor.Shape())
	}
	if count > 1 {
		sentence += fmt.Sprintf(", as did %s", counted(count-1, "other tensor"))
	}
	if example.Comparable() {
		return sentence + "; the shared rows are compared."
	}
	return sentence + "; such values are not compared."
}
