package unpack

const (
	// A kernel shuffles the codes of a step out of two windows of the block, each as wide as a shuffle reaches.
	windowBytes = 16
	stepCodes   = 2 * windowBytes
)

// plan is a layout of codes in the form that the kernels take. It has no steps if they cannot serve it.
type plan struct {
	steps []step
	// reach is the bytes that are read from the start of each block.
	fields, reach int
}

// step makes stepCodes consecutive codes of a block from one field or two.
type step struct{ first, second stepField }

// stepField brings the bytes with a field's first and last bit together as a 16-bit word, and multiplies that until the
// field stands where it belongs in the upper byte. Half h of each array serves window h: the early arrays make its first
// eight codes, and the late ones the other eight.
type stepField struct {
	earlyBytes, lateBytes     [stepCodes]byte
	earlyFactors, lateFactors [stepCodes / 2]uint16
	mask                      [stepCodes]byte
	windows                   [2]int
}

func newPlan(blockBytes, count int, fields []Field) plan {
	if len(fields) > 2 || count > stepCodes && count%stepCodes != 0 {
		return plan{}
	}
	p := plan{steps: make([]step, max(count/stepCodes, 1)), fields: len(fields), reach: max(blockBytes, windowBytes)}
	for first := 0; first < count; first += windowBytes {
		s, below := &p.steps[first/stepCodes], 0
		for i, into := range []*stepField{&s.first, &s.second}[:len(fields)] {
			if !into.fillWindow(fields[i], first, min(windowBytes, count-first), below, p.reach) {
				return plan{}
			}
			below += fields[i].Width
		}
	}
	return p
}

// fillWindow serves count codes from first on, which have so many bits below the field. It reports whether one window
// holds them all.
func (s *stepField) fillWindow(field Field, first, count, below, reach int) bool {
	window, start := first%stepCodes/windowBytes, reach-windowBytes
	for i := range count {
		start = min(start, field.FirstBit(first+i)/8)
	}
	s.windows[window] = start
	for i := range count {
		bit := field.FirstBit(first+i) - 8*start
		if bit+field.Width > 8*windowBytes {
			return false
		}
		bytes, factors := &s.earlyBytes, &s.earlyFactors
		if i >= windowBytes/2 {
			bytes, factors = &s.lateBytes, &s.lateFactors
		}
		word := window*windowBytes/2 + i%(windowBytes/2)
		bytes[2*word], bytes[2*word+1] = byte(bit/8), byte((bit+field.Width-1)/8)
		factors[word] = 1 << (8 + below - bit%8)
		s.mask[window*windowBytes+i] = byte(1<<field.Width-1) << below
	}
	return true
}

// unpackVectors does the blocks for which whole windows can be read and whole steps written, and counts them.
func (c *Codes) unpackVectors(dst, blocks []byte, n int) int {
	if !tuned || len(c.steps) == 0 {
		return 0
	}
	for n > 0 && ((n-1)*c.blockBytes+c.reach > len(blocks) || (n-1)*c.count+len(c.steps)*stepCodes > len(dst)) {
		n--
	}
	switch {
	case n == 0:
	case c.fields == 1:
		unpackOneField(&dst[0], &blocks[0], c.steps, n, c.count, c.blockBytes)
	default:
		unpackTwoFields(&dst[0], &blocks[0], c.steps, n, c.count, c.blockBytes)
	}
	return n
}
