package text

import (
	"hash/maphash"
	"iter"
	"math/bits"
)

// Table maps names to values, in the order of their arrival. For a million names it takes half the memory of a map
// and is several times quicker to fill, since its rows are written in order and only eight bytes at a random place.
type Table[V any] struct {
	seed maphash.Seed
	// A slot has a hash in its upper half, and in its lower the number of a row from 1. At most two thirds are used.
	slots []uint64
	rows  []tableRow[V]
}

type tableRow[V any] struct {
	name  string
	value V
}

const rowMask = 1<<32 - 1

// NewTable makes room for about the given number of names.
func NewTable[V any](names int) *Table[V] {
	return &Table[V]{
		seed:  maphash.MakeSeed(),
		slots: make([]uint64, 1<<bits.Len(uint(names+names/2+8))),
		rows:  make([]tableRow[V], 0, names),
	}
}

// Len counts the names.
func (t *Table[V]) Len() int { return len(t.rows) }

// Get returns the zero value for a name that is absent.
func (t *Table[V]) Get(name string) (value V, found bool) {
	if slot, _ := t.find(name); *slot != 0 {
		return t.rows[*slot&rowMask-1].value, true
	}
	return value, false
}

// At adds the name with a zero value, unless it is there. The pointer is good until the next name is added.
func (t *Table[V]) At(name string) (value *V, found bool) {
	if 3*len(t.rows) >= 2*len(t.slots) {
		t.grow()
	}
	slot, hash := t.find(name)
	if found = *slot != 0; !found {
		t.rows = append(t.rows, tableRow[V]{name: name})
		*slot = hash | uint64(len(t.rows))
	}
	return &t.rows[*slot&rowMask-1].value, found
}

// All yields the names in the order of their arrival.
func (t *Table[V]) All() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, row := range t.rows {
			if !yield(row.name, row.value) {
				return
			}
		}
	}
}

// find returns the slot of a name, or the empty one where it belongs.
func (t *Table[V]) find(name string) (slot *uint64, hash uint64) {
	hash = maphash.String(t.seed, name) &^ rowMask
	for at := hash >> 32; ; at++ {
		slot = &t.slots[at&uint64(len(t.slots)-1)]
		if *slot == 0 || (*slot&^rowMask == hash && t.rows[*slot&rowMask-1].name == name) {
			return slot, hash
		}
	}
}

func (t *Table[V]) grow() {
	old := t.slots
	t.slots = make([]uint64, 2*len(old))
	mask := uint64(len(t.slots) - 1)
	for _, slot := range old {
		if slot == 0 {
			continue
		}
		at := slot >> 32 & mask
		for t.slots[at] != 0 {
			at = (at + 1) & mask
		}
		t.slots[at] = slot
	}
}
