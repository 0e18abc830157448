package onnx

func (p *parser) countOperator() {
	p.count(&p.operators, 1, mostOperators, "operators, subgraphs and functions")
}

func (p *parser) graph(g *graph, message field, depth int) {
	if p.countOperator(); depth > deepestGraph {
		p.fail(limitError{deepestGraph, "levels of subgraphs"})
	}
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case graphName:
			g.name = p.name(f)
		case graphNode:
			g.nodes = append(g.nodes, p.node(f, depth))
		case graphInitializer:
			g.initializers = append(g.initializers, p.tensor(f))
		case graphSparse:
			g.initializers = append(g.initializers, p.sparseTensor(f))
		case graphInput:
			g.inputs = p.appendValueName(g.inputs, f)
		case graphOutput:
			g.outputs = p.appendValueName(g.outputs, f)
		}
	}
}

func (p *parser) appendValueName(names []string, message field) []string {
	for f := range p.fields(message.payload.End()) {
		if f.tag == valueInfoName {
			names = p.appendName(names, f)
		}
	}
	return names
}

func (p *parser) function(message field) *graph {
	p.countOperator()
	g := &graph{}
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case functionName:
			g.name = p.name(f)
		case functionDomain:
			g.domain = p.name(f)
		case functionInput:
			g.inputs = p.appendName(g.inputs, f)
		case functionOutput:
			g.outputs = p.appendName(g.outputs, f)
		case functionNode:
			g.nodes = append(g.nodes, p.node(f, 0))
		}
	}
	return g
}

func (p *parser) node(message field, depth int) *node {
	p.countOperator()
	n := &node{}
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case nodeInput:
			n.inputs = p.appendName(n.inputs, f)
		case nodeOutput:
			n.outputs = p.appendName(n.outputs, f)
		case nodeName:
			n.name = p.name(f)
		case nodeType:
			n.op = p.name(f)
		case nodeDomain:
			n.domain = p.name(f)
		case nodeAttribute:
			p.attribute(n, f, depth)
		case nodeMetadata:
			if key, value := p.entry(f, scopesKey); key == scopesKey {
				n.scopes = value
			}
		}
	}
	if !n.is("Constant") || len(n.outputs) == 0 {
		n.constant = nil
	}
	if n.constant != nil {
		n.constant.isInNode = true
	}
	return n
}

// attribute keeps what may be needed of any operator, since the node's type can come after it.
func (p *parser) attribute(n *node, message field, depth int) {
	p.countListItem()
	var name string
	var integer *int64
	var constant *record
	var list typedField
	for f := range p.fields(message.payload.End()) {
		switch f.tag {
		case attributeName:
			name = p.name(f)
		case attributeInt:
			integer = new(int64(f.varint))
			list.add(f)
		case attributeFloat, attributeString, attributeStrings,
			attributeFloats, attributeFloats.packed(), attributeInts, attributeInts.packed():
			list.add(f)
		case attributeTensor:
			constant = p.tensor(f)
		case attributeSparse:
			constant = p.sparseTensor(f)
		case attributeGraph, attributeGraphs:
			subgraph := &graph{}
			n.subgraphs = append(n.subgraphs, subgraph)
			p.graph(subgraph, f, depth+1)
		}
		if f.tag == attributeInts.packed() && (name == "" || name == "value_ints") {
			list.entries += p.countVarints(f)
		}
	}
	if integer != nil {
		n.integers = append(n.integers, integerAttribute{name, *integer})
	}
	if name == "value" || name == "sparse_value" {
		n.constant = constant
	} else if listed := listRecord(name, list); listed != nil {
		p.countTensor()
		listed.cut = p.err != nil
		n.constant = listed
	}
}

// countVarints reads a packed field, since nothing else says how many numbers a Constant's list has.
func (p *parser) countVarints(f field) (count int64) {
	for range p.varints(f) {
		count++
	}
	return count
}
