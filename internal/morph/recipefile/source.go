// Package recipefile tells which references are recipes, and reads one from a recipe.json, a mergekit file or a draft.
package recipefile

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/mergekit"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// Source is a recipe as it was read, with absolute paths.
type Source struct {
	Recipe *recipe.Recipe
	Ref    string
	// Path is the recipe.json that it came from, or that a draft would be saved to. It is empty if there is none.
	Path string
	// File is closed, and only tells whether what was read has changed since. It is nil for a draft.
	File                *storage.LocalFile
	Notices             []error
	IsDraft, IsMergekit bool
	// IsToBeWritten says that pins are worth checking whatever that costs.
	IsToBeWritten bool
	// nested counts the recipes that were opened for this one, at any depth, if it is the outermost.
	nested *atomic.Int64
}

// Read takes a file or a draft.
func Read(ctx context.Context, ref string) (*Source, error) {
	if isDraftRef(ref) {
		r, path, err := recipe.ParseDraft(ref)
		return &Source{Recipe: r, Ref: ref, Path: path, IsDraft: true}, err
	}
	if checkpoint.IsAddress(ref) {
		// This names no subject, since an address may hold a signature.
		return nil, fault.New("", "a recipe is not read from an address").WithCure("download it first; its inputs may stay remote")
	}
	path, err := storage.Absolute(ref)
	if err != nil {
		return nil, storage.Explain(ref, err)
	}
	file, err := storage.OpenLocal(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if file.Size() > recipe.LargestFile || checkpoint.IsModelFile(filepath.Base(path)) && !Holds(path) {
		return nil, fault.New(ref, "this is no recipe, which is JSON or YAML of at most %s", humanize.IBytes(recipe.LargestFile)).
			WithCure("name a recipe.json or a mergekit YAML file")
	}
	data := make([]byte, file.Size())
	if err := file.ReadAt(ctx, data, 0); err != nil {
		return nil, err
	}
	source, err := Parse(ref, data, path)
	if err != nil {
		return nil, err
	}
	source.Ref, source.File = path, file
	return source, nil
}

// Parse reads JSON or mergekit's YAML. Relative paths start beside path, or for "" in the working folder.
func Parse(name string, data []byte, path string) (*Source, error) {
	folder := Home(path)
	if recipe.IsRecipe(data) || !IsYAML(name) && bytes.HasPrefix(bytes.TrimSpace(text.ToUTF8(data)), []byte("{")) {
		r, err := recipe.Parse(name, data)
		if err != nil {
			return nil, err
		}
		return &Source{Recipe: r.Absolute(folder), Path: path}, nil
	}
	r, notices, err := mergekit.Parse(name, data)
	if err != nil {
		return nil, err
	}
	r.Name = cmp.Or(r.Name, nameOfRecipe(path))
	return &Source{Recipe: r.Absolute(folder), Notices: notices, IsMergekit: true}, nil
}

// Home is the folder at which a recipe's paths start. That is where the file really lies, so that it means the same
// under any link, unless the link leads into a store of content, whose names have no extension.
func Home(path string) string {
	if target := storage.FollowLink(path); path != "" && HasExtension(target) {
		return filepath.Dir(target)
	}
	return filepath.Dir(path)
}

// nameOfRecipe is its file's, or its folder's if the file has the name that every output gives it.
func nameOfRecipe(path string) string {
	switch name := filepath.Base(path); {
	case path == "":
		return ""
	case name == recipe.FileName:
		return filepath.Base(filepath.Dir(path))
	default:
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
}

// Label is what the morph is called.
func (s *Source) Label() string { return cmp.Or(s.Recipe.Name, nameOfRecipe(s.Path), "morph") }

// ConcealInputs keeps signed addresses out of all that is made from the recipe.
func (s *Source) ConcealInputs(conceal func(ref string) string) {
	for name, input := range s.Recipe.Inputs {
		if concealed := conceal(input.Model); concealed != input.Model {
			input.Model = concealed
			if s.Recipe.Inputs[name] = input; s.IsDraft {
				s.Ref = s.AsDraft().Ref
			}
		}
	}
}

// AsDraft is the same recipe, as something that no file holds.
func (s *Source) AsDraft() *Source {
	return &Source{Recipe: s.Recipe, Ref: recipe.DraftRef(s.Recipe, s.Path), Path: s.Path, Notices: s.Notices, IsDraft: true}
}
