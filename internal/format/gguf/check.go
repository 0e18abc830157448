package gguf

import (
	"cmp"
	"fmt"
	"slices"

	"tensormorph/internal/format"
	"tensormorph/internal/quant/ggml"
	"tensormorph/internal/tensor"
)

// extent is how the tensors fill the data.
type extent struct {
	end int64
	// afterGap is the first tensor that does not start where ggml would have put it.
	afterGap *entry
}

// check sizes the entries, marks those that cannot be trusted, and leaves one to a name.
func (h *header) check(dataSize int64) extent {
	var placed []*entry
	for _, e := range h.entries {
		if e.defect = e.checkAlone(); e.defect == nil && e.shape.Count() > 0 {
			placed = append(placed, e)
		}
	}
	slices.SortStableFunc(placed, func(a, b *entry) int { return cmp.Compare(a.offset, b.offset) })
	var filled extent
	var farthest *entry
	for i, e := range placed {
		e.measure(placed[i+1:], dataSize)
		if e.offset+e.bytes > dataSize {
			e.defect = format.PastTheEnd
		}
		if e.offset < filled.end {
			e.defect, farthest.defect = format.Overlap(farthest.name), format.Overlap(e.name)
		} else if e.offset != h.aligned(filled.end) && filled.afterGap == nil {
			filled.afterGap = e
		}
		if end := e.offset + e.bytes; end > filled.end {
			farthest, filled.end = e, end
		}
	}
	h.dropDuplicates()
	return filled
}

// measure gives a tensor of an unknown type all the bytes up to the next.
func (e *entry) measure(later []*entry, dataSize int64) {
	switch known := ggml.TypeOf(e.number); {
	case known != nil:
		e.bytes = known.Bytes(e.shape)
	case len(later) > 0:
		e.bytes = max(later[0].offset-e.offset, 1)
	default:
		e.bytes = max(dataSize-e.offset, 1)
	}
}

func (e *entry) checkAlone() *format.Defect {
	known := ggml.TypeOf(e.number)
	switch {
	case !e.shape.Countable():
		cause := fmt.Sprintf("has a shape that is negative or overflows (%.80s), where %s", e.shape, tensor.ShapeLimits)
		e.shape = tensor.Shape{0}
		return format.Malformed.Because(cause)
	case e.offset < 0 || e.offset > tensor.LargestCount*8:
		return format.Malformed.Because(fmt.Sprintf("has the impossible offset %d", uint64(e.offset)))
	case known != nil && !known.Holds(e.shape):
		cause := fmt.Sprintf("has the shape %s, whose rows are not whole blocks of %d as %s needs",
			e.shape, known.BlockValues, known.Name)
		return format.Malformed.Because(cause)
	}
	return nil
}

func (h *header) dropDuplicates() {
	first := make(map[string]*entry, len(h.entries))
	h.entries = slices.DeleteFunc(h.entries, func(e *entry) bool {
		if earlier := first[e.name]; earlier != nil {
			earlier.defect = format.Duplicate.Because("is listed more than once")
			return true
		}
		first[e.name] = e
		return false
	})
}
