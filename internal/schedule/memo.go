package schedule

import (
	"container/list"
	"context"
	"sync"
)

// Memo keeps the results of shared work within a number of bytes, dropping the least recently used.
type Memo[K comparable, V any] struct {
	shared Shared[K, V]
	sizeOf func(V) int64

	mu      sync.Mutex
	room    int64
	byKey   map[K]*list.Element
	byUsage list.List // of memoEntry, latest first
}

type memoEntry[K comparable, V any] struct {
	key   K
	value V
}

// NewMemo returns a Memo of that many bytes. It always keeps the latest result, however large.
func NewMemo[K comparable, V any](bytes int64, sizeOf func(V) int64) *Memo[K, V] {
	return &Memo[K, V]{sizeOf: sizeOf, room: bytes, byKey: map[K]*list.Element{}}
}

// Do returns the result kept for key, or else does the work as Shared does. Results must not be changed.
func (m *Memo[K, V]) Do(ctx context.Context, key K, work func(context.Context) (V, error)) (V, error) {
	if value, ok := m.Get(key); ok {
		return value, nil
	}
	return m.shared.Do(ctx, key, func(ctx context.Context) (V, error) {
		value, err := work(ctx)
		if err == nil {
			m.Put(key, value)
		}
		return value, err
	})
}

// Get returns the result kept for key, and waits for no work.
func (m *Memo[K, V]) Get(key K) (value V, ok bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	element, ok := m.byKey[key]
	if !ok {
		return value, false
	}
	m.byUsage.MoveToFront(element)
	return element.Value.(memoEntry[K, V]).value, true
}

// Put keeps a result, unless there is one for key.
func (m *Memo[K, V]) Put(key K, value V) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if _, ok := m.byKey[key]; ok {
		return
	}
	m.byKey[key] = m.byUsage.PushFront(memoEntry[K, V]{key, value})
	m.room -= m.sizeOf(value)
	for m.room < 0 && m.byUsage.Len() > 1 {
		oldest := m.byUsage.Remove(m.byUsage.Back()).(memoEntry[K, V])
		delete(m.byKey, oldest.key)
		m.room += m.sizeOf(oldest.value)
	}
}
