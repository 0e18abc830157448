package model

import (
	"cmp"
	"slices"
	"strings"

	"tensormorph/internal/fault"
)

const (
	suggestionCount = 3
	leastLikeness   = 0.25
)

func (g *Graph) notFound(reference string) error {
	if g.isWeightOfRun(reference) {
		return fault.New(reference, "a trace does not hold the weights").WithCure("open MODEL+FILE.tmrun")
	}
	err := fault.New(reference, "the model has no tensor or module of this name")
	if nearest := g.nearest(reference); len(nearest) > 0 {
		return err.WithCure("try %s", strings.Join(nearest, " or "))
	}
	return err.WithCure("list its tensors with tmorph info")
}

// isWeightOfRun is true if the graph has nothing but captures, and the reference is evidently to a parameter.
func (g *Graph) isWeightOfRun(reference string) bool {
	if len(g.tensors) == 0 || slices.ContainsFunc(g.tensors, func(node *Node) bool { return node.Capture == nil }) {
		return false
	}
	leaf := reference[strings.LastIndexAny(reference, "./")+1:]
	return leaf == "weight" || leaf == "bias" || g.index.get(reference+"_grad") != nil
}

type suggestion struct {
	reference string
	likeness  float64
}

// nearest lists the references most like the given one, each of another node, the best first.
func (g *Graph) nearest(reference string) []string {
	wanted := newPairCounts(reference)
	var best []suggestion
	g.Root.Walk(func(node *Node) bool {
		var closest suggestion
		for _, candidate := range [...]string{node.Name, node.Path, node.Address} {
			if likeness := wanted.likeness(candidate); likeness > closest.likeness {
				closest = suggestion{candidate, likeness}
			}
		}
		if closest.likeness >= leastLikeness {
			best = append(best, closest)
			slices.SortStableFunc(best, func(a, b suggestion) int { return cmp.Compare(b.likeness, a.likeness) })
			best = best[:min(len(best), suggestionCount)]
		}
		return true
	})
	references := make([]string, len(best))
	for i, found := range best {
		references[i] = found.reference
	}
	return references
}

// pairCounts counts the pairs of neighbouring bytes in a text. Unlike an edit distance, it compares in linear time.
type pairCounts struct {
	counts []int32
	length int
}

func newPairCounts(text string) pairCounts {
	pairs := pairCounts{counts: make([]int32, 1<<16), length: len(text)}
	pairs.add(text)
	return pairs
}

func (p pairCounts) add(text string) {
	for i := 1; i < len(text); i++ {
		p.counts[pairAt(text, i)]++
	}
}

// likeness is the share of pairs that the two texts have in common, from 0 to 1.
func (p pairCounts) likeness(text string) float64 {
	shared := 0
	for i := 1; i < len(text); i++ {
		count := &p.counts[pairAt(text, i)]
		if *count > 0 {
			shared++
		}
		*count--
	}
	p.add(text)
	return 2 * float64(shared) / float64(max(1, p.length+len(text)))
}

func pairAt(text string, i int) int { return int(text[i-1])<<8 | int(text[i]) }
