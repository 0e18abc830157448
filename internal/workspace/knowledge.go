package workspace

import (
	"strings"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/compare/quantloss"
	"tensormorph/internal/compare/verdict"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/model"
	"tensormorph/internal/space/gauge"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
	"tensormorph/internal/tql"
	"tensormorph/internal/trace/origin"
)

// knowledge is the profiles of a model's indexed tensors, and the health of every node that follows from them.
type knowledge struct {
	mu       sync.RWMutex
	profiles *model.ByNode[*stats.Profile]
	health   *model.ByNode[api.Health]
	profiled int
	// computed holds the profiles of expressions by their text, so as not to keep their nodes and factors alive.
	computed      map[string]*stats.Profile
	computedOrder []string // the oldest first
	// pairs, verdicts and losses are those of a comparison, and revisions counts what was learnt of them.
	pairs     map[*model.Node]*stats.Pair
	verdicts  map[*model.Node]*verdict.Verdict
	losses    map[*model.Node]*quantloss.Loss
	revisions int
	// totals has the running sums of a comparison's groups, so that a row of the tree costs no walk.
	totals  map[*model.Node]groupTotal
	problem error
}

func newKnowledge(graph *model.Graph) *knowledge {
	k := &knowledge{
		profiles: model.NewByNode[*stats.Profile](graph), health: model.NewByNode[api.Health](graph),
		computed: map[string]*stats.Profile{},
		pairs:    map[*model.Node]*stats.Pair{}, verdicts: map[*model.Node]*verdict.Verdict{},
		losses: map[*model.Node]*quantloss.Loss{}, totals: map[*model.Node]groupTotal{},
	}
	graph.Root.Walk(func(node *model.Node) bool {
		switch {
		case node.Values == nil || tensor.WhyUnreadable(node.Tensor) == nil:
		case recordOf(node) != nil:
			k.learn(node, new(recordOf(node).Profile()))
		case tensor.IsDamaged(node.Tensor):
			k.count(node, api.Health{Unreadable: 1})
		default:
			k.count(node, api.Health{Incomparable: 1})
		}
		return true
	})
	return k
}

// count adds a stored tensor to all its ancestors. A part or a plane speaks only for itself.
func (k *knowledge) count(node *model.Node, change api.Health) {
	for above := node; above != nil; above = above.Parent {
		gauge.AddHealth(k.health.At(above), change)
		if node.Kind != model.KindTensor {
			return
		}
	}
}

func (k *knowledge) learn(node *model.Node, profile *stats.Profile) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if isExpression(node) {
		k.learnExpression(node.Address, profile)
	} else if k.profiles.Get(node) == nil {
		*k.profiles.At(node) = profile
		k.profiled++
		health := healthOfIndexed(profile)
		if node.IsChange() {
			health.NonFinite = 0 // a mask that both sides have is NaN here, and only the pair's sums know a new one
		}
		if isCaptured(node) && hasOnlyMaskInfinities(node, profile) {
			health.NonFinite = 0
		}
		k.count(node, health)
	}
}

// mostExpressions are remembered. The profile of an older one is read from the index again.
const mostExpressions = 256

func (k *knowledge) learnExpression(text string, profile *stats.Profile) {
	if k.computed[text] == nil {
		k.computedOrder = append(k.computedOrder, text)
	}
	k.computed[text] = profile
	if len(k.computedOrder) > mostExpressions {
		delete(k.computed, k.computedOrder[0])
		k.computedOrder = k.computedOrder[1:]
	}
}

func hasOnlyMaskInfinities(node *model.Node, profile *stats.Profile) bool {
	record := tmrun.Capture{Kind: tmrun.Kind(node.Capture.Kind), Part: node.Capture.Part, Shape: node.Tensor.Shape()}
	return origin.IsMasking(&record, profile.Summary)
}

func isExpression(node *model.Node) bool { return strings.HasPrefix(node.Address, tql.ReferencePrefix) }

func healthOfIndexed(profile *stats.Profile) api.Health {
	if profile.NaN+profile.Inf > 0 {
		return api.Health{Indexed: 1, NonFinite: 1}
	}
	return api.Health{Indexed: 1}
}

// profileOf is nil until the node is indexed.
func (k *knowledge) profileOf(node *model.Node) *stats.Profile {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if isExpression(node) {
		return k.computed[node.Address]
	}
	return k.profiles.Get(node)
}

// profileCount only grows, so it tells one state of the index from another.
func (k *knowledge) profileCount() int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.profiled + k.revisions
}

func (k *knowledge) healthOf(node *model.Node) api.Health {
	k.mu.RLock()
	defer k.mu.RUnlock()
	if profile := k.computed[node.Address]; profile != nil {
		return healthOfIndexed(profile)
	}
	return k.health.Get(node)
}

func (k *knowledge) setBackgroundProblem(err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.problem = err
}

func (k *knowledge) backgroundProblem() error {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.problem
}
