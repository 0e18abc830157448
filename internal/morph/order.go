package morph

import (
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
)

// mostReads bounds how many values of the inputs one value of the result may read. Nothing is stored between nodes,
// so a node that several others use is computed for each of them.
const mostReads = 4096

// Order lists the inputs and nodes that the result needs, each after those that it reads.
func Order(r *recipe.Recipe) []string {
	var order []string
	seen := map[string]bool{}
	var visit func(name string)
	visit = func(name string) {
		if seen[name] {
			return
		}
		seen[name] = true
		for _, source := range r.Nodes[name].Sources() {
			visit(source)
		}
		order = append(order, name)
	}
	visit(r.Result)
	return order
}

// Used lists the inputs that the result needs: the leading one first, and last those that only give it tokens.
func Used(r *recipe.Recipe) []string {
	names := Order(r)
	if vocabulary := r.Policy.Vocabulary; vocabulary != nil {
		names = append(names, vocabulary.Source)
		for _, token := range slices.Sorted(maps.Keys(vocabulary.Tokens)) {
			names = append(names, vocabulary.Tokens[token].From)
		}
	}
	var used []string
	for _, name := range names {
		if _, isInput := r.Inputs[name]; isInput && !slices.Contains(used, name) {
			used = append(used, name)
		}
	}
	return used
}

func checkCycles(r *recipe.Recipe) error {
	cleared := map[string]bool{}
	var visit func(path []string, name string) error
	visit = func(path []string, name string) error {
		if start := slices.Index(path, name); start >= 0 {
			cycle := strings.Join(append(path[start:], name), " → ")
			return inNode(name, fault.New("", "it depends on itself through the cycle %s", cycle).WithCure("remove one of those operands"))
		}
		if cleared[name] {
			return nil
		}
		for _, source := range r.Nodes[name].Sources() {
			if err := visit(append(path, name), source); err != nil {
				return err
			}
		}
		cleared[name] = true
		return nil
	}
	for _, name := range slices.Sorted(maps.Keys(r.Nodes)) {
		if err := visit(nil, name); err != nil {
			return err
		}
	}
	return nil
}

func checkReads(r *recipe.Recipe) error {
	reads := map[string]int{}
	for _, name := range Order(r) {
		node, sum := r.Nodes[name], 0
		for _, source := range node.Sources() {
			sum += reads[source]
			reads[name] = max(reads[name], reads[source])
		}
		// Each tensor of a stack comes from one operand.
		if node.Op != stackOp {
			reads[name] = max(sum, 1)
		}
		if reads[name] > mostReads {
			return inNode(name, fault.New("", "each of its values would take over %d reads of the inputs", mostReads).
				WithCure("materialise an earlier node, and use that as an input"))
		}
	}
	return nil
}

// unused has a notice for each input and node that has no part in the result.
func unused(r *recipe.Recipe) (notices []*Problem) {
	needed := append(Order(r), Used(r)...)
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(r.Inputs)), slices.Sorted(maps.Keys(r.Nodes))) {
		if !slices.Contains(needed, name) {
			notices = append(notices, inNode(name, fault.New("", "it has no part in the result").WithCure("connect it, or remove it")))
		}
	}
	return notices
}
