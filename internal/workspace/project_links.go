package workspace

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/project"
)

// link is what came of opening a model of the project.
type link struct {
	api.ModelLink
	// recorded is what the project said of the model then, and fingerprint the id of what was opened, if anything was.
	recorded, fingerprint string
	// culprit is the source that Problem is about.
	culprit int
	// misfits says that a comparison was opened without its mapping.
	misfits bool
}

func (d *Desk) untried(entry api.ProjectModel) link {
	ref := d.refOf(entry)
	recorded := ref
	for _, source := range project.SourcesOf(entry) {
		recorded += " " + source.Identity
	}
	if entry.Pair != nil {
		recorded += fmt.Sprint(entry.Pair.Overrides, entry.Pair.SharedRows)
	}
	return link{ModelLink: api.ModelLink{Model: entry.ID, Ref: ref, State: "linked", Source: ref}, recorded: recorded}
}

// linkOf forgets a link whose entry has changed since, as when another process relinks it.
func (d *Desk) linkOf(entry api.ProjectModel) link {
	fresh := d.untried(entry)
	if known, ok := d.links[entry.ID]; ok && known.recorded == fresh.recorded {
		return known
	}
	return fresh
}

func (d *Desk) openModelOf(entry api.ProjectModel) *Model {
	ref := d.linkOf(entry).Ref
	for _, m := range d.workspace.openModels() {
		if sameRef(m.Ref, ref) {
			return m
		}
	}
	return nil
}

// connect opens a model of the project and checks its content. It returns nil if the model is missing.
func (d *Desk) connect(ctx context.Context, entry api.ProjectModel) *Model {
	result, sources := d.untried(entry), project.SourcesOf(entry)
	blame := func(state string, culprit int, err error) {
		problem := ProblemOf(err)
		result.State, result.Problem, result.culprit = state, &problem, culprit
		if culprit < len(sources) {
			result.Source = d.project.RefOf(sources[culprit])
			if !d.workspace.IsReadOnly() {
				result.Match = d.findNearby(ctx, sources[culprit])
			}
		}
	}
	defer func() { d.links[entry.ID] = result }()

	if result.Ref == "" {
		blame("missing", 0, fault.New(entry.Label, "this release knows no such kind of source").WithCure("use a newer tmorph"))
		return nil
	}
	for i, source := range sources {
		if source.Path == "" {
			continue
		}
		found, err := d.describeSource(ctx, d.project.RefOf(source))
		if err != nil {
			blame("missing", i, err)
			return nil
		}
		if result.Problem == nil && project.Checkable(source.Identity) && found.Identity != source.Identity {
			blame("changed", i, fault.New(d.project.RefOf(source), "its weights are not those that the project recorded").
				WithCure("accept them, or relink the model"))
		}
	}
	m, misfit, err := d.openEntry(ctx, entry)
	if err != nil {
		remote := slices.IndexFunc(sources, func(source api.ModelSource) bool { return source.Path == "" })
		blame("missing", max(0, remote), err)
		return nil
	}
	if result.misfits = misfit != nil; result.misfits && result.Problem == nil {
		blame("changed", 0, fault.New(entry.Label, "its mapping no longer fits, so it is left aside: %s", fault.From(misfit).Cause).
			WithCure("map the tensors again"))
	}
	result.Ref, result.fingerprint = m.Ref, m.ID()
	return m
}

// describeSource opens one checkpoint apart from the workspace's models, to record where and what it is.
func (d *Desk) describeSource(ctx context.Context, ref string) (api.ModelSource, error) {
	ref = checkpoint.Unwrap(ref)
	if run, isRun := checkpoint.CutRun(ref); isRun {
		return d.describeRunSource(ctx, run)
	}
	// A recipe pins its own weights, and is the same model however it is edited.
	if recipefile.IsRef(ref) {
		source, err := recipefile.Read(ctx, ref)
		if err != nil {
			return api.ModelSource{}, err
		}
		return d.project.SourceOf(source.Ref), nil
	}
	opened, err := d.workspace.opener().Open(ctx, ref)
	if err != nil {
		return api.ModelSource{}, err
	}
	defer opened.Close()
	if len(project.SplitRef(opened.Ref)) > 1 {
		return api.ModelSource{}, fault.New(ref, "this is a base with an adapter").WithCure("name only the part that moved")
	}
	source := pinned(ctx, d.project.SourceOf(opened.Ref), d.workspace.history.Track(opened.Parts[0]))
	if source.Path != "" {
		source.Identity, source.Bytes, err = project.Identify(ctx, opened.Weights)
	}
	return source, err
}

