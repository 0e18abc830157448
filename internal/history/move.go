package history

import (
	"cmp"
	"context"
	"slices"

	"tensormorph/internal/storage"
)

// farthestLook bounds the search of a branch's log for the pin.
const farthestLook = 200

// Move is a branch that is no longer at the pin.
type Move struct {
	Branch, Head string
	// Ref opens the checkpoint at Head.
	Ref string
	// Descends and Diverged say that the branch's log has the pin, or lacks it. With neither, that is unknown.
	Descends, Diverged bool
	// SameWeights and OtherWeights say whether Head has the pin's weight files. With neither, that is unknown.
	SameWeights, OtherWeights bool
}

// Moved looks whether the branch has left the pin, and is nil if it has not, or if that is not known. It follows the
// branch given, or else the one that the model was opened by. With ask, it asks the Hub, and falls back on the default
// branch. Without, it goes by what the caches have last seen there.
func (t *Tracker) Moved(ctx context.Context, branch string, ask bool) (*Move, error) {
	provider, err := t.providerFor(ctx, ask)
	if provider == nil || t.Commit == "" {
		return nil, err
	}
	remembered := t.service.memory.get(branchOfRef, t.Ref)
	_, onHub := provider.(hubProvider)
	// Unless this machine has seen the branch at the pin, what it last saw on the Hub may be the older of the two.
	if branch = cmp.Or(branch, remembered); !ask && (branch == "" || (onHub && remembered != branch)) {
		return nil, nil
	}
	head, resolved, err := provider.Resolve(ctx, branch)
	if err != nil || resolved == "" {
		return nil, err
	}
	if ask {
		t.service.RememberBranch(t.Ref, resolved)
	}
	if head == t.Commit {
		return nil, nil
	}
	t.mu.Lock()
	known := t.move
	t.mu.Unlock()
	if !ask && known != nil && known.Head == head && known.Branch == resolved {
		return known, nil
	}
	move := t.describe(ctx, provider, resolved, head)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if t.service.memory.get(branchOfRef, move.Ref) == "" {
		t.service.RememberBranch(move.Ref, resolved)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.move = move
	return move, nil
}

func (t *Tracker) providerFor(ctx context.Context, ask bool) (Provider, error) {
	provider, _, err := t.locate(ctx)
	if onHub, isHub := provider.(hubProvider); isHub {
		onHub.mayAsk = ask
		return onHub, err
	}
	return provider, err
}

// describe leaves unknown whatever it cannot find out.
func (t *Tracker) describe(ctx context.Context, provider Provider, branch, head string) *Move {
	move := &Move{Branch: branch, Head: head, Ref: provider.Ref(head), Diverged: true}
	looked := 0
	for commit, err := range provider.Log(ctx, head) {
		if looked++; err != nil || commit.ID == t.Commit || looked == farthestLook {
			move.Descends, move.Diverged = commit.ID == t.Commit, false
			break
		}
	}
	before, beforeErr := provider.Contents(ctx, t.Commit)
	after, afterErr := provider.Contents(ctx, head)
	if cmp.Or(beforeErr, afterErr) != nil || before == nil || after == nil {
		return move
	}
	for path, identity := range before {
		if slices.ContainsFunc(t.Weights, func(file storage.File) bool { return contentID(file) == identity }) {
			move.OtherWeights = move.OtherWeights || after[path] != identity
			move.SameWeights = !move.OtherWeights
		}
	}
	return move
}
