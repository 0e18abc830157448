package workspace

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/history"
	"tensormorph/internal/morph/mergekit"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const (
	largestRecipe = recipe.LargestFile
	// largestLikelyRecipe keeps the search for recipes from reading weights, indexes, tokenizers and data sets.
	largestLikelyRecipe = 256 << 10
	deepestNesting      = 32
	// mostNested counts a recipe as often as it is an input, which can double with each level.
	mostNested = 1000
)

// recipeSource is a recipe as it was read, with absolute paths.
type recipeSource struct {
	recipe *recipe.Recipe
	ref    string
	// path is the recipe.json that it came from, or that a draft would be saved to. It is empty if there is none.
	path string
	// file is closed, and only tells whether what was read has changed since. It is nil for a draft.
	file                *storage.LocalFile
	notices             []error
	isDraft, isMergekit bool
	// isToBeWritten says that pins are worth checking whatever that costs.
	isToBeWritten bool
	// nested counts the recipes that were opened for this one, at any depth, if it is the outermost.
	nested *atomic.Int64
}

func isYAML(path string) bool {
	return slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(filepath.Ext(path)))
}

func isDraftRef(ref string) bool { return recipe.IsDraft(ref) && !exists(ref) }

// isRecipeRef is true of a draft, of a mergekit file by its name, and of any file that holds a recipe.
func isRecipeRef(ref string) bool {
	if isDraftRef(ref) {
		return true
	}
	if isYAML(ref) {
		// One that is missing is no name on the Hub either.
		info, err := os.Stat(ref)
		return err != nil && !strings.Contains(ref, ":") || err == nil && !info.IsDir()
	}
	if checkpoint.IsModelFile(filepath.Base(ref)) {
		return holdsRecipe(ref, largestLikelyRecipe)
	}
	return holdsRecipe(ref, largestRecipe) || beginsAsRecipe(ref)
}

// beginsAsRecipe lets one that is too large be refused as a recipe, where it would be taken for a shard index.
func beginsAsRecipe(path string) bool {
	file, err := storage.OpenLocal(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, min(file.Size(), 1<<10))
	return file.ReadAt(context.Background(), start, 0) == nil && recipe.IsRecipe(start)
}

// holdsRecipe is true of a file of JSON that says that it is a recipe.
func holdsRecipe(path string, largest int64) bool {
	return recipe.IsRecipe(peek(path, largest))
}

// peek is the content of a small regular file, and nil for anything else.
func peek(path string, largest int64) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, _ := os.ReadFile(path)
	return data
}

// isListedRecipe tells the recipes in a folder from its other JSON and YAML files.
func isListedRecipe(path string) bool {
	if isYAML(path) {
		return bytes.Contains(text.ToUTF8(peek(path, largestLikelyRecipe)), []byte("merge_method"))
	}
	return holdsRecipe(path, largestLikelyRecipe)
}

func mayBeRecipe(name string) bool {
	return isYAML(name) || strings.EqualFold(filepath.Ext(name), ".json")
}

// refuseAdapterOnRecipe is nil unless a reference is RECIPE+ADAPTER.
func refuseAdapterOnRecipe(ref string) error {
	if parts := checkpoint.SplitAdapters(ref); len(parts) > 1 && isRecipeRef(parts[0]) {
		return fault.New(parts[0], "an adapter cannot be applied to a recipe").
			WithCure("apply it to one of the recipe's inputs, or write the morph first")
	}
	return nil
}

