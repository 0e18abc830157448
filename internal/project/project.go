// Package project reads, edits and saves .tmproj files, and keeps their unsaved work safe.
//
// The file and its draft are the state, and are read again for every operation. So windows and processes need no
// other way to agree, and a crash loses nothing.
package project

import (
	"cmp"
	"crypto/rand"
	"path/filepath"
	"slices"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
)

// Project is a file and its unsaved work. It is not safe for concurrent use.
type Project struct {
	path   string
	drafts Drafts

	saved   *value // the file, as it was last read whole
	draft   *draft
	current *value // the two together

	// fileProblem is why the file cannot be read now, and unkept why the draft is only in memory.
	fileProblem, unkept error
	// lostDraft tells of a draft that was set aside.
	lostDraft error
	// removed is the texts that another program has taken out of the file since the last save.
	removed []string
}

// Untitled returns the project that has no file yet, with the work that earlier runs have left in it.
func Untitled(drafts Drafts) *Project {
	p := &Project{drafts: drafts, saved: emptyDocument()}
	p.load()
	return p
}

// Open reads a project file, and its unsaved work. A file that cannot be read is an error, unless there is such work.
func Open(drafts Drafts, path string) (*Project, error) {
	resolved, err := resolve(path)
	if err != nil {
		return nil, err
	}
	p := &Project{path: resolved, drafts: drafts}
	p.load()
	if p.fileProblem != nil && !p.unsaved() {
		return nil, p.fileProblem
	}
	return p, nil
}

// Path is absolute, and empty for an untitled project.
func (p *Project) Path() string { return p.path }

// Folder is what the paths of models are relative to. It is empty for an untitled project, whose paths are absolute.
func (p *Project) Folder() string { return folderOf(p.path) }

func folderOf(path string) string {
	if path == "" {
		return ""
	}
	return filepath.Dir(path)
}

func (p *Project) load() {
	if p.unkept == nil {
		var err error
		p.draft, err = p.drafts.read(p.path)
		p.lostDraft = cmp.Or(err, p.lostDraft)
	}
	if p.path != "" {
		var document *value
		document, p.fileProblem = readDocument(p.path)
		p.noticeRemovals(document)
		p.saved = cmp.Or(document, p.saved)
	}
	p.current = p.saved
	if p.draft != nil {
		if p.fileProblem != nil {
			p.saved = p.draft.base
		}
		// A draft of only a view and a layout gives way to a file that has changed, which may be another project by now.
		if equal(p.draft.base, p.saved) || p.differ(p.draft.base, p.draft.work) {
			p.current = merge(p.draft.base, p.draft.work, p.saved)
		}
	}
}

// differ disregards what changes by merely looking around. In an untitled project, that includes the models, but
// not their mappings, nor a morph that is not saved.
func (p *Project) differ(a, b *value) bool {
	return differIn(a, b, workKeys...) || (p.path != "" && differIn(a, b, "models")) ||
		!slices.EqualFunc(modelsWithWork(a), modelsWithWork(b), equal)
}

func (p *Project) unsaved() bool { return p.differ(p.saved, p.current) }

func (p *Project) merged() bool {
	return p.unsaved() && (p.draft.merged || !equal(p.draft.base, p.saved))
}

// State is the project as it is now, but for what depends on open models.
func (p *Project) State() api.Project {
	p.load()
	state := api.Project{
		Path: p.path, Title: "Untitled", Content: contentOf(p.current), Unsaved: p.unsaved(), Merged: p.merged(),
		Problems: []api.Problem{}, Links: []api.ModelLink{}, Addresses: map[string]string{},
	}
	if p.path != "" {
		state.Title = strings.TrimSuffix(filepath.Base(p.path), filepath.Ext(p.path))
	}
	for _, err := range []error{cmp.Or(p.whyUnsavable(), p.whyGone()), p.unkept, p.lostDraft, p.whatWasRemoved()} {
		if err != nil {
			known := fault.From(err)
			state.Problems = append(state.Problems, api.Problem{Subject: known.Subject, Cause: known.Cause, Cure: known.Cure})
		}
	}
	return state
}

// Edit turns the items of before into those of after, and gives the new ones ids. If an item is no longer what before
// says, since another window has changed it, that change is kept too.
func (p *Project) Edit(before, after api.ProjectContent) error {
	was, err := valueOf(before)
	if err != nil {
		return err
	}
	wanted, err := valueOf(after)
	if err != nil {
		return err
	}
	wanted = withIDs(wanted)

	defer p.drafts.lock()()
	p.load()
	base := put(p.current, was, nil)
	edited := merge(base, put(base, wanted, was), p.current)
	if err := checkContent(edited); err != nil {
		return fault.New("", "the edit would damage the project: %v", err).WithCure("reload the page")
	}
	if len(edited.format()) > largestFile {
		return fault.New(p.path, "the project would be larger than %d MiB", largestFile>>20).WithCure("shorten the text")
	}
	if !equal(edited, p.current) {
		p.keep(edited)
	}
	return nil
}

func withIDs(part *value) *value {
	for _, key := range workKeys {
		var items []*value
		for _, item := range part.get(key).list() {
			if idOf(item) == "" {
				item = item.with("id", textValue(derivedID(rand.Text())))
			}
			items = append(items, item)
		}
		part = part.with(key, listOf(items))
	}
	return part
}

// keep makes a document the present one, and writes it to the draft unless the file has it.
func (p *Project) keep(document *value) {
	var next *draft
	if !equal(document, p.saved) {
		next = &draft{base: p.saved, work: document, merged: p.merged()}
	}
	p.draft, p.current, p.unkept = next, document, nil
	if err := p.drafts.write(p.path, next); err != nil {
		p.unkept = fault.New(string(p.drafts), "unsaved work would not survive a crash, since this folder cannot be written").
			WithCure("save the project, or set TMORPH_CONFIG to another folder").Wrapping(err)
	}
}

// Discard drops the unsaved work.
func (p *Project) Discard() {
	defer p.drafts.lock()()
	p.load()
	p.keep(p.saved)
	p.lostDraft = nil
}

// Close fails if unsaved work would be lost with this value, since no draft holds it.
func (p *Project) Close() error {
	if p.unsaved() {
		return p.unkept
	}
	return nil
}

// Spots lists the places that a project's content points at, each with the key of its item: notes/ID and the like.
// The view's key is empty.
func Spots(content api.ProjectContent) map[*api.Spot]string {
	spots := map[*api.Spot]string{}
	if content.View != nil {
		spots[content.View] = ""
	}
	for i, bookmark := range content.Bookmarks {
		spots[&content.Bookmarks[i].View] = "bookmarks/" + bookmark.ID
	}
	for i, note := range content.Notes {
		spots[&content.Notes[i].On] = "notes/" + note.ID
	}
	for i, pin := range content.Pins {
		spots[&content.Pins[i].On] = "pins/" + pin.ID
	}
	return spots
}

// UsedModels is the ids of the models that anything points into.
func UsedModels(content api.ProjectContent) map[string]bool {
	used := map[string]bool{}
	for spot := range Spots(content) {
		used[spot.Model] = true
	}
	return used
}
