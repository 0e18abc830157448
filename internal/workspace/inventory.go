package workspace

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/api"
	"tensormorph/internal/format"
	"tensormorph/internal/metric"
)

// Describe is what headers, config and card say of the whole model.
func (m *Model) Describe() api.Model {
	described := api.Model{
		ID:          m.ID(),
		Ref:         m.Ref,
		Label:       m.Label,
		Commit:      m.Commit,
		Incomplete:  m.Incomplete,
		Facts:       m.facts(),
		Metadata:    sortedFacts(m.Metadata, func(value string) string { return value }),
		Config:      flatten(facts{}, "", m.Config),
		Card:        sortedFacts(m.Card, func(values []string) string { return strings.Join(values, ", ") }),
		Types:       m.TypeShares(),
		Operators:   operatorCounts(m.Operators),
		Checkpoint:  m.Chosen,
		Checkpoints: choicesOf(m.Choices),
		Root:        m.row(m.Graph.Root),
		Morph:       m.morphing != nil,
		Run:         m.describeRun(),
	}
	described.Checkpoints = slices.DeleteFunc(described.Checkpoints, func(other api.Choice) bool { return !m.workspace.mayOpen(other.Ref) })
	if m.pair != nil {
		described.Sides = []api.Choice{m.pair.a.asChoice(), m.pair.b.asChoice()}
		described.OfRuns = m.comparesRuns()
		described.Quantised = slices.ContainsFunc(m.Graph.Tensors(), m.isQuantised)
		described.Config, described.Metadata = factsOfChanges(m.pair.Alignment.Config), factsOfChanges(m.pair.Alignment.Metadata)
	}
	if bits := m.bitsPerWeight(); bits.Defined {
		described.BitsPerWeight = bits.Text(metric.Bits)
	}
	return described
}

func (m *Model) bitsPerWeight() metric.Value {
	declared, _ := metric.Find("bits_per_weight")
	return declared.Of(m.Whole())
}

type facts []api.Fact

func (f *facts) add(label, format string, args ...any) {
	*f = append(*f, api.Fact{Label: label, Value: fmt.Sprintf(format, args...)})
}

func (f *facts) addCount(label string, count int64) {
	if count > 0 {
		f.add(label, "%s", humanize.Comma(count))
	}
}

func sortedFacts[V any](values map[string]V, textOf func(V) string) facts {
	list := facts{}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		list.add(key, "%s", textOf(values[key]))
	}
	return list
}

// flatten joins the keys of nested objects with dots, and writes any other value but a string as JSON.
func flatten(list facts, prefix string, object map[string]any) facts {
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch value := object[key].(type) {
		case map[string]any:
			list = flatten(list, prefix+key+".", value)
		case string:
			list.add(prefix+key, "%s", value)
		default:
			encoded, _ := json.Marshal(value)
			list.add(prefix+key, "%s", encoded)
		}
	}
	return list
}

func (m *Model) facts() facts {
	if m.pair != nil {
		return m.factsOfPair()
	}
	var list facts
	architecture := m.Graph.Architecture
	list.add("Architecture", "%s", architecture.Type)
	list.add("Family", "%s", architecture.Family)
	list = append(list, m.factsOfAdapter()...)
	list.addCount("Layers", architecture.Layers)
	list.addCount("Hidden size", architecture.Hidden)
	list.addCount("Heads", architecture.Heads)
	if architecture.KVHeads != architecture.Heads {
		list.addCount("KV heads", architecture.KVHeads)
	}
	list.addCount("Head size", architecture.HeadSize)
	list.addCount("Experts", architecture.Experts)
	list.addCount("Experts per token", architecture.ExpertsPerToken)
	list.addCount("Vocabulary", architecture.Vocabulary)
	list = append(list, m.factsOfRun()...)
	list.add("Format", "%s", m.Format)
	if len(m.Weights) > 1 {
		list.add("Checkpoint", "%s (%d files)", m.Chosen, len(m.Weights))
	} else {
		list.add("Checkpoint", "%s", m.Chosen)
	}
	if m.Commit != "" {
		list.add("Commit", "%s", m.Commit)
	}
	return append(list, m.factsOfIndex()...)
}

// TypeShares divides the model's bytes among its dtypes, the largest share first.
func (m *Model) TypeShares() []api.TypeShare {
	shares := []api.TypeShare{}
	places, place := map[string]int{}, -1
	for _, node := range m.Graph.Tensors() {
		if dtype := node.TypeName(); place < 0 || shares[place].DType != dtype {
			var known bool
			if place, known = places[dtype]; !known {
				place, places[dtype] = len(shares), len(shares)
				shares = append(shares, api.TypeShare{DType: dtype})
			}
		}
		share := &shares[place]
		share.Tensors++
		if !node.Weightless {
			share.Values += node.Tensor.Shape().Count()
		}
		share.Bytes += node.Bytes
		share.Share = float64(share.Bytes) / float64(max(m.Graph.Root.Bytes, 1))
	}
	slices.SortFunc(shares, func(a, b api.TypeShare) int {
		return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.DType, b.DType))
	})
	return shares
}

func operatorCounts(graph *format.Operators) facts {
	counts := map[string]int64{}
	countOperators(counts, graph)
	types := slices.Sorted(maps.Keys(counts))
	slices.SortStableFunc(types, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	list := facts{}
	for _, name := range types {
		list.addCount(name, counts[name])
	}
	return list
}

func countOperators(counts map[string]int64, graph *format.Operators) {
	if graph == nil {
		return
	}
	for _, step := range graph.Steps {
		counts[step.Type]++
		for _, subgraph := range step.Subgraphs {
			countOperators(counts, subgraph)
		}
	}
}
