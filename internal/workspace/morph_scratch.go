package workspace

import (
	"crypto/rand"
	"os"
	"slices"
	"sync"
	"time"

	"tensormorph/internal/analysis"
	"tensormorph/internal/cache"
	"tensormorph/internal/morph/form"
	"tensormorph/internal/tensor"
)

const (
	// scratchBytes is about the most that one scratch takes of the cache before new drafts get another.
	scratchBytes    = 256 << 20
	scratchInterval = 5 * time.Second
)

// scratch is where drafts keep their tile index and the results of their passes. The cache's files only grow, and a
// slider makes ten drafts a second, so these are kept apart from the inputs' and deleted with the last draft that uses
// them. Successive drafts share one, and with it whatever an edit leaves as it was.
type scratch struct {
	source  string
	env     *analysis.Env
	results string // the folder of env's cache

	users    int // guarded by the pool, as measured is
	measured time.Time
}

type scratchPool struct {
	mu      sync.Mutex
	current *scratch
}

func (p *scratchPool) acquire(w *Workspace) *scratch {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == nil {
		source, env := "drafts "+rand.Text(), *w.analyses
		p.current = &scratch{source: source, env: &env, results: env.Cache.FolderOf(source), measured: time.Now()}
		env.Cache = analysis.NewCache(p.current.results, w.scheduler)
	}
	p.current.users++
	return p.current
}

func (p *scratchPool) retain(s *scratch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	s.users++
}

func (p *scratchPool) release(w *Workspace, s *scratch) {
	p.mu.Lock()
	s.users--
	isUnused, isDue := s.users == 0, time.Since(s.measured) > scratchInterval
	if isDue {
		s.measured = time.Now()
	}
	if isUnused && p.current == s {
		p.current = nil
	}
	p.mu.Unlock()
	switch {
	case isUnused:
		w.index.Discard(s.source)
		s.env.Cache.Close()
		_ = os.RemoveAll(s.results) // what stays is pruned in time
	case isDue && s.bytes(w) > scratchBytes:
		p.retire(s)
	}
}

func (p *scratchPool) retire(s *scratch) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.current == s {
		p.current = nil
	}
}

func (s *scratch) bytes(w *Workspace) int64 {
	return cache.SizeOf(w.index.FolderOf(s.source)) + cache.SizeOf(s.results)
}

// adopt moves the tensors that a draft computes into the scratch. Those that it leaves alone keep their input's index.
func (s *scratch) adopt(tensors []form.Tensor) []form.Tensor {
	tensors = slices.Clone(tensors)
	for i, t := range tensors {
		isUntouched := slices.ContainsFunc(t.Origins, func(origin form.Origin) bool { return origin.Values == t.Tensor })
		if computed, isComputed := t.Tensor.(*tensor.Computed); isComputed && !isUntouched {
			tensors[i].Tensor = computed.KeptUnder(s.source)
		}
	}
	return tensors
}

// env is where the morph's passes keep their results.
func (made *morphing) env(w *Workspace) *analysis.Env {
	if made.scratch != nil {
		return made.scratch.env
	}
	return w.analyses
}
