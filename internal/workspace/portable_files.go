package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/portable"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/tensor"
)

// weightsOf lists the files of checkpoints in an order that does not depend on where they lie. It reads nothing.
func (w *Workspace) weightsOf(ctx context.Context, parts ...checkpoint.Part) (files []portable.Weights) {
	for _, part := range parts {
		for _, name := range slices.Sorted(maps.Keys(part.Sidecar.Weights)) {
			file := part.Sidecar.Weights[name]
			hash, _ := w.history.SHA256(ctx, file, false) // what is known costs nothing, and cannot fail
			files = append(files, portable.Weights{Name: name, File: file, SHA256: hash})
		}
	}
	return files
}

// CheckFiles fails if weights were deleted or replaced since they were opened. Reads do not notice that, and what they
// found is true of a file that is no longer there.
func (m *Model) CheckFiles() error {
	if m.pair != nil {
		return cmp.Or(m.pair.a.CheckFiles(), m.pair.b.CheckFiles())
	}
	for _, part := range m.Parts {
		for _, file := range part.Weights {
			if local, isLocal := file.(*storage.LocalFile); isLocal && local.Stale() {
				return fault.New(file.Name(), "the file was changed, replaced or deleted while it was read").
					WithCure("let whatever writes it finish, then try again")
			}
		}
	}
	return nil
}

// atlas finds the bytes of tensors among some files.
type atlas struct {
	files  []portable.Weights
	byName map[string]int
}

// location is some of a tensor's bytes. The span is empty if only the file is known.
type location struct {
	file int
	storage.Span
}

func newAtlas(files []portable.Weights) atlas {
	a := atlas{files: files, byName: map[string]int{}}
	for i, one := range slices.Backward(files) {
		a.byName[one.File.Name()] = i
	}
	return a
}

// locate lists where a tensor's values come from, those of A first in a comparison.
func (a atlas) locate(t tensor.Tensor) (found []location) {
	switch t := t.(type) {
	case *tensor.View:
		return a.locate(t.Base())
	case *tensor.Stored:
		file, span := t.Location()
		if number, isListed := a.byName[file.Name()]; isListed {
			return []location{{number, span}}
		}
	}
	for _, plane := range tensor.PlanesOf(t) {
		if !plane.IsAspect {
			found = append(found, a.locate(plane.Tensor)...)
		}
	}
	if found != nil {
		return found
	}
	source := t.Identity().Source
	number := slices.IndexFunc(a.files, func(one portable.Weights) bool { return strings.HasPrefix(source, one.File.Identity()) })
	if number < 0 {
		return nil
	}
	return []location{{file: number}}
}

// stamp records the files that the portions lie in, by their numbers, with a sample from the middle of each portion,
// up to so many for a file.
func (a atlas) stamp(ctx context.Context, portions []portion, mostSamples int) (map[int]portable.Stamp, error) {
	// By identity, since a shard that both sides of a comparison have is read from only one of them.
	offsets := map[string][]int64{}
	for _, one := range portions {
		middle := float64(one.first+one.end) / 2 / float64(one.node.Layout.Matrices)
		for _, at := range a.locate(one.node.Tensor) {
			identity := a.files[at.file].File.Identity()
			offsets[identity] = append(offsets[identity], at.Offset+int64(middle*float64(at.Length)))
		}
	}
	stamps := make([]*portable.Stamp, len(a.files))
	err := schedule.ForEach(ctx, schedule.Transfers, len(a.files), func(ctx context.Context, i int) error {
		wanted, isUsed := offsets[a.files[i].File.Identity()]
		if !isUsed {
			return nil
		}
		stamp, err := a.files[i].Stamp(ctx, portable.Spread(wanted, mostSamples))
		stamps[i] = &stamp
		return err
	})
	byNumber := map[int]portable.Stamp{}
	for number, stamp := range stamps {
		if stamp != nil {
			byNumber[number] = *stamp
		}
	}
	return byNumber, err
}

// samplesOf divides what may be read of a model among its files. Each remote sample is a request.
func samplesOf(file portable.Weights, among, mostLocal int) int {
	const mostRemote, fewest = 64, 4
	if file.IsRemote() {
		return max(mostRemote/among, fewest)
	}
	return max(mostLocal/among, fewest)
}
