package ops

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/compute/vector"
	"tensormorph/internal/model"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

// This file lays out factors and whole tensors as PEFT saves an adapter.

const (
	peftConfigFile       = "adapter_config.json"
	peftPrefix           = "base_model.model."
	weightLeaf, biasLeaf = "weight", "bias"
)

// bodyPrefixes are where a model with a head keeps its body, in the families whose first checkpoints leave that out.
// transformers adds it when it loads one, but PEFT does not.
var bodyPrefixes = map[string]string{
	"gpt2": "transformer.", "openai-gpt": "transformer.", "bloom": "transformer.", "opt": "model.",
}

// oldLeaves are names that transformers replaces when it loads a checkpoint.
var oldLeaves = strings.NewReplacer("LayerNorm.gamma", "LayerNorm.weight", "LayerNorm.beta", "LayerNorm.bias")

// peftAdapter is an adapter while it is put together. Modules go by their names in the loaded model.
type peftAdapter struct {
	base, tuned *form.Model
	// class is the tuned model's in transformers, such as LlamaForCausalLM.
	class   string
	tensors []form.Tensor
	// ranks has the modules with factors, and whole the tuned tensors of a module, by their leaves.
	ranks map[string]int64
	whole map[string]map[string]tensor.Tensor
	// tied has those of whole whose weight other modules share.
	tied     map[string]bool
	hasInOut bool
}

func newPEFTAdapter(base, tuned *form.Model) *peftAdapter {
	p := &peftAdapter{
		base: base, tuned: tuned,
		ranks: map[string]int64{}, whole: map[string]map[string]tensor.Tensor{}, tied: map[string]bool{},
	}
	if classes, _ := tuned.Config["architectures"].([]any); len(classes) > 0 {
		p.class, _ = classes[0].(string)
	}
	return p
}

// split gives the module of a stored tensor, and what the tensor is to it.
func (p *peftAdapter) split(stored string) (module, leaf string) {
	name := oldLeaves.Replace(stored)
	family, _ := p.base.Config["model_type"].(string)
	hasHead := strings.Contains(p.class, "For") || strings.Contains(p.class, "Head")
	node, inBase := p.base.Graph().Find(stored)
	inBody := inBase && node.Name == stored && node.Block != model.BlockHead
	if prefix := bodyPrefixes[family]; hasHead && inBody && !strings.HasPrefix(name, prefix) {
		name = prefix + name
	}
	dot := strings.LastIndexByte(name, '.')
	return name[:max(dot, 0)], name[dot+1:]
}

func (p *peftAdapter) put(name string, values tensor.Tensor) {
	writtenAs := values.DType()
	if !vector.CanEncode(writtenAs) && !writtenAs.IsInteger() {
		writtenAs = tensor.F32
	}
	p.tensors = append(p.tensors, form.Tensor{Entry: model.Entry{Name: peftPrefix + name, Tensor: values}, WrittenAs: writtenAs})
}

func (p *peftAdapter) addFactors(c Call) error {
	// PEFT takes the vocabulary for an embedding's input.
	isEmbedding := isTokenEmbedding(c.Node)
	a, b, err := c.loraFactors(isEmbedding || c.Node.StoredInOut())
	if err != nil {
		return err
	}
	module, _ := p.split(c.Node.Name)
	if isEmbedding {
		p.put(module+".lora_embedding_A", a)
		p.put(module+".lora_embedding_B", b)
	} else {
		p.put(module+".lora_A.weight", a)
		p.put(module+".lora_B.weight", b)
	}
	p.ranks[module] = a.Shape()[0]
	p.hasInOut = p.hasInOut || c.Node.StoredInOut()
	return nil
}

func (p *peftAdapter) addWhole(c Call) {
	module, leaf := p.split(c.Node.Name)
	if p.whole[module] == nil {
		p.whole[module] = map[string]tensor.Tensor{}
	}
	p.whole[module][leaf] = c.Operands[0].Values
	p.tied[module] = p.tied[module] || (leaf == weightLeaf && p.isTied(c.Node))
}

// isTied reports whether the tuned model has a tensor's values under several names. A classifier has no head to tie.
func (p *peftAdapter) isTied(node *model.Node) bool {
	own, found := p.tuned.Graph().Find(node.Address)
	if !found || own.Values == nil || strings.HasSuffix(p.class, "Classification") {
		return false
	}
	isCopy := func(other *model.Node) bool { return other.TiedTo == own }
	return len(own.Aliases) > 0 || slices.ContainsFunc(p.tuned.Graph().Tensors(), isCopy)
}

