package workspace

import (
	"cmp"
	"context"
	"strings"

	"tensormorph/internal/api"
	"tensormorph/internal/history"
	"tensormorph/internal/project"
)

// quickHash is the most that is read for a pin without the user's word.
const quickHash = 1 << 30

// pinned adds to a source what is known for free of its commit, its branch and its content.
func pinned(ctx context.Context, source api.ModelSource, tracker *history.Tracker) api.ModelSource {
	if pin, err := tracker.Pin(ctx, 0); err == nil && source.Demo == "" {
		source.Branch, source.Content = pin.Branch, pin.Content
		if source.Path != "" {
			source.Commit = pin.Commit
		}
	}
	return source
}

// pinNotes records in each new note of an edit which weights it is about.
func (d *Desk) pinNotes(ctx context.Context, edit api.ProjectEdit) {
	m, err := d.workspace.Model(edit.Model)
	for i, note := range edit.After.Notes {
		if err == nil && note.ID == "" && note.On.Model == "" {
			edit.After.Notes[i].Against = m.quickPins(ctx)
		}
	}
}

// quickPins has only a sample of weights that are too large to hash at once. What cannot be read is left unsaid, since
// that is no reason to lose a note.
func (m *Model) quickPins(ctx context.Context) (pins []api.CommitPin) {
	for _, part := range m.trackedParts() {
		pin, _ := part.quickPin(ctx)
		pins = append(pins, pin)
	}
	return pins
}

// quickPin reads only local files, and hashes them only if they are small.
func (p trackedPart) quickPin(ctx context.Context) (api.CommitPin, error) {
	var budget int64
	if p.Commit == "" && !p.Changed() {
		budget = quickHash
	}
	pin, err := p.Pin(ctx, budget)
	return api.CommitPin{Commit: pin.Commit, Content: pin.Content, Identity: p.sampled()}, err
}

// recordedBranches gives the branch that each source of the project follows, by its reference.
func (d *Desk) recordedBranches() map[string]string {
	defer d.lock()()
	branches := map[string]string{}
	for _, entry := range d.project.State().Content.Models {
		for _, source := range project.SourcesOf(entry) {
			branches[d.project.RefOf(source)] = source.Branch
		}
	}
	return branches
}

// Staleness gives the stale-notes of the open models, and of what the project holds about them. It makes no request.
func (d *Desk) Staleness(ctx context.Context) (api.Staleness, error) {
	found := api.Staleness{Models: map[string][]api.StaleNote{}, Sources: map[string]api.StaleNote{}, Notes: map[string]api.StaleNote{}}
	branches := d.recordedBranches()
	for _, m := range d.workspace.openModels() {
		if notes := m.staleNotes(ctx, branches); len(notes) > 0 {
			found.Models[m.ID()] = notes
		}
	}
	state := d.State()
	open := map[string]*Model{}
	for _, link := range state.Links {
		if m, err := d.workspace.Model(link.Open); err == nil {
			open[link.Model] = m
			if note := d.sourceNote(ctx, m, link); note != nil {
				found.Sources[link.Model] = d.workspace.withOpenableRefs(*note)
			}
		}
	}
	for _, written := range state.Content.Notes {
		if m := open[written.On.Model]; m != nil {
			if note := m.noteOn(ctx, written, found.Models[m.ID()]); note != nil {
				found.Notes[written.ID] = d.workspace.withOpenableRefs(*note)
			}
		}
	}
	return found, ctx.Err()
}

// sourceNote is nil unless a link leads to other weights than the project has recorded.
func (d *Desk) sourceNote(ctx context.Context, m *Model, link api.ModelLink) *api.StaleNote {
	part, found := m.partOf(link.Source)
	if link.State != "changed" || !found {
		return nil
	}
	commit := d.recordedCommit(link)
	return part.earlierNote("the project recorded", commit, cmp.Or(part.RefAt(ctx, commit), link.Match))
}

func (d *Desk) recordedCommit(link api.ModelLink) string {
	defer d.lock()()
	entry, _ := d.entry(link.Model)
	for _, source := range project.SourcesOf(entry) {
		if d.project.RefOf(source) == link.Source {
			return source.Commit
		}
	}
	return ""
}

// noteOn is nil if a note is about the newest weights that are known.
func (m *Model) noteOn(ctx context.Context, written api.Note, ofModel []api.StaleNote) *api.StaleNote {
	if parts := m.trackedParts(); len(parts) == len(written.Against) {
		for i, part := range parts {
			if was := written.Against[i]; !part.Changed() && part.differsFrom(ctx, was) {
				return part.earlierNote("this note was made against", was.Commit, part.RefAt(ctx, was.Commit))
			}
		}
	}
	for _, note := range ofModel {
		if !note.SameWeights {
			return &note
		}
	}
	return nil
}

// differsFrom goes by the surest evidence that both pins have. In doubt it is false.
func (p trackedPart) differsFrom(ctx context.Context, was api.CommitPin) bool {
	now, err := p.quickPin(ctx)
	switch {
	case err != nil:
		return false
	case strings.HasPrefix(was.Content, history.ContentScheme) && now.Content != "":
		return was.Content != now.Content
	case project.Checkable(was.Identity) && now.Identity != "":
		return was.Identity != now.Identity
	}
	return was.Commit != "" && now.Commit != "" && was.Commit != now.Commit
}
