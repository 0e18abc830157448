package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"math/bits"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// Choice is a checkpoint that can be opened.
type Choice struct {
	Ref, Label, Detail string
}

var (
	usualStems     = []string{"model", "diffusion_pytorch_model", "pytorch_model", "adapter_model"}
	mainComponents = []string{"transformer", "unet"}
	// An optimiser's state, a projector for images, or the importance matrix of a quantiser.
	accessory = regexp.MustCompile(`(?i)optim|mmproj|imatrix`)
)

// catalogue is the checkpoints of a source, the likeliest to be wanted first.
type catalogue struct {
	*source
	entries    []storage.Entry
	candidates []*candidate
}

func listSource(ctx context.Context, from *source) (*catalogue, error) {
	entries, err := from.tree.List(ctx)
	// A file may be readable in a folder that is not.
	if err != nil && (from.within == "" || ctx.Err() != nil) {
		return nil, err
	}
	c := &catalogue{source: from, entries: entries, candidates: discover(entries)}
	slices.SortStableFunc(c.candidates, c.compare)
	return c, nil
}

func (c *catalogue) has(file string) bool {
	return slices.ContainsFunc(c.entries, func(entry storage.Entry) bool { return entry.Path == file })
}

func (c *catalogue) compare(a, b *candidate) int {
	return cmp.Or(
		slices.Compare(c.demerits(a), c.demerits(b)),
		cmp.Compare(roughly(b.bytes), roughly(a.bytes)),
		// Of a training run's checkpoints, the latest.
		text.CompareNaturally(b.path, a.path),
	)
}

// roughly keeps seven bits of a size, so that a longer header does not outrank a later checkpoint.
func roughly(bytes int64) int64 {
	dropped := max(0, bits.Len64(uint64(bytes))-7)
	return bytes >> dropped << dropped
}

// demerits are the reasons to pass a checkpoint over, the weightiest first.
func (c *catalogue) demerits(of *candidate) []int {
	usualStem := slices.Index(usualStems, of.stem)
	if usualStem < 0 {
		usualStem = len(usualStems) + oneIf(!of.isIndex)
	}
	return []int{
		oneIf(accessory.MatchString(of.stem) && !strings.Contains(of.stem, "optimized")),
		oneIf(strings.EqualFold(path.Ext(of.path), ".bin") && !strings.Contains(of.stem, "model")), // may be any bytes at all
		oneIf(!c.isMainComponent(of)),
		strings.Count(of.path, "/"),
		of.preference,
		usualStem,
		oneIf(of.variant != ""),
		oneIf(of.isIndex || of.shards > 0),
	}
}

func (c *catalogue) isMainComponent(of *candidate) bool {
	pipeline := path.Join(path.Dir(of.folder()), "model_index.json")
	return slices.Contains(mainComponents, path.Base(of.folder())) && c.has(pipeline)
}

func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// choose returns the checkpoint that the user named, or else the default of the folder that they named.
func (c *catalogue) choose(ctx context.Context) (*candidate, error) {
	var inFolder []*candidate
	for _, one := range c.candidates {
		if one.path == c.within || one.hasShards(c.within) || (one.isSplitGGUF() && slices.Contains(one.files, c.within)) {
			return one, nil
		}
		if c.holds(one.path) {
			inFolder = append(inFolder, one)
		}
	}
	if len(inFolder) > 0 {
		return c.namedByConfig(ctx, inFolder), nil
	}
	if c.within == "" || slices.ContainsFunc(c.entries, func(entry storage.Entry) bool { return c.holds(entry.Path) }) {
		return c.byContent(ctx)
	}
	// Its content will tell what it is.
	named := &candidate{path: c.within, isIndex: strings.EqualFold(path.Ext(c.within), ".json")}
	if !named.isIndex {
		named.files = []string{c.within}
	}
	c.candidates = append(c.candidates, named)
	return named, nil
}

