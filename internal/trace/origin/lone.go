package origin

import "tensormorph/internal/format/tmrun"

// HasMaskInfinities reports whether a capture's Inf stand for "never attend here", as far as it alone can tell.
func HasMaskInfinities(record *tmrun.Capture) bool {
	c := &capture{Capture: record, Summary: record.Summary()}
	return c.Inf > 0 && c.NaN == 0 && !c.isBackward() && (isAdditiveMask(c) || hasCausalCount(c))
}
