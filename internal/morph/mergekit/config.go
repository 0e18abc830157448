package mergekit

import (
	"slices"
	"strings"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
)

// methods are the operations that mergekit has, under the same names.
var methods = []string{
	"arcee_fusion", "breadcrumbs", "breadcrumbs_ties", "dare_linear", "dare_ties", "della", "della_linear", "karcher", "linear",
	"model_stock", "multislerp", "nearswap", "nuslerp", "passthrough", "ram", "ramplus_tl", "sce", "slerp", "task_arithmetic", "ties",
}

var configFields = []string{
	"merge_method", "models", "slices", "modules", "base_model", "parameters", "dtype", "out_dtype",
	"tokenizer", "tokenizer_source", "chat_template", "name", seedKey, "policy",
}

// config is one document.
type config struct {
	line   int
	name   string
	method *ops.Operation
	base   reference
	// modules has the one with the model's layers first.
	modules      []module
	seed         int64
	dtype        string
	tokenizer    *tokenizer
	chatTemplate string
	policy       recipe.Policy
}

// module is a part of the model with a merge of its own. Most models have only one.
type module struct {
	name   string
	slices []slice
}

// slice is a run of the result's layers. A list of models is one slice, whose sources have no ranges.
type slice struct {
	line    int
	base    reference
	sources []source
	// params has those of the levels above it too.
	params parameters
}

type source struct {
	model  reference
	layers *[2]int64
	params parameters
}

func (f *file) config(document *value) *config {
	c := &config{line: document.line}
	switch {
	case document.kind != aMapping:
		f.refuse(c.line, "this is neither a recipe.json nor a mergekit config").withCure("check the path")
		return c
	case document.get("experts") != nil:
		f.refuse(document.get("experts").line, "experts belongs to mergekit-moe, and building a mixture of experts is not supported").
			withCure("run mergekit-moe, and take its result as an input")
		return c
	}
	f.current = ops.Find(f.text(document.get("merge_method"), "merge_method"))
	// A field of any name may hold what aliases share.
	own := *document
	own.entries = slices.DeleteFunc(slices.Clone(own.entries), func(e entry) bool { return e.isAnchored && !slices.Contains(configFields, e.key) })
	f.hasFields(&own, "the config", configFields...)
	if c.method = f.method(document); f.failure != nil {
		return c
	}
	c.name = strings.TrimSpace(f.text(document.get("name"), "name"))
	c.base = f.reference(document.get("base_model"), "base_model")
	c.modules = f.modules(document, c)
	c.seed = f.seed(document, c.method)
	c.dtype = f.dtype(document.get("dtype"), "dtype")
	if out := f.dtype(document.get("out_dtype"), "out_dtype"); out != "" {
		c.dtype = out
	}
	c.tokenizer = f.tokenizer(document)
	c.chatTemplate = f.chatTemplate(document.get("chat_template"))
	c.policy = f.policy(document.get("policy"))
	return c
}

func (f *file) method(document *value) *ops.Operation {
	stated := document.get("merge_method")
	if stated == nil {
		f.refuse(document.line, "the config has no merge_method").withCure("add one, such as linear, slerp, ties or passthrough")
		return nil
	}
	id := f.text(stated, "merge_method")
	if !slices.Contains(methods, id) {
		f.refuse(stated.line, "there is no merge_method %.60q", id).withCure("%s", recipe.Suggest(id, methods))
	}
	return ops.Find(id)
}

var dtypeSpellings = map[string]string{"float": "float32", "fp32": "float32", "half": "float16", "fp16": "float16", "bf16": "bfloat16"}

func (f *file) dtype(v *value, what string) string {
	name := strings.TrimPrefix(f.text(v, what), "torch.")
	if usual, isKnown := dtypeSpellings[name]; isKnown {
		return usual
	}
	if name != "" && !slices.Contains(recipe.DTypes, name) {
		f.refuse(v.line, "%s cannot be %s", what, v.describe()).withCure("%s", recipe.Suggest(name, recipe.DTypes))
	}
	return name
}

// The names of modules. A model of one module calls it default.
const (
	onlyModule = "default"
	textModule = "text_decoder"
)

// sideModules are those beside the text decoder. Each is also a step in the names of its tensors.
var sideModules = []string{"vision_tower", "multi_modal_projector"}

