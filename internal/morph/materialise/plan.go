package materialise

import "tensormorph/internal/morph/form"

// DefaultShardSize is what transformers and mergekit call "5GB".
const DefaultShardSize = 5_000_000_000

// Layout says which files hold a model's weights.
type Layout struct {
	Shards []Shard
	// Tensors counts those that are written.
	Tensors int
	// Bytes is the size of the shards and their index.
	Bytes int64
}

// Shard is one safetensors file.
type Shard struct {
	Name  string
	Bytes int64
}

// Plan reads no values. A shardSize of 0 stands for DefaultShardSize.
func Plan(m *form.Model, shardSize int64) Layout { return Layout{} }
