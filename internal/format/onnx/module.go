package onnx

import (
	"slices"
	"strings"
)

// longestScope bounds the names that are searched for a module, and with that the work for each tensor.
const longestScope = 512

// module is the dotted path of the torch module that a node was called in, and what says so. It is empty at the root.
func (n *node) module() (path, evidence string) {
	if n.scopes != "" {
		return moduleInScopes(n.scopes), "the exporter's record of the module that calls " + n.label()
	}
	if strings.HasPrefix(n.name, "/") && len(n.name) <= longestScope {
		return moduleInName(n.name), "the scope of " + n.label()
	}
	return "", ""
}

// moduleInScopes reads a Python list of ever longer paths, whose last item is the node.
func moduleInScopes(list string) string {
	items := strings.Split(list[max(len(list)-longestScope, 0):], ", ")
	if len(items) < 3 {
		return ""
	}
	return strings.Trim(items[len(items)-2], `'"`)
}

// moduleInName reads a name such as /layer1/layer1.0/conv1/Conv, where an item of a list repeats the list's name.
func moduleInName(name string) string {
	steps := strings.Split(name[1:], "/")
	// An optimiser appends a step and a slash: /fc/MatMul/MatMulScaleFusion/.
	if steps[len(steps)-1] == "" {
		steps = steps[:max(len(steps)-2, 1)]
	}
	var modules []string
	for _, step := range steps[:len(steps)-1] {
		if last := len(modules) - 1; last >= 0 && strings.HasPrefix(step, modules[last]+".") {
			modules = modules[:last]
		}
		modules = append(modules, step)
	}
	return strings.Join(modules, ".")
}

// spellings maps a scope to the same module as parameters' names spell it. A scope leaves out the modules that
// were not called themselves, such as a wrapper.
type spellings map[string]string

// learn takes the module of a node, and the name of a parameter that it uses.
func (s spellings) learn(scope, name string) {
	module := parentOf(name)
	for scope != "" && module != "" && len(name) <= longestScope && lastWord(scope) == lastWord(module) {
		if _, known := s[scope]; known {
			return
		}
		s[scope] = module
		scope, module = parentOf(scope), parentOf(module)
	}
}

func (s spellings) apply(scope string) string {
	for start := scope; start != ""; start = parentOf(start) {
		if spelt, known := s[start]; known {
			return spelt + scope[len(start):]
		}
	}
	return scope
}

func parentOf(name string) string { return name[:max(strings.LastIndexByte(name, '.'), 0)] }

func lastWord(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// isEmbedding tells a module with a learnt table from one that looks up positions in a computed one.
func isEmbedding(module string) bool {
	word := strings.ToLower(lastWord(module))
	return slices.Contains([]string{"wte", "wpe", "shared", "relative_attention_bias"}, word) ||
		(strings.Contains(word, "emb") && !strings.Contains(word, "rotary"))
}
