package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/portable"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
	"tensormorph/internal/text"
)

// publishedSamples bounds what is read of a local model to recognise it.
const publishedSamples = 4096

// publication is what came of the index beside a checkpoint.
type publication struct {
	name string
	// ref and folder are the words of the command that adopts it.
	ref, folder string
	// used is nil if the index speaks for none of the files.
	used *portable.Published
	// matches holds one for each file of weights.
	matches []match
	// problem is why the index could not be read at all.
	problem error
}

// match is how a file of weights stands to a published index.
type match struct {
	portable.Weights
	likeness portable.Likeness
	// keptItsTime and cameWithIndex are the two ways in which times can bear out the samples.
	keptItsTime, cameWithIndex bool
	// isSetAside says that samples and times would do, were proof not needed.
	isSetAside bool
}

// isUnproven is true of a file that is trusted for its samples and times alone.
func (m match) isUnproven() bool {
	return m.likeness == portable.Alike && (m.keptItsTime || m.cameWithIndex) && !m.isSetAside
}

func (m match) isTrusted() bool { return m.likeness > portable.Alike || m.isUnproven() }

// isAdoptable is true where nothing speaks against the index. Only the user can know that nothing was edited.
func (m match) isAdoptable() bool {
	return m.likeness >= portable.Alike || m.likeness == portable.Touched && m.keptItsTime
}

func weightsWhere(matches []match, holds func(match) bool) (files []portable.Weights) {
	for _, one := range matches {
		if holds(one) {
			files = append(files, one.Weights)
		}
	}
	return files
}

// consultPublished puts the index that lies beside the model to use, for the files that it can be shown to belong to.
func (m *Model) consultPublished(ctx context.Context) {
	for _, part := range m.Parts {
		sidecar := part.Sidecar
		if sidecar.File == nil && sidecar.Err == nil {
			continue
		}
		found := &publication{name: sidecar.Name, ref: part.Ref, folder: cmp.Or(sidecar.Folder, part.Ref), problem: sidecar.Err}
		m.publications = append(m.publications, found)
		if sidecar.Err != nil {
			continue
		}
		var reader *portable.Reader
		reader, found.matches, found.problem = m.workspace.matchPublished(ctx, sidecar.File, part)
		m.weighSamples(found.matches)
		if trusted := weightsWhere(found.matches, match.isTrusted); len(trusted) > 0 {
			found.used = reader.For(m.lifetime, trusted)
			stop := m.workspace.index.Consult(found.used)
			context.AfterFunc(m.lifetime, stop)
			if m.workspace.settings.Belief == CheckSamples {
				m.checkInBackground(found, stop)
			}
		}
	}
}

// weighSamples sets aside the unproven matches, unless they are both allowed and needed.
func (m *Model) weighSamples(matches []match) {
	if !slices.ContainsFunc(matches, match.isUnproven) {
		return
	}
	w := m.workspace
	setsAside := w.settings.Belief == NeedProof || m.hasOwnFigures()
	for i, one := range matches {
		switch {
		case !one.isUnproven():
		case w.evidence.refuted.sum(one.File) > 0:
			matches[i].likeness = portable.Different
		case setsAside:
			matches[i].isSetAside = true
		default:
			w.evidence.unproven.add(one.File)
		}
	}
}

