// Package mds places things in three dimensions, so that their distances come close to given ones: classical
// multidimensional scaling, refined by stress majorisation. The same distances always give the same places.
package mds

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"
	"slices"

	"tensormorph/internal/analysis"
	"tensormorph/internal/compute"
	"tensormorph/internal/linalg"
	"tensormorph/internal/progress"
	"tensormorph/internal/tensor"
)

// version is part of the key in the cache. Raise it when results change.
const version = 2

// Layout has its middle at the origin.
type Layout struct {
	Points []Point
	// Stress is the root mean square of the distances' relative errors.
	Stress float64
	// Kept counts the points whose nearest is also nearest by the given distances.
	Kept int
}

// Place takes a symmetric matrix of finite distances, and keeps its result with those of a tensor. The distances are
// scaled to run from the gap, which is above 0, for none to 1 for the greatest. Points are kept the gap apart, so that
// none hides another.
func Place(
	ctx context.Context, env *analysis.Env, of tensor.Identity, distances compute.Matrix[float64], gap float64,
) (Layout, error) {
	if distances.Rows < 2 {
		return Layout{Points: make([]Point, distances.Rows)}, nil
	}
	digest := sha256.New()
	_ = binary.Write(digest, binary.LittleEndian, distances.Data)
	key := fmt.Sprintf("mds %d %g %x", version, gap, digest.Sum(nil))
	return analysis.Cached(ctx, env, of, key, func(ctx context.Context) (layout Layout, err error) {
		err = env.Job(ctx, "Layout", work(distances.Rows), func(ctx context.Context, task *progress.Task) error {
			engine := linalg.Engine{Scheduler: env.Scheduler, Backend: env.Backend, Task: task}
			layout, err = place(ctx, engine, distances, gap)
			return err
		})
		return layout, err
	})
}

// work is about the most multiply-adds that so many points take.
func work(count int) int64 {
	return int64(count) * int64(count) * int64(count+mostSweeps*workPerPair)
}

func place(ctx context.Context, engine linalg.Engine, distances compute.Matrix[float64], gap float64) (Layout, error) {
	targets := targetsOf(distances, gap)
	points, err := classical(ctx, engine, targets)
	if err != nil {
		return Layout{}, err
	}
	if err := relax(ctx, engine, len(points), func() float64 { return majorise(points, targets) }); err != nil {
		return Layout{}, err
	}
	if err := relax(ctx, engine, len(points), func() float64 { return separate(points, gap) }); err != nil {
		return Layout{}, err
	}
	centre(points)
	return Layout{Points: points, Stress: stressOf(points, targets), Kept: countKept(points, distances)}, nil
}

func targetsOf(distances compute.Matrix[float64], gap float64) compute.Matrix[float64] {
	greatest := max(slices.Max(distances.Data), math.SmallestNonzeroFloat64)
	targets := compute.NewMatrix[float64](distances.Rows, distances.Cols)
	for i := range targets.Rows {
		for j, distance := range distances.Row(i) {
			if i != j {
				targets.Row(i)[j] = gap + (1-gap)*(distance/greatest)
			}
		}
	}
	return targets
}

// classical projects onto the top eigenvectors of the inner products that the distances imply.
func classical(ctx context.Context, engine linalg.Engine, targets compute.Matrix[float64]) ([]Point, error) {
	eigen, err := engine.Decompose(ctx, innerProducts(targets))
	if err != nil {
		return nil, err
	}
	vectors, err := engine.Vectors(ctx, eigen, min(dimensions, targets.Rows))
	if err != nil {
		return nil, err
	}
	points, lengths := make([]Point, targets.Rows), eigen.Roots()
	axes := [dimensions]Point{{X: 1}, {Y: 1}, {Z: 1}}
	for axis := range vectors.Rows {
		length := math.Copysign(lengths[axis], skewOf(vectors.Row(axis)))
		for i, value := range vectors.Row(axis) {
			points[i] = points[i].plus(axes[axis], value*length)
		}
	}
	return points, nil
}

// skewOf settles an eigenvector's sign, which is arbitrary. Nearly equal distances would else give mirror images.
func skewOf(vector []float64) (skew float64) {
	for _, value := range vector {
		skew += value * value * value
	}
	return skew
}

// innerProducts are those of the points about their middle.
func innerProducts(targets compute.Matrix[float64]) compute.Matrix[float64] {
	count := float64(targets.Rows)
	means := make([]float64, targets.Rows)
	var overall float64
	for i := range means {
		for _, target := range targets.Row(i) {
			means[i] += target * target / count
		}
		overall += means[i] / count
	}
	products := compute.NewMatrix[float64](targets.Rows, targets.Rows)
	for i := range means {
		for j, target := range targets.Row(i) {
			products.Row(i)[j] = (means[i] + means[j] - overall - target*target) / 2
		}
	}
	return products
}

func stressOf(points []Point, targets compute.Matrix[float64]) float64 {
	var sum float64
	for i, point := range points {
		for j, target := range targets.Row(i)[:i] {
			off := point.minus(points[j]).length()/target - 1
			sum += off * off
		}
	}
	return math.Sqrt(sum / float64(len(points)*(len(points)-1)/2))
}

func countKept(points []Point, distances compute.Matrix[float64]) (kept int) {
	for i, point := range points {
		closest, least, givenToClosest := math.Inf(1), math.Inf(1), 0.0
		for j, given := range distances.Row(i) {
			if j == i {
				continue
			}
			least = min(least, given)
			if shown := point.minus(points[j]).length(); shown < closest {
				closest, givenToClosest = shown, given
			}
		}
		if givenToClosest == least {
			kept++
		}
	}
	return kept
}
