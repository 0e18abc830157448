package mergekit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
)

const (
	stackOp       = "stack"
	passthroughOp = "passthrough"
)

// layersOf is a run of the layers of an input or a node.
type layersOf struct {
	from   string
	layers [2]int64
}

// modules merges each module by itself, and sets the others into the result of the first.
func (b *builder) modules(c *config) product {
	name := "merge"
	if c.name != "" && len(b.named) > 0 {
		name = shortName(c.name)
	}
	if c.modules[0].name == onlyModule {
		return b.module(c, c.modules[0], name)
	}
	result := b.module(c, c.modules[0], c.modules[0].name)
	for _, m := range c.modules[1:] {
		result.name = b.addNode("with_"+m.name, recipe.Node{
			Op: "linear", Where: scopeOf(m.name),
			Of: []recipe.Operand{
				{From: result.name, Params: map[string]recipe.Param{"weight": recipe.Number(0)}},
				{From: b.module(c, m, m.name).name, Params: map[string]recipe.Param{"weight": recipe.Number(1)}},
			},
		})
	}
	return result
}

func scopeOf(module string) string {
	switch module {
	case onlyModule:
		return ""
	case textModule:
		var others []string
		for _, side := range sideModules {
			others = append(others, scopeOf(side))
		}
		return "not (" + strings.Join(others, " or ") + ")"
	}
	return fmt.Sprintf(`tensor.name like "*%s.*"`, module)
}

// module stacks its slices. What comes before the layers is then the first slice's, and what follows them the last's.
func (b *builder) module(c *config, m module, name string) product {
	var pieces []recipe.Operand
	var leader product
	var offset int64
	for i, s := range m.slices {
		s = b.arrange(c.method, s)
		if i == 0 {
			leader = b.model(s.sources[0].model)
		}
		layers := s.sources[0].layers
		if layers == nil {
			leader.name = b.addNode(name, b.node(c, m, s, 0))
			return leader
		}
		operand := recipe.Operand{From: b.model(s.sources[0].model).name, Layers: layers}
		if c.method.ID != passthroughOp || len(s.params)+len(s.sources[0].params) > 0 {
			if len(m.slices) == 1 && s.sources[0].length() > 0 {
				leader.name = b.addNode(name, b.node(c, m, s, 0))
				return leader
			}
			operand = recipe.Operand{From: b.addNode(fmt.Sprintf("slice_%d", i+1), b.node(c, m, s, offset))}
			if s.sources[0].length() == 0 {
				operand.Layers = &[2]int64{}
			}
		}
		pieces, offset = append(pieces, operand), offset+s.sources[0].length()
	}
	leader.name = b.addNode(name, m.stack(pieces...))
	return leader
}

func (m module) stack(pieces ...recipe.Operand) recipe.Node {
	node := recipe.Node{Op: stackOp, Of: pieces}
	if m.name != onlyModule {
		setParam(&node.Params, "module", recipe.Text(m.name))
	}
	return node
}

// arrange checks a slice's sources against the method, and puts the base first, since the result has the files of that.
func (b *builder) arrange(method *ops.Operation, s slice) slice {
	for i, this := range s.sources {
		isSame := func(other source) bool {
			return other.model.text == this.model.text && (this.layers == nil || *other.layers == *this.layers)
		}
		if slices.ContainsFunc(s.sources[:i], isSame) {
			b.refuse(this.model.line, "%s is listed twice", shown(this.model.text)).withCure("list it once")
		}
	}
	count, beside := len(s.sources), ""
	switch at := s.placeOf(s.base); {
	case at >= 0:
		s.sources = slices.Concat(s.sources[at:at+1], s.sources[:at], s.sources[at+1:])
	case method.Base == ops.RequiredBase && s.base.text == "":
		b.refuse(s.line, "%s needs a base_model", method.ID).withCure("name the model that the others are measured from")
	case method.Base != ops.NoBase && s.base.text != "":
		b.refuse(s.line, "the base_model %s is no source of this slice", shown(s.base.text)).withCure("add it, with its layer_range")
	}
	if s.hasBase(method) {
		count, beside = count-1, " beside the base_model"
	}
	if count < method.Least {
		b.refuse(s.line, "%s needs %s%s, and has %d", method.ID, english.Plural(method.Least, "model", ""), beside, count).
			withCure("add more, or choose another merge_method")
	}
	if method.Most > 0 && count > method.Most {
		b.refuse(s.line, "%s takes %s%s, and has %d", method.ID, english.Plural(method.Most, "model", ""), beside, count).
			withCure("remove the others, or choose another merge_method")
	}
	return s
}

