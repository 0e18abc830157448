package materialise

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"tensormorph/internal/format/safetensors"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/text"
)

// DefaultShardSize is what transformers and mergekit call "5GB".
const DefaultShardSize = 5_000_000_000

const (
	indexName = "model.safetensors.index.json"
	// A lone shard has the name that programs which know no index look for.
	loneShardName = "model.safetensors"
	adapterName   = "adapter_model.safetensors"
)

// Layout says which files hold a model's weights.
type Layout struct {
	Shards []Shard
	// Tensors counts those that are written.
	Tensors int
	// Bytes is the size of the shards and their index.
	Bytes int64

	index []byte // nil for an adapter
}

// Shard is one safetensors file.
type Shard struct {
	Name  string
	Bytes int64

	header  []byte
	tensors []placed
}

// placed is a tensor with the offset of its values in its shard.
type placed struct {
	form.Tensor
	offset int64
}

func slotOf(t form.Tensor) safetensors.Slot {
	return safetensors.Slot{Name: t.Name, DType: t.WrittenAs, Shape: t.Tensor.Shape()}
}

// Plan reads no values. A shardSize of 0 stands for DefaultShardSize. A tensor that is larger has a shard to itself.
func Plan(m *form.Model, shardSize int64) Layout {
	tensors := slices.DeleteFunc(slices.Clone(m.Tensors), func(t form.Tensor) bool { return t.Derived })
	slices.SortFunc(tensors, func(a, b form.Tensor) int {
		return cmp.Or(text.CompareNaturally(a.Name, b.Name), cmp.Compare(a.Name, b.Name))
	})
	metadata := map[string]string{}
	maps.Copy(metadata, m.Metadata)
	metadata["format"] = "pt"

	layout := Layout{Tensors: len(tensors)}
	if m.IsAdapter {
		layout.Shards = []Shard{newShard(adapterName, tensors, metadata)} // PEFT reads no index
	} else {
		groups := groupBySize(tensors, cmp.Or(shardSize, DefaultShardSize))
		for i, group := range groups {
			layout.Shards = append(layout.Shards, newShard(shardName(i, len(groups)), group, metadata))
		}
		layout.index = indexOf(layout.Shards)
	}
	layout.Bytes = int64(len(layout.index))
	for _, shard := range layout.Shards {
		layout.Bytes += shard.Bytes
	}
	return layout
}

func shardName(i, count int) string {
	if count == 1 {
		return loneShardName
	}
	return fmt.Sprintf("model-%05d-of-%05d.safetensors", i+1, count)
}

func groupBySize(tensors []form.Tensor, limit int64) (groups [][]form.Tensor) {
	var filled int64
	for _, t := range tensors {
		bytes := slotOf(t).Bytes()
		if len(groups) == 0 || filled+bytes > limit {
			groups, filled = append(groups, nil), 0
		}
		last := len(groups) - 1
		groups[last], filled = append(groups[last], t), filled+bytes
	}
	return groups
}

func newShard(name string, tensors []form.Tensor, metadata map[string]string) Shard {
	// The format allows no padding, so only putting the widest types first aligns every value.
	slices.SortStableFunc(tensors, func(a, b form.Tensor) int { return b.WrittenAs.Bits() - a.WrittenAs.Bits() })
	slots := make([]safetensors.Slot, len(tensors))
	for i, t := range tensors {
		slots[i] = slotOf(t)
	}
	header := safetensors.Header(slots, metadata)
	shard := Shard{Name: name, Bytes: int64(len(header)), header: header}
	for i, t := range tensors {
		shard.tensors = append(shard.tensors, placed{Tensor: t, offset: shard.Bytes})
		shard.Bytes += slots[i].Bytes()
	}
	return shard
}

func indexOf(shards []Shard) []byte {
	var total int64
	shardOf := map[string]string{}
	for _, shard := range shards {
		total += shard.Bytes - int64(len(shard.header))
		for _, t := range shard.tensors {
			shardOf[t.Name] = shard.Name
		}
	}
	index := map[string]any{"metadata": map[string]int64{"total_size": total}, "weight_map": shardOf}
	encoded, _ := json.MarshalIndent(index, "", "  ") // texts and whole numbers always encode
	return append(encoded, '\n')
}
