package mds

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/compute/cpu"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
	"tensormorph/internal/testkit"
)

func newEnv(workers int) *analysis.Env {
	return &analysis.Env{Scheduler: schedule.New(workers, 1<<30), Backend: placement.On(cpu.New()), Board: new(progress.Board)}
}

func distancesOf(points []Point) compute.Matrix[float64] {
	distances := compute.NewMatrix[float64](len(points), len(points))
	for i, point := range points {
		for j, other := range points {
			distances.Row(i)[j] = point.minus(other).length()
		}
	}
	return distances
}

// worstError compares distances, since a layout may be turned or mirrored.
func worstError(points []Point, want []float64) (worst float64) {
	for cell, distance := range distancesOf(points).Data {
		worst = max(worst, math.Abs(distance-want[cell]))
	}
	return worst
}

func TestLayoutsAgreeWithNumPy(t *testing.T) {
	var cases map[string]struct {
		Given, Classical, Shown []float64
		Gap, Stress             float64
		Kept                    int
	}
	testkit.ReadJSON(t, "testdata/layouts.json", &cases)
	for _, name := range []string{"graded", "families"} {
		want, env := cases[name], newEnv(2)
		count := int(math.Sqrt(float64(len(want.Given))))
		given := compute.MatrixOf(want.Given, count, count)
		engine := linalg.Engine{Scheduler: env.Scheduler, Backend: env.Backend, Task: env.Board.Begin("", 1)}
		start, err := classical(t.Context(), engine, targetsOf(given, want.Gap))
		testkit.Check(t, err)
		if worst := worstError(start, want.Classical); !(worst < 1e-7) {
			t.Errorf("%s: classical scaling is off by %v", name, worst)
		}
		layout, err := Place(t.Context(), env, tensor.Identity{}, given, want.Gap)
		testkit.Check(t, err)
		if worst := worstError(layout.Points, want.Shown); !(worst < 1e-3) {
			t.Errorf("%s: a distance is off by %v", name, worst)
		}
		if !(math.Abs(layout.Stress-want.Stress) < 1e-6) || layout.Kept != want.Kept {
			t.Errorf("%s: stress %v and %d kept, want %v and %d", name, layout.Stress, layout.Kept, want.Stress, want.Kept)
		}
	}
}

func TestAnyDistancesGiveTheSameSeparatePointsOnAnyCores(t *testing.T) {
	const gap = 0.05
	rapid.Check(t, func(t *rapid.T) {
		count := rapid.IntRange(0, 9).Draw(t, "count")
		// Few values make copies, ties and broken triangles common.
		given := compute.NewMatrix[float64](count, count)
		for i := range count {
			for j := range i {
				given.Row(i)[j] = rapid.SampledFrom([]float64{0, 0, 1e-30, 1, 4}).Draw(t, "distance")
				given.Row(j)[i] = given.At(i, j)
			}
		}
		layout, err := Place(t.Context(), newEnv(1), tensor.Identity{}, given, gap)
		again, _ := Place(t.Context(), newEnv(3), tensor.Identity{}, given, gap)
		if err != nil || len(layout.Points) != count || !reflect.DeepEqual(layout, again) {
			t.Fatalf("%v, then %v: %v", layout, again, err)
		}
		for i, point := range layout.Points {
			for _, other := range layout.Points[:i] {
				if apart := point.minus(other).length(); !(apart > 0.99*gap) {
					t.Fatalf("two points are %v apart", apart)
				}
			}
		}
	})
}

func TestALayoutIsNotMirroredByTheOrderOfItsPoints(t *testing.T) {
	points := []Point{{}, {X: 9}, {X: 1, Y: 5}, {X: 2, Z: 3}, {X: 1, Y: 1, Z: 0.5}, {X: 3, Y: 0.5}}
	first, err := Place(t.Context(), newEnv(1), tensor.Identity{}, distancesOf(points), 0.01)
	testkit.Check(t, err)
	for shift := range points {
		shifted := slices.Concat(points[shift:], points[:shift])
		layout, err := Place(t.Context(), newEnv(1), tensor.Identity{}, distancesOf(shifted), 0.01)
		testkit.Check(t, err)
		if moved := layout.Points[0].minus(first.Points[shift]).length(); moved > 0.05 {
			t.Errorf("point %d moves by %v when it comes first", shift, moved)
		}
	}
}

func TestALayoutCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Place(ctx, newEnv(1), tensor.Identity{}, distancesOf([]Point{{}, {X: 1}, {Y: 1}}), 0.1)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("it gives %v", err)
	}
}
