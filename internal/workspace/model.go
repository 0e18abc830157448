package workspace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"tensormorph/internal/analysis/units"
	"tensormorph/internal/api"
	"tensormorph/internal/checkpoint"
	"tensormorph/internal/metric"
	"tensormorph/internal/morph/ancestry"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/search"
)

// Model is an open checkpoint, with what is known of its values so far.
type Model struct {
	*checkpoint.Checkpoint
	workspace *Workspace
	pair      *comparison               // nil unless the model is the change between two
	morphing  *morphing                 // nil unless it is a recipe
	tracing   *tracing                  // nil unless it is a step of a run
	ancestry  func() *ancestry.Ancestry // gives nil unless it is a recipe
	tokenizer form.Tokenizer            // nil if there is none
	known     *knowledge
	memos     queryMemos
	layouts   *layoutMemo
	sets      nodeSets
	checking  checking
	trackers  []trackedPart
	mixtures  func() []*units.Mixture
	// Whole is the subject of the root, good for the figures that follow from headers.
	Whole func() *metric.Subject
	// searchable is made by the first search.
	searchable func() *search.Index

	// publications are the indexes that lie beside its files.
	publications []*publication
	// refutedBefore is how often an index of its files had been found wrong when it was opened.
	refutedBefore int

	// lifetime ends when the model is closed, and its work with it.
	lifetime   context.Context
	end        context.CancelFunc
	background sync.Once
	working    sync.WaitGroup
	loans      loans
	// listed ends sooner for a draft that an edit has replaced, and its work in the background with it.
	listed        context.Context
	endBackground context.CancelFunc

	// The files are looked at now and then, since the status is polled and may be of hundreds on a network disk.
	lookedAt atomic.Int64 // in Unix seconds
	stale    atomic.Bool

	pluginPasses atomic.Int64 // how many tensors plugins have been given

	askedAt atomic.Int64 // when a request last named it, in Unix nanoseconds
}

func newModel(w *Workspace, opened *checkpoint.Checkpoint) *Model {
	m := &Model{Checkpoint: opened, workspace: w, known: newKnowledge(opened.Graph), memos: newQueryMemos(w.scheduler)}
	m.trackers, m.refutedBefore = m.track(), w.evidence.refuted.sum(opened.Weights...)
	m.layouts = newLayoutMemo(w.scheduler, opened.Graph.Root.Tensors)
	m.sets = newNodeSets(w.scheduler, opened.Graph)
	m.mixtures = sync.OnceValue(func() []*units.Mixture { return units.Mixtures(opened.Graph) })
	m.ancestry = sync.OnceValue(m.newAncestry)
	m.Whole = sync.OnceValue(func() *metric.Subject { return m.Subject(m.Graph.Root) })
	m.searchable = sync.OnceValue(func() *search.Index { return search.New(opened.Graph) })
	m.lifetime, m.end = context.WithCancel(context.Background())
	m.listed, m.endBackground = context.WithCancel(m.lifetime)
	if opened.Tokenizer != nil {
		m.tokenizer = opened.Tokenizer
	}
	return m
}

// release ends the model's work, and frees it as soon as no request uses it.
func (m *Model) release() error {
	isFirst, hasPrograms := m.loans.recall()
	if !isFirst {
		return nil
	}
	if m.endBackground(); !hasPrograms {
		m.end()
	}
	// The work in the background must not write to the cache once this returns, nor start later.
	m.background.Do(func() {})
	m.working.Wait()
	return m.endLoan(false)
}

func (m *Model) free() error {
	m.end()
	m.releaseMemory()
	if m.wasMisled() {
		m.workspace.scheduler.ReleaseAll() // any result may have been derived from the wrong figures
	}
	if m.pair != nil {
		return errors.Join(m.pair.a.release(), m.pair.b.release())
	}
	if m.morphing != nil {
		m.morphing.closing.Do(func() { m.morphing.release(m.workspace) })
	}
	if m.tracing != nil {
		m.tracing.release(m.workspace)
	}
	return m.Checkpoint.Close()
}

// shareChoices lets a checkpoint that was picked from a folder's list still offer the rest of that list.
func (m *Model) shareChoices(other *Model) {
	place := slices.IndexFunc(other.Choices, func(choice checkpoint.Choice) bool { return choice.Ref == m.Ref })
	if place >= 0 && len(other.Choices) > len(m.Choices) {
		m.Choices, m.Chosen = other.Choices, other.Choices[place].Label
	}
}

// synopsis tells a model from its neighbours in a list.
func (m *Model) synopsis() string {
	root := m.Graph.Root
	if m.pair != nil {
		return fmt.Sprintf("Comparison of %s tensors", humanize.Comma(int64(root.Tensors)))
	}
	if m.tracing != nil {
		return "Run of " + english.Plural(len(m.Run().Probe.Steps()), "step", "")
	}
	return fmt.Sprintf("%s parameters, %s", humanize.Comma(root.Parameters), humanize.IBytes(uint64(root.Bytes)))
}

func (m *Model) status() api.ModelStatus {
	status := api.ModelStatus{
		ID: m.ID(), Ref: m.Ref, Label: m.Label, Tensors: m.Graph.Root.Tensors, Health: m.known.healthOf(m.Graph.Root),
	}
	if now := time.Now().Unix(); m.lookedAt.Swap(now) != now {
		m.stale.Store(m.Stale())
	}
	status.Index, status.PluginPasses = m.indexStanding(), m.pluginPasses.Load()
	status.Stale = m.stale.Load() || status.Index == api.IndexRefuted
	if err := m.known.backgroundProblem(); err != nil {
		problem := ProblemOf(err)
		status.Problem = &problem
	}
	return status
}
