package checkpoint

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

const weightMapKey = "weight_map"

// shardIndex is a model.safetensors.index.json.
type shardIndex struct {
	file storage.File
	// written has the name of each tensor's shard as the index spells it, and paths what each spelling means in the tree.
	written *text.Table[string]
	paths   map[string]string
}

func (c *catalogue) readIndex(ctx context.Context, indexPath string) (*shardIndex, error) {
	file, err := c.tree.Open(ctx, indexPath)
	if err != nil {
		return nil, err
	}
	data, err := indexLimit.Read(ctx, file)
	if err != nil {
		return nil, err
	}
	index := &shardIndex{file: file, written: plainWeightMap(data), paths: map[string]string{}}
	if index.written == nil {
		if index.written, err = anyWeightMap(file, data); err != nil {
			return nil, err
		}
	}
	if index.written.Len() == 0 {
		return nil, fault.New(file.Name(), "not a shard index, since it has no weight_map with tensors in it").
			WithCure("name the model's folder or its file of weights")
	}
	last := ""
	for _, written := range index.written.All() {
		if len(index.paths) > 0 && (written == last || index.paths[written] != "") {
			continue
		}
		if index.paths[written], err = pathBeside(indexPath, file, written); err != nil {
			return nil, err
		}
		last = written
	}
	return index, nil
}

// plainWeightMap gives what anyWeightMap would, or nil.
func plainWeightMap(data []byte) *text.Table[string] {
	// Each tensor has a comma, and takes some bytes.
	const leastEntry = 16
	written := text.NewTable[string](min(bytes.Count(data, []byte(",")), len(data)/leastEntry, indexLimit.Values) + 1)
	reader := format.NewPlainJSON(data)
	for key := range reader.Keys() {
		switch key {
		case weightMapKey:
			for name := range reader.Keys() {
				shard, _ := written.At(name)
				*shard = reader.Text()
			}
		case "metadata":
			reader.Delegate(func(decoder *json.Decoder) error { return decoder.Decode(new(json.RawMessage)) })
		default:
			return nil
		}
	}
	if !reader.Done() {
		return nil
	}
	return written
}

func anyWeightMap(file storage.File, data []byte) (*text.Table[string], error) {
	var parsed struct {
		WeightMap map[string]string `json:"weight_map"`
	}
	if _, err := decodeJSON(file, data, indexLimit, &parsed); err != nil {
		return nil, err
	}
	written := text.NewTable[string](len(parsed.WeightMap))
	for name, spelling := range parsed.WeightMap {
		shard, _ := written.At(name)
		*shard = spelling
	}
	return written, nil
}

func (x *shardIndex) shards() []string { return slices.Compact(slices.Sorted(maps.Values(x.paths))) }

// agreesWith reports whether the index lists the tensors of the shards, each once and in its place, and no others.
func (x *shardIndex) agreesWith(shards []shard) bool {
	count := 0
	for _, one := range shards {
		if one.err != nil {
			return false
		}
		checked := ""
		for i := range one.contents.Tensors {
			written, listed := x.written.Get(one.contents.Tensors[i].Name)
			if !listed || (written != checked && x.paths[written] != one.path) {
				return false
			}
			checked = written
		}
		count += len(one.contents.Tensors)
	}
	return count == x.written.Len()
}

// shardOf maps each tensor to a path in the tree.
func (x *shardIndex) shardOf() map[string]string {
	shardOf := make(map[string]string, x.written.Len())
	for name, written := range x.written.All() {
		shardOf[name] = x.paths[written]
	}
	return shardOf
}
