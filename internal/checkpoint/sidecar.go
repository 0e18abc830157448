package checkpoint

import (
	"context"
	"maps"
	"path"
	"strings"

	"tensormorph/internal/storage"
)

// Sidecar is the tile index that may lie beside a checkpoint, and the files that it would describe.
type Sidecar struct {
	// Name is that of the file, whether or not it is there: model.safetensors.tmindex.
	Name string
	// File is nil if there is none, or if it cannot be opened, which Err then tells.
	File storage.File
	Err  error
	// Folder is where the weights lie on this machine, or "" if they are in no plain folder.
	Folder string
	// Weights are the checkpoint's files, by their paths from their folder.
	Weights map[string]storage.File
}

// sidecarName is the same whether a checkpoint has one file or an index of many.
func sidecarName(checkpoint string) string {
	name := path.Base(checkpoint)
	if indexName.MatchString(name) {
		name = strings.Replace(strings.TrimSuffix(name, path.Ext(name)), ".index", "", 1)
	}
	return strings.ReplaceAll(name, "*", "all") + ".tmindex"
}

// sidecarOf reads nothing.
func (c *catalogue) sidecarOf(ctx context.Context, chosen *candidate, shards []shard) Sidecar {
	sidecar := Sidecar{Name: sidecarName(chosen.path), Weights: map[string]storage.File{}}
	if folder, isLocal := c.tree.(*storage.Folder); isLocal {
		sidecar.Folder = folder.Path(chosen.folder())
	}
	if inTree := path.Join(chosen.folder(), sidecar.Name); c.has(inTree) {
		sidecar.File, sidecar.Err = c.tree.Open(ctx, inTree)
	}
	inTree := map[string]storage.File{}
	for _, one := range shards {
		if one.err == nil {
			inTree[one.path] = one.file
			maps.Copy(inTree, one.external)
		}
	}
	for name, file := range inTree {
		if remote, isWatched := file.(*watched); isWatched {
			file = remote.File // which may know its time
		}
		sidecar.Weights[strings.TrimPrefix(name, chosen.folder()+"/")] = file
	}
	return sidecar
}
