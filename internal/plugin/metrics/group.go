package metrics

import (
	"context"
	"crypto/sha256"
	"fmt"

	"tensormorph/internal/metric"
	"tensormorph/internal/tensor"
)

// groupKey names a merge by the tensors that went into it.
type groupKey struct {
	id      string
	members [sha256.Size]byte
}

// OfGroup merges the states of those members that are measured, in their order. It reads no values. Unless all are
// measured, the figure is marked as an estimate.
func (s *Set) OfGroup(ctx context.Context, id string, members []tensor.Matrix) metric.Value {
	if len(members) == 1 {
		figure, _ := s.Recall(id, members[0])
		return figure
	}
	one := s.statistics[id]
	var states []state
	digest := sha256.New()
	for _, member := range members {
		if one.plugin.Vet() != nil || ctx.Err() != nil {
			return metric.Value{}
		}
		if outcomes, found := s.recall(one.plugin, member); found {
			states = append(states, outcomes[one.number].State)
			_, _ = fmt.Fprintf(digest, "%q %v", member.Tensor.Identity(), member.Layout) // a hash takes all
		}
	}
	key := groupKey{id, [sha256.Size]byte(digest.Sum(nil))}
	number, err := s.groups.Do(ctx, key, func(ctx context.Context) (float64, error) { return one.figureOf(ctx, states) })
	if err != nil {
		return metric.Value{}
	}
	figure := metric.Checked(number, one.unit())
	if figure.Defined && len(states) < len(members) {
		figure.Bound = metric.About
	}
	return figure
}

func (s statistic) figureOf(ctx context.Context, states []state) (float64, error) {
	whole, err := s.mergeAll(ctx, states)
	if err != nil {
		return 0, err
	}
	return s.finish(ctx, whole)
}

func (s statistic) mergeAll(ctx context.Context, states []state) (whole state, err error) {
	for _, next := range states {
		if whole, err = s.merge(ctx, whole, next); err != nil {
			return nil, err
		}
	}
	return whole, nil
}
