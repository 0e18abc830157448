package workspace

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
)

const (
	// While visitors have more than mostVisited comparisons and steps open, those unused for visitedRest are closed.
	mostVisited = 32
	visitedRest = 30 * time.Minute
	// longestServedRef is far above two paths, and bounds the search for where a pair divides.
	longestServedRef = 32 << 10
)

// ErrReadOnly is wrapped by the error for whatever a read-only workspace refuses.
var ErrReadOnly = errors.New("the server is read-only")

// Unavailable is the error for something that a read-only workspace does not do.
func Unavailable(subject, what string) error {
	return fault.New(subject, "this server is read-only, so %s", what).
		WithCure("run tmorph yourself for that").Wrapping(ErrReadOnly)
}

// served is the models of a read-only workspace. It learns them as they are opened, until it is sealed. From then on a
// reference is only looked up as text, so that nothing a client writes reaches the file system, git or the network.
type served struct {
	sealed atomic.Bool
	// choices are the models that were open at the sealing, and the sides of those that are comparisons.
	choices []api.Choice

	mu sync.Mutex
	// refs gives the reference that a model has, by that and by any other that it was opened with.
	refs map[string]string
	// runs is the same for whole runs, whose steps are all served.
	runs map[string]checkpoint.RunRef
}

// IsReadOnly reports whether the workspace was made with Settings.ReadOnly.
func (w *Workspace) IsReadOnly() bool { return w.settings.ReadOnly }

// Seal makes the models that a read-only workspace has opened so far the only ones that it opens, and indexes them.
func (w *Workspace) Seal() {
	for _, m := range w.openModels() {
		w.served.list(m)
		if m.pair != nil {
			w.served.list(m.pair.a)
			w.served.list(m.pair.b)
		}
		m.indexInBackground()
	}
	w.served.sealed.Store(true)
}

func (s *served) list(m *Model) {
	if !s.lists(m) {
		s.choices = append(s.choices, m.asChoice())
	}
}

func (s *served) lists(m *Model) bool {
	return slices.ContainsFunc(s.choices, func(choice api.Choice) bool { return choice.Ref == m.Ref })
}

type insideServedKey struct{}

// load opens one model apart from those of the workspace. Every model is opened through it, so this is where a
// read-only workspace keeps to its own. What a served model is made of, such as a recipe's inputs, is opened with it
// but is not served.
func (w *Workspace) load(ctx context.Context, ref string) (*Model, error) {
	if !w.IsReadOnly() || ctx.Value(insideServedKey{}) != nil {
		return w.loadAny(ctx, ref)
	}
	ctx = context.WithValue(ctx, insideServedKey{}, true)
	if !w.served.sealed.Load() {
		m, err := w.loadAny(ctx, ref)
		if err == nil {
			w.served.learn(ref, m)
		}
		return m, err
	}
	// Read as text again, the reference of a step could name another file.
	if step, isStep := w.served.findStep(ref); isStep {
		return w.loadRun(ctx, step)
	}
	own, found := w.served.find(ref)
	if !found {
		// An address's query may be a signature. Conceal would also take it for that of a served model.
		name, _, _ := strings.Cut(ref, "?")
		return nil, fault.New(name, "this server is read-only, and does not serve that model").
			WithCure("choose one of those on its start page").Wrapping(ErrReadOnly)
	}
	return w.loadAny(ctx, own)
}

func (s *served) learn(named string, m *Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refs == nil {
		s.refs, s.runs = map[string]string{}, map[string]checkpoint.RunRef{}
	}
	s.refs[named], s.refs[m.Ref] = m.Ref, m.Ref
	if m.tracing != nil {
		whole := m.tracing.shared.ref
		s.refs[whole.String()], s.runs[whole.String()] = whole.String(), whole
		if !m.NamesStep() {
			s.runs[named] = whole
		}
	}
}

// find gives a served model's own reference, which for one on the Hub names the commit.
func (s *served) find(ref string) (own string, found bool) {
	if step, isStep := s.findStep(ref); isStep {
		return step.String(), true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	own, found = s.refs[ref]
	return own, found
}

// findStep is false unless the reference is that of a served run, with @ and digits after it.
func (s *served) findStep(ref string) (step checkpoint.RunRef, found bool) {
	run, isStep := strings.CutSuffix(strings.TrimRight(ref, "0123456789"), "@")
	if !isStep {
		return step, false
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	step, found = s.runs[run]
	step.Step = ref[len(run)+len("@"):]
	return step, found && step.Step != ""
}

// cutPair is CutPair, or in a sealed workspace a division into two served models.
func (w *Workspace) cutPair(ref string) (a, b string, found bool) {
	if !w.served.sealed.Load() {
		return CutPair(ref)
	}
	if _, isOne := w.served.find(ref); isOne || len(ref) > longestServedRef {
		return "", "", false
	}
	for at := range len(ref) {
		if rest, isMark := strings.CutPrefix(ref[at:], ".."); isMark {
			left, right := strings.TrimSpace(ref[:at]), strings.TrimSpace(rest)
			_, servesLeft := w.served.find(left)
			_, servesRight := w.served.find(right)
			if servesLeft && servesRight {
				return left, right, true
			}
		}
	}
	// Divided as JoinPair writes it, the error can name the side at fault.
	return strings.Cut(ref, checkpoint.JoinPair("", ""))
}

// ownRef is find for comparisons too.
func (w *Workspace) ownRef(ref string) (own string, isServed bool) {
	a, b, isPair := w.cutPair(ref)
	if !isPair {
		return w.served.find(ref)
	}
	ownA, servesA := w.served.find(a)
	ownB, servesB := w.served.find(b)
	return PairRef(ownA, ownB), servesA && servesB
}

// mayOpen is false of a reference that a sealed workspace would refuse.
func (w *Workspace) mayOpen(ref string) bool {
	if !w.served.sealed.Load() {
		return true
	}
	_, isServed := w.ownRef(ref)
	return isServed
}

// alreadyOpen spares a sealed workspace the reading of headers for each visitor. A run may have grown, so it is read.
func (w *Workspace) alreadyOpen(ref string) *Model {
	if !w.served.sealed.Load() {
		return nil
	}
	own, isServed := w.ownRef(ref)
	for _, m := range w.openModels() {
		if isServed && m.Ref == own && m.tracing == nil && !m.comparesRuns() && !m.Stale() {
			m.noteAsked()
			return m
		}
	}
	return nil
}

// closeForgotten bounds what visitors leave open, since they cannot close anything.
func (w *Workspace) closeForgotten(opened *Model) {
	if !w.served.sealed.Load() {
		return
	}
	opened.noteAsked()
	visited := slices.DeleteFunc(w.openModels(), w.served.lists)
	excess := len(visited) - mostVisited
	for _, m := range visited {
		if excess > 0 && time.Since(time.Unix(0, m.askedAt.Load())) > visitedRest {
			excess--
			_ = m.Close() // its files were only read
		}
	}
}
