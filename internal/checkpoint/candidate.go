package checkpoint

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"tensormorph/internal/format/gguf"
	"tensormorph/internal/storage"
)

var (
	// model.safetensors.index.json, with a variant such as fp16 on either side of "index".
	indexName = regexp.MustCompile(`(?i)^(.+)(\.safetensors|\.bin)(?:\.(\w+))?\.index(?:\.(\w+))?\.json$`)
	// model-00001-of-00004.safetensors, with a variant before or after the numbers.
	shardName = regexp.MustCompile(`(?i)^(.+[-_])(\d{2,6})([-_]of[-_](\d{2,6})(\.\w+)?\.\w+)$`)
	// model-*-of-00004.safetensors names all the shards of a set that has no index.
	shardGroup  = regexp.MustCompile(`(?i)[-_]\*[-_]of[-_]\d+(\.\w+)?\.\w+$`)
	variantName = regexp.MustCompile(`(?i)\.(b?f|fp|int)\d+\w*$|\.(non_)?ema$`)
	// What trainers and other runtimes leave beside weights, under the same extensions.
	notWeights = regexp.MustCompile(`(?i)(^|/)(training_args|scheduler|scaler|rng_state|openvino_|random_states)[^/]*$`)
)

// candidate is one checkpoint among a tree's files, as far as their names tell.
type candidate struct {
	// path is the file, the index, or the shards' name with * for their number.
	path    string
	isIndex bool
	files   []string // for an index, the shards that are named like it; the index has the last word
	shards  int      // how many files their names promise, or 0
	bytes   int64

	stem, variant string
	preference    int // of its format
}

// IsModelFile reports whether a file's name is that of weights or of a shard index.
func IsModelFile(name string) bool {
	return (isWeightFile(name) && !notWeights.MatchString(name)) || indexName.MatchString(name)
}

func (c *candidate) folder() string { return path.Dir(c.path) }

// isSplitGGUF is true of the one kind of shard that means nothing alone: only the first has the metadata.
func (c *candidate) isSplitGGUF() bool {
	return c.shards > 0 && c.preference >= 0 && byPreference[c.preference] == &gguf.Container
}

// hasShards reports whether a name with * for the number is that of the shards which an index speaks for.
func (c *candidate) hasShards(group string) bool {
	return c.isIndex && len(c.files) > 0 && candidateOf(c.files[0]).path == group
}

// firstMissingShard relies on the files being in order.
func (c *candidate) firstMissingShard() int {
	missing := 1
	for _, file := range c.files {
		if number, _ := strconv.Atoi(shardName.FindStringSubmatch(path.Base(file))[2]); number == missing {
			missing++
		}
	}
	return missing
}

// discover groups files into checkpoints. A repository often holds the same model twice, so they are never united.
func discover(entries []storage.Entry) []*candidate {
	type identity struct {
		folder, stem, variant string
		preference            int
	}
	var found []*candidate
	indexes := map[identity]*candidate{}
	for _, entry := range entries {
		if match := indexName.FindStringSubmatch(path.Base(entry.Path)); match != nil {
			index := &candidate{path: entry.Path, isIndex: true, preference: preferenceOf(match[2])}
			index.stem, index.variant = splitVariant(match[1])
			index.variant += match[3] + match[4]
			indexes[identity{index.folder(), index.stem, index.variant, index.preference}] = index
			found = append(found, index)
		}
	}
	groups := map[string]*candidate{}
	for _, entry := range entries {
		if !isWeightFile(entry.Path) || notWeights.MatchString(entry.Path) {
			continue
		}
		owner := candidateOf(entry.Path)
		if index := indexes[identity{owner.folder(), owner.stem, owner.variant, owner.preference}]; index != nil && owner.shards > 0 {
			owner = index
		} else if groups[owner.path] != nil {
			owner = groups[owner.path]
		} else {
			groups[owner.path] = owner
			found = append(found, owner)
		}
		owner.files = append(owner.files, entry.Path)
		owner.bytes += entry.Size
	}
	// mlx-lm writes an index even for a single file, and loaders take the file.
	return slices.DeleteFunc(found, func(one *candidate) bool {
		single, _, _ := strings.Cut(one.path, ".index.")
		return one.isIndex && len(one.files) == 0 && groups[single] != nil
	})
}

// candidateOf returns the checkpoint that a weight file belongs to, with no files yet.
func candidateOf(file string) *candidate {
	folder, name := path.Split(file)
	owner := &candidate{path: file, preference: preferenceOf(file)}
	match := shardName.FindStringSubmatch(name)
	if match == nil {
		owner.stem, owner.variant = splitVariant(strings.TrimSuffix(name, path.Ext(name)))
		return owner
	}
	owner.path = folder + match[1] + "*" + match[3]
	owner.shards, _ = strconv.Atoi(match[4])
	owner.stem, owner.variant = splitVariant(match[1][:len(match[1])-1])
	owner.variant += strings.TrimPrefix(match[5], ".")
	return owner
}

func splitVariant(name string) (stem, variant string) {
	suffix := variantName.FindString(name)
	return strings.TrimSuffix(name, suffix), strings.TrimPrefix(suffix, ".")
}