// targets names the modules with factors by their last word, where that names no other. Only in that form does PEFT
// find the experts that transformers stacks as it loads them.
func (p *peftAdapter) targets() []string {
	namesOthers := map[string]bool{}
	for _, t := range p.base.Tensors {
		module, _ := p.split(t.Name)
		words := strings.Split(module, ".")
		if p.ranks[module] > 0 {
			words = words[:len(words)-1]
		}
		for _, word := range words {
			namesOthers[word] = true
		}
	}
	var targets []string
	for module := range p.ranks {
		if word := module[strings.LastIndexByte(module, '.')+1:]; !namesOthers[word] {
			module = word
		}
		targets = append(targets, module)
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// completeSaved gives each module whose weight is saved the base's tensors for the rest, since PEFT loads all or none.
func (p *peftAdapter) completeSaved() {
	for _, t := range p.base.Tensors {
		module, leaf := p.split(t.Name)
		if leaves := p.whole[module]; leaves[weightLeaf] != nil && leaves[leaf] == nil {
			leaves[leaf] = t.Tensor
		}
	}
}

// peftConfig is adapter_config.json. Each alpha is its rank, so that the factors are not scaled.
type peftConfig struct {
	Type          string           `json:"peft_type"`
	Task          string           `json:"task_type,omitempty"`
	Base          string           `json:"base_model_name_or_path,omitempty"`
	Rank          int64            `json:"r"`
	Alpha         int64            `json:"lora_alpha"`
	RankPattern   map[string]int64 `json:"rank_pattern"`
	AlphaPattern  map[string]int64 `json:"alpha_pattern"`
	Bias          string           `json:"bias"`
	FanInFanOut   bool             `json:"fan_in_fan_out"`
	InferenceMode bool             `json:"inference_mode"`
	Targets       []string         `json:"target_modules"`
	Saved         []string         `json:"modules_to_save,omitempty"`
}

// model takes the base's reference, which may be empty.
func (p *peftAdapter) model(reference string) (*form.Model, error) {
	rank := p.usualRank()
	others := maps.Clone(p.ranks)
	maps.DeleteFunc(others, func(_ string, own int64) bool { return own == rank })
	config := peftConfig{
		Type: "LORA", Task: taskOf(p.class), Base: reference, Rank: rank, Alpha: rank, RankPattern: others, AlphaPattern: others,
		Bias: "none", FanInFanOut: p.hasInOut, InferenceMode: true, Targets: p.targets(),
	}
	p.completeSaved()
	for _, module := range slices.Sorted(maps.Keys(p.whole)) {
		leaves, holder := p.whole[module], module
		if p.ranks[module] > 0 {
			holder += ".base_layer"
		}
		switch {
		case leaves[weightLeaf] == nil:
			config.Bias = "all"
		// PEFT would give a listed module a copy of its own. An unlisted one is overwritten, and so stays tied.
		case !p.tied[module]:
			config.Saved = append(config.Saved, module)
		}
		for _, leaf := range slices.Sorted(maps.Keys(leaves)) {
			p.put(holder+"."+leaf, leaves[leaf])
		}
	}
	encoded, err := json.MarshalIndent(config, "", "  ")
	file := func(context.Context) ([]byte, error) { return append(slices.Clip(encoded), '\n'), nil }
	return form.New(form.Contents{Tensors: p.tensors, Files: map[string]form.File{peftConfigFile: file}, IsAdapter: true}), err
}

// usualRank is the one that most modules have, or the highest of those.
func (p *peftAdapter) usualRank() int64 {
	counts := map[int64]int{}
	for _, rank := range p.ranks {
		counts[rank]++
	}
	return slices.MaxFunc(slices.Collect(maps.Keys(counts)), func(a, b int64) int {
		return cmp.Or(cmp.Compare(counts[a], counts[b]), cmp.Compare(a, b))
	})
}

// taskOf is empty for a class that PEFT's plain model serves.
func taskOf(class string) string {
	switch {
	case strings.HasSuffix(class, "ForCausalLM"), strings.HasSuffix(class, "LMHeadModel"):
		return "CAUSAL_LM"
	case strings.HasSuffix(class, "ForSequenceClassification"):
		return "SEQ_CLS"
	case strings.HasSuffix(class, "ForTokenClassification"):
		return "TOKEN_CLS"
	}
	return ""
}
