package adapter

import (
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

	rows       divider
	leaf       string // what a name that ends with the rule is taken for
	stacked    bool   // the first axis counts experts
	transposed bool
	wholeGain  bool // a norm holds its gain, even if its family stores 1 less
}

// compileRule panics on a word that it does not know, since tables are part of the program.
func compileRule(start, target string) *rule {
	fields := strings.Fields(target)
	r := &rule{words: strings.Count(start, ".") + 1, leaf: weightLeaf}
	for step := range strings.SplitSeq(strings.ReplaceAll(fields[0], "/"+numberMark, numberMark), "/") {
		r.role = roles[step]
		if r.role == nil && !strings.HasSuffix(step, numberMark) {
			panic(fmt.Sprintf("%s: %q is not a role", start, step))
		}
		r.steps = append(r.steps, r.role)
	}
	if first := r.steps[0]; first == roles["encoder"] || first == roles["decoder"] {
		r.side = first.word
	}
	if r.role != nil {
		r.rows, r.stacked = r.role.rows, slices.Contains(r.steps, roles[stackWord])
	}
	for _, option := range fields[1:] {
		switch option {
		case "transposed":
			r.transposed = true
		case "by-head":
			r.rows = fusedByHead
		case "gated":
			r.rows = gatedQueries
		case "undivided":
			r.rows = nil
		case "alternating":
			r.rows = gateAndUpAlternating
		case biasLeaf:
			r.leaf = biasLeaf
		default:
			panic(fmt.Sprintf("%s: %q is not an option", start, option))
		}
	}
	return r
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
