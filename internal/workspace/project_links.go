package workspace

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/fault"
	"tensormorph/internal/project"
)

// link is what came of opening a model of the project.
type link struct {
	api.ModelLink
	// recorded is what the project said of the model then, and fingerprint the id of what was opened, if anything was.
	recorded, fingerprint string
	// culprit is the source that Problem is about.
	culprit int
}

func (d *Desk) untried(entry api.ProjectModel) link {
	ref := d.project.RefOf(entry.Sources...)
	recorded := ref
	for _, source := range entry.Sources {
		recorded += " " + source.Identity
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
		if project.SameRef(m.Ref, ref) {
			return m
		}
	}
	return nil
}

// connect opens a model of the project and checks its content. It returns nil if the model is missing.
func (d *Desk) connect(ctx context.Context, entry api.ProjectModel) *Model {
	result := d.untried(entry)
	blame := func(state string, culprit int, err error) {
		problem := ProblemOf(err)
		result.State, result.Problem, result.culprit = state, &problem, culprit
		if culprit < len(entry.Sources) {
			result.Source = d.project.RefOf(entry.Sources[culprit])
			result.Match = d.findNearby(ctx, entry.Sources[culprit])
		}
	}
	defer func() { d.links[entry.ID] = result }()

	if result.Ref == "" {
		blame("missing", 0, fault.New(entry.Label, "this release knows no such kind of source").WithCure("use a newer tmorph"))
		return nil
	}
	for i, source := range entry.Sources {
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
	m, err := d.workspace.Open(ctx, result.Ref)
	if err != nil {
		remote := slices.IndexFunc(entry.Sources, func(source api.ModelSource) bool { return source.Path == "" })
		blame("missing", max(0, remote), err)
		return nil
	}
	result.Ref, result.fingerprint = m.Ref, m.ID()
	return m
}

// describeSource opens one checkpoint apart from the workspace's models, to record where and what it is.
func (d *Desk) describeSource(ctx context.Context, ref string) (api.ModelSource, error) {
	opened, err := d.workspace.opener().Open(ctx, ref)
	if err != nil {
		return api.ModelSource{}, err
	}
	defer opened.Close()
	if len(project.SplitRef(opened.Ref)) > 1 {
		return api.ModelSource{}, fault.New(ref, "this is a base with an adapter").WithCure("name only the part that moved")
	}
	source := d.project.SourceOf(opened.Ref)
	if source.Path != "" {
		source.Identity, source.Bytes, err = project.Identify(ctx, opened.Weights)
	}
	return source, err
}

// enrol returns the id that an open model has in the project, adding it if need be.
func (d *Desk) enrol(ctx context.Context, m *Model) (string, error) {
	entries := d.project.State().Content.Models
	for _, entry := range entries {
		if known := d.linkOf(entry); project.SameRef(known.Ref, m.Ref) {
			if known.fingerprint != m.ID() && !m.Stale() {
				d.connect(ctx, entry)
			}
			return entry.ID, nil
		}
	}
	entry := api.ProjectModel{ID: project.ModelID(m.Ref, entries), Label: m.Label}
	for _, ref := range project.SplitRef(m.Ref) {
		source := d.project.SourceOf(ref)
		if source.Path != "" {
			var err error
			if source, err = d.describeSource(ctx, ref); err != nil {
				return "", err
			}
		}
		entry.Sources = append(entry.Sources, source)
	}
	var before api.ProjectContent
	if place := slices.IndexFunc(entries, func(lost api.ProjectModel) bool { return d.hasMovedTo(lost, entry) }); place >= 0 {
		before.Models, entry.ID = entries[place:place+1], entries[place].ID
	}
	added := d.untried(entry)
	added.Ref, added.fingerprint = m.Ref, m.ID()
	d.links[entry.ID] = added
	return entry.ID, d.project.Edit(before, api.ProjectContent{Models: []api.ProjectModel{entry}})
}

// hasMovedTo reports whether a missing model has the same content as one that the user has opened.
func (d *Desk) hasMovedTo(lost, opened api.ProjectModel) bool {
	return d.linkOf(lost).State == "missing" && slices.EqualFunc(lost.Sources, opened.Sources, sameContent)
}

func sameContent(a, b api.ModelSource) bool {
	return a == b || (a.Identity != "" && a.Identity == b.Identity)
}

// Relink points the source at fault at another place. It asks before it accepts other content.
func (d *Desk) Relink(ctx context.Context, request api.RelinkRequest) (api.Outcome, error) {
	defer d.lock()()
	entry, err := d.entry(request.Model)
	if err != nil {
		return api.Outcome{}, err
	}
	found, err := d.describeSource(ctx, request.Ref)
	if err != nil {
		return api.Outcome{}, err
	}
	replaced, culprit := d.openModelOf(entry), d.linkOf(entry).culprit
	sources := slices.Clone(entry.Sources)
	if len(sources) == 0 {
		sources = []api.ModelSource{{}}
	}
	old := sources[culprit]
	if !sameContent(found, old) && !request.Force {
		doubt := "does not have the weights that the project recorded"
		if found.Identity == "" || !project.Checkable(old.Identity) {
			doubt = "cannot be checked against what the project recorded"
		}
		return api.Outcome{Project: d.state(), Question: fmt.Sprintf("%s %s. Use it anyway?", request.Ref, doubt)}, nil
	}
	relinked := entry
	sources[culprit], relinked.Sources = found, sources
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