func (c *catalogue) holds(file string) bool {
	return c.within == "" || strings.HasPrefix(file, c.within+"/")
}

// namedByConfig follows transformers, which lets the config name the file to load.
func (c *catalogue) namedByConfig(ctx context.Context, ranked []*candidate) *candidate {
	if len(ranked) == 1 {
		return ranked[0]
	}
	var config struct {
		Weights string `json:"transformers_weights"`
	}
	if file, _ := c.openCompanion(ctx, ranked[0].folder(), configFile); file != nil {
		_, _ = readJSON(ctx, file, &config) // it is read again, and complained of, once there is a checkpoint
	}
	for _, one := range ranked {
		if one.path == path.Join(ranked[0].folder(), config.Weights) {
			return one
		}
	}
	return ranked[0]
}

// byContent looks into the largest files of a folder in which no name suggests weights, such as Ollama's blobs.
func (c *catalogue) byContent(ctx context.Context) (*candidate, error) {
	const mostExamined = 16
	inFolder := slices.DeleteFunc(slices.Clone(c.entries), func(entry storage.Entry) bool { return !c.holds(entry.Path) })
	slices.SortStableFunc(inFolder, func(a, b storage.Entry) int { return cmp.Compare(b.Size, a.Size) })
	known := len(c.candidates)
	for _, entry := range inFolder[:min(len(inFolder), mostExamined)] {
		if file, err := c.tree.Open(ctx, entry.Path); err == nil && !notWeights.MatchString(entry.Path) {
			if _, err := containerOf(ctx, file); err == nil {
				c.candidates = append(c.candidates, &candidate{path: entry.Path, files: []string{entry.Path}, bytes: entry.Size})
			}
		}
	}
	if len(c.candidates) == known {
		return nil, c.noWeights()
	}
	return c.candidates[known], nil
}

func (c *catalogue) noWeights() error {
	subject := c.name(c.within)
	if c.stale != nil {
		reason := fault.From(c.stale)
		return fault.New(subject, "no weights are cached (%s)", reason.Cause).WithCure("%s", reason.Cure)
	}
	for _, entry := range c.entries {
		if c.holds(entry.Path) && IsRunFile(entry.Path) {
			return fault.New(subject, "holds no weights, but the runtime trace %s", entry.Path).WithCure("name that file")
		}
	}
	return fault.New(subject, "holds no weights in a format that tmorph reads (%s)", formatNames()).
		WithCure("name the folder that holds the weights, or the file itself")
}

// absorb gives a checkpoint the files that it names, which are then no checkpoints of their own.
func (c *catalogue) absorb(owner *candidate, files []string) {
	named := map[string]bool{}
	for _, file := range files {
		named[file] = true
	}
	owner.files, owner.bytes = files, 0
	for _, entry := range c.entries {
		if named[entry.Path] {
			owner.bytes += entry.Size
		}
	}
	c.candidates = slices.DeleteFunc(c.candidates, func(other *candidate) bool {
		return other != owner && !other.isIndex && !slices.ContainsFunc(other.files, func(file string) bool { return !named[file] })
	})
}

func (c *catalogue) choices() []Choice {
	choices := make([]Choice, len(c.candidates))
	for i, one := range c.candidates {
		choices[i] = Choice{Ref: c.ref(one.path), Label: one.path}
		if one.bytes > 0 {
			choices[i].Detail = humanize.IBytes(uint64(one.bytes))
		}
		if len(one.files) > 1 {
			choices[i].Detail += fmt.Sprintf(" in %d files", len(one.files))
		}
	}
	return choices
}

// label names a checkpoint briefly: a file called "model" goes by its folder or repository.
func (c *catalogue) label(of *candidate) string {
	place := path.Join(c.title, of.folder())
	switch {
	case slices.Contains(usualStems, of.stem) && of.variant == "":
		return place
	case slices.Contains(usualStems, of.stem) || c.commit != "":
		return place + "/" + path.Base(of.path)
	}
	return path.Base(of.path)
}
