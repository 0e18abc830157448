package workspace

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"sync"

	"tensormorph/internal/api"
	"tensormorph/internal/index"
	"tensormorph/internal/model"
	"tensormorph/internal/schedule"
	"tensormorph/internal/storage"
)

// Belief is what is done with a published index that only samples and file times match. An edit of a few values
// passes those.
type Belief int

// The beliefs.
const (
	// BelieveSamples uses the index, and says that it is unproven.
	BelieveSamples Belief = iota
	// CheckSamples also compares it with local weights in the background.
	CheckSamples
	// NeedProof leaves it unused. It is for commands that vouch for a model, or write one.
	NeedProof
)

// evidence knows the files whose figures are in question. Comparisons, morphs and runs share their files with
// checkpoints, and so their standing.
type evidence struct {
	unproven, refuted fileTally
}

// fileTally counts events by the identities of the files that they concern.
type fileTally struct {
	mu     sync.Mutex
	counts map[string]int
}

func (t *fileTally) add(file storage.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = map[string]int{}
	}
	t.counts[file.Identity()]++
}

func (t *fileTally) clear(file storage.File) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.counts, file.Identity())
}

func (t *fileTally) sum(files ...storage.File) (sum int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, file := range files {
		sum += t.counts[file.Identity()]
	}
	return sum
}

// ID is the same for as long as the model's files are, and what is believed of them.
func (m *Model) ID() string {
	if m.refutedBefore == 0 {
		return m.Fingerprint
	}
	return m.Fingerprint + "r" + strconv.Itoa(m.refutedBefore)
}

// wasMisled is true once an index that the model may have drawn on is found to be of other values.
func (m *Model) wasMisled() bool {
	return m.workspace.evidence.refuted.sum(m.Weights...) > m.refutedBefore
}

// Stale reports whether opening the model again would give other files or other figures.
func (m *Model) Stale() bool { return m.Checkpoint.Stale() || m.wasMisled() }

func (m *Model) indexStanding() string {
	switch {
	case m.wasMisled():
		return api.IndexRefuted
	case m.workspace.evidence.unproven.sum(m.Weights...) > 0:
		return api.IndexUnproven
	}
	return ""
}

// holdsValues leaves out the tensors that no index has an entry for.
func holdsValues(nodes []*model.Node) []*model.Node {
	return slices.DeleteFunc(readable(nodes), func(node *model.Node) bool { return index.FilledMatrices(node.Layout) == 0 })
}

// hasOwnFigures is true if this machine's index needs no other's help.
func (m *Model) hasOwnFigures() bool {
	for _, node := range holdsValues(m.Graph.Tensors()) {
		for number := range index.FilledMatrices(node.Layout) {
			if !m.workspace.index.EntryOf(node.Matrix(number)).IsBuilt() {
				return false
			}
		}
	}
	return true
}

var errContradicted = errors.New("the weights contradict their index")

// checkInBackground indexes the local weights after all, and compares. That is quicker than a hash of them, needs none
// to have been recorded, and leaves the true figures in the cache.
func (m *Model) checkInBackground(p *publication, stopConsulting func()) {
	local := weightsWhere(p.matches, func(one match) bool { return one.isUnproven() && !one.IsRemote() })
	if len(local) == 0 {
		return
	}
	w, nodes, label, id := m.workspace, localOnes(holdsValues(m.Graph.Tensors())), "Checking the index of "+m.Label, m.ID()
	m.working.Go(func() {
		ctx, job := w.BeginJob(schedule.WithPriority(m.listed, schedule.Background), label, id)
		defer job.End()
		err := m.scanEach(ctx, label, nodes, func(ctx context.Context, node *model.Node, advance func(int64)) error {
			return w.confirm(ctx, p.used, node, advance)
		})
		isRefuted := errors.Is(err, errContradicted)
		if err != nil && !isRefuted {
			return // the index stays unproven
		}
		if isRefuted {
			stopConsulting()
			w.scheduler.ReleaseAll()
		}
		for _, one := range local {
			if isRefuted {
				w.evidence.refuted.add(one.File)
			}
			w.evidence.unproven.clear(one.File)
		}
	})
}

func (w *Workspace) confirm(ctx context.Context, published index.Published, node *model.Node, advance func(int64)) error {
	return schedule.ForEach(ctx, w.scheduler.Workers(), int(node.Layout.Matrices), func(ctx context.Context, number int) error {
		agrees, err := w.index.EntryOf(node.Matrix(int64(number))).Confirms(ctx, published, advance)
		if err == nil && !agrees {
			return errContradicted
		}
		return err
	})
}
