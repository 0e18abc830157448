package workspace

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/zeebo/xxh3"

	"tensormorph/internal/checkpoint"
	"tensormorph/internal/fault"
	"tensormorph/internal/format"
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/storage"
	"tensormorph/internal/trace"
	"tensormorph/internal/trace/origin"
)

// runFormat stands where a checkpoint has the name of its container.
const runFormat = "tmrun"

// tracing is what a Model has when it is a step of a run.
type tracing struct {
	run    *trace.Run
	shared *sharedTrace
	// ref has no step for a model that was opened as the last one.
	ref     checkpoint.RunRef
	closing sync.Once
}

// sharedTrace is what the open steps of a run have in common, so that going to another opens no file.
type sharedTrace struct {
	*trace.Trace
	ref       checkpoint.RunRef // with no step
	file      *tmrun.File
	stored    storage.File
	closeFile func() error
	// weights is nil for a run alone. It is not among the open models, so that closing one of those leaves it be.
	weights  *Model
	warnings []format.Finding
	survey   origin.Survey
	spoken   spokenTokens
	users    int // guarded by the pool
}

type tracePool struct {
	mu   sync.Mutex
	open []*sharedTrace
}

// take returns nil unless the run is open under this reference, and its files have at most grown.
func (p *tracePool) take(ref checkpoint.RunRef) *sharedTrace {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, shared := range p.open {
		if shared.ref == ref && !shared.file.Stale() && (shared.weights == nil || !shared.weights.Stale()) {
			shared.users++
			return shared
		}
	}
	return nil
}

func (p *tracePool) add(shared *sharedTrace) {
	p.mu.Lock()
	defer p.mu.Unlock()
	shared.users, p.open = 1, append(p.open, shared)
}

func (p *tracePool) release(shared *sharedTrace) {
	p.mu.Lock()
	shared.users--
	isUnused := shared.users == 0
	if isUnused {
		p.open = slices.DeleteFunc(p.open, func(other *sharedTrace) bool { return other == shared })
	}
	p.mu.Unlock()
	if isUnused {
		shared.close()
	}
}

// close has no error to tell, since the files were only read.
func (s *sharedTrace) close() {
	_ = s.closeFile()
	if s.weights != nil {
		_ = s.weights.release()
	}
}

func (t *tracing) release(w *Workspace) {
	t.closing.Do(func() { w.traces.release(t.shared) })
}

// loadRun opens a step apart from the workspace's models: the one that the reference names, or else the last.
func (w *Workspace) loadRun(ctx context.Context, ref checkpoint.RunRef) (*Model, error) {
	shared, err := w.openTrace(ctx, checkpoint.RunRef{Weights: ref.Weights, File: ref.File})
	if err != nil {
		return nil, err
	}
	traced := &tracing{shared: shared, ref: shared.ref}
	opened, err := traced.openStep(ctx, ref.Step)
	if err != nil {
		w.traces.release(shared)
		return nil, err
	}
	m := newModel(w, opened)
	m.tracing = traced
	if shared.file.Done() == nil && w.probes.IsWriting(shared.ref.File) {
		m.Findings = slices.DeleteFunc(m.Findings, func(f format.Finding) bool { return f.Code == format.RunUnfinished })
	}
	if shared.weights != nil {
		m.tokenizer = shared.weights.tokenizer
	}
	return m, nil
}

func (w *Workspace) openTrace(ctx context.Context, ref checkpoint.RunRef) (*sharedTrace, error) {
	if shared := w.traces.take(ref); shared != nil {
		return shared, nil
	}
	file, closeFile, err := w.openRunFile(ctx, ref.File)
	if err != nil {
		return nil, err
	}
	shared := &sharedTrace{ref: checkpoint.RunRef{File: file.Name()}, stored: file, closeFile: closeFile}
	if shared.file, err = tmrun.Open(ctx, file); err == nil {
		shared.Trace = trace.New(shared.file, w.adapters()...)
		err = shared.layOver(ctx, w, ref.Weights)
	}
	if err != nil {
		shared.close()
		return nil, err
	}
	w.traces.add(shared)
	return shared, nil
}

