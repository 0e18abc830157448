package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/fault"
	"tensormorph/internal/portable"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// Joined tells of a join.
type Joined struct {
	// From is what was taken: "8 parts", or a published index.
	From     string
	Warnings []string
}

// JoinRequest names the parts to join.
type JoinRequest struct {
	Folder string
	// Command is what a user runs to write a part, such as "3/8".
	Command func(part string) string
}

// Join checks all the parts in a folder, and only then makes their figures this machine's own. In a folder without
// parts it adopts the model's published index. It reads samples of the weights, and no more.
func (m *Model) Join(ctx context.Context, request JoinRequest) (joined Joined, err error) {
	p, err := m.planParts(ctx)
	if err != nil {
		return joined, err
	}
	present, err := portable.PartsIn(request.Folder, p.work())
	if len(present) == 0 {
		if file, isThere := m.publishedIn(request.Folder); isThere {
			return p.adopt(ctx, file)
		}
		if strings.Contains(request.Folder, "://") {
			return joined, fault.New("--join", "parts are read only from a folder of this machine").WithCure("download them first")
		}
		return joined, cmp.Or[error](err, fault.New(request.Folder, "there are no parts of this %s here", p.work()).
			WithCure("write them with `%s`", request.Command("I/N")))
	}
	count, err := p.countParts(present, request)
	if err != nil {
		return joined, err
	}
	manifest, err := p.manifest(ctx)
	if err != nil {
		return joined, err
	}
	var parts []*openedPart
	defer func() {
		for _, one := range parts {
			one.close()
		}
	}()
	for i, share := range p.deal(count) {
		manifest.Part = Part{Number: int64(i) + 1, Count: count}
		path := filepath.Join(request.Folder, manifest.Part.FileName(p.work()))
		one, err := p.openPart(ctx, path, manifest, share)
		if err != nil {
			return joined, refusal(path, request.Command(manifest.Part.String()), err)
		}
		parts = append(parts, one)
	}
	onSamples, err := p.workspace.markTakenOnSamples(p.sampledIn(parts))
	if err != nil {
		return joined, err
	}
	joined = Joined{From: english.Plural(len(parts), "part", ""), Warnings: append(warningsOf(parts), onSamples...)}
	return joined, p.takeParts(ctx, parts)
}

// countParts is the N that most of the files have. It fails if any has another, or if a part is missing.
func (p *partPlan) countParts(present []Part, request JoinRequest) (count int64, err error) {
	files, isPresent := map[int64]int{}, map[Part]bool{}
	for _, part := range present {
		isPresent[part] = true
		if files[part.Count]++; files[part.Count] > files[count] {
			count = part.Count
		}
	}
	pathOf := func(part Part) string { return filepath.Join(request.Folder, part.FileName(p.work())) }
	if place := slices.IndexFunc(present, func(part Part) bool { return part.Count != count }); place >= 0 {
		return 0, fault.New(pathOf(present[place]), "this is one of %d parts, and others here are of %d", present[place].Count, count).
			WithCure("delete the parts of one of the two runs")
	}
	var missing []string
	first := Part{Count: count}
	for number := int64(1); number <= count; number++ {
		if !isPresent[Part{Number: number, Count: count}] {
			missing, first.Number = append(missing, strconv.FormatInt(number, 10)), cmp.Or(first.Number, number)
		}
	}
	const mostNamed = 8
	switch {
	case len(missing) == 0:
		return count, nil
	case len(missing) == 1:
		return 0, fault.New(pathOf(first), "part %s is missing", first).WithCure("run `%s`", request.Command(first.String()))
	case len(missing) > mostNamed+1:
		missing = append(missing[:mostNamed], fmt.Sprintf("%d more", len(missing)-mostNamed))
	}
	return 0, fault.New(request.Folder, "parts %s of %d are missing", english.WordSeries(missing, "and"), count).
		WithCure("run `%s`, and likewise the others", request.Command(first.String()))
}

// CheckJoinKept fails if joined figures could not be saved, and so will end with this process.
func (w *Workspace) CheckJoinKept() error {
	if err := w.index.WriteError(); err != nil {
		return unkeptJoin(w.settings.CacheDir, err)
	}
	return nil
}

func unkeptJoin(cache string, err error) error {
	return fault.New(cache, "the joined figures cannot be saved (%s)", fault.From(storage.Explain(cache, err)).Cause).
		WithCure("set TMORPH_CACHE to a folder that you can write and that has room, and join again")
}

// foreignError says why a whole part does not belong here.
type foreignError string

func (e foreignError) Error() string { return string(e) }