func (w *Workspace) matchPublished(ctx context.Context, file storage.File, part checkpoint.Part) (*portable.Reader, []match, error) {
	reader, err := portable.Open(ctx, file)
	if err != nil {
		return nil, nil, err
	}
	if reader.Figures != index.Encoding {
		return nil, nil, portable.ErrVersion
	}
	stamps := map[string]*portable.Stamp{}
	for i := range reader.Files {
		stamps[reader.Files[i].Name] = &reader.Files[i]
	}
	files := w.weightsOf(ctx, part)
	matches := make([]match, len(files))
	err = schedule.ForEach(ctx, schedule.Transfers, len(files), func(ctx context.Context, i int) (err error) {
		one, stamp := &matches[i], stamps[files[i].Name]
		if one.Weights = files[i]; stamp != nil {
			one.keptItsTime, one.cameWithIndex = stamp.KeptItsTime(files[i]), reader.CameWith(files[i])
			one.likeness, err = stamp.Compare(ctx, files[i], samplesOf(files[i], len(files), 2*publishedSamples))
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	return reader, matches, nil
}

// inUse says what the index is believed for, and why. It is "" if for nothing.
func (p *publication) inUse() string {
	if p.used == nil {
		return ""
	}
	trusted := slices.DeleteFunc(slices.Clone(p.matches), func(one match) bool { return !one.isTrusted() })
	weakest := slices.MinFunc(trusted, func(a, b match) int { return int(a.likeness - b.likeness) })
	basis := map[portable.Likeness]string{
		portable.SameHash: "matched by SHA-256",
		portable.SameFile: "made from these very files",
		portable.Alike:    "matched only by samples and file times, which can miss an edit of a few values",
	}[weakest.likeness]
	if len(trusted) < len(p.matches) {
		return fmt.Sprintf("%s for %d of %d files, %s", p.name, len(trusted), len(p.matches), basis)
	}
	return p.name + ", " + basis
}

// doubt is why some of the index is not used, or nil.
func (p *publication) doubt() error {
	const rewrite = "delete it, or write it again with `tmorph index`, and --beside or -o"
	problem := p.problem
	if p.used != nil {
		problem = p.used.Problem()
	}
	if known, isExplained := errors.AsType[*fault.Error](problem); isExplained {
		return fault.New(p.name, "this index is not used: %s", known.Cause).WithCure("%s", known.Cure)
	}
	if problem != nil {
		return fault.New(p.name, "this index is not used, since %v", problem).WithCure(rewrite)
	}
	if stale := weightsWhere(p.matches, func(one match) bool { return !one.isAdoptable() }); len(stale) > 0 {
		return fault.New(p.name, "this index is not used for %s, which changed after it was made", namesOf(stale)).WithCure(rewrite)
	}
	if aside := weightsWhere(p.matches, func(one match) bool { return one.isSetAside }); len(aside) > 0 {
		return fault.New(p.name, "this index is not used for %s: only samples and file times match, and this command needs proof",
			namesOf(aside))
	}
	if unsure := weightsWhere(p.matches, func(one match) bool { return !one.isTrusted() }); len(unsure) > 0 {
		return fault.New(p.name, "this index is not used for %s: samples match, but no hash or time shows that the rest does", namesOf(unsure)).
			WithCure("if nothing was edited, adopt it with `tmorph index %s --join %s`", text.ShellWord(p.ref), text.ShellWord(p.folder))
	}
	return nil
}

func namesOf(files []portable.Weights) string {
	if len(files) == 1 {
		return files[0].Name
	}
	return files[0].Name + " and " + english.Plural(len(files)-1, "other file", "")
}

// PublishedIndexes says which indexes that came with the model are in use, and why others are not. Those that are not
// go unmentioned once this machine has all the figures.
func (m *Model) PublishedIndexes() (inUse []string, doubts []error) {
	for _, one := range m.publications {
		if words := one.inUse(); words != "" {
			inUse = append(inUse, words)
		}
		if doubt := one.doubt(); doubt != nil && m.lacksFigures() {
			doubts = append(doubts, doubt)
		}
	}
	return inUse, doubts
}

func (m *Model) lacksFigures() bool {
	return slices.ContainsFunc(readable(m.Graph.Tensors()), func(node *model.Node) bool { return m.recall(node) == nil })
}

func (m *Model) factsOfIndex() (list facts) {
	inUse, doubts := m.PublishedIndexes()
	for _, words := range inUse {
		list.add("Index", "%s", words)
	}
	for _, doubt := range doubts {
		list.add("Index not used", "%v", doubt)
	}
	return list
}

// isIndexedFromAfar is true of remote values of which the index can answer for the pyramid and the norms.
func (m *Model) isIndexedFromAfar(node *model.Node) bool {
	return node.Values != nil && isRemote(node) && m.recall(node) != nil
}
