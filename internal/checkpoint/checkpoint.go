// Package checkpoint turns what a user typed into a model graph: it finds the files, chooses among checkpoints and
// reads their headers.
package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/adapter"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/gguf"
	"tensormorph/internal/lora"
	"tensormorph/internal/model"
	"tensormorph/internal/progress"
	"tensormorph/internal/quant"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/storage/hub"
	"tensormorph/internal/storage/object"
)

// Opener opens checkpoints from wherever a reference points.
type Opener struct {
	Hub       *hub.Client
	Objects   *object.Client
	Scheduler *schedule.Scheduler
	// SpoolFolder takes temporary files, or for "" the system's folder does.
	SpoolFolder string
	// ExportFolder keeps the commits that Lob has written out.
	ExportFolder string
	// Board shows work that opening has to wait for. It may be nil.
	Board *progress.Board
	// OnBranch, unless it is nil, learns of each checkpoint that was named by a branch, which its Ref does not tell.
	OnBranch func(ref, branch string)
	// Adapters are asked about each model before the built-in families are.
	Adapters []adapter.ModelAdapter
}

// Checkpoint is an open model. It holds its files open until Close.
type Checkpoint struct {
	// Ref opens exactly this checkpoint again, from any folder.
	Ref    string
	Label  string
	Commit string // empty unless it was read from a commit: on the Hub, in git or in Lob
	// Fingerprint changes with Ref, with the content of any of the files, and with a plugin's account of them.
	Fingerprint string

	// Choices is all the checkpoints of the folder or repository, and Chosen the label of this one among them.
	Choices []Choice
	Chosen  string
	// Guessed says that the user named a place with several checkpoints, and got the default.
	Guessed bool
	// Incomplete says that a shard is lost, and with it the sizes of its tensors.
	Incomplete bool

	Graph  *model.Graph
	Format string // of the container: "safetensors", "GGUF"…
	// Config is config.json, or the container's own account of the same.
	Config   map[string]any
	Metadata map[string]string
	// Card is the front matter of the model card.
	Card      map[string][]string
	Operators *format.Operators
	Tokenizer *Tokenizer // nil if there is none
	Findings  []format.Finding
	// Weights are the files that hold tensors, and Companions the index and the configs.
	Weights, Companions []storage.File
	// Parts is the base, and then the adapters that are applied to it.
	Parts []Part

	inventory     model.Inventory
	adapterConfig []byte
	// adapterConfigProblem is only a warning until the adapter is applied.
	adapterConfigProblem error
	closers              []io.Closer
}

// Part is a checkpoint as it is stored in one place.
type Part struct {
	Ref, Label, Commit string
	Weights            []storage.File
	// Beside is every file in the weights' folder and under it, by its path from there.
	Beside  map[string]SmallFile
	Sidecar Sidecar
}

// Open reads headers, and no values but the few that describe packed weights. It fails if no tensor can be listed,
// with a Ruin if damage is the reason; lesser damage is in the Findings.
func (o Opener) Open(ctx context.Context, ref string) (*Checkpoint, error) {
	adapter.Prepare()
	c, err := o.load(ctx, ref)
	if err != nil {
		return nil, err
	}
	c.buildGraph()
	c.Fingerprint = c.fingerprint()
	return c, nil
}

func (c *Checkpoint) fingerprint() string {
	identities := []string{c.Ref}
	for _, file := range slices.Concat(c.Weights, c.Companions) {
		identities = append(identities, file.Identity())
	}
	if family := c.inventory.Family; family != nil {
		identities = append(identities, fmt.Sprintf("%#v", *family))
	}
	return fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", identities)))
}

// WouldRepeat reports whether opening a checkpoint's Ref would give the same again. It builds no graph, which is most of
// the time and memory that opening takes.
func (o Opener) WouldRepeat(ctx context.Context, open *Checkpoint) bool {
	c, err := o.load(ctx, open.Ref)
	if err != nil {
		return false
	}
	defer c.Close()
	return c.fingerprint() == open.Fingerprint && len(c.Choices) <= len(open.Choices)
}

// Close releases the files. Reads that come later fail.
func (c *Checkpoint) Close() (err error) {
	for _, closer := range c.closers {
		err = errors.Join(err, closer.Close())
	}
	return err
}

// Stale reports whether any local file has been rewritten, replaced or deleted since it was opened.
func (c *Checkpoint) Stale() bool {
	return slices.ContainsFunc(slices.Concat(c.Weights, c.Companions), func(file storage.File) bool {
		local, isLocal := file.(interface{ Stale() bool })
		return isLocal && local.Stale()
	})
}

// Damage is the first finding that has cost a tensor, or nil.
func (c *Checkpoint) Damage() error {
	for _, finding := range c.Findings {
		if finding.Severity == format.Damage {
			return finding.Fault
		}
	}
	return nil
}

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
