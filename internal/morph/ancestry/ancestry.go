// Package ancestry places the layers, modules and tensors of a morph among its parents, for the Morph view. It decides
// which tensors to sample or measure, and adds up their sums. Package lineage has the arithmetic of one tensor.
package ancestry

import (
	"context"
	"slices"
	"sync"

	"tensormorph/internal/analysis"
	"tensormorph/internal/api"
	"tensormorph/internal/metric"
	"tensormorph/internal/model"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/lineage"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/stats"
)

// Host is what the work on a morph needs of whoever has it open.
type Host struct {
	// BeginJob makes a context's work a job that the user can see and cancel.
	BeginJob func(context.Context) (_ context.Context, end func())
	// SpendOnDownload may refuse a transfer of so many bytes.
	SpendOnDownload func(ctx context.Context, bytes int64) error
	// Figures words those of a subject that have one of the costs.
	Figures func(*metric.Subject, ...metric.Cost) []api.Figure
}

// Ancestry is what is known so far of one morph. Its methods may be called from many goroutines.
type Ancestry struct {
	graph *model.Graph
	tree  *lineage.Tree
	env   *analysis.Env
	host  Host

	mu    sync.Mutex
	found map[*model.Node]descent
}

// New takes a morph and the graph of its result. It reads no values.
func New(made *morph.Morph, graph *model.Graph, env *analysis.Env, host Host) *Ancestry {
	inputs, hasBase := baseFirst(made.Recipe)
	tree := lineage.NewTree(graph, inputs, hasBase, originsIn(made))
	return &Ancestry{graph: graph, tree: tree, env: env, host: host, found: map[*model.Node]descent{}}
}

// Tree has the parents of each tensor.
func (a *Ancestry) Tree() *lineage.Tree { return a.tree }

// MergeInto gives a node's subject what is known so far of where the node lies.
func (a *Ancestry) MergeInto(subject *metric.Subject, node *model.Node) {
	if t := a.tallyOfStrata(a.strataOf(node)); t.isKnown() {
		subject.Lineage, subject.LineagePartial = &t.Lineage, t.estimated > 0
	}
}

// descent is the sums of one tensor, over all its values or estimated from a sample.
type descent struct {
	*stats.Descent
	isExact bool
}

// baseFirst lists the inputs that the result needs. The base is the input that leads the last node that has one.
func baseFirst(r *recipe.Recipe) (inputs []string, hasBase bool) {
	inputs = morph.Used(r)
	for _, name := range slices.Backward(morph.Order(r)) {
		base := r.Nodes[name].Base
		if base == "" {
			continue
		}
		for len(r.Nodes[base].Sources()) > 0 {
			base = r.Nodes[base].Sources()[0]
		}
		return slices.Concat([]string{base}, slices.DeleteFunc(inputs, func(input string) bool { return input == base })), true
	}
	return inputs, false
}

func originsIn(made *morph.Morph) func(*model.Node) []lineage.Origin {
	named := made.Exact.ByName()
	return func(node *model.Node) (origins []lineage.Origin) {
		for _, origin := range named[node.Name].Origins {
			source, _ := made.Inputs[origin.Input].Graph().Find(origin.Name)
			origins = append(origins, lineage.Origin{Input: origin.Input, Values: origin.Values, Layer: layerAbove(source)})
		}
		return origins
	}
}

func layerAbove(node *model.Node) int64 {
	if layer := node.Enclosing(model.KindLayer); layer != nil {
		return layer.Number
	}
	return model.Unnumbered
}

// kinUnder lists the tensors that a node's place among the parents is taken of. Buffers and tied copies count only
// where there is nothing else.
func (a *Ancestry) kinUnder(node *model.Node) []*model.Node {
	var weights, others []*model.Node
	for _, member := range node.ValuesUnder() {
		switch _, found := a.tree.FamilyOf(member); {
		case !found:
		case member.IsWeight():
			weights = append(weights, member)
		default:
			others = append(others, member)
		}
	}
	if len(weights) == 0 {
		return others
	}
	return weights
}

func (a *Ancestry) familyOf(member *model.Node) lineage.Family {
	family, _ := a.tree.FamilyOf(member)
	return family
}

// of has no sums until the node is sampled or measured.
func (a *Ancestry) of(node *model.Node) descent {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.found[node]
}

// learn lets no estimate replace exact sums.
func (a *Ancestry) learn(node *model.Node, found descent) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !a.found[node].isExact {
		a.found[node] = found
	}
}