func refusal(path, command string, err error) error {
	if _, isForeign := errors.AsType[foreignError](err); isForeign {
		return fault.New(path, "%v", err).WithCure("join it with what it was made from, or replace it with `%s`", command)
	}
	if errors.Is(err, portable.ErrDamaged) || errors.Is(err, portable.ErrVersion) || errors.Is(err, portable.ErrAbsent) {
		return fault.New(path, "%v", err).WithCure("write it again with `%s`", command)
	}
	return err
}

// openedPart has been checked to the last byte.
type openedPart struct {
	*portable.Reader
	file  *storage.LocalFile
	share []portion
	// isCertain says that more than samples speak for its weights.
	isCertain bool
	// sampled numbers the weights for which no hash or identity speaks.
	sampled []int
}

func (o *openedPart) close() { _ = o.file.Close() } // it was only read

func (p *partPlan) openPart(ctx context.Context, path string, wanted portable.Manifest, share []portion) (*openedPart, error) {
	file, err := storage.OpenLocal(path)
	if err != nil {
		return nil, err
	}
	part := &openedPart{file: file, share: share, isCertain: true}
	if err := p.checkPart(ctx, part, wanted); err != nil {
		part.close()
		return nil, err
	}
	return part, nil
}

func (p *partPlan) checkPart(ctx context.Context, part *openedPart, wanted portable.Manifest) (err error) {
	part.Reader, err = portable.Open(ctx, part.file)
	switch {
	case err != nil:
		return err
	case part.Figures != wanted.Figures:
		return portable.ErrVersion
	case part.Part != wanted.Part:
		return foreignError(fmt.Sprintf("it holds part %s, in spite of its name", part.Part))
	case part.Mapping != wanted.Mapping:
		return foreignError("it was made with another --mapping or --shared-rows")
	case part.Plan != wanted.Plan:
		return foreignError("it was made from a model with other tensors, files or configs")
	}
	for i := range part.Files {
		if err := p.checkWeights(ctx, part, &part.Files[i]); err != nil {
			return err
		}
	}
	return p.eachItem(part.share, func(one item) error {
		_, err := one.read(ctx, part.Reader, one.keyInPart())
		return err
	})
}

func (p *partPlan) checkWeights(ctx context.Context, part *openedPart, stamp *portable.Stamp) error {
	number, err := strconv.Atoi(stamp.Name)
	if err != nil || number < 0 || number >= len(p.atlas.files) {
		return portable.ErrDamaged
	}
	weights := p.atlas.files[number]
	likeness, err := stamp.Compare(ctx, weights, samplesOf(weights, len(p.atlas.files), math.MaxInt))
	switch {
	case err != nil:
		return err
	case likeness == portable.Different:
		return foreignError("it was made from other weights than those of " + weights.File.Name())
	case likeness == portable.Touched:
		return foreignError(weights.File.Name() + " has changed since this part was made")
	case likeness == portable.Alike:
		part.sampled, part.isCertain = append(part.sampled, number), part.isCertain && stamp.KeptItsTime(weights)
	}
	return nil
}

// sampledIn lists the weights that any of the parts matches by samples alone.
func (p *partPlan) sampledIn(parts []*openedPart) (files []portable.Weights) {
	var numbers []int
	for _, one := range parts {
		numbers = append(numbers, one.sampled...)
	}
	slices.Sort(numbers)
	for _, number := range slices.Compact(numbers) {
		files = append(files, p.atlas.files[number])
	}
	return files
}

func warningsOf(parts []*openedPart) (warnings []string) {
	kernels := map[string]bool{}
	for _, one := range parts {
		kernels[text.Printable(one.Kernel)] = true
	}
	if len(kernels) > 1 {
		warnings = append(warnings, fmt.Sprintf("the parts come from different kernels (%s), so the last bits of sums may differ "+
			"from one machine's", strings.Join(slices.Sorted(maps.Keys(kernels)), ", ")))
	}
	return warnings
}

func (p *partPlan) takeParts(ctx context.Context, parts []*openedPart) error {
	defer p.workspace.holdSaves()()
	task := p.workspace.board.Begin("Joining "+p.Label, int64(len(parts)))
	defer task.End()
	for _, part := range parts {
		err := p.eachItem(part.share, func(one item) error {
			parcel, err := part.Parcel(ctx, one.keyInPart(), portable.Room(one.node.Layout))
			if err != nil {
				return err
			}
			return one.Import(ctx, parcel)
		})
		if err != nil {
			return err
		}
		task.Add(1)
	}
	return nil
}
