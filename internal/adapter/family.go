package adapter

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/model"
)

// family describes how one kind of model names and lays out its tensors. It is plain data.
type family struct {
	name  string
	types string // the model_type values of its configs, the usual one first
	table table
	gguf  table // the names that llama.cpp gives it, if any

	ties        []tie
	tiedHead    bool // the head shares the token embedding unless the config says otherwise
	gainFromOne bool // a norm multiplies by 1 + what is stored, except in GGUF
}

// table maps the start of a stored name, less its prefix, to an address. The longest start that fits is used, and
// the fallback places what follows it. A # is the number of a layer or an expert. After the address may come:
//
//	transposed   the matrix is stored as [in, out]
//	by-head      q, k and v are fused head by head; heads that share a KV head come together before it
//	gated        each head's query is followed by a gate for its output
//	undivided    the heads do not divide the rows as the role has it
//	alternating  gate and up take turns along the axis
//	bias         the name is that of a bias, with no ".bias" to follow
//	folded       a stack has no axis for its experts, which follow each other along its first
//	plus-one     the norm multiplies by 1 + what is stored
type table map[string]string

// tie lists stored names that mean the same weights. The first that is present is the original.
type tie struct {
	names      string
	beside     string // if set, a name that must be present too, such as the bias of an absent head
	onlyAbsent bool   // a copy that is stored counts as weights of its own
}

// families are tried in order, so of two that fit a checkpoint equally well, the plainer comes first.
var families = sync.OnceValue(func() []*reader {
	return compileFamilies(
		llama, qwen, gemma, gemma2, phi3,
		qwenMoE, qwenNext, mixtral, deepSeek, gptOSS, llama4, graniteMoE,
		gpt2, gptNeoX, falcon, opt, optPostNorm,
		bert, distilBERT, vit, clip,
		t5, switchTransformer, bart, whisper,
	)
})

// Prepare compiles the tables on another core, while the caller reads headers. Build does not depend on it.
func Prepare() { go families() }

// merged lays tables over each other. The last has the last word.
func merged(tables ...table) table {
	all := table{}
	for _, t := range tables {
		maps.Copy(all, t)
	}
	return all
}

// under nests tables in a module, which has the given stored name and address.
func under(name, address string, tables ...table) table {
	nested := table{name: address}
	for innerName, innerAddress := range merged(tables...) {
		nested[name+"."+innerName] = address + "/" + innerAddress
	}
	return nested
}

// inLayers nests tables in the model's one list of layers.
func inLayers(list string, tables ...table) table {
	return under(list+".#", "layer/#", tables...)
}

// reader is a family with its table compiled.
type reader struct {
	family
	typeList []string
	rules    map[string]*rule // by pattern; a start that only leads to other rules has nil

	// given is what a plugin said, and nil for a built-in family.
	given *model.Family
	lists *lists
}

func compileFamilies(list ...family) []*reader {
	readers := make([]*reader, len(list))
	for i, f := range list {
		readers[i] = &reader{family: f, typeList: strings.Fields(f.types), rules: map[string]*rule{}}
		for name, target := range f.table {
			readers[i].add(name, target)
		}
		for name, target := range f.gguf {
			readers[i].add(name, target).wholeGain = true
		}
	}
	return readers
}

func (r *reader) add(name, target string) *rule {
	start := strings.ReplaceAll(name, "."+numberMark, numberMark)
	compiled, err := compileRule(start, target)
	if err != nil {
		panic(start + ": " + err.Error()) // the built-in tables are part of the program
	}
	return r.insert(start, compiled)
}

func (r *reader) insert(start string, compiled *rule) *rule {
	r.rules[start] = compiled
	for at := range start {
		if _, known := r.rules[start[:at]]; start[at] == '.' && !known {
			r.rules[start[:at]] = nil
		}
	}
	return r.rules[start]
}

// ruleFor finds the rule for the longest start of a pattern, or nil.
func (r *reader) ruleFor(pattern string) *rule {
	var longest *rule
	for end := 1; end <= len(pattern); end++ {
		if end < len(pattern) && pattern[end] != '.' {
			continue
		}
		found, leadsOn := r.rules[pattern[:end]]
		if !leadsOn {
			break
		}
		if found != nil {
			longest = found
		}
	}
	return longest
}

func (r *reader) claims(c config) bool { return slices.Contains(r.typeList, c.modelType()) }
