package origin

import (
	"context"
	"sync"

	"tensormorph/internal/trace"
)

// Survey judges the steps of one run, each only once, however often it is asked. Its zero value is ready.
type Survey struct {
	mu    sync.Mutex
	known map[int64]Verdict
}

// Of returns the verdicts on some steps, in their order.
func (s *Survey) Of(ctx context.Context, probe trace.RuntimeProbe, steps []int64) ([]Verdict, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[int64]Verdict{}
	}
	all := probe.Steps()
	verdicts := make([]Verdict, len(steps))
	for i, number := range steps {
		var isKnown bool
		if verdicts[i], isKnown = s.known[number]; isKnown {
			continue
		}
		step, err := probe.Step(ctx, number)
		if err != nil {
			return nil, err
		}
		verdicts[i] = Judge(probe.Head(), step.Step)
		// The last step of a run that goes on may yet be replaced.
		if number < all[len(all)-1] || probe.Done() != nil {
			s.known[number] = verdicts[i]
		}
	}
	return verdicts, nil
}
