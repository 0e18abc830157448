package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/morph"
	"tensormorph/internal/morph/recipe"
	"tensormorph/internal/morph/recipefile"
	"tensormorph/internal/storage"
)

const (
	// draftRest is how long a draft must stand before it is indexed and joins the project.
	draftRest = 1500 * time.Millisecond
	// draftGrace is how long one that is replaced still answers, since the page draws it until the next is ready.
	draftGrace = 10 * time.Second
	// mostReplaced bounds the memory of those, since each has a graph of its own.
	mostReplaced = 12
)

// morphRoom is what a workspace's morphs share.
type morphRoom struct {
	inputs    inputPool
	scratches scratchPool
	// unlisted are open, though no list shows them: replaced drafts, recipes with changes from a command line, and
	// steps of a run that were left. The workspace's mutex guards it.
	unlisted []*Model

	closing context.Context
	close   context.CancelFunc
	delayed sync.WaitGroup
}

func newMorphRoom() *morphRoom {
	room := &morphRoom{}
	room.closing, room.close = context.WithCancel(context.Background())
	return room
}

// after does work after a delay, or sooner if the model or the workspace closes.
func (r *morphRoom) after(delay time.Duration, m *Model, work func()) {
	r.delayed.Go(func() {
		select {
		case <-time.After(delay):
		case <-m.lifetime.Done():
		case <-r.closing.Done():
		}
		work()
	})
}

func (r *morphRoom) finish() {
	r.close()
	r.delayed.Wait()
}

// editLine is the successive states of a morph that is being edited. They share one entry in the project.
type editLine struct {
	latest atomic.Pointer[Model]
	// enrolled is the reference under which the project may have one of them. The desk's mutex guards it.
	enrolled string
}

// edit says how a draft came about. It does not change once the draft is open.
type edit struct {
	replaces string
	at       time.Time
}

func (m *Model) isDraft() bool { return m.morphing != nil && m.morphing.source.IsDraft }

// EditMorph opens a recipe's text as a model, in the place of the draft that it is an edit of. A recipe that cannot be
// opened is an outcome too, and replaces nothing.
func (w *Workspace) EditMorph(ctx context.Context, request api.MorphEdit) (api.MorphOutcome, error) {
	source, err := editedSource(ctx, request)
	var fresh *Model
	if err == nil {
		fresh, err = w.loadMorph(ctx, source)
	}
	if err != nil {
		problem := morphProblemOf(err)
		return api.MorphOutcome{Problem: &problem}, ctx.Err()
	}
	if ctx.Err() != nil {
		return api.MorphOutcome{}, errors.Join(ctx.Err(), fresh.release())
	}
	return w.succeed(fresh, request.Replaces).outcome(ctx)
}

// editedSource is the file itself if that holds the same recipe, as it does when all edits are undone.
func editedSource(ctx context.Context, request api.MorphEdit) (*recipefile.Source, error) {
	name, path := "recipe", ""
	if request.File != "" {
		path, _ = storage.Absolute(checkpoint.Unwrap(request.File))
		name = filepath.Base(path)
	}
	edited, err := recipefile.Parse(name, []byte(request.Recipe), path)
	if err != nil {
		return nil, err
	}
	if recipefile.IsYAML(edited.Path) {
		edited.Path = ""
	}
	if edited.Path != "" {
		saved, err := recipefile.Read(ctx, edited.Path)
		if err == nil && saved.Path != "" && bytes.Equal(recipe.Marshal(saved.Recipe), recipe.Marshal(edited.Recipe)) {
			return saved, nil
		}
	}
	return edited.AsDraft(), nil
}

func morphProblemOf(err error) api.MorphProblem {
	problem := api.MorphProblem{Problem: ProblemOf(err)}
	if located, is := errors.AsType[*morph.Problem](err); is {
		problem.Node = located.Node
	}
	return problem
}

func (m *Model) outcome(ctx context.Context) (api.MorphOutcome, error) {
	state, err := m.MorphState(ctx)
	return api.MorphOutcome{Model: new(m.Describe()), State: &state}, err
}

// succeed opens a morph in the place of the draft with an id, if there is one.
func (w *Workspace) succeed(fresh *Model, replaces string) *Model {
	line := &editLine{enrolled: fresh.Ref}
	if old, err := w.Model(replaces); err == nil && old.isDraft() {
		old.morphing.line.CompareAndSwap(nil, &editLine{enrolled: old.Ref})
		line = old.morphing.line.Load()
	}
	fresh.morphing.edit = edit{replaces: replaces, at: time.Now()}
	m, unwanted := w.adopt(fresh)
	if unwanted != nil {
		_ = unwanted.release()
	}
	m.morphing.line.Store(line)
	line.latest.Store(m)
	w.retireDrafts(func(other *Model) bool {
		// An edit whose answer the page did not wait for is named by no later one.
		made := other.morphing.edit
		isOvertaken := replaces != "" && made.replaces == replaces && time.Since(made.at) < draftGrace
		return other != m && (other.ID() == replaces || other.morphing.line.Load() == line || isOvertaken)
	})
	m.indexInBackground()
	w.morphs.after(draftRest, m, func() {
		if line.latest.Load() == m && m.lifetime.Err() == nil {
			w.desk.keepMorph(m)
		}
	})
	return m
}

// retireDrafts takes drafts off the list of open models at once, and closes them after a while.
func (w *Workspace) retireDrafts(isReplaced func(draft *Model) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.models = slices.DeleteFunc(w.models, func(m *Model) bool {
		if !m.isDraft() || !isReplaced(m) {
			return false
		}
		w.retire(m)
		return true
	})
}

// retire keeps a draft or a step that was replaced open for a while. It needs the workspace's mutex.
func (w *Workspace) retire(m *Model) {
	// The one that the page still draws is this one, or one that it has asked of lately.
	earlier := slices.DeleteFunc(slices.Clone(w.morphs.unlisted), func(other *Model) bool {
		return !other.isDraft() && other.tracing == nil
	})
	slices.SortStableFunc(earlier, func(a, b *Model) int { return cmp.Compare(a.askedAt.Load(), b.askedAt.Load()) })
	for _, oldest := range earlier[:max(0, len(earlier)+1-mostReplaced)] {
		oldest.end()
	}
	m.endBackground()
	w.morphs.unlisted = append(w.morphs.unlisted, m)
	w.morphs.after(draftGrace, m, func() { _ = m.Close() })
}

// noteAsked records that a request has named the model.
func (m *Model) noteAsked() { m.askedAt.Store(time.Now().UnixNano()) }

// rest waits until a draft has stood for a while. It is false if the draft was replaced or closed meanwhile.
func (m *Model) rest(ctx context.Context) bool {
	if !m.hasDraft() {
		return true
	}
	select {
	case <-time.After(draftRest):
		return true
	case <-ctx.Done():
		return false
	}
}

// hasDraft is true of a draft, and of a comparison with one.
func (m *Model) hasDraft() bool {
	return m.isDraft() || m.pair != nil && (m.pair.a.isDraft() || m.pair.b.isDraft())
}
