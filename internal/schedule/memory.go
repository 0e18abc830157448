package schedule

import (
	"container/list"
	"slices"
	"sync"
	"sync/atomic"
)

// Memory is how the budget is used.
type Memory struct {
	Budget int64
	Steps  int64 // held by the running steps
	// CacheRoom is what the caches may hold beside them.
	CacheRoom int64
	Caches    []CacheUse
}

// CacheUse is all the memos of one name.
type CacheUse struct {
	Name                    string
	Entries                 int
	Bytes                   int64
	Hits, Misses, Evictions int64
}

// memory is the one budget. Steps come first, and the memos share what they leave.
type memory struct {
	budget int64
	// These are atomic so that admitting a step takes the lock only to evict.
	steps, cached atomic.Int64

	mu      sync.Mutex // also guards the memos' maps
	byUsage list.List  // of *entry, latest first
	uses    []*CacheUse
}

// entry is one result of any memo.
type entry struct {
	use    *CacheUse
	bytes  int64
	owner  string // of the job that used it last
	forget func() // takes it out of its memo
}

// cacheRoom is half of what the steps leave, because the collector lets the heap grow to twice what is live. An eighth
// of the budget always stays, or steps on many cores would push out what they are about to use.
func (m *memory) cacheRoom() int64 {
	return max((m.budget-m.steps.Load())/2, m.budget/8)
}

func (m *memory) reserveForSteps(bytes int64) {
	m.steps.Store(bytes)
	if m.cached.Load() > m.cacheRoom() {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.evict()
	}
}

func (m *memory) useNamed(name string) *CacheUse {
	m.mu.Lock()
	defer m.mu.Unlock()
	if place := slices.IndexFunc(m.uses, func(use *CacheUse) bool { return use.Name == name }); place >= 0 {
		return m.uses[place]
	}
	use := &CacheUse{Name: name}
	m.uses = append(m.uses, use)
	return use
}

func (m *memory) add(added *entry) *list.Element {
	added.use.Entries++
	added.use.Bytes += added.bytes
	m.cached.Add(added.bytes)
	return m.byUsage.PushFront(added)
}

func (m *memory) drop(element *list.Element) {
	dropped := m.byUsage.Remove(element).(*entry)
	dropped.use.Entries--
	dropped.use.Bytes -= dropped.bytes
	m.cached.Add(-dropped.bytes)
	dropped.forget()
}

// evict keeps the latest result however large it is, so that paging through it repeats no work.
func (m *memory) evict() {
	for m.cached.Load() > m.cacheRoom() && m.byUsage.Len() > 1 {
		oldest := m.byUsage.Back()
		oldest.Value.(*entry).use.Evictions++
		m.drop(oldest)
	}
}

// Release drops the results, in every memo, that a job of that owner was the last to use.
func (s *Scheduler) Release(owner string) {
	s.memory.dropWhere(func(held *entry) bool { return held.owner == owner })
}

// ReleaseAll empties every memo.
func (s *Scheduler) ReleaseAll() { s.memory.dropWhere(func(*entry) bool { return true }) }

func (m *memory) dropWhere(isUnwanted func(*entry) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for element := m.byUsage.Front(); element != nil; {
		next := element.Next()
		if isUnwanted(element.Value.(*entry)) {
			m.drop(element)
		}
		element = next
	}
}

func (m *memory) snapshot() Memory {
	m.mu.Lock()
	defer m.mu.Unlock()
	shot := Memory{Budget: m.budget, Steps: m.steps.Load(), CacheRoom: m.cacheRoom()}
	for _, use := range m.uses {
		shot.Caches = append(shot.Caches, *use)
	}
	return shot
}
