package mergekit

import (
	"maps"
	"slices"

	"tensormorph/internal/morph/ops"
	"tensormorph/internal/morph/recipe"
)

// seedKey is in many published configs, though mergekit takes its seed from the command line.
const seedKey = "random_seed"

// level is where parameters stand.
type level int

const (
	atTop level = iota
	// inSlice is also that of a module.
	inSlice
	inSource
)

// parameters are by name.
type parameters map[string]setting

type setting struct {
	line  int
	rules recipe.Param
}

// over lets the tensors that no rule here applies to fall through to the level above.
func (p parameters) over(above parameters) parameters {
	all := parameters{}
	maps.Copy(all, above)
	for name, own := range p {
		all[name] = setting{own.line, chain(own.rules, above[name].rules)}
	}
	return all
}

// chain leaves out what comes after a rule that applies to every tensor.
func chain(lists ...recipe.Param) recipe.Param {
	rules := slices.Concat(lists...)
	if last := slices.IndexFunc(rules, func(rule recipe.Rule) bool { return rule.Filter == "" }); last >= 0 {
		return rules[:last+1]
	}
	return rules
}

func declaration(method *ops.Operation, name string) *ops.Param {
	at := slices.IndexFunc(method.Params, func(declared ops.Param) bool { return declared.Name == name })
	if at < 0 {
		return nil
	}
	return &method.Params[at]
}

// isParameter reports whether any of mergekit's methods has one of a name.
func isParameter(name string) bool {
	return name == seedKey || slices.ContainsFunc(methods, func(id string) bool { return declaration(ops.Find(id), name) != nil })
}

func (f *file) parameters(v *value, method *ops.Operation, at level) parameters {
	if !f.is(v, "parameters", aMapping) {
		return nil
	}
	params := parameters{}
	for _, e := range v.entries {
		switch declared := declaration(method, e.key); {
		case e.key == seedKey && at == atTop:
		case e.key == seedKey:
			f.ignore(e.line, e.key, "a config has one seed, at its top")
		case declared == nil && isParameter(e.key):
			f.ignore(e.line, e.key, "%s does not use it", method.ID)
		case declared == nil && f.excuse(e, "parameters"):
		case declared == nil:
			f.refuseParameter(e, method)
		case at == inSource && !declared.PerOperand:
			f.ignore(e.line, e.key, "%s has one for all its models", method.ID).
				withCure("move it to the config's own parameters if it is meant")
		case e.value != nil:
			params[e.key] = setting{e.line, f.rules(e, declared.Kind)}
		}
	}
	return params
}

func (f *file) refuseParameter(e entry, method *ops.Operation) {
	var names []string
	for _, declared := range method.Params {
		names = append(names, declared.Name)
	}
	cure := "remove it"
	if names != nil {
		cure = recipe.Suggest(e.key, names)
	}
	f.refuse(e.line, "%s has no parameter %.60q", method.ID, e.key).withCure("%s", cure)
}

// rules reads a value, a gradient, a rule or a list of rules.
func (f *file) rules(e entry, kind ops.Kind) (rules recipe.Param) {
	items := oneOrMany(e.value)
	if len(items) == 0 || items[0] == nil || items[0].kind != aMapping {
		return recipe.Param{{Value: f.value(e.value, e.key, kind)}}
	}
	what := "a rule of " + e.key
	for _, item := range items {
		if item == nil || item.kind != aMapping {
			f.refuse(e.line, "%s mixes rules and plain values", e.key).withCure("write each as value: and the number")
			break
		}
		if f.hasFields(item, what, "filter", "value"); item.get("value") == nil {
			f.refuse(item.line, "%s has no value", what).withCure("add one under its filter, with no dash before it")
			break
		}
		rule := recipe.Rule{Filter: f.text(item.get("filter"), "filter"), Value: f.value(item.get("value"), e.key, kind)}
		if rule.Filter == "*" {
			rule.Filter = ""
		}
		if len(rules) > 0 && rules[len(rules)-1].Filter == "" {
			f.ignore(item.line, what, "one before it applies to every tensor").withCure("put the rule without a filter last")
			continue
		}
		rules = append(rules, rule)
	}
	return rules
}

func (f *file) value(v *value, name string, kind ops.Kind) recipe.Value {
	items := oneOrMany(v)
	if len(items) == 0 || slices.Contains(items, nil) {
		f.refuse(v.line, "the list of %s lacks a value", name).withCure("fill it in, or remove it")
		return recipe.Value{}
	}
	if kind == ops.Truth && len(items) > 1 {
		f.refuse(v.line, "%s is a switch, and cannot follow a gradient", name).withCure("write true or false")
	}
	if kind == ops.Truth {
		return recipe.Truth(f.truth(items[0], name))[0].Value
	}
	var gradient recipe.Value
	for _, item := range items {
		gradient.Numbers = append(gradient.Numbers, f.number(item, name))
	}
	return gradient
}

func (f *file) seed(document *value, method *ops.Operation) (seed int64) {
	for _, stated := range []*value{document.get(seedKey), document.get("parameters").get(seedKey)} {
		if stated == nil {
			continue
		}
		if seed = f.whole(stated, seedKey); !method.Random {
			f.ignore(stated.line, seedKey, "%s draws no random numbers", method.ID)
		}
	}
	return seed
}
