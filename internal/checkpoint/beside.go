package checkpoint

import (
	"context"
	"path"
	"strings"

	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

var (
	smallFileLimit = storage.Limit{Of: "a file that goes with the weights", Bytes: largestTokenizer}
	// loadedAsText are the kinds of file that transformers reads, and only in UTF-8 without a mark.
	loadedAsText = []string{"*.json", "*.jinja", "vocab.txt", "merges.txt"}
)

// SmallFile reads a whole file, and downloads it first if it must. Text comes as UTF-8.
type SmallFile func(ctx context.Context) ([]byte, error)

// Inventory is what the Graph was built from. The caller must not change its lists and maps.
func (c *Checkpoint) Inventory() model.Inventory { return c.inventory }

// beside lists the files in the weights' folder and under it. It opens none.
func (c companions) beside() map[string]SmallFile {
	folder := c.folder
	if path.Base(folder) == onnxFolder && !c.place.has(path.Join(folder, configFile)) {
		folder = path.Dir(folder)
	}
	prefix := strings.TrimPrefix(path.Clean(folder)+"/", "./")
	files := map[string]SmallFile{}
	for _, entry := range c.place.entries {
		if name, isUnder := strings.CutPrefix(entry.Path, prefix); isUnder {
			// Loaders look for tokenizer.json, so that is what a tokenizer.JSON is passed on as.
			if lower := lowerExtension(entry.Path); lower != entry.Path && !c.place.has(lower) {
				name = lowerExtension(name)
			}
			files[name] = func(ctx context.Context) ([]byte, error) { return c.place.readSmall(ctx, entry.Path) }
		}
	}
	return files
}

func (c *catalogue) readSmall(ctx context.Context, inTree string) ([]byte, error) {
	file, err := c.tree.Open(ctx, inTree)
	if err != nil {
		return nil, err
	}
	data, err := smallFileLimit.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	if impostor := format.Impostor(file.Name(), data); impostor != nil && len(data) > 0 {
		return nil, impostor
	}
	if text.MatchesAny(loadedAsText, path.Base(lowerExtension(inTree))) {
		return text.ToUTF8(data), nil
	}
	return data, nil
}
