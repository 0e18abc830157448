package lora

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"tensormorph/internal/format"
)

const (
	peftPrefix   = "base_model.model."
	weightSuffix = ".weight"
	biasSuffix   = ".bias"
	// nesting is the word under which one of PEFT's wrappers keeps what it wraps.
	nesting = ".base_layer"
)

// slot is what a stored tensor is to its module.
type slot int

const (
	slotA slot = iota
	slotB
	slotBias
	slotMagnitude
	slotTokens
	slotCount
)

var (
	// slots go by the end of a name. A state dict that was saved by hand keeps the adapter's own name, "default".
	slots = map[string]slot{
		"lora_A.weight": slotA, "lora_embedding_A": slotA, "lora_a": slotA,
		"lora_B.weight": slotB, "lora_embedding_B": slotB, "lora_b": slotB,
		"lora_B.bias":           slotBias,
		"lora_magnitude_vector": slotMagnitude, "lora_magnitude_vector.weight": slotMagnitude, "m": slotMagnitude,
		"token_adapter.trainable_tokens_delta": slotTokens,
	}
	slotName = regexp.MustCompile(
		`^(.+?)\.(lora_\w+|token_adapter\.trainable_tokens_delta|m)(?:\.default)?(\.weight|\.bias)?$`)
	wrapperWords = regexp.MustCompile(`\.(base_layer|token_adapter|original_module|modules_to_save(\.default)?)\b`)
)

// module is the tensors that an adapter has for one module, by slot. An absent one has no name.
type module [slotCount]format.Named

// contents is what an adapter does to a model.
type contents struct {
	*config
	changes []*change // those of embeddings first, as a model's modules are merged in order
	saved   []saved
	tokens  []trainedTokens
}

// saved is a whole tensor that takes the place of the base's.
type saved struct {
	format.Named
	target string
	// ownCopy says that it was trained as a copy of its module, which no longer shares weights with any other.
	ownCopy bool
}

// trainedTokens are rows that take the place of some of an embedding's.
type trainedTokens struct {
	format.Named
	target string
	ids    []int64
}

func isFactor(named format.Named) bool {
	if !strings.Contains(named.Name, ".lora_") {
		return false
	}
	_, held, found := cutSlot(named.Name)
	return found && (held == slotA || held == slotB)
}

func cutSlot(name string) (moduleName string, held slot, found bool) {
	match := slotName.FindStringSubmatch(name)
	if match == nil {
		return "", 0, false
	}
	held, found = slots[match[2]+match[3]]
	return match[1], held, found
}

// read makes sense of the adapter's names and shapes. hidden is the base's hidden size, or 0.
func read(adapter Adapter, hidden int64) (*contents, error) {
	config, err := readConfig(adapter)
	if err != nil {
		return nil, err
	}
	c, modules := &contents{config: config}, map[string]*module{}
	for _, named := range adapter.Tensors {
		name, held, found := cutSlot(named.Name)
		if !found || (strings.HasSuffix(named.Name, ".m") && !c.mlx) {
			c.save(named)
			continue
		}
		modules[name] = cmp.Or(modules[name], &module{})
		if earlier := modules[name][held]; earlier.Name != "" {
			return nil, c.refuse("%q and %q are the same tensor twice", earlier.Name, named.Name).WithCure(saveAgain)
		}
		modules[name][held] = named
	}
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		if err := c.take(name, modules[name]); err != nil {
			return nil, err
		}
	}
	c.orientStacks(hidden)
	slices.SortStableFunc(c.changes, func(a, b *change) int { return firstIf(a.embedding, b.embedding) })
	return c, nil
}

// firstIf orders what is true before what is false.
func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (c *contents) save(named format.Named) {
	target := wrapperWords.ReplaceAllString(strings.TrimPrefix(named.Name, peftPrefix), "")
	ownCopy := c.savesModuleOf(target) && !strings.Contains(named.Name, ".original_module.")
	c.saved = append(c.saved, saved{Named: named, target: target, ownCopy: ownCopy})
}

func (c *contents) take(storedName string, m *module) error {
	name := strings.TrimPrefix(storedName, peftPrefix)
	if rows := m[slotTokens]; rows.Name != "" {
		ids, shape := c.tokensOf(name), rows.Tensor.Shape()
		if len(shape) != 2 || shape[0] != int64(len(ids)) || shape.Count() == 0 {
			return c.refuse("%q has the shape %v, and %s lists %d tokens for it", rows.Name, shape, ConfigFile, len(ids)).
				WithCure(saveAgain)
		}
		c.tokens = append(c.tokens, trainedTokens{Named: rows, target: name + weightSuffix, ids: ids})
	}
	present := slices.IndexFunc(m[:slotTokens], func(named format.Named) bool { return named.Name != "" })
	if present < 0 {
		return nil
	}
	if m[slotA].Name == "" || m[slotB].Name == "" {
		return c.refuse("%q lacks a factor beside it: a module needs both A and B", m[present].Name).WithCure(saveAgain)
	}
	change, err := c.changeOf(name, m)
	if err != nil {
		return err
	}
	change.prefix = strings.TrimSuffix(storedName, name)
	c.changes = append(c.changes, change)
	if bias := m[slotBias]; bias.Name != "" {
		if !slices.Equal(bias.Tensor.Shape(), []int64{change.outs}) || change.stacked {
			return c.disagree(bias, m[slotB])
		}
		c.changes = append(c.changes, change.ofBias(bias))
	}
	return nil
}

func (c *contents) disagree(one, other format.Named) error {
	return c.refuse("%q of shape %v does not go with %q of shape %v",
		one.Name, one.Tensor.Shape(), other.Name, other.Tensor.Shape()).WithCure(saveAgain)
}
