package workspace

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/history"
	"tensormorph/internal/project"
)

// BaseOf returns the reference of what a model is compared with when no other is named: the base of a pull request,
// the merge base of a branch, the parent of a commit, or the committed state of a file in a git work tree.
func (w *Workspace) BaseOf(ctx context.Context, ref string) (string, error) {
	if checkpoint.HasAdapter(ref) {
		return "", fault.New(ref, "a base with an adapter has no one history").WithCure("name a second model")
	}
	base, err := w.history.BaseOf(ctx, checkpoint.ExpandHome(ref))
	return base.Ref, err
}

// SourcePin says exactly which weights one stored checkpoint has. It is offered JSON.
type SourcePin struct {
	Model   string  `json:"model"`
	Commit  *string `json:"commit"`
	Branch  *string `json:"branch"`
	Content string  `json:"content"`
}

func nullIfEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

// Pin says exactly which weights a model has: one pin for its base, and one for each adapter. It reads the files whose
// hashes are not known yet. A comparison has A's pins and then B's.
func (m *Model) Pin(ctx context.Context) (pins []SourcePin, err error) {
	for _, part := range m.trackedParts() {
		pin, err := part.Pin(ctx, history.Whatever)
		if err != nil {
			return nil, err
		}
		pins = append(pins, SourcePin{Model: part.Ref, Commit: nullIfEmpty(pin.Commit), Branch: nullIfEmpty(pin.Branch), Content: pin.Content})
	}
	return pins, nil
}

// trackedPart is one stored checkpoint of a model, or of one side of a comparison.
type trackedPart struct {
	*history.Tracker
	side  *Model
	place int // among the side's parts
	// sampled is the identity of local weights, or "".
	sampled func() string
	// replace is sideWith for a side that is a morph, and otherwise nil.
	replace func(ref string) string
}

func (m *Model) trackedParts() []trackedPart {
	if m.Pair() != nil {
		a, b := m.Sides()
		return append(a.trackedParts(), b.trackedParts()...)
	}
	return slices.Clone(m.trackers)
}

func (m *Model) track() (parts []trackedPart) {
	for place, part := range m.Parts {
		sampled := sync.OnceValue(func() (identity string) {
			if filepath.IsAbs(part.Ref) {
				identity, _, _ = project.Identify(m.lifetime, part.Weights)
			}
			return identity
		})
		parts = append(parts, trackedPart{Tracker: m.workspace.history.Track(part), side: m, place: place, sampled: sampled})
	}
	return parts
}

// sideWith is the reference of the part's side with another checkpoint in the part's place, or "" for none.
func (p trackedPart) sideWith(ref string) string {
	if ref == "" {
		return ""
	}
	if p.replace != nil {
		return p.replace(ref)
	}
	refs := make([]string, len(p.side.Parts))
	for place, part := range p.side.Parts {
		refs[place] = part.Ref
	}
	refs[p.place] = ref
	return strings.Join(refs, "+")
}