func (f *file) modules(document *value, c *config) (modules []module) {
	params := f.parameters(document.get("parameters"), c.method, atTop)
	if f.oneOf(document, "the config", "models", "slices", "modules") != "modules" {
		return []module{{onlyModule, f.slices(document, c, params)}}
	}
	stated := document.get("modules")
	if !f.is(stated, "modules", aMapping) {
		return nil
	}
	known := append([]string{onlyModule, textModule}, sideModules...)
	for _, e := range stated.entries {
		what := "the module " + shown(e.key)
		switch {
		case !slices.Contains(known, e.key):
			f.refuse(e.line, "%s is not supported", what).withCure("%s", recipe.Suggest(e.key, known))
		case e.key == onlyModule && len(stated.entries) > 1:
			f.refuse(e.line, "%s is the whole model, and there are others", what).withCure("call it %s", textModule)
		case e.value == nil:
			f.refuse(e.line, "%s is empty", what).withCure("give it models")
		case f.hasFields(e.value, what, "models", "slices", "parameters"):
			if f.oneOf(e.value, what, "models", "slices") == "slices" && slices.Contains(sideModules, e.key) {
				f.refuse(e.line, "slices are not supported in %s", what).withCure("give it models")
			}
			own := f.parameters(e.value.get("parameters"), c.method, inSlice)
			modules = append(modules, module{e.key, f.slices(e.value, c, own.over(params))})
		}
	}
	slices.SortFunc(modules, func(a, b module) int { return slices.Index(known, a.name) - slices.Index(known, b.name) })
	return modules
}

// oneOf finds the only one of the keys that has content.
func (f *file) oneOf(v *value, what string, keys ...string) string {
	given := slices.DeleteFunc(slices.Clone(keys), func(key string) bool { return v.get(key).isEmpty() })
	if len(given) == 0 {
		f.refuse(v.line, "%s has nothing to merge", what).withCure("give it models or slices")
		return ""
	}
	if len(given) > 1 {
		f.refuse(v.get(given[1]).line, "%s has both %s and %s", what, given[0], given[1]).withCure("remove one")
	}
	return given[0]
}

func (f *file) slices(holder *value, c *config, inherited parameters) (all []slice) {
	if models := holder.get("models"); !models.isEmpty() {
		whole := slice{line: models.line, base: c.base, params: inherited}
		for _, item := range f.items(models, "models") {
			if item.kind == aScalar {
				f.refuse(item.line, "an item of models is only the name %s", item.describe()).withCure("write model: before it")
			}
			f.hasFields(item, "an item of models", "model", "parameters")
			whole.sources = append(whole.sources, f.source(item, c.method))
		}
		if c.base.text != "" && whole.placeOf(c.base) < 0 {
			whole.sources = append(whole.sources, source{model: c.base})
		}
		return []slice{whole}
	}
	for _, item := range f.items(holder.get("slices"), "slices") {
		if f.hasFields(item, "a slice", "sources", "base_model", "parameters") {
			all = append(all, f.slice(item, c, inherited))
		}
	}
	return all
}

func (f *file) slice(v *value, c *config, inherited parameters) slice {
	s := slice{line: v.line, base: c.base, params: f.parameters(v.get("parameters"), c.method, inSlice).over(inherited)}
	if own := f.reference(v.get("base_model"), "base_model"); own.text != "" {
		s.base = own
	}
	for _, item := range f.items(v.get("sources"), "sources") {
		f.hasFields(item, "a source", "model", "layer_range", "parameters")
		next := f.source(item, c.method)
		next.layers = f.layerRange(item)
		if s.sources = append(s.sources, next); next.length() != s.sources[0].length() {
			f.refuse(item.line, "this source has %d layers, and the first of its slice has %d", next.length(), s.sources[0].length()).
				withCure("give them ranges of one length")
		}
	}
	if len(s.sources) == 0 {
		f.refuse(v.line, "the slice has no sources").withCure("give it some, each with a model and a layer_range")
	}
	return s
}

func (f *file) source(v *value, method *ops.Operation) source {
	model := f.reference(v.get("model"), "model")
	if model.text == "" {
		f.refuse(v.line, "no model is named").withCure("add model: and a path or a name on the Hub")
	}
	return source{model: model, params: f.parameters(v.get("parameters"), method, inSource)}
}

func (f *file) layerRange(source *value) *[2]int64 {
	const cure = "write [first, last + 1], as in layer_range: [0, 32]"
	stated := source.get("layer_range")
	if stated == nil {
		f.refuse(source.line, "the source has no layer_range").withCure(cure)
		return &[2]int64{}
	}
	ends := f.items(stated, "layer_range")
	if len(ends) != 2 {
		f.refuse(stated.line, "layer_range should have 2 numbers, and has %d", len(ends)).withCure(cure)
		return &[2]int64{}
	}
	layers := &[2]int64{f.whole(ends[0], "layer_range"), f.whole(ends[1], "layer_range")}
	switch {
	case layers[1] < layers[0]:
		f.refuse(stated.line, "layer_range ends before it begins").withCure(cure)
	case layers[1] > mostLayers:
		f.refuse(stated.line, "layer_range goes beyond %d", mostLayers).withCure(cure)
	}
	return layers
}

// mostLayers bounds the search for the layers that a filter names.
const mostLayers = 4096

func (s source) length() int64 { return s.layers[1] - s.layers[0] }

// placeOf is -1 for a model that is none of the sources.
func (s slice) placeOf(model reference) int {
	return slices.IndexFunc(s.sources, func(other source) bool { return other.model.text == model.text })
}
