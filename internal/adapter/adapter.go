// Package adapter turns a checkpoint's names, shapes and config into a Semantic Model Graph.
//
// Names are grouped into patterns. Each list of layers is matched against the tables of the families, whose rows
// lead to addresses made of roles. Whatever no table knows, the fallback places by its words.
// A ModelAdapter brings the table of one more family, which goes before the built-in ones.
package adapter

import (
	"runtime"
	"slices"
	"sync"

	"tensormorph/internal/model"
	"tensormorph/internal/tensor"
)

// leastShare is how many tensors are worth another core.
const leastShare = 2000

// Build returns the graph of any inventory. It reads no values.
func Build(inventory model.Inventory) *model.Graph {
	return build(inventory, isAdapter(inventory), nil)
}

// isAdapter goes by derived tensors, which only an adapter has.
func isAdapter(inventory model.Inventory) bool {
	return slices.ContainsFunc(inventory.Entries, func(entry model.Entry) bool { return entry.Derived })
}

// BuildPartial is Build for a few of a model's tensors, which get the addresses that they have in the whole.
func BuildPartial(inventory model.Inventory) *model.Graph { return build(inventory, true, nil) }

// build lets addMore, unless it is nil, place other tensors after the inventory's.
func build(inventory model.Inventory, partial bool, addMore func(*model.Builder)) *model.Graph {
	entries, storedName := renamed(inventory.Entries)
	guest := guestOf(inventory.Family)
	patterns, templateOf := classify(entries, guest.ownLists())
	s := surveyOf(patterns, inventory.Config, partial, guest)
	keepHugeStacksWhole(patterns)
	shares := make([]*model.Builder, min(runtime.GOMAXPROCS(0), 1+len(entries)/leastShare))
	var placing sync.WaitGroup
	for share := range shares {
		placing.Go(func() {
			first, end := share*len(entries)/len(shares), (share+1)*len(entries)/len(shares)
			shares[share] = model.NewBuilder(inventory.Name, end-first)
			placeAll(shares[share], entries[first:end], templateOf[first:end], storedName)
		})
	}
	placing.Wait()
	builder := shares[0]
	for _, share := range shares[1:] {
		builder.Absorb(share)
	}
	if addMore != nil {
		addMore(builder)
	}
	ties := s.ties(inventory.Metadata, entries)
	for i, tie := range ties {
		ties[i].Original, ties[i].Copy = storedName(tie.Original), storedName(tie.Copy)
	}
	graph := builder.Finish(s.architecture(), append(sharedValues(inventory.Entries), ties...), s.warnings)
	if graph.Architecture.Layers == 0 {
		graph.Architecture.Layers = countLayers(graph.Root)
	}
	return graph
}

func placeAll(builder *model.Builder, entries []model.Entry, templateOf []*template, storedName func(string) string) {
	places := newPlacer()
	for i := range entries {
		entry := &entries[i]
		name, placement := storedName(entry.Name), places.place(templateOf[i], entry)
		if name != entry.Name {
			placement.Values.ReadAs = entry.Name
		}
		builder.Add(name, placement)
	}
}

// renamed gives entries the names that they are to be read as, unless those are taken, and returns the way back.
func renamed(stored []model.Entry) (entries []model.Entry, storedName func(string) string) {
	if !slices.ContainsFunc(stored, func(entry model.Entry) bool { return entry.ReadAs != "" || entry.Inferred }) {
		return stored, func(name string) string { return name }
	}
	claims := map[string]int{}
	for _, entry := range stored {
		if entry.ReadAs != "" {
			claims[entry.ReadAs]++
		}
	}
	for _, entry := range stored {
		if claims[entry.Name] > 0 {
			claims[entry.Name]++
		}
	}
	entries = slices.Clone(stored)
	original := map[string]string{}
	for i, entry := range entries {
		if claims[entry.ReadAs] == 1 {
			entries[i].Name, original[entry.ReadAs] = entry.ReadAs, entry.Name
		} else {
			entries[i].Inferred = false
		}
	}
	return entries, func(name string) string {
		if stored, ok := original[name]; ok {
			return stored
		}
		return name
	}
}

func sharedValues(entries []model.Entry) (ties []model.Tie) {
	for _, entry := range entries {
		if entry.SameAs != "" {
			ties = append(ties, model.Tie{Original: entry.SameAs, Copy: entry.Name})
		}
	}
	return ties
}

func (p *pattern) place(entry model.Entry, last word, levels []model.Level) model.Placement {
	shape := entry.Tensor.Shape()
	values := &model.Values{Layout: tensor.LayoutOf(shape)}
	takeFacts(values, &entry)
	placement := model.Placement{Levels: levels, Values: values, Derived: entry.Derived}
	own := &levels[len(levels)-1]
	if p.leaf == "" {
		values.Axes, values.Buffer = guessAxes(*own, entry), entry.Buffer || looksLikeBuffer(last.text, shape)
		if len(shape) > 2 && own.Block == model.BlockConvolution {
			values.Layout = tensor.KernelLayout(shape)
		}
		return placement
	}
	values.Buffer = entry.Buffer || p.rule.role.buffer
	isGain := p.rule.role.block == model.BlockNorm && p.leaf == weightLeaf
	isFamilyHabit := p.tower.gainFromOne && !p.rule.wholeGain && p.tower.claims(p.tower.config)
	if isGain && (isFamilyHabit || p.rule.gainFromOne) {
		values.GainFromOne = true
		own.Role += " (the gain is 1 + the stored value)"
	}
	if f := p.stack.formOf(p, entry); f != nil {
		f.keptWhole = p.keptWhole
		f.describe(&placement, p.stack.heads)
	}
	return placement
}

// takeFacts copies what an entry says of itself.
func takeFacts(values *model.Values, entry *model.Entry) {
	values.Tensor, values.Notes = entry.Tensor, entry.Notes
	values.Inferred, values.Weightless = entry.Inferred, entry.SameAs != ""
	values.PairedHeads, values.PlusOne = entry.PairedHeads, entry.PlusOne
}

func countLayers(root *model.Node) int64 {
	var layers int64
	root.Walk(func(node *model.Node) bool {
		// An optimiser numbers its states too.
		if node.Kind == model.KindLayer && node.Parameters > 0 {
			layers++
		}
		return node.Kind != model.KindLayer
	})
	return layers
}
