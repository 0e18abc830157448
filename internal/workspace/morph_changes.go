package workspace

import (
	"cmp"
	"context"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/recipefile"
)

// RecipeChanges are what a command line says beside a recipe.
type RecipeChanges struct {
	// Inputs take the place of those with their names, and have no pin.
	Inputs map[string]string
	// Repin drops all pins, so that each input is opened as it is now.
	Repin bool
	// DType and ShardSize replace the recipe's, unless they are zero.
	DType     string
	ShardSize int64
	// Seed, unless it is nil, is for the random nodes that have none, and replaces that of a mergekit file.
	Seed *int64
	// IsDryRun says that nothing large may be hashed.
	IsDryRun bool
}

// OpenRecipe opens a morph that is to be written, and refuses any other model.
func (w *Workspace) OpenRecipe(ctx context.Context, ref string, changes RecipeChanges) (*Model, error) {
	ref = checkpoint.Unwrap(ref)
	if info, err := os.Stat(ref); err == nil && info.IsDir() {
		problem := fault.New(ref, "this is a folder, not a recipe").WithCure("name a mergekit YAML file or a recipe.json")
		if own := filepath.Join(ref, recipe.FileName); exists(own) {
			return nil, problem.WithCure("to make it again, name %s", own)
		}
		return nil, problem
	}
	source, err := recipefile.Read(ctx, ref)
	if err != nil {
		return nil, err
	}
	if source.Recipe, err = changes.applyTo(changes.seeded(source)); err != nil {
		return nil, err
	}
	source.IsToBeWritten = !changes.IsDryRun
	fresh, err := w.loadMorph(ctx, source)
	if err != nil {
		return nil, err
	}
	// It is not what its reference opens.
	w.mu.Lock()
	defer w.mu.Unlock()
	w.morphs.unlisted = append(w.morphs.unlisted, fresh)
	return fresh, nil
}

// seeded is a copy of the recipe in which every random node has a seed.
func (c RecipeChanges) seeded(source *recipefile.Source) *recipe.Recipe {
	if c.Seed == nil {
		return withSeeds(source.Recipe, 0)
	}
	r := withSeeds(source.Recipe, *c.Seed)
	if !source.IsMergekit {
		return r
	}
	// A mergekit file's nodes count up from its one seed.
	var seeds []*int64
	least := int64(math.MaxInt64)
	for _, node := range r.Nodes {
		if node.Seed != nil {
			seeds, least = append(seeds, node.Seed), min(least, *node.Seed)
		}
	}
	for _, seed := range seeds {
		*seed += *c.Seed - least
	}
	return r
}

func (c RecipeChanges) applyTo(r *recipe.Recipe) (*recipe.Recipe, error) {
	names := slices.Sorted(maps.Keys(r.Inputs))
	for _, name := range slices.Sorted(maps.Keys(c.Inputs)) {
		if !slices.Contains(names, name) {
			return nil, fault.New(name, "the recipe has no such input").WithCure("name one of %s", strings.Join(names, ", "))
		}
		r.Inputs[name] = recipe.Input{Model: checkpoint.Unwrap(c.Inputs[name])}
	}
	if c.Repin {
		for name, input := range r.Inputs {
			r.Inputs[name] = recipe.Input{Model: input.Model}
		}
	}
	r.Output.DType, r.Output.ShardSize = cmp.Or(c.DType, r.Output.DType), cmp.Or(c.ShardSize, r.Output.ShardSize)
	return r.Absolute("."), nil
}
