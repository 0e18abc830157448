package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
)

// shard is one weight file. It has either contents or the reason why not.
type shard struct {
	path     string
	file     storage.File
	external map[string]storage.File // the files that it names, by path
	format   string
	contents *format.Contents
	err      error
}

// pathBeside returns the path in the tree of a file that another one names.
func pathBeside(namerPath string, namer storage.File, written string) (string, error) {
	relative := strings.ReplaceAll(written, `\`, "/")
	if !filepath.IsLocal(relative) || slices.Contains(strings.Split(relative, "/"), "..") {
		return "", fault.New(namer.Name(), "names the file %q, which lies outside the model's folder", written).
			WithCure("keep a model's files together, and name them by file name alone")
	}
	return path.Join(path.Dir(namerPath), relative), nil
}

// readShards reads the headers of a checkpoint's files. One that is absent or damaged leaves the others usable.
func (c *catalogue) readShards(
	ctx context.Context, scheduler *schedule.Scheduler, of *candidate, spool *storage.Spool,
) ([]shard, error) {
	shards := make([]shard, len(of.files))
	err := schedule.ForEach(ctx, schedule.Transfers, len(shards), func(ctx context.Context, i int) error {
		return scheduler.Transfer(ctx, func() error {
			one := &shards[i]
			one.path = of.files[i]
			if of.isIndex {
				one.file, one.err = c.openNamed(ctx, one.path, of.path, "shard")
			} else {
				one.file, one.err = c.tree.Open(ctx, one.path)
			}
			if one.err == nil {
				one.file = watch(one.file)
				one.err = c.readContents(ctx, one, spool)
				if one.err != nil && ctx.Err() == nil {
					distrustFetched(one.file)
				}
			}
			// A network that fails is not damage, and would fail for every other shard too.
			return cmp.Or(networkFailure(one.file), ctx.Err())
		})
	})
	return shards, err
}

func (c *catalogue) readContents(ctx context.Context, one *shard, spool *storage.Spool) error {
	container, err := containerOf(ctx, one.file)
	if err != nil {
		return err
	}
	one.format, one.external = container.Name, map[string]storage.File{}
	beside := func(ctx context.Context, relative string) (storage.File, error) {
		named, err := pathBeside(one.path, one.file, relative)
		if err == nil && one.external[named] == nil {
			var file storage.File
			if file, err = c.openNamed(ctx, named, one.path, "file"); err == nil {
				one.external[named] = file
			}
		}
		return one.external[named], err
	}
	one.contents, err = container.Read(ctx, format.Source{File: one.file, Beside: beside, Spool: spool})
	return err
}

// openNamed opens a file that the model, and not the user, has named.
func (c *catalogue) openNamed(ctx context.Context, file, namedBy, what string) (storage.File, error) {
	if confiner, ok := c.tree.(storage.Confiner); ok {
		if err := confiner.Confine(file, namedBy); err != nil {
			return nil, err
		}
	}
	opened, err := c.tree.Open(ctx, file)
	if errors.Is(err, fs.ErrNotExist) && !c.has(file) {
		return nil, fault.New(c.name(file), "this %s is missing, though %s names it", what, path.Base(namedBy)).
			WithCure("download or copy it into the folder").Wrapping(err)
	}
	return opened, err
}
