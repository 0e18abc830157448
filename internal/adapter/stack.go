package adapter

import (
	"cmp"
	"fmt"

	"tensormorph/internal/model"
)

// sizes are the counts of one stack of layers. What is unknown is 0.
type sizes struct {
	layers, extraLayers      int64 // the extra ones predict further tokens, and may be left out of a checkpoint
	hidden, vocabulary       int64
	experts, expertsPerToken int64
	heads                    heads
}

// stack is one side of a tower: its encoder, its decoder, or all of it. Where config and shapes disagree,
// the shapes are believed.
type stack struct {
	side     string
	patterns []*pattern
	sizes
	flipped bool // the matrices that may be stored either way round are not as the table has them
	// refuted says which of a plugin's counts cannot be right, if any.
	refuted string
}

// measure settles the sizes, and returns a warning for each claim of the config that the tensors refute.
// partial says that they are known to be only some of the model's. given is a plugin's family, or nil.
func (s *stack) measure(c config, given *model.Family, partial bool) (warnings []string) {
	claimed := c.sizes(s.side).overruledBy(given)
	s.sizes = claimed
	believe := func(size *int64, measured int64, what string) {
		if measured > 0 && *size > 0 && measured != *size {
			warnings = append(warnings,
				fmt.Sprintf("config.json gives %d as the %s, but the tensors show %d", *size, what, measured))
		}
		*size = cmp.Or(measured, *size)
	}
	believe(&s.hidden, s.rowsOf("attn_norm", "attn_out_norm"), "hidden size")
	s.flipped = given == nil && s.looksFlipped() // a plugin has seen the shapes
	tokens := s.rowsOf("token")
	if tokens > s.vocabulary {
		s.vocabulary = tokens // spare rows are usual
	}
	believe(&s.vocabulary, tokens, "size of the vocabulary")
	believe(&s.experts, s.rowsOf("router"), "number of experts")
	layers := s.countLayers()
	if layers == s.layers+s.extraLayers || (layers < s.layers && (partial || !s.looksWhole())) {
		s.layers = layers
	}
	believe(&s.layers, layers, "number of layers")

	s.heads = s.complete(claimed.heads)
	problem := s.checkHeads()
	if problem != "" && claimed.heads.count > 0 {
		warnings = append(warnings, "config.json implies "+problem+", so heads are not marked")
	}
	if given != nil {
		s.refuted = s.refute(given, problem)
	}
	if otherModel := claimed.hidden > 0 && claimed.hidden != s.hidden; otherModel || problem != "" {
		s.heads = heads{}
	}
	if o := s.sample("o"); o != nil {
		s.heads.width = o.cols()
	}
	return warnings
}

// sample is the form of one weight that has the first of the roles to be present, or nil.
func (s *stack) sample(words ...string) *form {
	for _, word := range words {
		for _, p := range s.patterns {
			if p.leaf != weightLeaf || p.rule.role.word != word {
				continue
			}
			if f := s.formOf(p, p.first); f != nil {
				return f
			}
		}
	}
	return nil
}

func (s *stack) formOf(p *pattern, entry model.Entry) *form {
	return formOf(p.rule, p.leaf, entry, s.flipped, s.experts)
}

func (s *stack) rowsOf(words ...string) int64 {
	if f := s.sample(words...); f != nil {
		return f.rows()
	}
	return 0
}

// looksFlipped checks the table's orientation on a matrix that reads the hidden state and is not square.
func (s *stack) looksFlipped() bool {
	for _, p := range s.patterns {
		f := s.formOf(p, p.first)
		if f == nil || !p.rule.mayFlip() || statesOrientation(p.first) || f.colAxis == noAxis || f.rows() == f.cols() {
			continue
		}
		switch p.rule.role.word {
		case "qkv", "gate_up", "up":
			return f.rows() == s.hidden
		case "down":
			return f.cols() == s.hidden
		}
	}
	return false
}

// looksWhole tells a model with few layers from one shard of a model with more: its layers are numbered without a
// gap, and the norm that ends them is there.
func (s *stack) looksWhole() bool {
	layers := s.layerNumbers()
	for layer := range layers {
		if layer >= int64(len(layers)) {
			return false
		}
	}
	return s.sample("final_norm") != nil || (s.sample("attn_norm") == nil && s.sample("mlp_out_norm") != nil)
}

func (s *stack) countLayers() int64 { return int64(len(s.layerNumbers())) }

func (s *stack) layerNumbers() map[int64]bool {
	layers := map[int64]bool{}
	for _, p := range s.patterns {
		for layer := range p.layers {
			layers[layer] = true
		}
	}
	return layers
}

// complete fills in what the config leaves out about heads, from the shapes that reveal it and from custom.
func (s *stack) complete(h heads) heads {
	queries, keys := s.rowsOf("q"), s.rowsOf("k")
	if perHead := s.rowsOf("q_norm"); perHead < queries {
		h.size = cmp.Or(h.size, perHead)
	}
	h.count = cmp.Or(h.count, s.rowsOf("sinks"))
	if bias := s.sample("position_bias"); bias != nil {
		h.count = cmp.Or(h.count, bias.cols())
	}
	switch {
	case h.count == 0 && h.size > 0:
		h.count = queries / h.size
	case h.count > 0 && h.size == 0:
		h.size = cmp.Or(queries, s.hidden) / h.count
	}
	if !h.known() {
		return heads{}
	}
	h.kv, h.valueSize = cmp.Or(h.kv, keys/h.size, h.count), cmp.Or(h.valueSize, h.size)
	return h
}

// checkHeads says why the heads cannot be right, or nothing.
func (s *stack) checkHeads() string {
	h := s.heads
	if !h.known() {
		return ""
	}
	claim := fmt.Sprintf("%d heads and %d KV heads of size %d", h.count, h.kv, h.size)
	for _, p := range s.patterns {
		if misfit := s.firstMisfit(p); misfit != nil {
			return fmt.Sprintf("%s, but %q has the shape %v", claim, misfit.Name, misfit.Tensor.Shape())
		}
	}
	if h.count%h.kv != 0 {
		return claim + ", which make no equal groups"
	}
	return ""
}

// firstMisfit finds the entry of least name whose shape the heads do not fit.
func (s *stack) firstMisfit(p *pattern) *model.Entry {
	if p.leaf == "" || (p.rule.rows == nil && p.rule.role.cols == nil) {
		return nil
	}
	var first *model.Entry
	for _, entry := range p.entries {
		if f := s.formOf(p, *entry); f != nil {
			if _, fits := f.divisions(s.heads); !fits && (first == nil || entry.Name < first.Name) {
				first = entry
			}
		}
	}
	return first
}
