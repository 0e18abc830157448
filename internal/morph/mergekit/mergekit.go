// Package mergekit reads mergekit's YAML files as recipes.
package mergekit

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/text"
)

// largestFile is in bytes. A config with a slice for each of 200 layers has a twentieth of it.
const largestFile = 1 << 20

// Parse reads a file, whose name is for messages. It leaves paths as they are written. The notices name the settings
// that have no effect.
func Parse(name string, data []byte) (r *recipe.Recipe, notices []error, err error) {
	if len(data) > largestFile {
		return nil, nil, fault.New(name, "the file is larger than a mergekit config may be, which is %d MiB", largestFile>>20).
			WithCure("check that it is a recipe")
	}
	if data, err = recipe.TextOf(name, data); err != nil {
		return nil, nil, err
	}
	f := &file{name: name}
	documents, err := f.documents(text.Decode(data))
	if err != nil {
		return nil, nil, err
	}
	if len(documents) == 0 {
		return nil, nil, fault.New(name, "the file has nothing but comments").WithCure("check the path")
	}
	var configs []*config
	for _, document := range documents {
		configs = append(configs, f.config(document))
	}
	if f.failure == nil {
		r = f.translate(configs)
	}
	if f.failure != nil {
		return nil, nil, f.failure
	}
	return r, f.notices(), nil
}

// builder makes one recipe of all the configs of a file.
type builder struct {
	*file
	recipe *recipe.Recipe
	// named has the configs that others can take as models.
	named map[string]*config
	// built has nil for a config that is being built.
	built map[*config]*product
	// inputs and ranges have the names already given to references, and to runs of a model's layers.
	inputs map[string]string
	ranges map[layersOf]string
	// draws counts the random nodes, so that each has a seed of its own.
	draws int64
}

// product is a model in the recipe.
type product struct {
	name string
	// tokenizer names the input whose tokenizer it has, or is recipe.Union.
	tokenizer    string
	chatTemplate string
}

func (f *file) translate(configs []*config) *recipe.Recipe {
	b := &builder{
		file:   f,
		recipe: &recipe.Recipe{Inputs: map[string]recipe.Input{}, Nodes: map[string]recipe.Node{}},
		named:  map[string]*config{}, built: map[*config]*product{}, inputs: map[string]string{}, ranges: map[layersOf]string{},
	}
	last := b.findLast(configs)
	result := b.build(last)
	b.recipe.Name, b.recipe.Result = last.name, result.name
	b.recipe.Output = recipe.Output{DType: last.dtype, ChatTemplate: result.chatTemplate}
	for _, c := range configs {
		if b.built[c] == nil {
			b.ignore(c.line, "the merge "+c.name, "the last merge does not use it")
		}
	}
	if count := len(b.recipe.Inputs) + len(b.recipe.Nodes); count > recipe.MostNames {
		b.refuse(last.line, "this makes %d inputs and nodes, and a recipe may have %d", count, recipe.MostNames).withCure("use fewer slices")
	}
	return b.recipe
}

// findLast gives the config without a name, or else the last one that no other takes as a model.
func (b *builder) findLast(configs []*config) (last *config) {
	if len(configs) == 1 {
		return configs[0]
	}
	isTaken := map[string]bool{}
	for _, c := range configs {
		switch {
		case c.name == "" && last != nil:
			b.refuse(c.line, "this is the second merge without a name").withCure("give a name to all but the last, or a file to each")
		case c.name == "":
			last = c
		case b.named[c.name] != nil:
			b.refuse(c.line, "two merges are named %.60q", c.name).withCure("rename one")
		default:
			b.named[c.name] = c
		}
		for _, m := range c.modules {
			for _, s := range m.slices {
				for _, source := range s.sources {
					isTaken[source.model.text] = true
				}
			}
		}
	}
	for _, c := range slices.Backward(configs) {
		if last == nil && !isTaken[c.name] {
			last = c
		}
	}
	return cmp.Or(last, configs[0])
}

