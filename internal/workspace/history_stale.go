package workspace

import (
	"context"
	"fmt"
	"slices"

	"tensormorph/internal/api"
	"tensormorph/internal/history"
	"tensormorph/internal/project"
	"tensormorph/internal/storage/vcs"
)

const notKept = "no commit holds the old weights, so the two cannot be compared"

// StaleNotes tells which of a model's checkpoints have a newer state. It makes no request and reads no weights.
func (m *Model) StaleNotes(ctx context.Context) []api.StaleNote { return m.staleNotes(ctx, nil) }

// staleNotes takes the branches that a project has recorded, by reference.
func (m *Model) staleNotes(ctx context.Context, branches map[string]string) (notes []api.StaleNote) {
	for _, part := range m.trackedParts() {
		// A deleted branch or a missing program is for the History dialog to report.
		note, _ := part.staleNote(ctx, branches[part.Ref], false)
		if note != nil && (note.Kind != "moved" || !m.isOldOnPurpose(ctx, part)) {
			notes = append(notes, m.workspace.withOpenableRefs(*note))
		}
	}
	return notes
}

// withOpenableRefs leaves out the offers that a read-only workspace would refuse.
func (w *Workspace) withOpenableRefs(note api.StaleNote) api.StaleNote {
	if !w.mayOpen(note.New) {
		note.New = ""
	}
	if !w.mayOpen(note.Diff) {
		note.Diff = ""
	}
	return note
}

// isOldOnPurpose is true of A in a comparison of two revisions of one repository.
func (m *Model) isOldOnPurpose(ctx context.Context, part trackedPart) bool {
	a, b := m.Sides()
	return part.side == a && slices.ContainsFunc(b.trackedParts(), func(other trackedPart) bool {
		return other.RefAt(ctx, part.Commit) == part.Ref
	})
}

func (p trackedPart) staleNote(ctx context.Context, branch string, ask bool) (*api.StaleNote, error) {
	// The pin is taken even if nothing has changed yet: afterwards it could not be.
	pin, err := p.Pin(ctx, 0)
	if err != nil {
		return nil, err
	}
	if p.Commit == "" && p.Changed() {
		return p.changedNote(ctx, pin), nil
	}
	move, err := p.Moved(ctx, branch, ask)
	if move == nil {
		return nil, err
	}
	note := &api.StaleNote{Kind: "moved", SameWeights: move.SameWeights, New: p.sideWith(move.Ref)}
	note.Problem, note.Diff = describeMove(p.Label, p.Commit, move), PairRef(p.side.Ref, note.New)
	return note, nil
}

func describeMove(label, pinned string, move *history.Move) api.Problem {
	pinned, head := vcs.Short(pinned), vcs.Short(move.Head)
	problem := api.Problem{Subject: label, Cause: fmt.Sprintf("the branch %s is now at %s, and the pin at %s", move.Branch, head, pinned)}
	switch {
	case move.Descends:
		problem.Cause = fmt.Sprintf("the branch %s has moved past the pin %s, to %s", move.Branch, pinned, head)
	case move.Diverged:
		problem.Cause = fmt.Sprintf("the branch %s is now at %s, and does not have the pin %s in its history", move.Branch, head, pinned)
	}
	switch {
	case move.SameWeights:
		problem.Cure = "the weights are the same at both"
	case move.OtherWeights:
		problem.Cure = "it has other weights than the pinned ones"
	default:
		problem.Cure = "its weights may differ from the pinned ones"
	}
	return problem
}

func (p trackedPart) changedNote(ctx context.Context, pin history.Pin) *api.StaleNote {
	problem := api.Problem{Subject: p.Label, Cause: "the weights have changed on the disk since they were opened", Cure: notKept}
	note := &api.StaleNote{Kind: "changed", Problem: problem, New: p.side.Ref}
	if old := p.sideWith(p.RefAt(ctx, pin.Commit)); old != "" {
		note.Diff = PairRef(old, note.New)
		note.Problem.Cure = "the old ones are those of commit " + vcs.Short(pin.Commit)
	}
	return note
}

// earlierNote is for something that was recorded of other weights than the part has. Old opens those, or is "".
func (p trackedPart) earlierNote(what, commit, old string) *api.StaleNote {
	cause := what + " other weights than the model has now"
	if commit != "" {
		cause = fmt.Sprintf("%s the weights of commit %s, and the model now has others", what, vcs.Short(commit))
	}
	note := &api.StaleNote{Kind: "earlier", Problem: api.Problem{Subject: p.Label, Cause: cause}, New: p.side.Ref}
	if old == "" {
		note.Problem.Cure = notKept
	} else {
		note.Diff = PairRef(p.sideWith(old), p.side.Ref)
	}
	return note
}

// partOf is false unless a reference is that of one of the model's checkpoints.
func (m *Model) partOf(ref string) (trackedPart, bool) {
	for _, part := range m.trackedParts() {
		if project.SameRef(part.Ref, ref) {
			return part, true
		}
	}
	return trackedPart{}, false
}
