// Package linalg is dense linear algebra made of scheduler steps. Work is cut by its size alone and joined in a fixed
// order, so results do not depend on the number of cores. Products in float32 may go to a device, which changes their
// last bits.
package linalg

import (
	"context"
	"errors"
	"math/rand/v2"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/progress"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

// Engine is where work runs.
type Engine struct {
	Scheduler *schedule.Scheduler
	Backend   *placement.Engine
	// Task is told of the multiply-adds that are done.
	Task *progress.Task

	// isOffered says that the float64 products are work that devices were offered, and did not take.
	isOffered bool
}

const (
	// tileSide is that of the part of a product that one step computes.
	tileSide = 192
	// deviceStep is how many times larger each side of a tile is, and its square each read, when a device may get it.
	deviceStep = 2
	// stepMemory is about what a step borrows when its operands are already in memory.
	stepMemory = 1 << 20
)

func (e Engine) step(ctx context.Context, work func()) error {
	return e.steps(ctx, 1, stepMemory, func(int) error {
		work()
		return nil
	})
}

// steps runs work(0) … work(count−1) on all cores.
func (e Engine) steps(ctx context.Context, count int, memory int64, work func(i int) error) error {
	return schedule.ForEach(ctx, e.Scheduler.Workers(), count, func(ctx context.Context, i int) error {
		return e.Scheduler.Step(ctx, memory, func() error { return work(i) })
	})
}

// multiplyAdd adds left × right to sum on the CPU, within the caller's step.
func multiplyAdd[T tensor.Float](e Engine, sum, left, right compute.Matrix[T]) {
	compute.MultiplyAdd(e.Backend.CPU(), sum, left, right)
	e.Task.Add(int64(sum.Rows) * int64(sum.Cols) * int64(left.Cols))
}

// placeProduct is multiplyAdd wherever that costs least. No device has float64.
func placeProduct[T tensor.Float](ctx context.Context, e Engine, sum, left, right compute.Matrix[T]) error {
	single, isSingle := any(sum).(compute.Matrix[float32])
	multiplyAdds := int64(sum.Rows) * int64(sum.Cols) * int64(left.Cols)
	switch {
	case !isSingle && e.isOffered:
		e.Backend.OnGram(multiplyAdds, func() { multiplyAdd(e, sum, left, right) })
		return nil
	case !isSingle:
		multiplyAdd(e, sum, left, right)
		return nil
	}
	defer e.Task.Add(multiplyAdds)
	factor := func(m any) placement.Factor { return placement.FactorOf(m.(compute.Matrix[float32])) }
	return e.Backend.MultiplyAdd(ctx, single, factor(left), factor(right))
}

// Multiply returns left × right.
func Multiply[T tensor.Float](ctx context.Context, e Engine, left, right compute.Matrix[T]) (compute.Matrix[T], error) {
	product := compute.NewMatrix[T](left.Rows, right.Cols)
	return product, addTiles(ctx, e, product, left, right, false)
}

// addTiles adds left × right to sum. With lowerOnly it skips most of what lies above the diagonal.
func addTiles[T tensor.Float](ctx context.Context, e Engine, sum, left, right compute.Matrix[T], lowerOnly bool) error {
	side := tileSide
	if _, isSingle := any(sum).(compute.Matrix[float32]); isSingle && e.Backend.MultipliesOnDevice() {
		side *= deviceStep
	}
	var corners [][2]int
	for row := 0; row < sum.Rows; row += side {
		for col := 0; col < sum.Cols && (col <= row || !lowerOnly); col += side {
			corners = append(corners, [2]int{row, col})
		}
	}
	return e.steps(ctx, len(corners), stepMemory, func(i int) error {
		row, col := corners[i][0], corners[i][1]
		add := func(row, rows, cols int) error {
			if row >= sum.Rows {
				return nil
			}
			return placeProduct(ctx, e, sum.Cut(row, col, rows, cols), left.Band(row, rows), right.T().Band(col, cols).T())
		}
		if half := side / 2; lowerOnly && row == col {
			return errors.Join(add(row, half, half), add(row+half, half, side))
		}
		return add(row, side, side)
	})
}

// Convert returns a row-major matrix in another precision.
func Convert[To, From tensor.Float](m compute.Matrix[From]) compute.Matrix[To] {
	converted := compute.NewMatrix[To](m.Rows, m.Cols)
	for row := range m.Rows {
		convert(converted.Row(row), m.Row(row))
	}
	return converted
}

func convert[To, From tensor.Float](dst []To, src []From) {
	dst = dst[:len(src)]
	for i, value := range src {
		dst[i] = To(value)
	}
}

func dot(a, b []float64) (sum float64) {
	b = b[:len(a)]
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

func addScaled[T tensor.Float](sum []T, weight T, values []T) {
	sum = sum[:len(values)]
	for i, value := range values {
		sum[i] += weight * value
	}
}

// Scale multiplies values by a factor in place.
func Scale[T tensor.Float](values []T, factor float64) {
	for i, value := range values {
		values[i] = T(float64(value) * factor)
	}
}

// newRandom always gives the same numbers, so that results can be repeated and cached.
func newRandom() *rand.Rand { return rand.New(rand.NewPCG(0x74656e736f72, 0x6d6f727068)) }

func fillNormal[T tensor.Float](values []T, random *rand.Rand) {
	for i := range values {
		values[i] = T(random.NormFloat64())
	}
}
