package ancestry

import (
	"maps"
	"math"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/lineage"
	"tensormorph/internal/stats"
)

// leastKnown is the share of a stratum's sampled tensors, by size, that may stand for it. Its biases alone may not.
const leastKnown = 0.02

// tally gathers what is known of some of a morph's tensors.
type tally struct {
	stats.Lineage
	// estimated counts the members that have no exact sums.
	members, estimated int
	// isWaiting says that some stratum has too little sampled yet to speak for it.
	isWaiting bool
	// layers has, for each parent, its layer that all the values come from, or else model.Unnumbered.
	layers map[int]int64
	signs  string
}

func (a *Ancestry) newTally() *tally {
	return &tally{Lineage: stats.Lineage{Parents: len(a.tree.Parents())}, layers: map[int]int64{}}
}

// tallyOf lets the members that have sums stand for those that have none.
func (a *Ancestry) tallyOf(members []*model.Node) *tally {
	t, found := a.newTally(), make([]descent, len(members))
	var all, known float64
	for i, member := range members {
		family := a.familyOf(member)
		t.members++
		t.describe(family)
		all += float64(family.Count())
		if found[i] = a.of(member); found[i].Descent != nil {
			known += float64(family.Count())
		}
		if !found[i].isExact {
			t.estimated++
		}
	}
	var awaited float64
	for _, member := range a.unsampled(representatives(members)) {
		awaited += float64(member.Tensor.Shape().Count())
	}
	t.isWaiting = known < leastKnown*(known+awaited)
	for i, member := range members {
		if found[i].Descent != nil {
			t.Add(a.familyOf(member).Numbers, found[i].Descent, all/known)
		}
	}
	return t
}

func (t *tally) describe(family lineage.Family) {
	for i, parent := range family.Numbers {
		t.noteLayer(parent, family.Layers[i])
	}
	switch {
	case family.OfTaskVectors():
		t.noteSigns("task vectors")
	case len(family.Parents) > 1:
		t.noteSigns("weights")
	}
}

func (t *tally) noteLayer(parent int, layer int64) {
	if other, found := t.layers[parent]; found && other != layer {
		layer = model.Unnumbered
	}
	t.layers[parent] = layer
}

func (t *tally) noteSigns(signs string) {
	switch {
	case t.signs == "":
		t.signs = signs
	case signs != "" && signs != t.signs:
		t.signs = "mixed"
	}
}

func (t *tally) merge(other *tally) {
	t.Merge(&other.Lineage)
	t.members, t.estimated, t.isWaiting = t.members+other.members, t.estimated+other.estimated, t.isWaiting || other.isWaiting
	t.noteSigns(other.signs)
	for parent, layer := range other.layers {
		t.noteLayer(parent, layer)
	}
}

func (t *tally) standing() string {
	switch {
	case t.members == 0:
		return "none"
	case t.estimated == 0:
		return "exact"
	case t.isWaiting:
		return "waiting"
	case t.IsEmpty():
		return "remote"
	}
	return "estimate"
}

func (t *tally) isKnown() bool { return !t.isWaiting && !t.IsEmpty() }

func (a *Ancestry) bead(node *model.Node, t *tally) api.Bead {
	bead := api.Bead{
		Address: node.Address, Path: node.Path, Label: node.Label, Block: node.Block, Parameters: node.Parameters,
		Standing: t.standing(), Signs: t.signs, Figures: []api.Figure{}, Parents: []api.BeadParent{},
	}
	if t.isKnown() {
		bead.Figures = a.host.Figures(&metric.Subject{Lineage: &t.Lineage, LineagePartial: t.estimated > 0}, metric.Analysis)
	}
	for _, number := range slices.Sorted(maps.Keys(t.layers)) {
		parent := api.BeadParent{
			Parent:   number,
			Share:    t.figure("morph.share", t.Share(number), metric.Ratio),
			Distance: t.figure("morph.distance", t.Distance(number), metric.Relative),
		}
		if layer := t.layers[number]; layer != model.Unnumbered {
			parent.Layer = &layer
		}
		bead.Parents = append(bead.Parents, parent)
	}
	return bead
}

func (t *tally) figure(id string, number float64, unit metric.Unit) api.Figure {
	value := metric.Value{Defined: t.isKnown() && !math.IsNaN(number), Number: number}
	if t.estimated > 0 {
		value.Bound = metric.About
	}
	figure := api.Figure{ID: id, Text: value.Text(unit)}
	if value.Defined {
		figure.Value = &number
	}
	return figure
}
