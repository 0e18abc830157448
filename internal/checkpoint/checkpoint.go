// Package checkpoint turns what a user typed into a model graph: it finds the files, chooses among checkpoints and
// reads their headers.
package checkpoint

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
)

// Opener opens checkpoints from wherever a reference points.
type Opener struct {
	Hub       *hub.Client
	Scheduler *schedule.Scheduler
}

// Checkpoint is an open model. It holds its files open until Close.
type Checkpoint struct {
	// Ref opens exactly this checkpoint again, from any folder.
	Ref    string
	Label  string
	Commit string // empty unless it is on the Hub
	// Fingerprint changes with Ref and with the content of any of the files.
	Fingerprint string

	// Choices is all the checkpoints of the folder or repository, and Chosen the label of this one among them.
	Choices []Choice
	Chosen  string
	// Guessed says that the user named a place with several checkpoints, and got the default.
	Guessed bool

	Graph    *model.Graph
	Metadata map[string]string
	Findings []format.Finding
	// Weights are the files that hold tensors, and Companions the index and the config.
	Weights, Companions []storage.File

	tree storage.Tree
}

// Open reads headers and no values. It fails if no tensor can be listed; lesser damage is in the Findings.
func (o Opener) Open(ctx context.Context, ref string) (*Checkpoint, error) {
	from, err := o.locate(ctx, ref)
	if err != nil {
		return nil, err
	}
	opened, err := o.read(ctx, from)
	if err != nil {
		_ = from.tree.Close()
	}
	return opened, err
}

// Close releases the files. Reads that come later fail.
func (c *Checkpoint) Close() error { return c.tree.Close() }

// Damage is the first finding that has cost a tensor, or nil.
func (c *Checkpoint) Damage() error {
	for _, finding := range c.Findings {
		if finding.Severity == format.Damage {
			return finding.Fault
		}
	}
	return nil
}

func (o Opener) read(ctx context.Context, from *source) (*Checkpoint, error) {
	place, err := listSource(ctx, from)
	if err != nil {
		return nil, err
	}
	chosen, err := place.choose(ctx)
	if err != nil {
		return nil, err
	}
	c := &Checkpoint{Label: place.label(chosen), Commit: from.commit, Chosen: chosen.path, tree: from.tree}
	if from.stale != nil {
		c.report(format.Warning, from.stale)
	}
	index, err := c.followIndex(ctx, place, chosen)
	if err != nil {
		return nil, err
	}
	shards, err := place.readShards(ctx, o.Scheduler, chosen)
	if err != nil {
		return nil, err
	}
	for _, one := range shards {
		if one.err == nil {
			c.Weights = append(c.Weights, one.file)
		}
	}
	if len(c.Weights) == 0 {
		return nil, shards[0].err
	}
	c.checkShardCount(place, chosen)
	c.build(ctx, place, chosen, unite(shards, index))
	c.identify(place, chosen)
	return c, ctx.Err()
}

func (c *Checkpoint) report(severity format.Severity, problem error) {
	c.Findings = append(c.Findings, format.Finding{Severity: severity, Fault: fault.From(problem)})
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
		c.report(format.Warning, fault.New(index.file.Name(), "names only shards that are not there, so %s is read instead",
			candidateOf(path.Base(chosen.files[0])).path).WithCure("delete the index, or save the model again"))
		chosen.isIndex, chosen.shards = false, candidateOf(chosen.files[0]).shards
		return nil, nil
	}
	place.absorb(chosen, shards)
	return index, nil
}

// checkShardCount goes by the files' names, for want of an index.
func (c *Checkpoint) checkShardCount(place *catalogue, chosen *candidate) {
	whole := candidateOf(chosen.path)
	switch {
	case len(chosen.files) < chosen.shards:
		c.report(format.Damage, fault.New(place.name(chosen.path), "a shard is missing: only %d of the %d are there",
			len(chosen.files), chosen.shards).WithCure("download or copy the others into the folder"))
	case whole.shards > 1:
		c.report(format.Warning, fault.New(place.name(chosen.path), "this is one shard of %d", whole.shards).
			WithCure("open its folder for the whole model"))
	}
}

func (c *Checkpoint) build(ctx context.Context, place *catalogue, chosen *candidate, all *inventory) {
	config, err := place.readConfig(ctx, chosen.folder())
	if err != nil {
		problem := *fault.From(err)
		problem.Cause += ", so the architecture is taken from the tensors alone"
		c.report(format.Warning, &problem)
	}
	if config.file != nil {
		c.Companions = append(c.Companions, config.file)
	}
	c.Metadata = all.metadata
	c.Findings = append(c.Findings, all.findings...)
	c.Graph = adapter.Build(model.Inventory{
		Name: c.Label, Entries: all.entries, Config: config.values, Metadata: all.metadata,
	})
	for _, warning := range c.Graph.Warnings {
		c.report(format.Warning, fault.New(c.Label, "%s", warning).WithCure("check that config.json belongs to these weights"))
	}
}

func (c *Checkpoint) identify(place *catalogue, chosen *candidate) {
	c.Choices = place.choices()
	c.Ref = place.ref(chosen.path)
	if len(c.Choices) == 1 && place.within == "" {
		c.Ref = place.ref("")
		c.Choices[0].Ref = c.Ref
	}
	c.Guessed = len(c.Choices) > 1 && place.within != chosen.path

	identities := []string{c.Ref}
	for _, file := range slices.Concat(c.Weights, c.Companions) {
		identities = append(identities, file.Identity())
	}
	c.Fingerprint = fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", identities)))
}
