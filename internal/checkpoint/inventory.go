package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"

	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/model"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

const saveAgain = "if the folder mixes two versions of the model, download or save it again"

// inventory unites the tensors of a checkpoint's shards. Headers are the truth, and an index only points at them.
type inventory struct {
	entries []model.Entry
	// The two maps are made only if a name may stand twice, or the index be wrong.
	placeOf  map[string]int    // name → place in entries
	shardOf  map[string]string // name → the shard that holds it
	metadata map[string]string
	// config and operators are those of the first shard that has any.
	config    map[string]any
	operators *format.Operators
	findings  []format.Finding
}

// unite takes a nil index for shards that have none.
func unite(shards []shard, index *shardIndex) *inventory {
	all := &inventory{metadata: map[string]string{}}
	count := 0
	for _, one := range shards {
		if one.err == nil {
			count += len(one.contents.Tensors)
		}
	}
	all.entries = make([]model.Entry, 0, count)
	if index != nil && index.agreesWith(shards) || index == nil && len(shards) == 1 && shards[0].err == nil {
		for _, one := range shards {
			all.addFacts(one.contents)
			all.entries = append(all.entries, one.contents.Tensors...)
		}
		return all
	}
	all.placeOf, all.shardOf = make(map[string]int, count), make(map[string]string, count)
	for _, one := range shards {
		if one.err == nil {
			all.addShard(one)
		}
	}
	if index == nil {
		all.addLost(shards, nil)
		return all
	}
	listed := index.shardOf()
	all.addLost(shards, listed)
	all.checkAgainst(index.file, listed)
	return all
}

func (v *inventory) report(severity format.Severity, code format.Code, tensorName string, problem error) {
	finding := format.Finding{Severity: severity, Code: code, Fault: fault.From(problem), Tensor: tensorName}
	v.findings = append(v.findings, finding)
}

func (v *inventory) add(entry model.Entry, shard string) {
	v.placeOf[entry.Name], v.shardOf[entry.Name] = len(v.entries), shard
	v.entries = append(v.entries, entry)
}

func (v *inventory) addFacts(contents *format.Contents) {
	maps.Copy(v.metadata, contents.Metadata)
	v.findings = append(v.findings, contents.Findings...)
	v.operators = cmp.Or(v.operators, contents.Operators)
	if v.config == nil {
		v.config = contents.Config
	}
}

func (v *inventory) addShard(one shard) {
	v.addFacts(one.contents)
	var repeated []string
	for _, named := range one.contents.Tensors {
		place, seen := v.placeOf[named.Name]
		if !seen {
			v.add(named, one.path)
			continue
		}
		repeated = append(repeated, named.Name)
		first := v.entries[place].Tensor
		why := v.duplicate(one, []string{named.Name})
		v.entries[place].Tensor = tensor.NewUnreadable(first.DType(), first.Shape(), first.Cost().Bytes, why)
	}
	if len(repeated) > 0 {
		v.report(format.Damage, format.FileDamaged, repeated[0], v.duplicate(one, repeated))
	}
}

func (v *inventory) duplicate(in shard, names []string) error {
	return fault.New(in.file.Name(), "holds a duplicate of %s in %s, so the values are ambiguous",
		firstOf(names), path.Base(v.shardOf[names[0]])).WithCure(saveAgain)
}

// addLost lists what the index expects of the shards that cannot be read, so that it is marked and not just absent.
func (v *inventory) addLost(shards []shard, listed map[string]string) {
	expected := map[string][]string{}
	for name, shard := range listed {
		if _, found := v.placeOf[name]; !found {
			expected[shard] = append(expected[shard], name)
		}
	}
	var absent []shard
	for _, one := range shards {
		if one.err == nil {
			continue
		}
		slices.Sort(expected[one.path])
		for _, name := range expected[one.path] {
			v.add(model.Entry{Name: name, Tensor: tensor.NewUnreadable(tensor.Unknown, tensor.Shape{0}, 0, one.err)}, one.path)
		}
		if errors.Is(one.err, fs.ErrNotExist) {
			absent = append(absent, one)
		} else {
			v.report(format.Damage, format.FileDamaged, firstOrNone(expected[one.path]), one.err)
		}
	}
	if len(absent) > 0 {
		problem := *fault.From(absent[0].err)
		if len(absent) > 1 {
			problem.Cause += fmt.Sprintf(" (%d of the %d shards are missing)", len(absent), len(shards))
		}
		v.report(format.Damage, format.ShardMissing, firstOrNone(expected[absent[0].path]), &problem)
	}
}

func (v *inventory) checkAgainst(index storage.File, listed map[string]string) {
	var absent, misplaced, unlisted []string
	for name, shard := range listed {
		if holder, found := v.shardOf[name]; !found {
			absent = append(absent, name)
		} else if holder != shard {
			misplaced = append(misplaced, name)
		}
	}
	for name := range v.shardOf {
		if _, found := listed[name]; !found {
			unlisted = append(unlisted, name)
		}
	}
	warn := func(code format.Code, names []string, cause string) {
		if len(names) > 0 {
			slices.Sort(names)
			v.report(format.Warning, code, names[0], fault.New(index.Name(), cause, firstOf(names)).WithCure(saveAgain))
		}
	}
	warn(format.TensorMissing, absent, "lists %s, which no shard holds")
	warn(format.IndexMismatch, misplaced, "names the wrong shard for %s")
	warn(format.IndexMismatch, unlisted, "leaves out %s, which the shards hold")
}

func firstOrNone(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return names[0]
}

func firstOf(names []string) string {
	if len(names) == 1 {
		return fmt.Sprintf("the tensor %q", names[0])
	}
	return fmt.Sprintf("the tensor %q and %d more", names[0], len(names)-1)
}