func readRecipe(ctx context.Context, ref string) (*recipeSource, error) {
	if isDraftRef(ref) {
		r, path, err := recipe.ParseDraft(ref)
		return &recipeSource{recipe: r, ref: ref, path: path, isDraft: true}, err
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
	if file.Size() > largestRecipe || checkpoint.IsModelFile(filepath.Base(path)) && !holdsRecipe(path, largestRecipe) {
		return nil, fault.New(ref, "this is no recipe, which is JSON or YAML of at most %s", humanize.IBytes(largestRecipe)).
			WithCure("name a recipe.json or a mergekit YAML file")
	}
	data := make([]byte, file.Size())
	if err := file.ReadAt(ctx, data, 0); err != nil {
		return nil, err
	}
	source, err := parseRecipe(ref, data, path)
	if err != nil {
		return nil, err
	}
	source.ref, source.file = path, file
	return source, nil
}

// parseRecipe reads JSON or mergekit's YAML. Relative paths start beside path, or for "" in the working folder.
func parseRecipe(name string, data []byte, path string) (*recipeSource, error) {
	folder := homeOfRecipe(path)
	if recipe.IsRecipe(data) || !isYAML(name) && bytes.HasPrefix(bytes.TrimSpace(text.ToUTF8(data)), []byte("{")) {
		r, err := recipe.Parse(name, data)
		if err != nil {
			return nil, err
		}
		return &recipeSource{recipe: r.Absolute(folder), path: path}, nil
	}
	r, notices, err := mergekit.Parse(name, data)
	if err != nil {
		return nil, err
	}
	r.Name = cmp.Or(r.Name, nameOfRecipe(path))
	return &recipeSource{recipe: r.Absolute(folder), notices: notices, isMergekit: true}, nil
}

// homeOfRecipe is the folder at which its paths start. That is where the file really lies, so that it means the same
// under any link, unless the link leads into a store of content, whose names have no extension.
func homeOfRecipe(path string) string {
	if target := storage.FollowLink(path); path != "" && mayBeRecipe(target) {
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

func (s *recipeSource) label() string { return cmp.Or(s.recipe.Name, nameOfRecipe(s.path), "morph") }

func (s *recipeSource) fileName() string {
	if s.file == nil {
		return "unsaved"
	}
	return filepath.Base(s.file.Name())
}

func (s *recipeSource) pinBudget() int64 {
	if s.isToBeWritten {
		return history.Whatever
	}
	return cheapHash
}

// concealInputs keeps signed addresses out of all that is made from the recipe.
func (s *recipeSource) concealInputs(w *Workspace) {
	for name, input := range s.recipe.Inputs {
		if concealed := w.Conceal(input.Model); concealed != input.Model {
			input.Model = concealed
			if s.recipe.Inputs[name] = input; s.isDraft {
				s.ref = s.asDraft().ref
			}
		}
	}
}

// asDraft is the same recipe, as something that no file holds.
func (s *recipeSource) asDraft() *recipeSource {
	return &recipeSource{recipe: s.recipe, ref: recipe.DraftRef(s.recipe, s.path), path: s.path, notices: s.notices, isDraft: true}
}

type nestingKey struct{}

// enter gives the context in which the recipe's inputs are opened. It refuses a recipe that is one of its own inputs.
func (s *recipeSource) enter(ctx context.Context) (context.Context, error) {
	outer, _ := ctx.Value(nestingKey{}).([]*recipeSource)
	nesting := append(slices.Clone(outer), s)
	if start := slices.IndexFunc(outer, s.hasFileOf); start >= 0 {
		var names []string
		for _, source := range nesting[start:] {
			names = append(names, source.fileName())
		}
		return nil, fault.New(s.ref, "it is its own input through the cycle %s", strings.Join(names, " → ")).
			WithCure("give one of those recipes another input")
	}
	if len(nesting) > deepestNesting {
		return nil, fault.New(s.label(), "recipes are nested more than %d deep", deepestNesting).WithCure("write one of the inner morphs first")
	}
	if len(outer) == 0 {
		s.nested = new(atomic.Int64)
	} else if outer[0].nested.Add(1) > mostNested {
		return nil, fault.New(outer[0].label(), "recipes are inputs within it more than %d times", mostNested).
			WithCure("write one of the inner morphs first")
	}
	return context.WithValue(ctx, nestingKey{}, nesting), nil
}

func (s *recipeSource) hasFileOf(other *recipeSource) bool {
	return s.file != nil && other.file != nil && storage.IsSameFile(s.file.Name(), other.file.Name())
}
