package checkpoint

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path"
	"slices"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/lora"
	"tensormorph/internal/model"
	"tensormorph/internal/quant"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
)

// load gives a checkpoint everything but its graph.
func (o Opener) load(ctx context.Context, ref string) (*Checkpoint, error) {
	ref = Unwrap(ref)
	if base, adapter, found := cutAdapter(ref); found {
		return o.loadMerged(ctx, base, adapter)
	}
	if hasTooManyAdapters(ref) {
		return nil, fault.New("", "a base takes at most %d adapters", mostAdapters).WithCure("write some of them into it first, with `tmorph morph`")
	}
	from, err := o.locate(ctx, ref)
	if err != nil {
		return nil, err
	}
	spool := storage.NewSpool(o.SpoolFolder)
	c := &Checkpoint{Commit: from.commit, closers: []io.Closer{from.tree, spool}}
	if err := c.read(ctx, o.Scheduler, from, spool); err != nil {
		_ = c.Close()
		return nil, err
	}
	c.inventory.Family = adapter.Claim(ctx, c.inventory, o.Adapters)
	// An adapter that was interrupted has claimed nothing, and the model must not be kept so.
	if err := ctx.Err(); err != nil {
		_ = c.Close()
		return nil, err
	}
	if from.branch != "" && o.OnBranch != nil {
		o.OnBranch(c.Ref, from.branch)
	}
	return c, nil
}

func (c *Checkpoint) read(ctx context.Context, scheduler *schedule.Scheduler, from *source, spool *storage.Spool) error {
	place, err := listSource(ctx, from)
	if err != nil {
		return err
	}
	chosen, err := place.choose(ctx)
	if err != nil {
		return err
	}
	c.Label, c.Chosen = place.label(chosen), chosen.path
	if from.stale != nil {
		c.report(format.Warning, format.HubUnreachable, from.stale)
	}
	index, err := c.followIndex(ctx, place, chosen)
	if err != nil {
		return place.judgeIndex(ctx, chosen, err)
	}
	shards, err := place.readShards(ctx, scheduler, chosen, spool)
	if err != nil {
		return err
	}
	c.checkShardCount(place, chosen)
	c.takeFiles(place, chosen, shards)
	if len(c.Weights) == 0 {
		return place.judgeShard(chosen, shards[0])
	}
	c.identify(place, chosen)
	folder := companions{c, place, chosen.folder()}
	c.Parts = []Part{{Ref: c.Ref, Label: c.Label, Commit: c.Commit, Weights: slices.Clone(c.Weights), Beside: folder.beside()}}
	c.Parts[0].Sidecar = place.sidecarOf(ctx, chosen, shards)
	return c.takeTensors(ctx, folder, unite(shards, index))
}

func (c *Checkpoint) takeFiles(place *catalogue, chosen *candidate, shards []shard) {
	paths := slices.Clone(chosen.files)
	for _, one := range shards {
		if one.err != nil {
			c.Incomplete = true
			continue
		}
		c.Format, c.Weights = one.format, append(c.Weights, one.file)
		for _, external := range slices.Sorted(maps.Keys(one.external)) {
			if !slices.Contains(paths, external) {
				paths, c.Weights = append(paths, external), append(c.Weights, one.external[external])
			}
		}
	}
	place.absorb(chosen, paths)
}

// followIndex settles which files a checkpoint has. It returns nil if no index speaks for them.
func (c *Checkpoint) followIndex(ctx context.Context, place *catalogue, chosen *candidate) (*shardIndex, error) {
	if !chosen.isIndex {
		return nil, nil
	}
	index, err := place.readIndex(ctx, chosen.path)
	if err != nil {
		return nil, err
	}
	c.Companions = append(c.Companions, index.file)
	shards := index.shards()
	// Converters copy the index of the original, and some loaders never look at it.
	if len(chosen.files) > 0 && !slices.ContainsFunc(shards, place.has) {
		c.report(format.Warning, format.IndexMismatch,
			fault.New(index.file.Name(), "names only shards that are not there, so %s is read instead",
				candidateOf(path.Base(chosen.files[0])).path).WithCure("delete the index, or save the model again"))
		chosen.isIndex, chosen.shards = false, candidateOf(chosen.files[0]).shards
		return nil, nil
	}
	chosen.files = shards
	return index, nil
}

// checkShardCount goes by the files' names, for want of an index.
func (c *Checkpoint) checkShardCount(place *catalogue, chosen *candidate) {
	whole := candidateOf(chosen.path)
	switch {
	case len(chosen.files) < chosen.shards:
		c.Incomplete = true
		c.report(format.Damage, format.ShardMissing,
			fault.New(place.name(chosen.path), "shard %d is missing: only %d of the %d are there",
				chosen.firstMissingShard(), len(chosen.files), chosen.shards).WithCure("download or copy the others into the folder"))
	case whole.shards > 1:
		c.report(format.Warning, format.ShardAlone, fault.New(place.name(chosen.path), "this is one shard of %d", whole.shards).
			WithCure("open its folder for the whole model"))
	}
}

func (c *Checkpoint) takeTensors(ctx context.Context, beside companions, all *inventory) error {
	c.Config, c.Metadata, c.Operators = all.config, all.metadata, all.operators
	c.Findings = append(c.Findings, all.findings...)
	if c.Config == nil {
		c.Config = beside.object(ctx, configFile)
	}
	c.Card, c.adapterConfig = beside.card(ctx), beside.adapterConfig(ctx)
	c.Tokenizer = beside.tokenizer(ctx)
	if c.Format == gguf.Container.Name && len(c.Weights) > 1 {
		all.entries = gguf.FoldGlobalScales(all.entries)
	}
	entries, findings, err := quant.Fold(ctx, all.entries, beside.quantisation(ctx))
	c.Findings = append(c.Findings, coded(format.PackingMismatch, findings)...)
	c.inventory = model.Inventory{Entries: entries, Config: c.Config, Metadata: c.Metadata}
	c.Config = withAdapter(c.Config, c.adapterConfig)
	return cmp.Or(ctx.Err(), err)
}

func (c *Checkpoint) buildGraph() {
	entries, findings := lora.Alone(c.asAdapter())
	c.inventory.Name, c.inventory.Entries = c.Label, entries
	c.Findings = append(c.Findings, coded(format.AdapterMismatch, findings)...)
	c.Graph = adapter.Build(c.inventory)
	for _, warning := range c.Graph.Warnings {
		c.report(format.Warning, format.ConfigMismatch,
			fault.New(c.Label, "%s", warning).WithCure("check that config.json belongs to these weights"))
	}
}

func (c *Checkpoint) identify(place *catalogue, chosen *candidate) {
	c.Choices = place.choices()
	c.Ref = place.ref(chosen.path)
	if len(c.Choices) == 1 && place.within == "" {
		c.Ref = place.ref("")
		c.Choices[0].Ref = c.Ref
	}
	c.Guessed = len(c.Choices) > 1 && place.within != chosen.path && !slices.Contains(chosen.files, place.within)
}
