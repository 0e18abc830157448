package verdict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/model"
)

var projections = []string{"q", "k", "v", "qkv", "q_a", "q_b", "kv_a", "kv_b", "k_b", "v_b", "o", "gate", "up", "gate_up", "down"}

// mostSorts is how many sorts of tensor a phrase may list.
const mostSorts = 4

// sortOf is the plural that a tensor goes by, such as "norms", or a projection's word, or else its path.
func sortOf(node *model.Node) string {
	at := placeOf(node)
	switch {
	case node.Buffer:
		return "buffers"
	case node.Block == model.BlockNorm || strings.Contains(node.Address, "norm/"):
		return "norms"
	case strings.HasSuffix(node.Address, "/bias"):
		return "biases"
	case at.isOfExperts():
		return "experts"
	case at.role == "router":
		return "routers"
	case slices.Contains(projections, at.role):
		return at.role
	case node.Block == model.BlockEmbedding:
		return "embeddings"
	}
	return node.Path
}

func layerOf(node *model.Node) int {
	if layer := node.Enclosing(model.KindLayer); layer != nil {
		return int(layer.Number)
	}
	return model.Unnumbered
}

// character is a tensor in the story.
type character struct {
	*Evidence
	verdict *Verdict
	sort    string
	layer   int
}

// phrase names some tensors.
type phrase struct {
	text     string
	isPlural bool
}

func (p phrase) with(one, several string) string {
	if p.isPlural {
		return p.text + " " + several
	}
	return p.text + " " + one
}

// name finds the shortest true way to tell some of the characters from the others.
func name(some, all []character) phrase {
	matrices := 0
	for _, c := range some {
		if c.isMatrix() {
			matrices++
		}
	}
	noun := "tensor"
	if matrices == len(some) {
		noun = "matrix"
	}
	switch {
	case len(some) == 1 && len(some[0].verdict.Parts) > 0:
		return phrase{fmt.Sprintf("%s (%s)", some[0].Node.Path, firstOf(some[0].verdict.Parts, mostSorts)), false}
	case len(some) == 1:
		return phrase{some[0].Node.Path, false}
	case len(some) == len(all):
		return phrase{"all " + counted(len(some), "tensor"), true}
	case matrices == len(some) && matrices == countOf(all, func(c character) bool { return c.isMatrix() }):
		return phrase{"all " + counted(len(some), "matrix"), true}
	}
	if text, fits := byLayers(some, all); fits {
		return phrase{text, true}
	}
	// A list of nearly everything says less than a count.
	if text, fits := bySorts(some, all); fits && 10*len(some) <= 9*len(all) {
		return phrase{text, true}
	}
	if len(some) == 2 {
		return phrase{some[0].Node.Path + " and " + some[1].Node.Path, true}
	}
	return phrase{fmt.Sprintf("%s of the %s", grouped(len(some)), counted(countOf(all, func(c character) bool {
		return noun == "tensor" || c.isMatrix()
	}), noun)), true}
}

func countOf(characters []character, holds func(character) bool) (count int) {
	for _, c := range characters {
		if holds(c) {
			count++
		}
	}
	return count
}

func layersOf(characters []character) (layers []int) {
	for _, c := range characters {
		if c.layer != model.Unnumbered {
			layers = append(layers, c.layer)
		}
	}
	slices.Sort(layers)
	return slices.Compact(layers)
}

// byLayers fits where whole layers are meant, with perhaps some tensors outside all layers.
func byLayers(some, all []character) (text string, fits bool) {
	layers := layersOf(some)
	inLayers := func(c character) bool { return slices.Contains(layers, c.layer) }
	if len(layers) == 0 || countOf(some, inLayers) != countOf(all, inLayers) {
		return "", false
	}
	text = "the tensors of " + numbered("layer", layers)
	if len(layers) > 1 && len(layers) == len(layersOf(all)) {
		text = "the tensors of every layer"
	}
	var outside []string
	for _, c := range some {
		if !inLayers(c) {
			outside = append(outside, c.Node.Path)
		}
	}
	switch {
	case len(outside) == 1:
		text = outside[0] + " and " + text
	case len(outside) > 1 && len(layers) == len(layersOf(all)):
		return "", false
	case len(outside) > 1:
		text += fmt.Sprintf(" and %s others", grouped(len(outside)))
	}
	return text, true
}

// bySorts fits where the tensors are of a few sorts: "the q and v projections of layers 0–3".
func bySorts(some, all []character) (text string, fits bool) {
	var sorts, words, others []string
	for _, c := range some {
		if !slices.Contains(sorts, c.sort) {
			sorts = append(sorts, c.sort)
		}
		if len(sorts) > len(projections) {
			return "", false
		}
		named := []string{c.sort}
		if len(c.verdict.Parts) > 0 && slices.Contains(projections, c.sort) {
			named = c.verdict.Parts
		}
		for _, word := range named {
			if slices.Contains(projections, word) && !slices.Contains(words, word) {
				words = append(words, word)
			} else if !slices.Contains(projections, word) && !slices.Contains(others, word) {
				others = append(others, word)
			}
		}
	}
	if len(others) > mostSorts {
		return "", false
	}
	slices.SortFunc(words, func(a, b string) int { return slices.Index(projections, a) - slices.Index(projections, b) })
	if len(words) > 0 {
		others = slices.Insert(others, 0, english.WordSeries(words, "and")+" projections")
	}
	text = "the " + english.WordSeries(others, "and")
	if !slices.ContainsFunc(some, func(c character) bool { return c.sort != c.Node.Path }) {
		text = english.WordSeries(others, "and")
	}
	if len(words) > 1 && len(others) == 2 {
		text = fmt.Sprintf("the %s and the %s", others[0], others[1])
	}

	layers := layersOf(some)
	ofSorts := func(c character) bool { return slices.Contains(sorts, c.sort) }
	inLayers := func(c character) bool { return ofSorts(c) && slices.Contains(layers, c.layer) }
	switch {
	case countOf(all, ofSorts) == len(some):
		return text, true
	case countOf(all, inLayers) == len(some) && countOf(some, inLayers) == len(some):
		return text + " of " + numbered("layer", layers), true
	}
	return fmt.Sprintf("%s of %s", grouped(len(some)), text), len(some) > 2 && len(others) == 1 && len(words) <= mostSorts
}
