package mergekit

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/morph/recipe"
)

// A slice is merged as a model of its own, whose layers count from 0. In mergekit a filter sees other numbers: those
// of the source for a parameter that each source has, and those of the result for any other. This file translates.

// numberedFilter divides a filter around the first number that is a whole step of a name, as far as the filter shows.
var numberedFilter = regexp.MustCompile(`^(|\D*?\.)(\d+)(|\..*)$`)

// layerLists are what checkpoints call their list of layers, with the dots around it.
var layerLists = []string{".layers.", ".layer.", ".blocks.", ".block.", ".h."}

// layerFilter is a filter that names layers by their number.
type layerFilter struct{ before, number, after string }

func asLayerFilter(filter string) (layerFilter, bool) {
	parts := numberedFilter.FindStringSubmatch(filter)
	if parts == nil {
		return layerFilter{}, false
	}
	before := parts[1]
	followsList := func(list string) bool { return strings.HasSuffix(list, before) || strings.HasSuffix(before, list) }
	return layerFilter{before, parts[2], parts[3]}, slices.ContainsFunc(layerLists, followsList)
}

func namesLayers(rules recipe.Param) bool {
	return slices.ContainsFunc(rules, func(rule recipe.Rule) bool {
		_, does := asLayerFilter(rule.Filter)
		return does
	})
}

// takes matches as a substring does: layers.1 takes layers 1 and 10 to 19, and layers.1. only the first.
func (l layerFilter) takes(layer int64) bool {
	wanted := l.number
	if l.before != "" {
		wanted = "." + wanted
	}
	if l.after != "" {
		wanted += "."
	}
	return strings.Contains("."+strconv.FormatInt(layer, 10)+".", wanted)
}

// ruleFor takes the same tensors in exactly one layer.
func (l layerFilter) ruleFor(layer int64, value recipe.Value) recipe.Rule {
	number := strconv.FormatInt(layer, 10)
	rule := recipe.Rule{Value: value}
	rule.Filter = strings.TrimSuffix(l.before, ".") + "." + number + "." + strings.TrimPrefix(l.after, ".")
	if len(l.before) <= 1 {
		// Without the list's name, the filter alone would take the experts of that number too.
		rule.Where = "layer.index == " + number
	}
	return rule
}

// renumbered has rules for layers that count from 0, where the given ones see them count from first. A slice keeps
// no rule for layers that it lacks.
func renumbered(rules recipe.Param, first, length int64) (moved recipe.Param) {
	for _, rule := range rules {
		filter, isNumbered := asLayerFilter(rule.Filter)
		if !isNumbered {
			moved = append(moved, rule)
			continue
		}
		for layer := range length {
			if filter.takes(first + layer) {
				moved = append(moved, filter.ruleFor(layer, rule.Value))
			}
		}
	}
	return moved
}
