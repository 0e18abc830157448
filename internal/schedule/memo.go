package schedule

import (
	"container/list"
	"context"
)

// entryOverhead is about what keeping any result costs, so that a flood of tiny ones stays within the budget too.
const entryOverhead = 256

// Memo keeps the results of shared work within its scheduler's budget. When that is full, the least recently used
// result of any memo goes.
type Memo[K comparable, V any] struct {
	shared Shared[K, V]
	sizeOf func(V) int64
	memory *memory
	use    *CacheUse
	byKey  map[K]kept[V] // nil once it is closed
}

type kept[V any] struct {
	value   V
	element *list.Element
}

// NewMemo returns a Memo whose results take sizeOf bytes each. Users see those of one name, such as "Tiles", as one
// cache. One that is dropped before its scheduler must be closed.
func NewMemo[K comparable, V any](s *Scheduler, name string, sizeOf func(V) int64) *Memo[K, V] {
	return &Memo[K, V]{sizeOf: sizeOf, memory: &s.memory, use: s.memory.useNamed(name), byKey: map[K]kept[V]{}}
}

// Do returns the result kept for key, or else does the work as Shared does. Results must not be changed.
func (m *Memo[K, V]) Do(ctx context.Context, key K, work func(context.Context) (V, error)) (V, error) {
	owner := ""
	if job := jobOf(ctx); job != nil {
		owner = job.owner
	}
	if value, ok := m.lookUp(key, owner); ok {
		return value, nil
	}
	return m.shared.Do(ctx, key, func(ctx context.Context) (V, error) {
		// Equal work may have ended since the look above.
		if value, ok := m.Get(key); ok {
			return value, nil
		}
		value, err := work(ctx)
		if err == nil {
			m.put(key, value, owner)
		}
		return value, err
	})
}

func (m *Memo[K, V]) lookUp(key K, owner string) (V, bool) {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	found, ok := m.byKey[key]
	if !ok {
		m.use.Misses++
		return found.value, false
	}
	m.use.Hits++
	m.memory.byUsage.MoveToFront(found.element)
	found.element.Value.(*entry).owner = owner
	return found.value, true
}

// Get returns the result kept for key, and waits for no work. It counts as neither a hit nor a miss.
func (m *Memo[K, V]) Get(key K) (value V, ok bool) {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	found, ok := m.byKey[key]
	if ok {
		m.memory.byUsage.MoveToFront(found.element)
	}
	return found.value, ok
}

// Put keeps a result, unless there is one for key.
func (m *Memo[K, V]) Put(key K, value V) { m.put(key, value, "") }

func (m *Memo[K, V]) put(key K, value V, owner string) {
	added := &entry{use: m.use, bytes: m.sizeOf(value) + entryOverhead, owner: owner}
	added.forget = func() { delete(m.byKey, key) }
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	if _, isKept := m.byKey[key]; isKept || m.byKey == nil {
		return
	}
	m.byKey[key] = kept[V]{value, m.memory.add(added)}
	m.memory.evict()
}

// Close gives the memo's bytes back to the budget. It still shares work, but keeps no more results.
func (m *Memo[K, V]) Close() {
	m.memory.mu.Lock()
	defer m.memory.mu.Unlock()
	for _, result := range m.byKey {
		m.memory.drop(result.element)
	}
	m.byKey = nil
}
