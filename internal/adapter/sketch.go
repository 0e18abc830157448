package adapter

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// mostSketched bounds a sketch of names that follow no pattern.
const mostSketched = 4096

// Sketch is what a ModelAdapter is told of a model. Its size does not grow with the layers or the experts.
type Sketch struct {
	Config map[string]any
	// Tensors is sorted by name and shape. If there are too many, those that stand for the fewest tensors are left out.
	Tensors []Alike
}

// Alike is the tensors of one shape whose names differ only in their numbers, for each of which Name has a #.
type Alike struct {
	Name  string
	Shape tensor.Shape
	Count int64
}

// SketchOf groups the tensors. Unlike a pattern's text, a sketch's names keep their wrappers and know no lists, so a
// plugin sees the same from release to release.
func SketchOf(inventory model.Inventory) *Sketch {
	entries, _ := renamed(inventory.Entries)
	var groups []Alike
	places := map[string]int{}
	var key []byte
	for i := range entries {
		shape := entries[i].Tensor.Shape()
		key = appendUnnumbered(key[:0], entries[i].Name)
		nameEnd := len(key)
		for _, length := range shape {
			key = binary.LittleEndian.AppendUint64(key, uint64(length))
		}
		key = append(key, byte(len(shape)))
		at, known := places[string(key)]
		if !known {
			text := string(key)
			at, places[text] = len(groups), len(groups)
			groups = append(groups, Alike{Name: text[:nameEnd], Shape: shape})
		}
		groups[at].Count++
	}
	byName := func(a, b Alike) int { return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Shape, b.Shape)) }
	if len(groups) > mostSketched {
		slices.SortFunc(groups, func(a, b Alike) int { return cmp.Or(cmp.Compare(b.Count, a.Count), byName(a, b)) })
		groups = groups[:mostSketched]
	}
	slices.SortFunc(groups, byName)
	return &Sketch{Config: inventory.Config, Tensors: groups}
}

// appendUnnumbered writes a # for each word that is all digits, and for the digits of a word like "expert_7".
func appendUnnumbered(pattern []byte, name string) []byte {
	for start, end := 0, 0; end <= len(name); end++ {
		if end < len(name) && name[end] != '.' && name[end] != '/' {
			continue
		}
		stemEnd := end
		for stemEnd > start && isDigit(name[stemEnd-1]) {
			stemEnd--
		}
		if stem := name[start:stemEnd]; stemEnd < end && (stem == "" || stem == "expert_" || stem == "layer_") {
			pattern = append(append(pattern, stem...), numberMark...)
		} else {
			pattern = append(pattern, name[start:end]...)
		}
		pattern, start = append(pattern, name[end:min(end+1, len(name))]...), end+1
	}
	return pattern
}
