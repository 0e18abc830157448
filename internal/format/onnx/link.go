package onnx

import (
	"fmt"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
)

const (
	standardDomain  = "ai.onnx"
	microsoftDomain = "com.microsoft"
)

// model is the graphs of a file, with their names resolved.
type model struct {
	main      *graph
	functions []*graph
	nodes     []*node  // of all graphs
	tensors   []*entry // those of the main graph first
	taken     map[string]int
	// redefined holds the tensors whose name their own graph has already given to another.
	redefined []string
}

// value is what a name means in one graph.
type value struct {
	name     string
	tensor   *entry // if the file holds it
	producer *node
	uses     []use
}

// use is one input of one node.
type use struct {
	*node
	input int
}

// entry is a tensor on its way into the list.
type entry struct {
	format.Named
	record *record
	value  *value
	// folded says that Tensor is the logical one, and absorbed that it has become a plane of another.
	folded, absorbed bool
}

// scope holds the names of a graph. A subgraph also sees those around it.
type scope struct {
	values map[string]*value
	outer  *scope
}

func link(main *graph, functions []*graph) *model {
	m := &model{main: main, functions: functions, taken: map[string]int{}}
	m.linkGraph(main, nil)
	for _, function := range functions {
		m.linkGraph(function, nil)
	}
	return m
}

// linkGraph defines every name before it resolves any, so the nodes may come in any order.
func (m *model) linkGraph(g *graph, outer *scope) {
	s := &scope{values: map[string]*value{}, outer: outer}
	for _, r := range g.initializers {
		m.addTensor(s, r.name, r)
	}
	for _, name := range g.inputs {
		s.define(&value{name: name})
	}
	for _, n := range g.nodes {
		n.order, m.nodes = len(m.nodes), append(m.nodes, n)
		for i, name := range n.outputs {
			if i == 0 && n.constant != nil {
				n.out = append(n.out, m.addTensor(s, name, n.constant))
			} else {
				n.out = append(n.out, s.define(&value{name: name, producer: n}))
			}
		}
	}
	for _, n := range g.nodes {
		n.in = make([]*value, len(n.inputs))
		for i, name := range n.inputs {
			if name != "" {
				n.in[i] = s.find(name)
				n.in[i].uses = append(n.in[i].uses, use{n, i})
			}
		}
		for _, subgraph := range n.subgraphs {
			m.linkGraph(subgraph, s)
		}
	}
	for i, name := range g.outputs {
		g.outputs[i] = s.find(name).name
	}
}

func (m *model) addTensor(s *scope, name string, r *record) *value {
	v := &value{name: name}
	if name == "" && r.cut {
		return v
	}
	if s.values[name] != nil {
		m.redefined = append(m.redefined, name)
	}
	s.define(v)
	v.name = m.uniqueName(name)
	v.tensor = &entry{Named: format.Named{Name: v.name}, record: r, value: v}
	m.tensors = append(m.tensors, v.tensor)
	return v
}

// uniqueName numbers the later uses of a name: w, w#2, w#3.
func (m *model) uniqueName(name string) string {
	unique := name
	for unique == "" || m.taken[unique] > 0 {
		m.taken[name]++
		unique = fmt.Sprintf("%s#%d", name, m.taken[name])
	}
	m.taken[unique]++
	return unique
}

// define leaves a name that is taken with its first meaning.
func (s *scope) define(v *value) *value {
	if s.values[v.name] == nil {
		s.values[v.name] = v
	}
	return v
}

func (s *scope) find(name string) *value {
	for within := s; within != nil; within = within.outer {
		if v := within.values[name]; v != nil {
			return v
		}
	}
	return s.define(&value{name: name})
}

func (m *model) checkNames(file string) []format.Finding {
	if len(m.redefined) == 0 {
		return nil
	}
	odd := fault.New(file, "one graph gives the name %q to several tensors, and the later ones are listed with a number",
		m.redefined[0]).WithCure("export the model again")
	return []format.Finding{{Severity: format.Warning, Fault: odd, Tensor: m.redefined[0]}}
}

// isBuiltIn is true for the operators of the standard and of onnxruntime, whose meaning is known.
func (n *node) isBuiltIn() bool {
	return n.domain == "" || n.domain == standardDomain || n.domain == microsoftDomain
}

func (n *node) is(ops ...string) bool { return n.isBuiltIn() && slices.Contains(ops, n.op) }

// input is nil for one that is left out, and for a negative index.
func (n *node) input(index int) *value {
	if index < 0 || index >= len(n.in) {
		return nil
	}
	return n.in[index]
}

// consumers is the uses of a node's first output.
func (n *node) consumers() []use {
	if len(n.out) == 0 {
		return nil
	}
	return n.out[0].uses
}

// longestChain bounds a walk from node to node, since a damaged graph may have cycles.
const longestChain = 8

// origin follows a value back through the first inputs of the given operators, to the tensor that it comes from.
func (v *value) origin(through ...string) *entry {
	for range longestChain {
		if v == nil {
			return nil
		}
		if v.tensor != nil || v.producer == nil || !v.producer.is(through...) {
			return v.tensor
		}
		v = v.producer.input(0)
	}
	return nil
}

// stored is the tensor that an input is, if the file holds it.
func (n *node) stored(index int) *entry { return n.input(index).origin("Identity") }

// operators gives the body of each function to the first call of it, which keeps the result a tree.
func (m *model) operators() *format.Operators {
	uncalled := map[[2]string]*graph{}
	for _, function := range m.functions {
		uncalled[[2]string{function.domain, function.name}] = function
	}
	return m.main.operators(uncalled, 0)
}

func (g *graph) operators(uncalled map[[2]string]*graph, depth int) *format.Operators {
	all := &format.Operators{Name: g.name, Inputs: g.inputs, Outputs: g.outputs, Steps: make([]format.Operator, len(g.nodes))}
	for i, n := range g.nodes {
		step := format.Operator{Name: n.name, Type: n.op, Domain: n.domain, Inputs: namesOf(n.in), Outputs: namesOf(n.out)}
		step.Module, _ = n.module()
		bodies := n.subgraphs
		if key := [2]string{n.domain, n.op}; uncalled[key] != nil && depth < deepestGraph {
			bodies = append(slices.Clip(bodies), uncalled[key])
			delete(uncalled, key)
		}
		for _, body := range bodies {
			step.Subgraphs = append(step.Subgraphs, body.operators(uncalled, depth+1))
		}
		all.Steps[i] = step
	}
	return all
}

func namesOf(values []*value) []string {
	names := make([]string, len(values))
	for i, v := range values {
		if v != nil {
			names[i] = v.name
		}
	}
	return names
}
