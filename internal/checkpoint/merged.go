package checkpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/lora"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/vcs"
)

// mostAdapters bounds the search for where a reference divides.
const mostAdapters = 8

// cutAdapter divides BASE+ADAPTER. A + may also be part of a file's name, so it takes the last one that leaves
// something on either side that could be a model, and prefers an adapter that is on the disk.
func cutAdapter(ref string) (base, adapter string, found bool) { return divisions{}.cut(ref) }

// divisions remembers how each piece of one reference divides, or the search would be exponential.
type divisions map[string]division

type division struct {
	base, adapter string
	found         bool
}

func (known divisions) cut(ref string) (base, adapter string, found bool) {
	d, isKnown := known[ref]
	if !isKnown {
		d.base, d.adapter, d.found = known.search(ref)
		known[ref] = d
	}
	return d.base, d.adapter, d.found
}

func (known divisions) search(ref string) (base, adapter string, found bool) {
	if storage.Exists(ref) || isWholeVersionedRef(ref) || strings.Count(ref, "+") > mostAdapters {
		return "", "", false
	}
	for _, isAdapter := range []func(string) bool{storage.Exists, couldBeModel} {
		for at := strings.LastIndexByte(ref, '+'); at > 0; at = strings.LastIndexByte(ref[:at], '+') {
			if base, adapter = unwrapPasted(ref[:at]), unwrapPasted(ref[at+1:]); !isAdapter(adapter) || known.continuesAddress(base, adapter) {
				continue
			}
			if _, _, nested := known.cut(base); nested || couldBeModel(base) {
				return base, adapter, true
			}
		}
	}
	// With one side plainly a model, the other is worth an error of its own.
	base, adapter, found = strings.Cut(ref, "+")
	return base, adapter, found && (storage.Exists(base) || storage.Exists(adapter) || strings.HasPrefix(base, demoScheme))
}

// hasTooManyAdapters goes by the base, since a path or an address may have any number of pluses.
func hasTooManyAdapters(ref string) bool {
	base, _, _ := strings.Cut(ref, "+")
	return strings.Count(ref, "+") > mostAdapters && !storage.Exists(ref) && couldBeModel(base) && !IsAddress(base) && !vcs.IsRef(base)
}

// HasAdapter reports whether a reference is BASE+ADAPTER.
func HasAdapter(ref string) bool {
	_, _, found := cutAdapter(ref)
	return found
}

// SplitAdapters divides a reference into its base and then its adapters, of which there may be none.
func SplitAdapters(ref string) []string {
	if base, adapter, found := cutAdapter(ref); found {
		return append(SplitAdapters(base), adapter)
	}
	return []string{ref}
}

func couldBeModel(ref string) bool {
	if storage.Exists(ref) || strings.HasPrefix(ref, demoScheme) || vcs.IsRef(ref) || isShardGroup(ref) || IsAddress(ref) {
		return true
	}
	_, err := hub.ParseRef(ref)
	return err == nil && (hub.IsURL(ref) || !looksLikePath(ref))
}

// loadMerged applies an adapter to a base, which may itself be merged.
func (o Opener) loadMerged(ctx context.Context, baseRef, adapterRef string) (*Checkpoint, error) {
	c, err := o.load(ctx, baseRef)
	if err != nil {
		return nil, err
	}
	adapter, err := o.load(ctx, adapterRef)
	if err == nil {
		err = c.apply(adapter)
	}
	if err != nil {
		_ = c.Close()
		return nil, err
	}
	return c, nil
}

func (c *Checkpoint) apply(adapter *Checkpoint) error {
	c.closers = append(c.closers, adapter.closers...)
	if c.adapterConfig != nil && adapter.adapterConfig == nil {
		return fault.New(c.Label, "this is the adapter, and it stands where the base should").
			WithCure("write %s+%s", adapter.Ref, c.Ref)
	}
	if adapter.adapterConfigProblem != nil {
		return adapter.adapterConfigProblem
	}
	merged, findings, err := lora.Merge(c.inventory, adapter.asAdapter())
	if err != nil {
		return err
	}
	c.inventory, c.adapterConfig = merged, nil
	// An adapter that adds tokens is saved with its tokenizer.
	c.Tokenizer = cmp.Or(adapter.Tokenizer, c.Tokenizer)
	c.Config = withAdapter(merged.Config, adapter.adapterConfig)
	c.Findings = slices.Concat(c.Findings, adapter.Findings, coded(format.AdapterMismatch, findings))
	c.Weights, c.Companions = append(c.Weights, adapter.Weights...), append(c.Companions, adapter.Companions...)
	c.Parts = append(c.Parts, adapter.Parts...)
	c.Ref, c.Label, c.Chosen = c.Ref+"+"+adapter.Ref, c.Label+" + "+adapter.Label, c.Chosen+" + "+adapter.Chosen
	c.Choices, c.Guessed = []Choice{{Ref: c.Ref, Label: c.Chosen}}, false
	return nil
}

// withAdapter is a config as it is shown: with an adapter's own, if there is one, under the key "adapter".
func withAdapter(config map[string]any, adapterConfig []byte) map[string]any {
	var options map[string]any
	if json.Unmarshal(adapterConfig, &options) != nil {
		return config
	}
	shown := map[string]any{"adapter": options}
	maps.Copy(shown, config)
	return shown
}

func (c *Checkpoint) asAdapter() lora.Adapter {
	return lora.Adapter{Name: c.Label, Tensors: c.inventory.Entries, Config: c.adapterConfig}
}
