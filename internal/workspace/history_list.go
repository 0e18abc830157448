package workspace

import (
	"context"
	"errors"
	"slices"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/history"
	"tensormorph/internal/storage/vcs"
)

// HistoryRequest says which costs the user has agreed to.
type HistoryRequest struct {
	AskHub bool
	Hash   bool // the weights, whatever their size
}

// History gives the pin of each of a model's checkpoints, and the revisions that it can be compared with.
func (m *Model) History(ctx context.Context, request HistoryRequest) (api.History, error) {
	listed := api.History{Sources: []api.SourceHistory{}}
	branches := m.workspace.desk.recordedBranches()
	for _, part := range m.trackedParts() {
		source, err := part.history(ctx, branches[part.Ref], request)
		if source.Unasked = errors.Is(err, history.ErrUnasked); err != nil && !source.Unasked {
			problem := ProblemOf(err)
			source.Problem = &problem
		}
		listed.Sources = append(listed.Sources, source)
	}
	return listed, ctx.Err()
}

// history returns what it has found out, even with an error.
func (p trackedPart) history(ctx context.Context, branch string, request HistoryRequest) (api.SourceHistory, error) {
	source := api.SourceHistory{Label: p.Label, System: p.System(ctx), Revisions: []api.Revision{}}
	var moveErr error
	source.Stale, moveErr = p.staleNote(ctx, branch, request.AskHub)
	var budget int64
	if request.Hash && !p.Changed() {
		budget = history.Whatever
	}
	pin, err := p.Pin(ctx, budget)
	if err != nil {
		return source, err
	}
	if branch != "" && p.Commit != "" {
		pin.Branch = branch
	}
	source.Branch, source.Unhashed = pin.Branch, pin.Unhashed
	source.Pin = api.CommitPin{Commit: pin.Commit, Content: pin.Content}
	found, err := p.Revisions(ctx, pin, request.AskHub)
	if err != nil {
		return source, err
	}
	source.Revisions, source.More = p.revisions(ctx, pin, found), found.More
	return source, moveErr
}

func (p trackedPart) revisions(ctx context.Context, pin history.Pin, found history.Revisions) []api.Revision {
	listed := []api.Revision{}
	add := func(revision api.Revision, name string, isOlder bool) {
		revision.Ref = p.sideWith(p.RefAt(ctx, name))
		switch {
		case revision.Commit == pin.Commit:
		case revision.Kind == string(vcs.PullRequest) && len(p.side.Parts) == 1:
			revision.B = revision.Ref
		case isOlder:
			revision.A, revision.B = revision.Ref, p.side.Ref
		default:
			revision.A, revision.B = p.side.Ref, revision.Ref
		}
		listed = append(listed, revision)
	}
	placeOf := func(commit string) int {
		return slices.IndexFunc(found.Commits, func(listed vcs.Commit) bool { return listed.ID == commit })
	}
	// Files that no commit holds are newer than all of them, and their place is -1.
	pinned := placeOf(pin.Commit)

	if base := found.Base; base != nil {
		add(api.Revision{Kind: "base", Title: base.Reason, Commit: base.Commit}, base.Commit, true)
	}
	for _, branch := range found.Branches {
		place := placeOf(branch.Commit)
		isOlder := place > pinned || (place < 0 && branch.Kind == vcs.Tag)
		add(api.Revision{Kind: string(branch.Kind), Title: branch.Name, Commit: branch.Commit}, branch.Name, isOlder)
	}
	for place, commit := range found.Commits {
		revision := api.Revision{Kind: "commit", Title: commit.Title, Commit: commit.ID, Author: commit.Author}
		if !commit.Time.IsZero() {
			revision.Date = commit.Time.Local().Format(time.DateOnly)
		}
		add(revision, commit.ID, place > pinned)
	}
	return listed
}