func (b *builder) build(c *config) product {
	b.built[c] = nil
	if _, isKnown := b.inputs[c.base.text]; !isKnown && b.named[c.base.text] == nil && c.leadsWithBase() && !b.isTaken(baseSource) {
		b.addInput(baseSource, c.base.text)
	}
	b.addPolicy(c)
	result := b.modules(c)
	result.chatTemplate = cmp.Or(c.chatTemplate, result.chatTemplate)
	if c.tokenizer != nil {
		result.tokenizer = b.setVocabulary(c, result)
	} else if c.base.text != "" && !c.leadsWithBase() {
		b.ignore(c.base.line, "base_model", "it is no source of the first slice, whose config and tokenizer the result has").
			withCure("for its tokenizer, add tokenizer_source: base")
	}
	b.built[c] = &result
	return result
}

// leadsWithBase reports whether the base is a source of the first slice.
func (c *config) leadsWithBase() bool {
	return c.base.text != "" && c.modules[0].slices[0].placeOf(c.base) >= 0
}

// model gives the input or the merge that a reference names, and adds it to the recipe when it is first named.
func (b *builder) model(ref reference) product {
	if c := b.named[ref.text]; c != nil {
		return b.merge(c, ref)
	}
	if first, _, hasAdapter := strings.Cut(ref.text, "+"); hasAdapter && b.named[first] != nil {
		b.refuse(ref.line, "an adapter on the merge %.60q is not supported", first).withCure("give that merge a file of its own")
	}
	if b.inputs[ref.text] == "" {
		b.addInput(b.freeName(shortName(ref.text)), ref.text)
	}
	return product{name: b.inputs[ref.text], tokenizer: b.inputs[ref.text]}
}

func (b *builder) addInput(name, ref string) {
	b.inputs[ref], b.recipe.Inputs[name] = name, recipe.Input{Model: ref}
}

// merge rounds as mergekit does when it saves a merge for the next one to load.
func (b *builder) merge(c *config, ref reference) product {
	switch result, isBegun := b.built[c]; {
	case result != nil:
		return *result
	case isBegun:
		b.refuse(ref.line, "the merge %.60q is made from itself", c.name).withCure("break the cycle, or write ./%s for a folder", shown(c.name))
		return product{}
	}
	result := b.build(c)
	if c.dtype != "" {
		b.built[c].name = b.addNode(result.name+"_"+c.dtype, recipe.Node{
			Op: "cast", Of: []recipe.Operand{{From: result.name}}, Params: map[string]recipe.Param{"dtype": recipe.Text(c.dtype)},
		})
	}
	return *b.built[c]
}

// setVocabulary gives the source that a config's tokenizer comes to.
func (b *builder) setVocabulary(c *config, result product) string {
	vocabulary := &recipe.Vocabulary{Source: recipe.Union, PadToMultipleOf: c.tokenizer.padTo}
	switch source := c.tokenizer.source; {
	case source.text == baseSource && c.base.text == "":
		vocabulary.Source = result.tokenizer
	case source.text == baseSource:
		vocabulary.Source = b.model(c.base).tokenizer
	case source.text != recipe.Union:
		vocabulary.Source = b.model(source).tokenizer
	}
	for _, text := range slices.Sorted(maps.Keys(c.tokenizer.tokens)) {
		token := c.tokenizer.tokens[text]
		if b.named[token.from.text] != nil {
			b.refuse(token.from.line, "a token's source cannot be a merge of this file").withCure("name one of that merge's models")
		} else if token.from.text != "" {
			token.From = b.model(token.from).name
		}
		if vocabulary.Tokens == nil {
			vocabulary.Tokens = map[string]recipe.Token{}
		}
		vocabulary.Tokens[text] = token.Token
	}
	if earlier := b.recipe.Policy.Vocabulary; earlier != nil && !reflect.DeepEqual(earlier, vocabulary) {
		b.refuse(c.tokenizer.line, "this tokenizer differs from that of another merge, and a recipe has one vocabulary").
			withCure("give them the same source, or give that merge a file of its own and name the file as a model")
	}
	b.recipe.Policy.Vocabulary = vocabulary
	return vocabulary.Source
}

func (b *builder) isTaken(name string) bool {
	_, isInput := b.recipe.Inputs[name]
	_, isNode := b.recipe.Nodes[name]
	return isInput || isNode || name == recipe.Union
}

func (b *builder) freeName(wanted string) string {
	name := wanted
	for count := 2; b.isTaken(name); count++ {
		name = wanted + "_" + strconv.Itoa(count)
	}
	return name
}

func (b *builder) addNode(wanted string, node recipe.Node) string {
	name := b.freeName(wanted)
	b.recipe.Nodes[name] = node
	return name
}
