package morph

import (
	"context"
	"maps"
	"math"
	"slices"
	"strings"

	"tensormorph/internal/analysis"
	"tensormorph/internal/fault"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/scope"
)

// resolver gives a node's parameters their values for each tensor of one graph.
type resolver struct {
	operation *ops.Operation
	node      recipe.Node
	// scopes has one for the Where of each rule.
	scopes map[string]*scope.Scope
	depths map[*model.Node]float64
	// used has the rules with conditions that some tensor has met.
	used map[*recipe.Rule]bool
}

func newResolver(operation *ops.Operation, node recipe.Node) *resolver {
	return &resolver{operation: operation, node: node, scopes: map[string]*scope.Scope{}, used: map[*recipe.Rule]bool{}}
}

// bind finds what the rules' conditions select in a graph.
func (r *resolver) bind(ctx context.Context, env *analysis.Env, graph *model.Graph) (err error) {
	r.depths = depthsOf(graph)
	eachRule(r.node, func(param string, rule *recipe.Rule) {
		if rule.Where != "" && r.scopes[rule.Where] == nil && err == nil {
			if r.scopes[rule.Where], err = wholeTensors(ctx, env, graph, rule.Where); err != nil {
				err = within("a rule of "+param, err)
			}
		}
	})
	return err
}

func wholeTensors(ctx context.Context, env *analysis.Env, graph *model.Graph, where string) (*scope.Scope, error) {
	selected, err := scope.Resolve(ctx, env, graph, where)
	if err != nil {
		return nil, err
	}
	for _, node := range graph.Tensors() {
		if selected.Holds(node) && !selected.IsWhole(node) {
			return nil, fault.New("", "it selects a part of %s, and a parameter has one value for a tensor", node.Name).
				WithCure("give that part a node of its own, with this as its scope")
		}
	}
	return selected, nil
}

// resolve gives the node's own parameters, or with an operand that operand's. The tensor is nil for a whole model.
func (r *resolver) resolve(tensor *model.Node, operand *recipe.Operand) (ops.Params, error) {
	params := ops.Params{}
	for _, declared := range r.operation.Params {
		if declared.PerOperand != (operand != nil) {
			continue
		}
		var rule *recipe.Rule
		if operand != nil {
			rule = r.firstRule(operand.Params[declared.Name], tensor)
		}
		if rule == nil {
			rule = r.firstRule(r.node.Params[declared.Name], tensor)
		}
		if rule == nil && declared.Required && tensor != nil {
			return nil, fault.New("", "no rule gives it a value of %s", declared.Name).WithCure("end the list with a rule that has no filter")
		}
		params[declared.Name] = valueOf(declared, rule, r.depths[layerOf(tensor)])
	}
	return params, nil
}

func (r *resolver) firstRule(param recipe.Param, tensor *model.Node) *recipe.Rule {
	for i := range param {
		rule := &param[i]
		if isUnconditional(*rule) {
			return rule
		}
		if tensor == nil || !strings.Contains(tensor.Name, rule.Filter) || rule.Where != "" && !r.scopes[rule.Where].Holds(tensor) {
			continue
		}
		r.used[rule] = true
		return rule
	}
	return nil
}

func isUnconditional(rule recipe.Rule) bool {
	return rule.Where == "" && (rule.Filter == "" || rule.Filter == "*")
}

func valueOf(declared ops.Param, rule *recipe.Rule, depth float64) any {
	if declared.Kind == ops.Text {
		switch {
		case rule != nil:
			return rule.Value.Text
		case len(declared.Choices) > 0:
			return declared.Choices[0]
		}
		return ""
	}
	number := declared.Default
	if rule != nil {
		number = rule.Value.At(depth)
	}
	switch declared.Kind {
	case ops.Truth:
		return number != 0
	case ops.Whole:
		return math.Round(number)
	}
	return number
}

// eachRule visits the rules of a node and of its operands in a fixed order.
func eachRule(node recipe.Node, visit func(param string, rule *recipe.Rule)) {
	lists := []map[string]recipe.Param{node.Params}
	for _, operand := range node.Of {
		lists = append(lists, operand.Params)
	}
	for _, params := range lists {
		for _, name := range slices.Sorted(maps.Keys(params)) {
			for i := range params[name] {
				visit(name, &params[name][i])
			}
		}
	}
}

// layerOf is the outermost layer that holds a node, or nil.
func layerOf(node *model.Node) (layer *model.Node) {
	for ; node != nil; node = node.Parent {
		if node.Kind == model.KindLayer {
			layer = node
		}
	}
	return layer
}

// depthsOf places each layer between 0 and 1 among those of its stack. A lone layer is at 1, as in mergekit.
func depthsOf(graph *model.Graph) map[*model.Node]float64 {
	depths := map[*model.Node]float64{}
	graph.Root.Walk(func(group *model.Node) bool {
		if group.Kind == model.KindLayer || group.Values != nil {
			return false
		}
		layers := slices.DeleteFunc(slices.Clone(group.Children), func(child *model.Node) bool { return child.Kind != model.KindLayer })
		for place, layer := range layers {
			depths[layer] = 1
			if len(layers) > 1 {
				depths[layer] = float64(place) / float64(len(layers)-1)
			}
		}
		return true
	})
	return depths
}
