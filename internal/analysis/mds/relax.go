package mds

import (
	"context"
	"math"

	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
)

const (
	mostSweeps  = 500
	workPerPair = 10
	// settled is the longest move of a sweep that needs no other after it.
	settled = 1e-6
	// sweepMemory is nominal, since a sweep works in place.
	sweepMemory = 1 << 10
)

// relax repeats a sweep, which returns its longest move, until the points have settled.
func relax(ctx context.Context, engine linalg.Engine, points int, sweep func() float64) error {
	moved := math.Inf(1)
	for done := 0; done < mostSweeps && moved > settled; done++ {
		err := engine.Scheduler.Step(ctx, sweepMemory, func() error {
			moved = sweep()
			return nil
		})
		if err != nil {
			return err
		}
		engine.Task.Add(int64(points) * int64(points) * workPerPair)
	}
	return nil
}

// majorise moves each point in turn to the mean of where the others would have it, which never raises the stress.
// Weights of 1 ÷ distance² make errors relative, so near pairs are kept best.
func majorise(points []Point, targets compute.Matrix[float64]) (longest float64) {
	for i := range points {
		var sum Point
		var weights float64
		for j, target := range targets.Row(i) {
			if j == i {
				continue
			}
			direction, _ := away(points, i, j)
			weight := 1 / (target * target)
			sum = sum.plus(points[j].plus(direction, target), weight)
			weights += weight
		}
		next := Point{}.plus(sum, 1/weights)
		longest = max(longest, next.minus(points[i]).length())
		points[i] = next
	}
	return longest
}

// separate pushes apart each two points that are nearer than the gap.
func separate(points []Point, gap float64) (longest float64) {
	for i := range points {
		for j := range i {
			if direction, distance := away(points, i, j); distance < gap {
				push := (gap - distance) / 2
				points[i], points[j] = points[i].plus(direction, push), points[j].plus(direction, -push)
				longest = max(longest, push)
			}
		}
	}
	return longest
}

// away is the direction from point j to point i. Points that coincide get one from their numbers.
func away(points []Point, i, j int) (direction Point, distance float64) {
	const coinciding = 1e-12
	apart := points[i].minus(points[j])
	if distance = apart.length(); distance > coinciding {
		return Point{}.plus(apart, 1/distance), distance
	}
	turn, tilt := float64(i+j), float64(i*j+1)
	direction = Point{math.Cos(turn) * math.Cos(tilt), math.Sin(turn) * math.Cos(tilt), math.Sin(tilt)}
	return Point{}.plus(direction, math.Copysign(1, float64(i-j))), 0
}
