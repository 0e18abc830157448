package workspace

import (
	"cmp"
	"context"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/ledger"
	"tensormorph/internal/portable"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tql"
)

// Part is one of several shares of an index or a diff.
type Part = portable.Part

// ParsePart reads I/N.
func ParsePart(text string) (Part, error) { return portable.ParsePart(text) }

// Written is a file of figures that can go to another machine.
type Written struct {
	File string
	// Tensors and BytesRead count the weights that were scanned for it now.
	Tensors   int
	BytesRead int64
	// WasThere says that the file was found whole, and left alone.
	WasThere bool
}

// WritePart works out one share of a model's index, or of a comparison's figures, and writes it into a folder.
func (m *Model) WritePart(ctx context.Context, part Part, folder string, allow func(tql.Cost) error) (done Written, err error) {
	p, err := m.planParts(ctx)
	if err != nil {
		return done, err
	}
	manifest, err := p.manifest(ctx)
	if err != nil {
		return done, err
	}
	manifest.Part, done.File = part, filepath.Join(folder, part.FileName(p.work()))
	share := p.deal(part.Count)[part.Number-1]
	if done.WasThere = p.isWritten(ctx, done.File, manifest, share); done.WasThere {
		return done, nil
	}
	if err := portable.CheckFolder(folder); err != nil {
		return done, err
	}
	if done.Tensors, done.BytesRead, err = p.build(ctx, "Part "+part.String()+" of "+m.Label, share, allow); err != nil {
		return done, err
	}
	stamps, err := p.atlas.stamp(ctx, share, math.MaxInt)
	if err != nil {
		return done, err
	}
	for _, number := range slices.Sorted(maps.Keys(stamps)) {
		stamp := stamps[number]
		stamp.Name = strconv.Itoa(number) // another copy may have other names, and two sides the same
		manifest.Files = append(manifest.Files, stamp)
	}
	return done, p.write(ctx, done.File, manifest, share, func(one item) (ledger.Key, bool) { return one.keyInPart(), true })
}

// write leaves out the items that have no key.
func (p *partPlan) write(
	ctx context.Context, path string, manifest portable.Manifest, share []portion, keyOf func(item) (ledger.Key, bool),
) error {
	return portable.Write(path, manifest, func(w *portable.Writer) error {
		err := p.eachItem(share, func(one item) error {
			parcel, err := one.Export(ctx)
			if k, hasKey := keyOf(one); hasKey && err == nil {
				w.Add(k, parcel)
			}
			return cmp.Or(err, ctx.Err())
		})
		return cmp.Or(err, p.CheckFiles())
	})
}

// isWritten asks more than a join does, since doing the work again is always right.
func (p *partPlan) isWritten(ctx context.Context, path string, manifest portable.Manifest, share []portion) bool {
	found, err := p.openPart(ctx, path, manifest, share)
	if err != nil {
		return false
	}
	defer found.close()
	return found.isCertain
}

// Publish writes the whole index of a model as one file, which is found on opening the model when it lies beside the
// weights. With no folder it is put there. Otherwise it is meant for upload, and local weights are read for their hashes.
func (m *Model) Publish(ctx context.Context, folder string, allow func(tql.Cost) error) (done Written, err error) {
	if done.File, err = m.PublishedPath(folder); err != nil {
		return done, err
	}
	p, err := m.planParts(ctx)
	if err != nil {
		return done, err
	}
	if done.Tensors, done.BytesRead, err = p.build(ctx, "Indexing "+m.Label, p.all, allow); err != nil {
		return done, err
	}
	files := p.atlas.files
	err = schedule.ForEach(ctx, m.workspace.scheduler.Workers(), len(files), func(ctx context.Context, i int) (err error) {
		files[i].SHA256, err = m.workspace.history.SHA256(ctx, files[i].File, folder != "" && !files[i].IsRemote())
		return err
	})
	if err != nil {
		return done, err
	}
	stamps, err := p.atlas.stamp(ctx, p.all, max(publishedSamples/len(files), 1))
	if err != nil {
		return done, err
	}
	manifest, names := portable.Manifest{Figures: index.Encoding}, portable.NamesOf(files)
	for _, number := range slices.Sorted(maps.Keys(stamps)) {
		manifest.Files = append(manifest.Files, stamps[number])
	}
	return done, p.write(ctx, done.File, manifest, p.all, func(one item) (ledger.Key, bool) { return names.Key(one.asMatrix()) })
}

// PublishedPath is where Publish would write. It fails now for what would fail after the work.
func (m *Model) PublishedPath(folder string) (string, error) {
	if m.pair != nil || m.morphing != nil || m.tracing != nil || len(m.Parts) != 1 {
		return "", fault.New(m.Label, "only a checkpoint as it is stored has an index to publish").
			WithCure("name one model, without adapters")
	}
	sidecar := m.Parts[0].Sidecar
	if folder == "" {
		if folder = sidecar.Folder; folder == "" || m.Commit != "" {
			return "", fault.New(m.Label, "the model is in no folder of this machine, so nothing can be written beside it").
				WithCure("write the index with -o DIR, and upload it")
		}
		if err := portable.CheckFolder(folder); err != nil {
			return "", fault.New(folder, "%s", fault.From(err).Cause).
				WithCure("write the index with -o DIR, for the folder's owner to copy there").Wrapping(err)
		}
		return filepath.Join(folder, sidecar.Name), nil
	}
	return filepath.Join(folder, sidecar.Name), portable.CheckFolder(folder)
}
