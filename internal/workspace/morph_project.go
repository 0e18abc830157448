package workspace

import (
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/project"
)

// This file keeps morphs in the project: a file by its path, and a draft whole.

// keepMorph records the latest state of a morph, so that unsaved work outlasts the program.
func (d *Desk) keepMorph(m *Model) {
	defer d.lock()()
	// The project tells of a draft file that cannot be written, and the page's address still holds the recipe.
	if _, err := d.enrol(m.lifetime, m); err == nil && d.project.Path() == "" {
		_ = d.dropClosed()
	}
}

// latestEdit is the model that a replaced draft has become. Any other model is its own.
func (m *Model) latestEdit() *Model {
	if m.isDraft() {
		if line := m.morphing.line.Load(); line != nil && line.latest.Load() != nil {
			return line.latest.Load()
		}
	}
	return m
}

// takeOverDraft finds the entry of the draft that a morph was edited from, and is -1 if there is none. The morph is
// taken to have that entry from now on. The caller holds the desk.
func (m *Model) takeOverDraft(entries []api.ProjectModel) int {
	if m.morphing == nil || m.morphing.line.Load() == nil {
		return -1
	}
	line := m.morphing.line.Load()
	earlier := line.enrolled
	line.enrolled = m.Ref
	return slices.IndexFunc(entries, func(entry api.ProjectModel) bool {
		return project.IsDraft(entry) && entry.Sources[0].Draft == earlier
	})
}
