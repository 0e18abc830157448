package checkpoint

import (
	"cmp"
	"context"
	"fmt"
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
	trainingState  = regexp.MustCompile(`(?i)optimizer|scheduler|rng_state`)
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
		cmp.Compare(b.bytes, a.bytes),
		// Of a training run's checkpoints, the latest.
		text.CompareNaturally(b.path, a.path),
	)
}

// demerits are the reasons to pass a checkpoint over, the weightiest first.
func (c *catalogue) demerits(of *candidate) []int {
	usualStem := slices.Index(usualStems, of.stem)
	if usualStem < 0 {
		usualStem = len(usualStems) + oneIf(!of.isIndex)
	}
	return []int{
		oneIf(trainingState.MatchString(of.stem)),
		oneIf(!c.isMainComponent(of)),
		strings.Count(of.path, "/"),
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
		if one.path == c.within {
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
		return nil, c.noWeights()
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
	config, _ := c.readConfig(ctx, ranked[0].folder())
	name, _ := config.values["transformers_weights"].(string)
	for _, one := range ranked {
		if one.path == path.Join(ranked[0].folder(), name) {
			return one
		}
	}
	return ranked[0]
}

func (c *catalogue) noWeights() error {
	subject := c.name(c.within)
	if c.stale != nil {
		reason := fault.From(c.stale)
		return fault.New(subject, "no weights are cached (%s)", reason.Cause).WithCure("%s", reason.Cure)
	}
	for _, entry := range c.entries {
		if c.holds(entry.Path) && isOtherWeightFile(entry.Path) {
			return fault.New(subject, "holds %s but no safetensors file, which is the format that tmorph reads", entry.Path).
				WithCure("open a safetensors copy of the model")
		}
	}
	return fault.New(subject, "holds no safetensors file").
		WithCure("name the folder that holds the weights, or the file itself")
}

// absorb gives an index the files that it names, which are then no checkpoints of their own.
func (c *catalogue) absorb(index *candidate, files []string) {
	named := map[string]bool{}
	for _, file := range files {
		named[file] = true
	}
	index.files, index.bytes = files, 0
	for _, entry := range c.entries {
		if named[entry.Path] {
			index.bytes += entry.Size
		}
	}
	c.candidates = slices.DeleteFunc(c.candidates, func(other *candidate) bool {
		return !other.isIndex && !slices.ContainsFunc(other.files, func(file string) bool { return !named[file] })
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
