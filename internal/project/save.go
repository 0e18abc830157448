package project

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"tensormorph/internal/fault"
	"tensormorph/internal/storage"
)

// ErrExists is wrapped by the error for saving over another file without leave.
var ErrExists = errors.New("the file exists")

// resolve follows links, so that a project has one draft under all its names, and saving leaves a link a link.
func resolve(path string) (string, error) {
	absolute, err := storage.Absolute(path)
	if err != nil {
		return "", storage.Explain(path, err)
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		resolved = inRealFolder(storage.FollowLink(absolute))
	}
	return resolved, nil
}

// whyUnsavable is nil for a file that is sound, or gone.
func (p *Project) whyUnsavable() error {
	if p.fileProblem == nil || errors.Is(p.fileProblem, fs.ErrNotExist) {
		return nil
	}
	refusal := *fault.From(p.fileProblem)
	return refusal.WithCure("the file is left as it is, and your work is kept: %s, or save under another name", refusal.Cure)
}

func (p *Project) whyGone() error {
	if !errors.Is(p.fileProblem, fs.ErrNotExist) {
		return nil
	}
	return fault.New(p.path, "the project's file has been moved or deleted").WithCure("save the project to write it again")
}

// Save writes the project to its file, together with whatever others have changed there.
func (p *Project) Save() error {
	if p.path == "" {
		return fault.New("", "the project has no file yet").WithCure("save it under a name")
	}
	defer p.drafts.lock()()
	p.load()
	if err := p.whyUnsavable(); err != nil {
		return err
	}
	if p.fileProblem != nil || !equal(p.current, p.saved) {
		if err := writeDocument(p.path, p.current); err != nil {
			return err
		}
	}
	p.saved, p.removed = p.current, nil
	p.keep(p.current)
	return nil
}

// SaveAs writes the project to another file, which takes its unsaved work, and returns that project.
func (p *Project) SaveAs(path string, replace bool) (*Project, error) {
	if !IsFile(path) {
		path += Extension
	}
	path, err := resolve(path)
	if err != nil {
		return nil, err
	}
	if path == p.path {
		return p, p.Save()
	}
	defer p.drafts.lock()()
	if _, err := os.Lstat(path); err == nil && !replace {
		return nil, fault.New(path, "the file exists").WithCure("choose another name").Wrapping(ErrExists)
	}
	p.load()
	if err := writeDocument(path, relocated(p.current, p.Folder(), folderOf(path))); err != nil {
		return nil, err
	}
	p.keep(p.saved)
	return Open(p.drafts, path)
}

// relocated rewrites the paths of a document's models for another folder.
func relocated(document *value, from, to string) *value {
	var models []*value
	for _, model := range document.get("models").list() {
		if pair := model.get("pair"); !pair.isAbsent() {
			model = model.with("pair", relocatedList(relocatedList(pair, "a", from, to), "b", from, to))
		}
		models = append(models, relocatedList(model, "sources", from, to))
	}
	return document.with("models", listOf(models))
}

// relocatedList does so for the list of sources under one key.
func relocatedList(holder *value, list, from, to string) *value {
	var sources []*value
	for _, source := range holder.get(list).list() {
		for _, key := range []string{"path", "git", "lob"} {
			if path := source.get(key).text(); path != "" {
				source = source.with(key, textValue(relativePath(to, absolutePath(from, path))))
			}
		}
		sources = append(sources, source)
	}
	return holder.with(list, listOf(sources))
}

func writeDocument(path string, document *value) error {
	const elsewhere = "save the project somewhere else"
	data := document.format()
	old, err := os.Stat(path)
	_, folderErr := os.Stat(filepath.Dir(path))
	switch {
	case !IsFile(path):
		return fault.New(path, "a link leads to this file, whose name does not end in %s", Extension).WithCure(elsewhere)
	case folderErr != nil:
		return storage.Explain(filepath.Dir(path), folderErr)
	case err == nil && (!old.Mode().IsRegular() || old.Mode().Perm()&0o200 == 0):
		return fault.New(path, "this is read-only, or not a file").WithCure(elsewhere)
	case fileLimit.CheckJSON(path, data) != nil:
		return fault.New(path, "the project has more than %d values", fileLimit.Values).WithCure("delete some of its edits or notes")
	case len(data) > largestFile:
		return fault.New(path, "the project is larger than %d MiB", largestFile>>20).WithCure("delete some of its notes")
	}
	if err := storage.WriteAtomic(path, data); err != nil {
		return fault.From(storage.Explain(path, err)).WithCure(elsewhere)
	}
	return nil
}
