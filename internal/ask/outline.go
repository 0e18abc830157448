package ask

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/text"
)

// Outline is what the meaning of a question can depend on, of the model that it is about.
type Outline struct {
	graph  *model.Graph
	dtypes []string
	// modules holds each word of module.type, and blocks each of layer.type.
	modules, blocks map[string]bool
	// lastLayer is negative if there are no layers, or if their stacks differ in height.
	lastLayer int64
	stacks    int
}

// OutlineOf reads no values.
func OutlineOf(graph *model.Graph) Outline {
	o := Outline{graph: graph, modules: map[string]bool{}, blocks: map[string]bool{}, lastLayer: -1}
	dtypes, lastLayers := map[string]bool{}, map[*model.Node]int64{}
	graph.Root.Walk(func(node *model.Node) bool {
		switch node.Kind {
		case model.KindLayer:
			lastLayers[node.Parent] = max(lastLayers[node.Parent], node.Number)
		case model.KindTensor:
			module := node.Address[:max(0, strings.LastIndexByte(node.Address, '/'))]
			o.modules[module[strings.LastIndexByte(module, '/')+1:]] = true
			o.blocks[node.Block], dtypes[string(node.Tensor.DType())] = true, true
		}
		return node.Values == nil
	})
	o.dtypes, o.stacks = slices.Sorted(maps.Keys(dtypes)), len(lastLayers)
	if heights := slices.Compact(slices.Sorted(maps.Values(lastLayers))); len(heights) == 1 {
		o.lastLayer = heights[0]
	}
	return o
}

// holders are the modules in which some models keep a role, fused or in factors.
var holders = map[string][]string{
	"q": {"qkv", "q_a", "q_b"}, "k": {"qkv", "kv_a", "kv_b", "k_b"}, "v": {"qkv", "kv_a", "kv_b", "v_b"},
	"gate": {"gate_up"}, "up": {"gate_up"},
}

// widen adds to a condition the places where this model keeps what was asked for.
func (o Outline) widen(c condition) condition {
	for _, value := range c.values {
		word := strings.Trim(value, `"`)
		if c.facet == blockFacet && word == model.BlockMLP && o.blocks[model.BlockMoE] {
			c.values, c.note = appendNew(c.values, strconv.Quote(model.BlockMoE)), "Mixtures of experts count as MLPs."
		}
		if c.facet == roleFacet && word == "head" && !o.modules[word] {
			c.note = "This model stores no output head: it may be tied to the token embedding."
		}
		for _, holder := range holders[word] {
			if c.facet == roleFacet && o.modules[holder] {
				c.values, c.note = appendNew(c.values, strconv.Quote(holder)), "Fused or factored tensors are taken whole."
			}
		}
	}
	return c
}

// isOnlyInPaths says that a glob finds nothing by stored names, and something by paths, which the tree shows.
func (o Outline) isOnlyInPaths(glob string) bool {
	matches, err := text.Matcher(glob)
	return err == nil &&
		!slices.ContainsFunc(o.graph.Tensors(), func(node *model.Node) bool { return matches(node.Name) }) &&
		slices.ContainsFunc(o.graph.Tensors(), func(node *model.Node) bool { return matches(node.Path) })
}

// hasNameWith says that a word stands between the dots of some stored name, as wte or fc1 do.
func (o Outline) hasNameWith(word string) bool {
	return len(word) > 1 && slices.ContainsFunc(o.graph.Tensors(), func(node *model.Node) bool {
		return strings.Contains(node.Name, word) && slices.Contains(strings.Split(node.Name, "."), word)
	})
}

// keysOf tells an encoder's layers from a decoder's of the same numbers.
func (o Outline) keysOf(group *grouping) string {
	if o.stacks > 1 {
		return strings.Replace(group.keys, layers.index, "layer.path", 1)
	}
	return group.keys
}