// describeSources records a model's base and its adapters.
func (d *Desk) describeSources(ctx context.Context, m *Model) (sources []api.ModelSource, err error) {
	if m.morphing != nil {
		return []api.ModelSource{d.project.SourceOf(m.Ref)}, nil
	}
	if m.tracing != nil {
		return d.describeSourcesOfRun(ctx, m)
	}
	for _, part := range m.trackedParts() {
		source := pinned(ctx, d.project.SourceOf(part.Ref), part.Tracker)
		if source.Path != "" {
			if source, err = d.describeSource(ctx, part.Ref); err != nil {
				return nil, err
			}
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// enrol returns the id that an open model has in the project, adding it if need be.
func (d *Desk) enrol(ctx context.Context, m *Model) (string, error) {
	m = m.latestEdit()
	entries := d.project.State().Content.Models
	edited := m.takeOverDraft(entries)
	for _, entry := range entries {
		if !sameRef(d.linkOf(entry).Ref, m.Ref) {
			continue
		}
		entry, err := d.updateMapping(entry, m)
		if err == nil && d.linkOf(entry).fingerprint != m.ID() && !m.Stale() {
			d.connect(ctx, entry)
		}
		return entry.ID, err
	}
	entry := api.ProjectModel{ID: project.ModelID(m.Ref, entries), Label: m.Label}
	var err error
	if m.pair != nil {
		entry.Pair, err = d.describePair(ctx, m)
	} else {
		entry.Sources, err = d.describeSources(ctx, m)
	}
	if err != nil {
		return "", err
	}
	var before api.ProjectContent
	place := edited
	if place < 0 {
		place = slices.IndexFunc(entries, func(lost api.ProjectModel) bool { return d.hasMovedTo(lost, entry) })
	}
	if place >= 0 {
		before.Models, entry.ID = entries[place:place+1], entries[place].ID
		if lost := entries[place].Pair; lost != nil && !m.pair.chosen.Load() {
			entry.Pair.Overrides, entry.Pair.SharedRows = lost.Overrides, lost.SharedRows
		}
	}
	added := d.untried(entry)
	added.Ref, added.fingerprint = m.Ref, m.ID()
	d.links[entry.ID] = added
	return entry.ID, d.project.Edit(before, api.ProjectContent{Models: []api.ProjectModel{entry}})
}

// hasMovedTo reports whether a missing model has the same content as one that the user has opened.
func (d *Desk) hasMovedTo(lost, opened api.ProjectModel) bool {
	return d.linkOf(lost).State == "missing" && (lost.Pair == nil) == (opened.Pair == nil) &&
		slices.EqualFunc(project.SourcesOf(lost), project.SourcesOf(opened), sameContent)
}

func sameContent(a, b api.ModelSource) bool {
	same := func(a, b string) bool { return a != "" && a == b }
	return a == b || same(a.Identity, b.Identity) || same(a.Content, b.Content) || same(a.Hub, b.Hub) ||
		same(a.URL, b.URL) || (a.Path == "" && b.Path == "" && same(a.Commit, b.Commit))
}

// Relink points the source at fault at another place. It asks before it accepts other content.
func (d *Desk) Relink(ctx context.Context, request api.RelinkRequest) (api.Outcome, error) {
	defer d.lock()()
	entry, err := d.entry(request.Model)
	if err != nil {
		return api.Outcome{}, err
	}
	replaced, culprit := d.openModelOf(entry), d.linkOf(entry).culprit
	sources := project.SourcesOf(entry)
	if len(sources) == 0 {
		sources = []api.ModelSource{{}}
	}
	old := sources[culprit]
	ref := request.Ref
	if _, isRun := checkpoint.CutRun(ref); old.Probe != "" && !isRun {
		ref = checkpoint.ProbeRef{Plugin: old.Probe, Path: ref}.String()
	}
	found, err := d.describeSource(ctx, ref)
	if err != nil {
		return api.Outcome{}, err
	}
	if !sameContent(found, old) && !request.Force {
		doubt := "does not have the weights that the project recorded"
		if found.Identity == "" || !project.Checkable(old.Identity) {
			doubt = "cannot be checked against what the project recorded"
		}
		return api.Outcome{Project: d.state(), Question: fmt.Sprintf("%s %s. Use it anyway?", request.Ref, doubt)}, nil
	}
	sources[culprit] = found
	relinked := project.WithSources(entry, sources)
	err = d.project.Edit(api.ProjectContent{Models: []api.ProjectModel{entry}}, api.ProjectContent{Models: []api.ProjectModel{relinked}})
	if err != nil {
		return api.Outcome{}, err
	}
	// Left open, the old one would join the project again at the next save.
	if m := d.connect(ctx, relinked); replaced != nil && m != nil && m.Ref != replaced.Ref {
		_ = replaced.Close()
	}
	return api.Outcome{Project: d.state()}, nil
}
