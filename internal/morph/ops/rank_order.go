package ops

import (
	"slices"
	"sync"
)

// ranked is a value's magnitude above its index, so that sorting these puts equal magnitudes in the order of position.
type ranked uint64

func (r ranked) index() int64 { return int64(uint32(r)) }

var rankedScratch = sync.Pool{New: func() any { return new([]ranked) }}

// orderByMagnitude lists the values from the smallest magnitude to the largest, until release is called.
func orderByMagnitude(values []float32) (order []ranked, release func()) {
	// A radix sort is several times quicker, once a row is long enough to pay for its counters.
	const shortRow, digitBits, digits = 64, 8, 4
	room, _ := rankedScratch.Get().(*[]ranked)
	*room = slices.Grow((*room)[:0], 2*len(values))[:2*len(values)]
	order, other := (*room)[:len(values)], (*room)[len(values):]
	release = func() { rankedScratch.Put(room) }

	var counts [digits][1 << digitBits]uint32
	for i, value := range values {
		key := magnitudeOf(value) << 1
		order[i] = ranked(key)<<32 | ranked(i)
		counts[0][uint8(key)]++
		counts[1][uint8(key>>8)]++
		counts[2][uint8(key>>16)]++
		counts[3][uint8(key>>24)]++
	}
	if len(values) < shortRow {
		slices.Sort(order)
		return order, release
	}
	for digit := range counts {
		places, shift := &counts[digit], uint(32+digit*digitBits)
		if places[uint8(order[0]>>shift)] == uint32(len(values)) {
			continue // all are equal in it, as the low digits of half-precision values are
		}
		var before uint32
		for i, count := range places {
			places[i], before = before, before+count
		}
		for _, entry := range order {
			place := &places[uint8(entry>>shift)]
			other[*place] = entry
			*place++
		}
		order, other = other, order
	}
	return order, release
}
