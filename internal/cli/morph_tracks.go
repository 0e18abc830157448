package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/workspace"
)

// This file folds a node's parameters for hundreds of tensors into a few tracks.

// layerMark stands for the layer's number in the path of a kind of tensor.
const layerMark = "*"

// settings are the texts of one tensor's parameters, by name. An operand's own is named as in weight[a].
type settings map[string]string

// track is the kinds of tensor that have the same settings in every layer.
type track struct {
	kinds   []tensorKind
	tensors int
	// scope is that of their steps.
	scope string
	// fixed are the settings that all its tensors share, and byLayer has the rest.
	fixed   settings
	byLayer map[int64]settings
}

// tensorKind is the tensors whose paths differ only in their layer.
type tensorKind struct {
	path   string
	layers []int64
}

// settingsOf labels an operand that is a range of layers by the model that they are of.
func settingsOf(step api.MorphStep, ranges map[string]recipe.Operand) settings {
	found := settings{}
	for name, value := range step.Params {
		found[name] = settingText(value)
	}
	isTaken := map[string]bool{}
	for i, operand := range step.Operands {
		label := cmp.Or(ranges[operand.From].From, operand.From)
		if isTaken[label] {
			label += "#" + strconv.Itoa(i+1)
		}
		isTaken[label] = true
		for name, value := range operand.Params {
			found[name+"["+label+"]"] = settingText(value)
		}
	}
	maps.DeleteFunc(found, func(_, value string) bool { return value == "" })
	return found
}

func settingText(value any) string {
	if number, isNumber := value.(float64); isNumber {
		const digits = 4
		return strconv.FormatFloat(number, 'g', digits, 64)
	}
	return fmt.Sprint(value)
}

// kindOf gives model.Unnumbered for a tensor outside the layers.
func kindOf(node *model.Node) (path string, layer int64) {
	for _, above := range node.Ancestors() {
		stem, isNumbered := strings.CutSuffix(above.Path, strconv.FormatInt(above.Number, 10))
		if rest, isUnder := strings.CutPrefix(node.Path, above.Path); above.Kind == model.KindLayer && isNumbered && isUnder {
			return stem + layerMark + rest, above.Number
		}
	}
	if strings.Contains(node.Path, "%") {
		return node.Name, model.Unnumbered // which is what the path escapes
	}
	return node.Path, model.Unnumbered
}

// tracksOf covers the tensors that a node works on, in their order.
func tracksOf(node string, tensors []workspace.PlannedTensor, ranges map[string]recipe.Operand) []*track {
	type group struct{ path, scope string }
	var groups []group
	byGroup := map[group]map[int64]settings{}
	for _, planned := range tensors {
		place := slices.IndexFunc(planned.Steps, func(step api.MorphStep) bool { return step.Node == node })
		if place < 0 {
			continue
		}
		path, layer := kindOf(planned.Node)
		g := group{path, planned.Steps[place].Scope}
		if byGroup[g] == nil {
			groups, byGroup[g] = append(groups, g), map[int64]settings{}
		}
		byGroup[g][layer] = settingsOf(planned.Steps[place], ranges)
	}
	var tracks []*track
	alike := map[string]*track{}
	for _, g := range groups {
		kind := tensorKind{path: g.path, layers: slices.Sorted(maps.Keys(byGroup[g]))}
		own := newTrack(g.scope, byGroup[g])
		key := fmt.Sprint(own.scope, own.fixed, own.byLayer) // maps print in the order of their keys
		if alike[key] == nil {
			tracks, alike[key] = append(tracks, own), own
		}
		alike[key].kinds = append(alike[key].kinds, kind)
		alike[key].tensors += len(kind.layers)
	}
	return tracks
}

func newTrack(scope string, byLayer map[int64]settings) *track {
	t := &track{scope: scope, fixed: takeShared(slices.Collect(maps.Values(byLayer)))}
	for _, rest := range byLayer {
		if len(rest) > 0 {
			t.byLayer = byLayer
		}
	}
	return t
}

// takeShared removes the settings that all have alike, and returns them.
func takeShared(all []settings) settings {
	shared := maps.Clone(all[0])
	for _, one := range all {
		maps.DeleteFunc(shared, func(name, value string) bool { return one[name] != value })
	}
	for _, one := range all {
		maps.DeleteFunc(one, func(name, _ string) bool { return shared[name] != "" })
	}
	return shared
}

func (s settings) String() string {
	var words []string
	for _, name := range slices.Sorted(maps.Keys(s)) {
		words = append(words, name+" "+s[name])
	}
	return strings.Join(words, ", ")
}

// varying names the settings that change from layer to layer.
func (t *track) varying() []string {
	all := settings{}
	for _, one := range t.byLayer {
		maps.Copy(all, one)
	}
	return slices.Sorted(maps.Keys(all))
}

func (t *track) gradientOf(name string) gradient {
	values := gradient{}
	for layer, one := range t.byLayer {
		values[layer] = one[name]
	}
	return values
}

// rangesOf writes sorted numbers as in 0-3,7.
func rangesOf(numbers []int64) string {
	var ranges []string
	for first := 0; first < len(numbers); {
		last := first
		for last+1 < len(numbers) && numbers[last+1] == numbers[last]+1 {
			last++
		}
		text := strconv.FormatInt(numbers[first], 10)
		if last > first {
			text += "-" + strconv.FormatInt(numbers[last], 10)
		}
		ranges, first = append(ranges, text), last+1
	}
	return strings.Join(ranges, ",")
}
