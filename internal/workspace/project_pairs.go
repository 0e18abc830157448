package workspace

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/align"
	"tensormorph/internal/api"
	"tensormorph/internal/project"
)

// This file keeps comparisons in the project, with their mappings.

// refOf is empty if a source is of an unknown kind.
func (d *Desk) refOf(entry api.ProjectModel) string {
	if entry.Pair == nil {
		return d.project.RefOf(entry.Sources...)
	}
	a, b := d.project.RefOf(entry.Pair.A...), d.project.RefOf(entry.Pair.B...)
	if a == "" || b == "" {
		return ""
	}
	return PairRef(a, b)
}

// sameRef is project.SameRef for comparisons too.
func sameRef(ref, other string) bool {
	a, b, isPair := CutPair(ref)
	otherA, otherB, otherIsPair := CutPair(other)
	if isPair && otherIsPair {
		return project.SameRef(a, otherA) && project.SameRef(b, otherB)
	}
	return project.SameRef(ref, other)
}

// describePair records both sides of an open comparison, and its mapping.
func (d *Desk) describePair(ctx context.Context, m *Model) (saved *api.ProjectPair, err error) {
	saved = &api.ProjectPair{Overrides: m.savedOverrides(), SharedRows: m.pair.Options.SharedRows}
	if saved.A, err = d.describeSources(ctx, m.pair.a); err != nil {
		return nil, err
	}
	saved.B, err = d.describeSources(ctx, m.pair.b)
	return saved, err
}

func (m *Model) savedOverrides() (saved []api.SavedOverride) {
	for _, override := range m.pair.Options.Overrides {
		one := api.SavedOverride{Transpose: override.Transpose}
		one.A, one.B = m.pair.a.savedTensor(override.A), m.pair.b.savedTensor(override.B)
		saved = append(saved, one)
	}
	return saved
}

// savedTensor keeps a pattern as it was written.
func (m *Model) savedTensor(reference string) api.SavedTensor {
	if node, found := m.Graph.Find(reference); found && reference != "" {
		return api.SavedTensor{Address: node.Address, Name: node.Name}
	}
	return api.SavedTensor{Name: reference}
}

func (m *Model) hasMapping(saved *api.ProjectPair) bool {
	return saved.SharedRows == m.pair.Options.SharedRows && slices.Equal(saved.Overrides, m.savedOverrides())
}

// referenceTo finds a saved tensor as it is today. One that is gone keeps its name, for the error to quote.
func (m *Model) referenceTo(saved api.SavedTensor) string {
	if saved.Address == "" {
		return saved.Name
	}
	address := m.addressOf(api.Spot{Address: saved.Address, Name: saved.Name})
	if address == "" {
		return cmp.Or(saved.Name, saved.Address)
	}
	node, _ := m.Graph.Find(address)
	if named, _ := m.Graph.Find(node.Name); named == node && node.Name != "" {
		return node.Name
	}
	return address
}

func optionsOfSaved(saved *api.ProjectPair, a, b *Model) align.Options {
	options := align.Options{SharedRows: saved.SharedRows}
	for _, one := range saved.Overrides {
		options.Overrides = append(options.Overrides, align.Override{
			A: a.referenceTo(one.A), B: b.referenceTo(one.B), Transpose: one.Transpose,
		})
	}
	return options
}

// openEntry opens a model of the project. A comparison whose mapping no longer fits opens without it, and misfit says
// why. The mapping stays in the project until the user changes it.
func (d *Desk) openEntry(ctx context.Context, entry api.ProjectModel) (m *Model, misfit, err error) {
	if entry.Pair == nil {
		m, err = d.workspace.Open(ctx, d.refOf(entry))
		return m, nil, err
	}
	refA, refB := d.project.RefOf(entry.Pair.A...), d.project.RefOf(entry.Pair.B...)
	open, sidesOpened := d.openModelOf(entry), false
	m, err = d.workspace.openPair(ctx, refA, refB, func(a, b *Model) align.Options {
		sidesOpened = true
		// Another spelling of the same mapping would be another model.
		if open != nil && open.hasMapping(entry.Pair) {
			return open.pair.Options
		}
		return optionsOfSaved(entry.Pair, a, b)
	})
	if err == nil || !sidesOpened {
		return m, nil, err
	}
	misfit = err
	m, err = d.workspace.openPair(ctx, refA, refB, func(_, _ *Model) align.Options { return align.Options{} })
	return m, misfit, err
}

// mappingOf is the project's for two models, if the workbench has a project and that has their comparison.
func (d *Desk) mappingOf(a, b *Model) align.Options {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.project == nil {
		return align.Options{}
	}
	for _, entry := range d.project.State().Content.Models {
		if known := d.linkOf(entry); entry.Pair != nil && !known.misfits && sameRef(known.Ref, PairRef(a.Ref, b.Ref)) {
			return optionsOfSaved(entry.Pair, a, b)
		}
	}
	return align.Options{}
}

// keepMapping records a comparison whose mapping the user has changed.
func (d *Desk) keepMapping(ctx context.Context, m *Model) error {
	defer d.lock()()
	_, err := d.enrol(ctx, m)
	return err
}

// updateMapping gives an entry the mapping of its open model, if the user chose that and it is another.
func (d *Desk) updateMapping(entry api.ProjectModel, m *Model) (api.ProjectModel, error) {
	if entry.Pair == nil || !m.pair.chosen.Load() || m.hasMapping(entry.Pair) {
		return entry, nil
	}
	updated := entry
	updated.Pair = &api.ProjectPair{
		A: entry.Pair.A, B: entry.Pair.B, Overrides: m.savedOverrides(), SharedRows: m.pair.Options.SharedRows,
	}
	before, after := []api.ProjectModel{entry}, []api.ProjectModel{updated}
	return updated, d.project.Edit(api.ProjectContent{Models: before}, api.ProjectContent{Models: after})
}