// hasBase is false for a method that takes none: to that, a base_model is a model like the others.
func (s slice) hasBase(method *ops.Operation) bool {
	return method.Base != ops.NoBase && s.base.text != ""
}

// node merges an arranged slice, whose layers begin at an offset in the result.
func (b *builder) node(c *config, m module, s slice, offset int64) recipe.Node {
	node := recipe.Node{Op: c.method.ID, Where: scopeOf(m.name)}
	operands := s.sources
	if s.hasBase(c.method) {
		node.Base, operands = b.layers(m, s.sources[0]), s.sources[1:]
		for _, name := range slices.Sorted(maps.Keys(s.sources[0].params)) {
			b.ignore(s.sources[0].params[name].line, name, "it is given to the base_model")
		}
	}
	for _, operand := range operands {
		node.Of = append(node.Of, recipe.Operand{From: b.layers(m, operand)})
	}
	for _, declared := range c.method.Params {
		b.checkGiven(c.method, declared, s, operands)
		shared := s.params[declared.Name].rules
		// Each source numbers its layers in its own way, so it needs its own copy of such rules.
		var copied recipe.Param
		if declared.PerOperand && s.sources[0].layers != nil && namesLayers(shared) {
			shared, copied = nil, shared
		}
		setParam(&node.Params, declared.Name, s.sources[0].countingFrom(offset, shared))
		for i, operand := range operands {
			rules := chain(operand.params[declared.Name].rules, copied)
			if operand.layers != nil {
				rules = operand.countingFrom(operand.layers[0], rules)
			}
			setParam(&node.Of[i].Params, declared.Name, rules)
		}
	}
	if c.method.Random {
		node.Seed = new(c.seed + b.draws)
		b.draws++
	}
	return node
}

func (s source) countingFrom(first int64, rules recipe.Param) recipe.Param {
	if s.layers == nil {
		return rules
	}
	return renumbered(rules, first, s.length())
}

func setParam(params *map[string]recipe.Param, name string, rules recipe.Param) {
	if len(rules) == 0 {
		return
	}
	if *params == nil {
		*params = map[string]recipe.Param{}
	}
	(*params)[name] = rules
}

func (b *builder) checkGiven(method *ops.Operation, declared ops.Param, s slice, operands []source) {
	if _, isShared := s.params[declared.Name]; isShared || !declared.Required {
		return
	}
	if !declared.PerOperand {
		b.refuse(s.line, "%s needs the parameter %s", method.ID, declared.Name).withCure("give it under the config's own parameters")
	}
	for _, operand := range operands {
		if _, isGiven := operand.params[declared.Name]; !isGiven {
			b.refuse(operand.model.line, "%s needs the parameter %s for %s", method.ID, declared.Name, shown(operand.model.text)).
				withCure("give it under that model's parameters, or under the config's")
		}
	}
}

// layers names a source's run of layers as a model. A slice of no layers is there for the embeddings or the head, and
// takes them from whole models.
func (b *builder) layers(m module, s source) string {
	from := b.model(s.model).name
	if s.layers == nil || s.length() == 0 {
		return from
	}
	run := layersOf{from, *s.layers}
	if b.ranges[run] == "" {
		name := fmt.Sprintf("%s_%d_%d", from, s.layers[0], s.layers[1])
		b.ranges[run] = b.addNode(name, m.stack(recipe.Operand{From: from, Layers: s.layers}))
	}
	return b.ranges[run]
}
