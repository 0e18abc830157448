package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
)

// shardIndex is a model.safetensors.index.json.
type shardIndex struct {
	file    storage.File
	shardOf map[string]string // tensor → path in the tree
}

// shard is one weight file. It has either contents or the reason why not.
type shard struct {
	path     string
	file     storage.File
	contents *format.Contents
	err      error
}

func (c *catalogue) readIndex(ctx context.Context, indexPath string) (*shardIndex, error) {
	file, err := c.tree.Open(ctx, indexPath)
	if err != nil {
		return nil, err
	}
	var parsed struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if err := readJSON(ctx, file, &parsed); err != nil {
		return nil, err
	}
	if len(parsed.WeightMap) == 0 {
		return nil, fault.New(file.Name(), "not a shard index, since it has no weight_map with tensors in it").
			WithCure("name the model's folder or its .safetensors file")
	}
	for name, written := range parsed.WeightMap {
		relative := strings.ReplaceAll(written, `\`, "/")
		if !filepath.IsLocal(relative) || slices.Contains(strings.Split(relative, "/"), "..") {
			return nil, fault.New(file.Name(), "names the shard %q, which lies outside the model's folder", written).
				WithCure("keep the shards beside the index, and name them by file name alone")
		}
		parsed.WeightMap[name] = path.Join(path.Dir(indexPath), relative)
	}
	return &shardIndex{file: file, shardOf: parsed.WeightMap}, nil
}

func (x *shardIndex) shards() []string {
	return slices.Compact(slices.Sorted(maps.Values(x.shardOf)))
}

// readShards reads the headers of a checkpoint's files. One that is absent or damaged leaves the others usable.
func (c *catalogue) readShards(ctx context.Context, scheduler *schedule.Scheduler, of *candidate) ([]shard, error) {
	shards := make([]shard, len(of.files))
	err := schedule.ForEach(ctx, schedule.Transfers, len(shards), func(ctx context.Context, i int) error {
		return scheduler.Transfer(ctx, func() error {
			read := &shards[i]
			read.path = of.files[i]
			if read.file, read.err = c.openShard(ctx, of, read.path); read.err == nil {
				read.contents, read.err = safetensors.Read(ctx, read.file)
			}
			// A network that fails is not damage, and would fail for every other shard too.
			if read.err != nil && read.file != nil && read.file.Missing(storage.Span{Length: min(read.file.Size(), 1)}) > 0 {
				return read.err
			}
			return ctx.Err()
		})
	})
	return shards, err
}

func (c *catalogue) openShard(ctx context.Context, of *candidate, file string) (storage.File, error) {
	if confiner, ok := c.tree.(storage.Confiner); ok && of.isIndex {
		if err := confiner.Confine(file, of.path); err != nil {
			return nil, err
		}
	}
	opened, err := c.tree.Open(ctx, file)
	if errors.Is(err, fs.ErrNotExist) && of.isIndex && !c.has(file) {
		return nil, fault.New(c.name(file), "this shard is missing, though %s names it", path.Base(of.path)).
			WithCure("download or copy it into the folder").Wrapping(err)
	}
	return opened, err
}
