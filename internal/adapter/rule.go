package adapter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tensormorph/internal/model"
)

// rule is one row of a family's table.
type rule struct {
	words int     // how many words of a name it covers
	steps []*role // its address; nil stands for a layer or an expert
	role  *role   // the last step
	side  string  // "encoder", "decoder" or empty

	rows        divider
	leaf        string // what a name that ends with the rule is taken for
	stacked     bool   // the first axis counts experts
	folded      bool   // or it would, were it not merged with the second
	transposed  bool
	gainFromOne bool // a norm stores 1 less than its gain
	wholeGain   bool // a norm holds its gain, even if its family stores 1 less
}

// compileRule refuses an option that does not suit. It takes the address on trust, to spare each start the time that
// checkTarget would take over the built-in tables.
func compileRule(start, target string) (*rule, error) {
	fields := strings.Fields(target)
	r := &rule{words: strings.Count(start, ".") + 1, leaf: weightLeaf}
	for _, step := range stepsOf(fields[0]) {
		r.role = roles[step]
		r.steps = append(r.steps, r.role)
	}
	if first := r.steps[0]; first == roles["encoder"] || first == roles["decoder"] {
		r.side = first.word
	}
	if r.role != nil {
		r.rows, r.stacked = r.role.rows, slices.Contains(r.steps, roles[stackWord])
	}
	for _, option := range fields[1:] {
		if err := r.take(option); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// take applies an option, if it suits the rule's role.
func (r *rule) take(option string) error {
	own := cmp.Or(r.role, &role{})
	var suits bool
	var needs string
	switch option {
	case "transposed":
		r.transposed, suits, needs = true, len(own.axes) == 2, "a matrix"
	case "by-head":
		r.rows, suits, needs = fusedByHead, own.word == "qkv", "qkv"
	case "gated":
		r.rows, suits, needs = gatedQueries, own.word == "q", "q"
	case "undivided":
		r.rows, suits, needs = nil, own.rows != nil, "a role whose outputs divide"
	case "alternating":
		r.rows, suits, needs = gateAndUpAlternating, own.word == "gate_up", "gate_up"
	case biasLeaf:
		r.leaf, suits, needs = biasLeaf, own.axes != nil && !own.single, "a role that has a weight"
	case "folded":
		r.folded, suits, needs = true, r.stacked && own.axes != nil, "a role under "+stackWord
	case "plus-one":
		r.gainFromOne, suits, needs = true, own.block == model.BlockNorm, "a norm"
	default:
		return fmt.Errorf("%q is not an option", option)
	}
	if !suits {
		return fmt.Errorf("the option %s is only for %s", option, needs)
	}
	return nil
}

// namesTensors tells a rule for tensors from one for a group that holds others.
func (r *rule) namesTensors() bool {
	return r != nil && r.role != nil && (r.role.axes != nil || r.role.single)
}

// leafOf says whether the words, which begin with the rule's, name its weight or its bias. It is empty for
// anything else in the module, such as a quantisation scale. A derived tensor is shaped like the weight.
func (r *rule) leafOf(words []word, derived bool) string {
	switch rest := words[r.words:]; {
	case !r.namesTensors() || len(rest) > 1:
		return ""
	case len(rest) == 0:
		return r.leaf
	case isLeafWord(modernLeaf(rest[0].text)):
		return modernLeaf(rest[0].text)
	case derived:
		return weightLeaf
	}
	return ""
}

// appendLevels adds the levels for the words of a name, which begin with the rule's.
func (r *rule) appendLevels(levels []model.Level, name string, words []word) []model.Level {
	covered, rest := words[:r.words], words[r.words:]
	moduleName, block := name[:covered[len(covered)-1].end], ""
	for i, step := range r.steps {
		var level model.Level
		if step == nil {
			at := slices.IndexFunc(covered, func(w word) bool { return w.kind != "" })
			level = numbered(covered[at].kind, covered[at].number)
			level.Name, covered = name[:covered[at].end], covered[at+1:]
		} else {
			level = step.levelWithin(block)
			// One stored word cannot name both a module and the group that holds it.
			if r.words > 1 || i == len(r.steps)-1 {
				level.Name = moduleName
			}
		}
		levels, block = append(levels, level), level.Block
	}
	switch {
	case len(rest) > 0:
		return appendGuessed(levels, name, rest)
	case r.role != nil && r.role.single:
		return levels
	}
	return appendGuessed(levels, name, []word{{text: r.leaf}})
}
