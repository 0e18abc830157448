package linalg

import (
	"context"

	"tensormorph/internal/compute"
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

// Along is the coordinates of the lines along the rows of directions: A × directionsᵀ.
func (l Lines) Along(backend compute.Backend, directions compute.Matrix[float32]) Lines {
	read := func(ctx context.Context, first int64, count int, room []float32) (compute.Matrix[float32], error) {
		clear(room)
		coordinates := compute.MatrixOf(room, count, directions.Rows)
		for done := 0; done < count; done += l.perRead() {
			err := l.Lend(ctx, first+int64(done), min(l.perRead(), count-done), func(band compute.Matrix[float32]) {
				backend.MultiplyAdd32(coordinates.Band(done, band.Rows), band, directions.T())
			})
			if err != nil {
				return coordinates, err
			}
		}
		return coordinates, nil
	}
	return Lines{Count: l.Count, Width: directions.Rows, Read: read, sourceWidth: l.Width}
}

// Project returns all of Along.
func (e Engine) Project(ctx context.Context, l Lines, directions compute.Matrix[float32]) (compute.Matrix[float32], error) {
	coordinates := compute.NewMatrix[float32](int(l.Count), directions.Rows)
	return coordinates, e.steps(ctx, l.reads(), l.readMemory(), func(i int) error {
		first := i * l.perRead()
		return l.Lend(ctx, int64(first), l.perRead(), func(band compute.Matrix[float32]) {
			multiplyAdd(e, coordinates.Band(first, band.Rows), band, directions.T())
		})
	})
}

// Gram returns the lower triangle of AᵀA, summed in float64.
func (e Engine) Gram(ctx context.Context, l Lines) (compute.Matrix[float64], error) {
	gram := compute.NewMatrix[float64](l.Width, l.Width)
	held := make([]compute.Matrix[float64], min(l.reads(), max(1, gramValues/(l.perRead()*max(1, l.Width)))))
	for done := 0; done < l.reads(); done += len(held) {
		held = held[:min(len(held), l.reads()-done)]
		err := e.steps(ctx, len(held), l.readMemory(), func(i int) error {
			return l.Lend(ctx, int64(done+i)*int64(l.perRead()), l.perRead(), func(band compute.Matrix[float32]) {
				held[i] = widen(band, held[i].Data)
			})
		})
		if err != nil {
			return gram, err
		}
		for _, band := range held {
			if err := addTiles(ctx, e, gram, band.T(), band, true); err != nil {
				return gram, err
			}
		}
	}
	return gram, nil
}

// widen copies a matrix without gaps, into room if that is large enough.
func widen(m compute.Matrix[float32], room []float64) compute.Matrix[float64] {
	if cap(room) < len(m.Data) {
		room = make([]float64, len(m.Data))
	}
	room = room[:len(m.Data)]
	convert(room, m.Data)
	return compute.Matrix[float64]{Data: room, Rows: m.Rows, Cols: m.Cols, RowStride: m.RowStride, ColStride: m.ColStride}
}

// GramWork is about how many multiply-adds Gram takes.
func GramWork(count int64, width int) float64 {
	return float64(count) * float64(width) * float64(width+min(width, tileSide/2)) / 2
}

// applyGram returns block × AᵀA from one reading of A.
func (e Engine) applyGram(ctx context.Context, l Lines, block compute.Matrix[float32]) (compute.Matrix[float32], error) {
	type share struct {
		values  []float32
		release func()
	}
	total := compute.NewMatrix[float32](block.Rows, l.Width)
	memory := l.readMemory() + 4*int64(len(total.Data))
	return total, schedule.Fold(ctx, e.Scheduler, l.reads(), memory, func(i int) (part share, err error) {
		part.values, part.release = tensor.Scratch[float32](int64(len(total.Data)))
		clear(part.values)
		err = l.Lend(ctx, int64(i)*int64(l.perRead()), l.perRead(), func(band compute.Matrix[float32]) {
			coordinates := compute.NewMatrix[float32](band.Rows, block.Rows)
			multiplyAdd(e, coordinates, band, block.T())
			multiplyAdd(e, compute.MatrixOf(part.values, block.Rows, l.Width), coordinates.T(), band)
		})
		return part, err
	}, func(part share) {
		addScaled(total.Data, 1, part.values)
		part.release()
	})
}
