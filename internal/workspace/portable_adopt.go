package workspace

import (
	"context"
	"errors"
	"path/filepath"

	"tensormorph/internal/fault"
	"tensormorph/internal/portable"
	"tensormorph/internal/storage"
)

// opening opens a file, which release closes if that is the caller's to do.
type opening func() (file storage.File, release func(), err error)

// publishedIn finds the model's index in a folder. The model's own reference stands for where it lies.
func (m *Model) publishedIn(folder string) (open opening, isThere bool) {
	if m.pair != nil || len(m.Parts) != 1 {
		return nil, false
	}
	sidecar := m.Parts[0].Sidecar
	if folder == m.Ref && sidecar.File != nil {
		return func() (storage.File, func(), error) { return sidecar.File, func() {}, nil }, true
	}
	path := filepath.Join(folder, sidecar.Name)
	return func() (storage.File, func(), error) {
		file, err := storage.OpenLocal(path)
		return file, func() { _ = file.Close() }, err
	}, storage.Exists(path)
}

// adopt copies a published index into this machine's own, for the files that nothing speaks against.
func (p *partPlan) adopt(ctx context.Context, open opening) (joined Joined, err error) {
	file, release, err := open()
	if err != nil {
		return joined, err
	}
	defer release()
	const rebuild = "run `tmorph index` without --join, which reads the weights"
	refuse := func(err error) error {
		if errors.Is(err, portable.ErrDamaged) || errors.Is(err, portable.ErrVersion) {
			return fault.New(file.Name(), "%v", err).WithCure(rebuild)
		}
		return err
	}
	reader, matches, err := p.workspace.matchPublished(ctx, file, p.Parts[0])
	if err != nil {
		return joined, refuse(err)
	}
	adoptable := weightsWhere(matches, match.isAdoptable)
	stale := weightsWhere(matches, func(one match) bool { return !one.isAdoptable() })
	if len(adoptable) == 0 {
		return joined, fault.New(file.Name(), "it was made from other weights than those of %s", namesOf(stale)).WithCure(rebuild)
	}
	if len(stale) > 0 {
		joined.Warnings = []string{"the index is not adopted for " + namesOf(stale) + ", which changed after it was made"}
	}
	if err := file.Fetch(ctx, storage.Span{Length: file.Size()}); err != nil {
		return joined, err
	}
	onSamples, err := p.workspace.markTakenOnSamples(weightsWhere(matches, func(one match) bool {
		return one.isAdoptable() && one.likeness <= portable.Alike
	}))
	if err != nil {
		return joined, err
	}
	joined.From, joined.Warnings = file.Name(), append(joined.Warnings, onSamples...)
	return joined, refuse(p.takePublished(ctx, reader, portable.NamesOf(adoptable)))
}

// takePublished checks all before it takes any.
func (p *partPlan) takePublished(ctx context.Context, reader *portable.Reader, names portable.Names) error {
	defer p.workspace.holdSaves()()
	for _, isChecked := range []bool{false, true} {
		err := p.eachItem(p.all, func(one item) error {
			k, isCovered := names.Key(one.asMatrix())
			if !isCovered {
				return nil
			}
			parcel, err := one.read(ctx, reader, k)
			switch {
			case errors.Is(err, portable.ErrAbsent):
				return nil
			case err != nil || !isChecked:
				return err
			}
			return one.Import(ctx, parcel)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
