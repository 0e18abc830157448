package linalg

import (
	"context"
	"sync"

	"tensormorph/internal/compute"
	"tensormorph/internal/compute/placement"
	"tensormorph/internal/schedule"
	"tensormorph/internal/tensor"
)

const (
	// readValues is about how many values one step reads.
	readValues = 1 << 20
	// gramValues is about how many are held while a Gram matrix takes them in.
	gramValues = 2 << 20
	// fewestLines keeps the product of a read from waiting for memory, however wide the lines are.
	fewestLines = 48
)

// Lines is a matrix A that is too large to hold, and is read some rows at a time. They are called lines, since they
// may be the columns of what is stored.
type Lines struct {
	Count int64
	Width int
	// Read returns count lines from first, all finite. It uses all of room, which holds count × Width values.
	Read func(ctx context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error)
	// sourceWidth is that of the lines that these are projected from, if they are.
	sourceWidth int
	// name lets the lines stay on a device from one pass to the next.
	name compute.Name
}

// perRead is how many lines one step takes.
func (l Lines) perRead() int {
	return max(1, readValues/max(1, l.Width, l.sourceWidth)/fewestLines) * fewestLines
}

func (l Lines) reads() int { return int(tensor.CeilDiv(l.Count, int64(l.perRead()))) }

// readMemory allows for a float64 copy.
func (l Lines) readMemory() int64 {
	return 12 * int64(l.perRead()) * int64(max(l.Width, l.sourceWidth))
}

// Lend reads up to count lines from first, which are valid until use returns.
func (l Lines) Lend(ctx context.Context, first int64, count int, use func(compute.Matrix[float32])) error {
	count = int(min(int64(count), l.Count-first))
	room, release := tensor.Scratch[float32](int64(count) * int64(l.Width))
	defer release()
	band, err := l.Read(ctx, first, count, room)
	if err == nil {
		use(band)
	}
	return err
}

// asFactor lends up to count lines from first as a factor, which reads them once if it must.
func (l Lines) asFactor(ctx context.Context, first int64, count int, use func(band placement.Factor, count int) error) error {
	count = int(min(int64(count), l.Count-first))
	room, release := tensor.Scratch[float32](int64(count) * int64(l.Width))
	defer release()
	return use(placement.Factor{
		Name: l.name, Box: tensor.Box{Row: first, Rows: int64(count), Cols: int64(l.Width)},
		Read: sync.OnceValues(func() (compute.Matrix[float32], error) { return l.Read(ctx, first, count, room) }),
	}, count)
}

// Along is the coordinates of the lines along the rows of directions: A × directionsᵀ.
func (l Lines) Along(backend *placement.Engine, directions placement.Factor) Lines {
	width := directions.Rows()
	read := func(ctx context.Context, first int64, count int, room []float32) (coordinates compute.Matrix[float32], err error) {
		clear(room)
		coordinates = compute.MatrixOf(room, count, width)
		for done := 0; done < count && err == nil; done += l.perRead() {
			err = l.asFactor(ctx, first+int64(done), min(l.perRead(), count-done), func(band placement.Factor, rows int) error {
				return backend.MultiplyAdd(ctx, coordinates.Band(done, rows), band, directions.T())
			})
		}
		return coordinates, err
	}
	return Lines{Count: l.Count, Width: width, Read: read, sourceWidth: l.Width}
}

// productSteps cuts the lines for a pass of float32 products.
func (e Engine) productSteps(l Lines) (steps, perStep int, memory int64) {
	if !e.Backend.MultipliesOnDevice() {
		return l.reads(), l.perRead(), l.readMemory()
	}
	const reads = deviceStep * deviceStep
	return int(tensor.CeilDiv(int64(l.reads()), reads)), reads * l.perRead(), reads * l.readMemory()
}

// Project returns all of Along.
func (e Engine) Project(ctx context.Context, l Lines, directions compute.Matrix[float32]) (compute.Matrix[float32], error) {
	coordinates := compute.NewMatrix[float32](int(l.Count), directions.Rows)
	shared, release := e.Backend.Keep(directions)
	defer release()
	steps, perStep, memory := e.productSteps(l)
	return coordinates, e.steps(ctx, steps, memory, func(i int) error {
		return l.asFactor(ctx, int64(i*perStep), perStep, func(band placement.Factor, rows int) error {
			defer e.Task.Add(band.Box.Count() * int64(directions.Rows))
			return e.Backend.MultiplyAdd(ctx, coordinates.Band(i*perStep, rows), band, shared.T())
		})
	})
}

// applyGram returns block × AᵀA from one reading of A.
func (e Engine) applyGram(ctx context.Context, l Lines, block compute.Matrix[float32]) (compute.Matrix[float32], error) {
	type share struct {
		values  []float32
		release func()
	}
	total := compute.NewMatrix[float32](block.Rows, l.Width)
	shared, release := e.Backend.Keep(block)
	defer release()
	steps, perStep, memory := e.productSteps(l)
	return total, schedule.Fold(ctx, e.Scheduler, steps, memory+4*int64(len(total.Data)), func(i int) (part share, err error) {
		part.values, part.release = tensor.Scratch[float32](int64(len(total.Data)))
		clear(part.values)
		err = l.asFactor(ctx, int64(i)*int64(perStep), perStep, func(band placement.Factor, rows int) error {
			defer e.Task.Add(2 * band.Box.Count() * int64(block.Rows))
			coordinates := compute.NewMatrix[float32](rows, block.Rows)
			if err := e.Backend.MultiplyAdd(ctx, coordinates, band, shared.T()); err != nil {
				return err
			}
			sum := compute.MatrixOf(part.values, block.Rows, l.Width)
			return e.Backend.MultiplyAdd(ctx, sum, placement.FactorOf(coordinates).T(), band)
		})
		return part, err
	}, func(part share) {
		addScaled(total.Data, 1, part.values)
		part.release()
	})
}
