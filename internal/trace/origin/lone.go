package origin

import (
	"tensormorph/internal/format/tmrun"
	"tensormorph/internal/stats"
)

// HasMaskInfinities reports whether a capture's Inf stand for "never attend here", as far as it alone can tell.
func HasMaskInfinities(record *tmrun.Capture) bool { return IsMasking(record, record.Summary()) }

// IsMasking is HasMaskInfinities for one who has the statistics apart from the record.
func IsMasking(record *tmrun.Capture, summary stats.Summary) bool {
	c := &capture{Capture: record, Summary: summary}
	return c.Inf > 0 && c.NaN == 0 && !c.isBackward() && (isAdditiveMask(c) || hasCausalCount(c))
}
