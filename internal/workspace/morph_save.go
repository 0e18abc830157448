package workspace

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/materialise"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/storage"
)

// ErrExists is wrapped by the refusal to overwrite something that the user may choose to replace.
var ErrExists = materialise.ErrExists

// SaveMorph writes a morph's recipe to a file, which for "" is its own, and opens that in the place of a draft.
func (m *Model) SaveMorph(ctx context.Context, request api.SaveRequest) (api.MorphOutcome, error) {
	if err := m.requireMorph(); err != nil {
		return api.MorphOutcome{}, err
	}
	own := m.morphing.source.Path
	path := cmp.Or(request.Path, own)
	if path == "" {
		return api.MorphOutcome{}, fault.New(m.Label, "the recipe has no file yet").WithCure("name one")
	}
	// The recipe beside an output says how those weights were made, so it is never changed in passing.
	isRecord := filepath.Base(own) == recipe.FileName && isOutput(filepath.Dir(own))
	isOwn := !isRecord && storage.IsSameFile(checkpoint.Unwrap(path), own)
	path, err := m.SaveRecipe(ctx, path, request.Replace || isOwn, false)
	if err != nil {
		return api.MorphOutcome{}, err
	}
	fresh, err := m.workspace.load(ctx, path)
	if err != nil {
		return api.MorphOutcome{}, err
	}
	saved := m.workspace.succeed(fresh, m.ID())
	m.workspace.addRecent(saved.asChoice())
	return saved.outcome(ctx)
}

// SaveRecipe writes the recipe with its seeds and pins, hashing the inputs if need be, and returns the absolute path.
// It replaces nothing but a recipe.
func (m *Model) SaveRecipe(ctx context.Context, path string, replace, repin bool) (string, error) {
	defer m.morphing.hold(m.workspace)()
	path, err := storage.Absolute(checkpoint.Unwrap(path))
	if err != nil {
		return "", storage.Explain(path, err)
	}
	if err := m.CheckRecipePath(path, replace); err != nil {
		return "", err
	}
	pinned, err := m.morphing.pinned(ctx, repin)
	if err != nil {
		return "", err
	}
	if err := storage.WriteAtomic(storage.FollowLink(path), recipe.Marshal(pinned.RelativeTo(recipefile.Home(path)))); err != nil {
		return "", storage.CannotWrite(path, err)
	}
	return path, nil
}

// CheckRecipePath refuses a path as SaveRecipe would.
func (m *Model) CheckRecipePath(path string, replace bool) error {
	if recipefile.IsYAML(path) || IsProject(path) || checkpoint.IsModelFile(filepath.Base(path)) {
		return fault.New(path, "a recipe is saved as JSON").WithCure("end the name in .json")
	}
	_, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return storage.Explain(path, err)
	case !recipefile.Holds(path):
		return fault.New(path, "this exists, and is not a recipe").WithCure("name another file")
	case recipe.IsNewer(storage.Peek(path, recipe.LargestFile)):
		return fault.New(path, "this recipe is of a newer version, so it is not replaced").WithCure("name another file")
	case m.morphing.hasInputFile(path):
		return fault.New(path, "this recipe is an input of the morph").WithCure("name another file")
	case !replace:
		return fault.New(path, "this recipe exists").WithCure("name another file, or replace it").Wrapping(ErrExists)
	}
	return nil
}

func (made *morphing) hasInputFile(path string) bool {
	return slices.ContainsFunc(made.inputs, func(input morphInput) bool {
		return slices.ContainsFunc(input.Companions, func(file storage.File) bool { return storage.IsSameFile(file.Name(), path) })
	})
}
