package recipefile

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// largestLikelyRecipe keeps the search for recipes from reading weights, indexes, tokenizers and data sets.
const largestLikelyRecipe = 256 << 10

// IsYAML goes by the name alone.
func IsYAML(path string) bool {
	return slices.Contains([]string{".yml", ".yaml"}, strings.ToLower(filepath.Ext(path)))
}

// HasExtension is true of the names that a recipe usually has.
func HasExtension(name string) bool {
	return IsYAML(name) || strings.EqualFold(filepath.Ext(name), ".json")
}

func isDraftRef(ref string) bool {
	if !recipe.IsDraft(ref) {
		return false
	}
	_, err := os.Stat(ref)
	return err != nil
}

// IsRef is true of a draft, of a mergekit file by its name, and of any file that holds a recipe.
func IsRef(ref string) bool {
	if isDraftRef(ref) {
		return true
	}
	if IsYAML(ref) {
		// One that is missing is no name on the Hub either.
		info, err := os.Stat(ref)
		return err != nil && !strings.Contains(ref, ":") || err == nil && !info.IsDir()
	}
	if checkpoint.IsModelFile(filepath.Base(ref)) {
		return holdsRecipe(ref, largestLikelyRecipe)
	}
	return holdsRecipe(ref, recipe.LargestFile) || beginsAsRecipe(ref)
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

// Holds is true of a file of JSON that says that it is a recipe.
func Holds(path string) bool { return holdsRecipe(path, recipe.LargestFile) }

func holdsRecipe(path string, largest int64) bool {
	return recipe.IsRecipe(storage.Peek(path, largest))
}

// IsListed tells the recipes in a folder from its other JSON and YAML files.
func IsListed(path string) bool {
	if IsYAML(path) {
		return bytes.Contains(text.ToUTF8(storage.Peek(path, largestLikelyRecipe)), []byte("merge_method"))
	}
	return holdsRecipe(path, largestLikelyRecipe)
}

// RefuseAdapter is nil unless a reference is RECIPE+ADAPTER.
func RefuseAdapter(ref string) error {
	if parts := checkpoint.SplitAdapters(ref); len(parts) > 1 && IsRef(parts[0]) {
		return fault.New(parts[0], "an adapter cannot be applied to a recipe").
			WithCure("apply it to one of the recipe's inputs, or write the morph first")
	}
	return nil
}
