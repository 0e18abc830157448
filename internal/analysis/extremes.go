package analysis

import (
	"cmp"
	"container/heap"
	"context"
	"math"
	"slices"

	"tensormorph/internal/stats"
)

// Ranking says which values are the extreme ones.
type Ranking int

const (
	Largest Ranking = iota // in magnitude
	Highest
	Lowest
)

func (r Ranking) score(value float64) float64 {
	switch r {
	case Highest:
		return value
	case Lowest:
		return -value
	default:
		return math.Abs(value)
	}
}

// compare puts the more extreme hit first, and of two equal ones the earlier.
func (r Ranking) compare(a, b Hit) int {
	if order := cmp.Compare(r.score(b.Value), r.score(a.Value)); order != 0 {
		return order
	}
	return byPlace(a, b)
}

// bestCase is the hit that no value of a summary can beat, if none of them lies before place.
func (r Ranking) bestCase(place Hit, summary *stats.Summary) Hit {
	place.Value = summary.Max
	if r.score(summary.Min) > r.score(summary.Max) {
		place.Value = summary.Min
	}
	return place
}

// prospect is a tile that has not been read or, without a tile, a target whose tiles have not been listed.
type prospect struct {
	best Hit
	tile *tile
}

// Extremes finds the count most extreme finite values of all the targets, the most extreme first. It reads the most
// promising tile next, until no tile can improve the result.
func (s Searcher) Extremes(ctx context.Context, targets []Target, ranking Ranking, count int) ([]Hit, error) {
	summaries, err := s.summarise(ctx, targets)
	if err != nil || count <= 0 {
		return nil, err
	}
	prospects := &queue[prospect]{compare: func(a, b prospect) int { return ranking.compare(a.best, b.best) }}
	for number := range summaries {
		if hasFinite(&summaries[number]) {
			heap.Push(prospects, prospect{best: ranking.bestCase(Hit{Target: number}, &summaries[number])})
		}
	}
	// The weakest hit is on top.
	kept := &queue[Hit]{compare: func(a, b Hit) int { return ranking.compare(b, a) }}
	improves := func(hit Hit) bool { return kept.Len() < count || ranking.compare(hit, kept.items[0]) < 0 }
	keep := func(hit Hit) {
		switch {
		case kept.Len() < count:
			heap.Push(kept, hit)
		case improves(hit):
			kept.items[0] = hit
			heap.Fix(kept, 0)
		}
	}
	mayImprove := func(value float64) bool {
		return stats.IsFinite(value) && (kept.Len() < count || ranking.score(value) >= ranking.score(kept.items[0].Value))
	}
	for prospects.Len() > 0 && improves(prospects.items[0].best) {
		next := heap.Pop(prospects).(prospect)
		var tiles []tile
		if next.tile == nil {
			tiles, err = s.tilesOf(ctx, next.best.Target, targets[next.best.Target], hasFinite)
		} else {
			err = s.Scheduler.Step(ctx, 8*next.tile.box.Count(), func() error { return next.tile.visit(ctx, mayImprove, keep) })
		}
		if err != nil {
			return nil, err
		}
		for _, one := range tiles {
			if best := ranking.bestCase(one.first(), one.summary); improves(best) {
				heap.Push(prospects, prospect{best: best, tile: &one})
			}
		}
	}
	slices.SortFunc(kept.items, ranking.compare)
	locate(kept.items, targets)
	return kept.items, nil
}

func hasFinite(summary *stats.Summary) bool { return summary.Finite > 0 }

// queue is a heap with the least item on top.
type queue[T any] struct {
	items   []T
	compare func(a, b T) int
}

func (q *queue[T]) Len() int { return len(q.items) }

func (q *queue[T]) Less(i, j int) bool { return q.compare(q.items[i], q.items[j]) < 0 }

func (q *queue[T]) Swap(i, j int) { q.items[i], q.items[j] = q.items[j], q.items[i] }

func (q *queue[T]) Push(item any) { q.items = append(q.items, item.(T)) }

func (q *queue[T]) Pop() any {
	last := q.items[len(q.items)-1]
	q.items = q.items[:len(q.items)-1]
	return last
}
