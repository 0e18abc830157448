package validate

import (
	"context"

	"tensormorph/internal/fault"
	"tensormorph/internal/stats"
)

// f16Overflow is the least magnitude that rounds to Inf in F16, whose largest value is 65,504.
const f16Overflow = 65520

func overflowsF16(summary *stats.Summary) bool { return summary.AbsMax() >= f16Overflow }

func findF16Overflow(ctx context.Context, s *subject) ([]Finding, error) {
	if !isLearned(s.Node) || !overflowsF16(&s.profile.Summary) {
		return nil, nil
	}
	at, err := s.largest(ctx)
	if err != nil {
		return nil, err
	}
	where, err := s.inExperts(ctx, overflowsF16)
	if err != nil {
		return nil, err
	}
	problem := fault.New("", "it passes F16's limit of 65,504%s, and reaches %s", where, extremeAt(&s.profile.Summary, at)).
		WithCure("run and convert the model in BF16 or F32")
	return []Finding{s.finding(at, problem)}, nil
}

func extremeOf(summary *stats.Summary) float64 {
	if -summary.Min > summary.Max {
		return summary.Min
	}
	return summary.Max
}

func extremeAt(summary *stats.Summary, coordinates []int64) string {
	extreme := extremeOf(summary)
	if len(coordinates) == 0 {
		return figure(extreme)
	}
	return figure(extreme) + " at " + bracketed(coordinates)
}
