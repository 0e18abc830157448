package workspace

import (
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/model"
	"tensormorph/internal/stats"
	"tensormorph/internal/tensor"
)

// knowledge is the profiles of a model's indexed tensors, and the health of every node that follows from them.
type knowledge struct {
	mu       sync.RWMutex
	profiles map[*model.Node]*stats.Profile
	health   map[*model.Node]api.Health
	problem  error
}

func newKnowledge(graph *model.Graph) *knowledge {
	k := &knowledge{profiles: map[*model.Node]*stats.Profile{}, health: map[*model.Node]api.Health{}}
	graph.Root.Walk(func(node *model.Node) bool {
		if node.Values != nil && tensor.WhyUnreadable(node.Tensor) != nil {
			k.count(node, api.Health{Unreadable: 1})
		}
		return true
	})
	return k
}

// count adds a stored tensor to all its ancestors. A part or a plane speaks only for itself.
func (k *knowledge) count(node *model.Node, change api.Health) {
	for above := node; above != nil; above = above.Parent {
		health := k.health[above]
		health.Indexed += change.Indexed
		health.Unreadable += change.Unreadable
		health.NonFinite += change.NonFinite
		k.health[above] = health
		if node.Kind != model.KindTensor {
			return
		}
	}
}

func (k *knowledge) learn(node *model.Node, profile *stats.Profile) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.profiles[node] != nil {
		return
	}
	k.profiles[node] = profile
	change := api.Health{Indexed: 1}
	if profile.NaN+profile.Inf > 0 {
		change.NonFinite = 1
	}
	k.count(node, change)
}

// profileOf is nil until the node is indexed.
func (k *knowledge) profileOf(node *model.Node) *stats.Profile {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.profiles[node]
}

// profileCount only grows, so it tells one state of the index from another.
func (k *knowledge) profileCount() int {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return len(k.profiles)
}

func (k *knowledge) healthOf(node *model.Node) api.Health {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.health[node]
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
