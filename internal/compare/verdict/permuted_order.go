package verdict

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"tensormorph/internal/linalg"
)

// search finds the line of A that each line of B came from.
type search struct {
	sketches
	// sorted is A's lines by their first number, so that only those near a line of B need be tried.
	sorted []int
	taken  []bool
	// from is the line of A for each of B, and moved counts those that were found elsewhere.
	from  []int
	moved int
}

// nearest gives the free line of A that is nearest to one of B, within a squared distance, or −1.
func (s *search) nearest(ofB int, within float64) int {
	best, key := -1, float64(s.b.At(ofB, 0))
	gapAt := func(position int) float64 {
		if position < 0 || position >= len(s.sorted) {
			return math.Inf(1)
		}
		return math.Abs(float64(s.a.At(s.sorted[position], 0)) - key)
	}
	above := sort.Search(len(s.sorted), func(i int) bool { return float64(s.a.At(s.sorted[i], 0)) >= key })
	for below := above - 1; ; {
		position := above
		if gapAt(below) < gapAt(above) {
			position = below
			below--
		} else {
			above++
		}
		if gap := gapAt(position); !(gap*gap < within) {
			return best
		}
		if candidate := s.sorted[position]; !s.taken[candidate] {
			if distance := s.distance(candidate, ofB, within); distance < within {
				best, within = candidate, distance
			}
		}
	}
}

// findOrder gives, for each line of B, the line of A that it was, or nil if no order explains the change.
func findOrder(ctx context.Context, engine linalg.Engine, lines sketches) ([]int, error) {
	count := lines.a.Rows
	s := &search{sketches: lines, sorted: identity(count), taken: make([]bool, count), from: identity(count)}
	slices.SortStableFunc(s.sorted, func(i, j int) int { return cmp.Compare(lines.a.At(i, 0), lines.a.At(j, 0)) })
	own, byChange := make([]float64, count), identity(count)
	for i := range own {
		own[i] = lines.distance(i, i, math.Inf(1))
		s.taken[i] = own[i] == 0
	}
	slices.SortStableFunc(byChange, func(i, j int) int { return cmp.Compare(own[j], own[i]) })

	clearly, first := func(line int) float64 { return nearer * own[line] }, min(firstTried, count)
	if err := s.place(ctx, engine, byChange[:first], clearly); err != nil {
		return nil, err
	}
	if !s.movedMost(byChange[:first], own) {
		return nil, nil
	}
	if err := s.place(ctx, engine, byChange[first:], clearly); err != nil {
		return nil, err
	}
	homeless := s.settle(own)
	if len(homeless) > s.moved/2 {
		return nil, nil
	}
	if err := s.place(ctx, engine, homeless, func(int) float64 { return math.MaxFloat64 }); err != nil {
		return nil, err
	}
	if slices.Contains(s.taken, false) || !lines.residue(s.from).explains() {
		return nil, nil
	}
	return s.from, nil
}

// place gives each of some lines of B the nearest free line of A, if one is within its squared distance.
func (s *search) place(ctx context.Context, engine linalg.Engine, lines []int, within func(line int) float64) error {
	for some := range slices.Chunk(lines, linesPerStep) {
		err := engine.Scheduler.Step(ctx, 0, func() error {
			for _, i := range some {
				if source := s.nearest(i, within(i)); source >= 0 {
					s.from[i], s.taken[source] = source, true
					s.moved++
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// movedMost reports whether, of some lines, those that were found elsewhere carry most of the change.
func (s *search) movedMost(lines []int, change []float64) bool {
	var lead float64
	for _, i := range lines {
		if s.from[i] != i {
			lead += change[i]
		} else {
			lead -= change[i]
		}
	}
	return lead > 0
}

// settle lets the lines stay that were not found elsewhere. It returns those whose place is taken.
func (s *search) settle(change []float64) (homeless []int) {
	for i, source := range s.from {
		if source == i && change[i] > 0 && s.taken[i] {
			homeless = append(homeless, i)
		} else if source == i {
			s.taken[i] = true
		}
	}
	return homeless
}

func identity(count int) []int {
	numbers := make([]int, count)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}