func (s *sharedTrace) layOver(ctx context.Context, w *Workspace, weightsRef string) (err error) {
	if weightsRef == "" {
		return nil
	}
	if s.weights, err = w.load(ctx, weightsRef); err != nil {
		return err
	}
	inventory := s.weights.Inventory()
	switch {
	case s.weights.tracing != nil:
		return fault.New(weightsRef, "this is a run, and it stands where the weights should").WithCure("compare two runs as A..B")
	case s.weights.morphing != nil:
		return fault.New(weightsRef, "a run cannot lie over a recipe").WithCure("write the recipe's model with `tmorph morph`, and name that")
	}
	s.ref.Weights = s.weights.Ref
	s.Trace, s.warnings, err = s.Over(ctx, s.weights.Graph, inventory)
	return err
}

// openStep gives a checkpoint that has the weights' files too, so that it is stale when they are
// and no export replaces one.
func (t *tracing) openStep(ctx context.Context, step string) (*checkpoint.Checkpoint, error) {
	s := t.shared
	number, err := s.numberOf(ctx, step)
	if err != nil {
		return nil, err
	}
	label := filepath.Base(s.ref.File)
	if step != "" {
		t.ref = t.ref.At(number)
		label += "@" + t.ref.Step
	}
	c := &checkpoint.Checkpoint{Ref: t.ref.String(), Label: label, Chosen: label, Format: runFormat, Config: s.Head.Config}
	identities := []string{c.Ref}
	if weights := s.weights; weights != nil {
		c.Label, c.Chosen, c.Format = weights.Label+" + "+label, weights.Chosen+" + "+label, weights.Format+" + "+runFormat
		c.Config, c.Card, c.Tokenizer, c.Incomplete = weights.Config, weights.Card, weights.Tokenizer, weights.Incomplete
		c.Weights, c.Companions, c.Findings = weights.Weights, weights.Companions, weights.Findings
		identities = append(identities, weights.ID())
	}
	run, err := s.At(ctx, number, c.Label)
	if err != nil {
		return nil, err
	}
	c.Graph, c.Metadata, c.Choices = run.Graph, metadataOfRun(s.Head), []checkpoint.Choice{{Ref: c.Ref, Label: c.Chosen}}
	c.Weights, c.Findings = append(slices.Clip(c.Weights), run.Step.Data), slices.Concat(c.Findings, s.warnings, s.file.Findings())
	identities = append(identities, run.Step.Data.Identity(), strconv.FormatBool(s.file.Done() != nil))
	c.Fingerprint = fmt.Sprintf("%016x", xxh3.HashString(fmt.Sprintf("%q", identities)))
	t.run = run
	return c, nil
}

// numberOf looks for new steps first. For a run with none it gives 0, and reading that step says why.
func (s *sharedTrace) numberOf(ctx context.Context, step string) (int64, error) {
	if err := s.file.Refresh(ctx); err != nil {
		return 0, err
	}
	if step != "" {
		number, err := strconv.ParseInt(step, 10, 64)
		if err != nil {
			return 0, fault.New(s.ref.File, "%q is not the number of a step", step).WithCure("write it as in @3, or leave it out for the last")
		}
		return number, nil
	}
	if steps := s.file.Steps(); len(steps) > 0 {
		return steps[len(steps)-1], nil
	}
	return 0, nil
}

func metadataOfRun(head *tmrun.Head) map[string]string {
	metadata := map[string]string{}
	for key, value := range map[string]string{
		"probe": head.Probe, "runtime": head.Runtime, "started": head.Started, "model": head.Model, "commit": head.Commit,
	} {
		if value != "" {
			metadata[key] = value
		}
	}
	return metadata
}
