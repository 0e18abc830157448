package tensor

import (
	"context"
	"errors"

	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
)

// ErrNotCaptured is wrapped by the reason why a tensor has statistics and no values. Nothing is damaged.
var ErrNotCaptured = errors.New("the values were not captured")

// Recorded is what was kept of a tensor in place of its values. Its summaries have no log histogram.
type Recorded struct {
	Whole stats.Summary
	// Tiles reads those of one matrix, in row-major order. The last two axes are the matrix, and a vector is one row.
	// It is nil if they were not kept.
	Tiles func(ctx context.Context, matrix int64) ([]stats.Summary, error)
	// Channels is nil if they were not kept.
	Channels func(ctx context.Context) (Channels, error)
	// Bytes is the size of all this where it is stored.
	Bytes int64
}

// Profile has none of the figures that need more than the sums.
func (r *Recorded) Profile() stats.Profile {
	return stats.Profile{Summary: r.Whole, LacksOctaves: true}
}

// Channels has a figure for each index of a tensor's last axis, over its finite values.
type Channels struct {
	AbsMax, RMS []float64
}

// Summarised is a tensor that has statistics and no values, as in a light trace. WhyUnreadable keeps it from all that
// reads values, and the index serves what was recorded.
type Summarised struct {
	Unreadable
	Recorded
	identity Identity
}

// NewSummarised returns a tensor whose every read fails with an error about name, which says how to capture the values.
func NewSummarised(name string, dtype DType, shape Shape, identity Identity, recorded Recorded) *Summarised {
	kept := "its statistics"
	if recorded.Tiles != nil {
		kept = "the statistics of its 128 × 128 tiles"
	}
	why := fault.New(name, "its values were not captured, only %s", kept).
		WithCure(`trace its module at the level "full"`).Wrapping(ErrNotCaptured)
	return &Summarised{Unreadable: *NewUnreadable(dtype, shape, recorded.Bytes, why), Recorded: recorded, identity: identity}
}

func (s *Summarised) Identity() Identity { return s.identity }

// Fetch has nothing to bring.
func (s *Summarised) Fetch(context.Context) error { return nil }

// RecordOf returns what was kept of a tensor that has statistics and no values, and nil for any other.
func RecordOf(t Tensor) *Recorded {
	if summarised, is := t.(*Summarised); is {
		return &summarised.Recorded
	}
	return nil
}

// WhyUnmeasurable is WhyUnreadable for those who want only statistics.
func WhyUnmeasurable(t Tensor) error {
	if RecordOf(t) != nil {
		return nil
	}
	return WhyUnreadable(t)
}

// WhyUntiled is WhyUnreadable for those who want only the statistics of tiles.
func WhyUntiled(t Tensor) error {
	switch recorded := RecordOf(t); {
	case recorded == nil:
		return WhyUnreadable(t)
	case recorded.Tiles != nil:
		return nil
	}
	why := *fault.From(WhyUnreadable(t))
	return why.WithCure(`%s, or at "tiles" for a coarse picture`, why.Cure)
}
