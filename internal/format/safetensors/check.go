package safetensors

import (
	"cmp"
	"fmt"
	"slices"

	"tensormorph/internal/format"
	"tensormorph/internal/tensor"
)

// checkEntries marks the entries that cannot be trusted. It returns the bytes of data that the header describes,
// and how many of those belong to no tensor.
func checkEntries(entries []*entry, dataSize int64) (described, unclaimed int64) {
	placed := make([]*entry, 0, len(entries))
	for _, e := range entries {
		if e.defect == nil {
			e.defect = e.checkAlone()
		}
		if e.defect == nil && e.end() > e.begin() {
			placed = append(placed, e)
		}
	}
	slices.SortFunc(placed, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.begin(), b.begin()), cmp.Compare(a.end(), b.end()))
	})
	var farthest *entry
	for _, e := range placed {
		if e.end() > dataSize {
			e.defect = format.PastTheEnd
		}
		if e.begin() < described {
			e.defect, farthest.defect = format.Overlap(farthest.name), format.Overlap(e.name)
		} else {
			unclaimed += e.begin() - described
		}
		if e.end() > described {
			farthest, described = e, e.end()
		}
	}
	return described, unclaimed
}

func (e *entry) checkAlone() *format.Defect {
	switch {
	case e.DType == "" || e.Shape == nil || len(e.Offsets) != 2:
		return format.Malformed.Because("lacks its dtype, its shape or its two data offsets")
	case !e.Shape.Countable():
		return format.Malformed.Because(fmt.Sprintf("has a shape that is negative or overflows (%.80s), where %s", e.Shape, tensor.ShapeLimits))
	case e.begin() < 0 || e.end() < e.begin():
		return format.Malformed.Because(fmt.Sprintf("has the impossible data offsets [%d, %d]", e.begin(), e.end()))
	case e.end() > tensor.LargestCount*8:
		return format.Malformed.Because(fmt.Sprintf("has data offsets that overflow ([%d, %d])", e.begin(), e.end()))
	}
	width := int64(e.DType.Bits())
	bits := e.Shape.Count() * width
	if stored := e.end() - e.begin(); width > 0 && bits != stored*8 {
		cause := fmt.Sprintf("has data offsets that span %d bytes, where %s of shape %s takes %g",
			stored, e.DType, e.Shape, float64(bits)/8)
		return format.Malformed.Because(cause)
	}
	return nil
}
