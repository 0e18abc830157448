package checkpoint

import (
	"context"
	"path"
	"strings"

	"github.com/dustin/go-humanize"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
)

// largestSmallFile is several times the largest tokenizer in use.
const largestSmallFile = largestTokenizer

// SmallFile reads a whole file, and downloads it first if it must.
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
	if file.Size() > largestSmallFile {
		return nil, fault.New(file.Name(), "too large for a file that goes with the weights (the limit is %s)",
			humanize.IBytes(largestSmallFile)).WithCure("check that it is what its name says")
	}
	data := make([]byte, file.Size())
	if err := file.ReadAt(ctx, data, 0); err != nil {
		return nil, err
	}
	if impostor := format.Impostor(file.Name(), data); impostor != nil && len(data) > 0 {
		return nil, impostor
	}
	return data, nil
}
