package workspace

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/project"
)

// Desk holds the project that the workbench works on. All of a workspace's windows share it.
type Desk struct {
	workspace *Workspace
	drafts    project.Drafts

	mu      sync.Mutex
	project *project.Project // nil until it is first needed
	// links holds what came of opening the project's models, by their ids.
	links map[string]link
}

// Desk returns the workspace's one desk.
func (w *Workspace) Desk() *Desk { return w.desk }

// IsProject reports whether a reference names a project rather than a model.
func IsProject(ref string) bool { return project.IsFile(ref) }

func newDesk(w *Workspace) *Desk {
	drafts := project.Drafts(filepath.Join(w.settings.ConfigDir, "drafts"))
	if w.IsReadOnly() {
		drafts = project.NoDrafts
	}
	return &Desk{workspace: w, drafts: drafts, links: map[string]link{}}
}

func (d *Desk) lock() (unlock func()) {
	d.mu.Lock()
	if d.project == nil {
		d.project = project.Untitled(d.drafts)
	}
	return d.mu.Unlock
}

// State is the project as it is now. It opens no model.
func (d *Desk) State() api.Project {
	defer d.lock()()
	return d.state()
}

func (d *Desk) state() api.Project {
	state := d.project.State()
	open := map[string]*Model{}
	for _, entry := range state.Content.Models {
		described := d.linkOf(entry).ModelLink
		if m := d.openModelOf(entry); m != nil {
			open[entry.ID], described.Open, described.Ref = m, m.ID(), m.Ref
		}
		state.Links = append(state.Links, described)
	}
	for spot, key := range project.Spots(state.Content) {
		if m := open[spot.Model]; m != nil && key != "" {
			state.Addresses[key] = m.addressOf(*spot)
		}
	}
	return state
}

// addressOf finds a saved node. Where its address and its stored name disagree the name wins, since it is the file's.
func (m *Model) addressOf(spot api.Spot) string {
	if strings.HasPrefix(spot.Address, "=") {
		return spot.Address
	}
	node, found := m.Graph.Find(spot.Address)
	if spot.Name != "" && (!found || node.Name != spot.Name || spot.Address == "") {
		if named, isNamed := m.Graph.Find(spot.Name); isNamed {
			return named.Address
		}
		found = found && spot.Address != ""
	}
	if !found {
		return ""
	}
	return node.Address
}

// Open makes a file the project, or for "" the untitled one, and reads the headers of its models. One of them that is
// missing is no error. The unsaved work of the project that it replaces stays in its draft.
func (d *Desk) Open(ctx context.Context, path string) (api.Project, error) {
	defer d.lock()()
	if d.workspace.served.sealed.Load() {
		if path != d.project.Path() {
			return api.Project{}, Unavailable(path, "it opens no project but the one that it was started with")
		}
		return d.state(), nil
	}
	if path = checkpoint.Unwrap(path); path != d.project.Path() {
		next, err := d.read(path)
		if err != nil {
			return api.Project{}, err
		}
		if err := d.project.Close(); err != nil {
			return api.Project{}, err
		}
		d.project, d.links = next, map[string]link{}
	}
	if state := d.project.State(); path != "" || state.Unsaved {
		for _, entry := range state.Content.Models {
			d.connect(ctx, entry)
		}
	}
	if path != "" {
		// What is open is what a save records, so the models of other work must not linger.
		d.closeOthers()
	}
	return d.listed(), ctx.Err()
}

func (d *Desk) read(path string) (*project.Project, error) {
	if path == "" {
		return project.Untitled(d.drafts), nil
	}
	return project.Open(d.drafts, path)
}

func (d *Desk) closeOthers() {
	links := d.state().Links
	for _, m := range d.workspace.openModels() {
		if !slices.ContainsFunc(links, func(link api.ModelLink) bool { return link.Open == m.ID() }) {
			_ = m.Close()
		}
	}
}

// listed returns the state, and puts a project that has a file among the recent ones.
func (d *Desk) listed() api.Project {
	state := d.state()
	if state.Path != "" {
		var labels []string
		for _, entry := range state.Content.Models {
			labels = append(labels, entry.Label)
		}
		detail := strings.TrimSuffix("Project: "+strings.Join(labels, ", "), ": ")
		d.workspace.addRecent(api.Choice{Ref: state.Path, Label: filepath.Base(state.Path), Detail: detail})
	}
	return state
}

// Edit changes the project, and has written its draft by the time that it returns.
func (d *Desk) Edit(ctx context.Context, edit api.ProjectEdit) (api.Project, error) {
	d.pinNotes(ctx, edit)
	defer d.lock()()
	for spot := range project.Spots(edit.After) {
		if spot.Model != "" {
			continue
		}
		m, err := d.workspace.Model(edit.Model)
		if err != nil {
			return api.Project{}, err
		}
		if spot.Model, err = d.enrol(ctx, m); err != nil {
			return api.Project{}, err
		}
	}
	if err := d.project.Edit(edit.Before, edit.After); err != nil {
		return api.Project{}, err
	}
	if d.project.Path() == "" {
		if err := d.dropClosed(); err != nil {
			return api.Project{}, err
		}
	}
	return d.state(), nil
}

// dropClosed takes out the models that the user has closed, unless something points into them or they hold a mapping.
func (d *Desk) dropClosed() error {
	content := d.project.State().Content
	used := project.UsedModels(content)
	closed := slices.DeleteFunc(content.Models, func(entry api.ProjectModel) bool {
		wasOpen := d.linkOf(entry).fingerprint != "" || d.project.Path() == "" && !project.IsDraft(entry)
		return used[entry.ID] || project.IsMapped(entry) || !wasOpen || d.openModelOf(entry) != nil
	})
	if len(closed) == 0 {
		return nil
	}
	for _, entry := range closed {
		delete(d.links, entry.ID)
	}
	return d.project.Edit(api.ProjectContent{Models: closed}, api.ProjectContent{})
}

// Save records the open models and writes the project. It asks before it replaces another file.
func (d *Desk) Save(ctx context.Context, request api.SaveRequest) (api.Outcome, error) {
	defer d.lock()()
	for _, m := range d.workspace.openModels() {
		// One whose files are gone has no identity to record, and must not keep the rest from being saved.
		if _, err := d.enrol(ctx, m); err != nil && !m.Stale() {
			return api.Outcome{}, err
		}
	}
	err := d.dropClosed()
	if err == nil {
		err = d.write(request)
	}
	if errors.Is(err, project.ErrExists) {
		return api.Outcome{Project: d.state(), Question: fmt.Sprintf("%s exists. Replace it?", fault.From(err).Subject)}, nil
	}
	if err != nil {
		return api.Outcome{}, err
	}
	return api.Outcome{Project: d.listed()}, nil
}

func (d *Desk) write(request api.SaveRequest) error {
	if request.Path == "" {
		return d.project.Save()
	}
	saved, err := d.project.SaveAs(checkpoint.Unwrap(request.Path), request.Replace)
	if err == nil {
		d.project = saved
	}
	return err
}

// Discard drops the unsaved work.
func (d *Desk) Discard() api.Project {
	defer d.lock()()
	d.project.Discard()
	return d.state()
}

// Locate opens the model of a spot if need be, and finds its node.
func (d *Desk) Locate(ctx context.Context, spot api.Spot) (api.Located, error) {
	defer d.lock()()
	entry, err := d.entry(spot.Model)
	if err != nil {
		return api.Located{}, err
	}
	m := d.openModelOf(entry)
	if m == nil || m.ID() != d.linkOf(entry).fingerprint {
		m = d.connect(ctx, entry)
	}
	if m == nil {
		return api.Located{}, fault.New(entry.Label, "the model cannot be opened: %s", d.linkOf(entry).Problem.Cause).
			WithCure("relink it")
	}
	m.indexInBackground()
	return api.Located{Model: m.ID(), Ref: m.Ref, Address: m.addressOf(spot)}, nil
}

func (d *Desk) entry(id string) (api.ProjectModel, error) {
	for _, entry := range d.project.State().Content.Models {
		if entry.ID == id {
			return entry, nil
		}
	}
	return api.ProjectModel{}, fault.New(id, "the project has no such model").WithCure("check the models in its file")
}
